test_that("terms are dropped and added as in glm()", {
  cells <- as.data.frame(5 * HairEyeColor)
  for (model in c(~ Hair * Eye + Sex, ~ Hair * Eye + Hair * Sex, ~ (Hair + Eye + Sex)^2)) {
    fit <- hierarchical_mle(model, cells)
    reference <- glm(update(model, Freq ~ .), poisson, cells, epsilon = 1e-12)
    pairs <- list(
      list(drop1(fit), drop1(reference, test = "Chisq")),
      list(add1(fit, ~ .^.), add1(reference, ~ Hair * Eye * Sex, test = "Chisq"))
    )
    for (pair in pairs) {
      ours <- pair[[1]]
      theirs <- pair[[2]][rownames(ours), ]
      expect_setequal(rownames(ours), setdiff(rownames(pair[[2]]), "Sex"))
      columns <- c("Df", "LRT", "Pr(>Chi)")
      expect_near(unlist(ours[-1, columns]), unlist(theirs[-1, columns]), 1e-6)
      expect_near(diff(ours$AIC), diff(theirs$AIC), 1e-6)
    }
  }
})

test_that("every edge's test is that of the two graphs' fits", {
  set.seed(1)
  for (i in 1:12) {
    table <- random_table(5) + 1
    fit <- decomposable_mle(random_decomposable(5), table)
    tests <- rbind(drop1(fit, "edges")[-1, ], add1(fit)[-1, ])
    expect_equal(nrow(tests), 10)
    for (edge in rownames(tests)) {
      graph <- as.matrix(fit$model)
      ends <- strsplit(edge, ":")[[1]]
      graph[ends, ends] <- 1 - graph[ends, ends]
      other <- hierarchical_mle(graph, table)
      expect_near(tests[edge, "LRT"], abs(deviance(other) - deviance(fit)))
      expect_near(tests[edge, "AIC"], AIC(other))
      expect_equal(tests[edge, "Df"], abs(df.residual(other) - df.residual(fit)))
    }
  }
})

test_that("an edge's degrees of freedom come from its clique, however large the table", {
  set.seed(2)
  data <- sticky_chain(300, 700)
  found <- drop1(decomposable_mle(chain_model(names(data)), data), ~ V5:V6, k = log(300))
  expect_near(found$LRT[2], loglin(table(data[5:6]), list(1, 2), print = FALSE)$lrt)
  expect_equal(found$Df[2], 4)

  fit <- decomposable_mle(~ Class * Sex * Age * Survived, Titanic)
  expect_equal(drop1(fit, "Age:Survived")$Df[2], 6)
})

test_that("incomplete rows are refitted, and bad scopes are named", {
  fit <- decomposable_mle(~ V1 + V2, crime_survey())
  expect_near(add1(fit)$LRT[2], 25.382, 1e-3)
  expect_equal(nrow(drop1(fit)), 1)
  expect_bad_input(drop1(fit, ~ V1:V2), "not an interaction")
  expect_bad_input(add1(fit, ~ V1:V3), "`V3`")
  expect_bad_input(add1(fit, k = -1), "`k`")
})

test_that("refits that share a warning give it once", {
  set.seed(1)
  cases <- sticky_chain(200, 5, levels = 2L)
  cases$V1[1:100] <- NA
  cases$V2[101:200] <- NA
  fit <- suppressWarnings(decomposable_mle(~ V1 * V2 + V3 * V4 + V4 * V5, cases))
  expect_length(capture_warnings(drop1(fit)), 1)
})
