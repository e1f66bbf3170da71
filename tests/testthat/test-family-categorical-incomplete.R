test_that("the crime survey has its published estimate", {
  expect_silent(fit <- decomposable_mle(~ V1 * V2, crime_survey()))
  expect_near(fitted(fit) / 641, c(0.69712335, 0.13578303, 0.09863044, 0.06846318), 1e-8)
  expect_equal(c(nobs(fit), fit$incomplete, deviance(fit)), c(641, 80, 0))
  expect_output(print(fit), "641 cases, 80 of them incomplete.*by EM")

  independent <- decomposable_mle(~ V1 + V2, crime_survey())
  expect_identical(independent$iterations, 0L)
  expect_near(c(logLik(independent), deviance(independent)), c(-575.1943, 25.382), 1e-3)
  expect_equal(nobs(decomposable_mle(~ V1 * V2, crime_survey(), na.action = na.omit)), 561)
})

test_that("fits agree with plain EM on the full table", {
  set.seed(1)
  for (i in 1:12) {
    size <- sample(3:4, 1)
    rows <- with_holes(as_cases(random_table(size, 3) + 3), 0.2)
    model <- if (i %% 2) random_decomposable(size) else cycle_model(names(rows))
    expect_silent(fit <- hierarchical_mle(model, rows))
    reference <- plain_em(rows, model, 50)
    expect_near(fitted(fit) / nobs(fit), reference$probabilities, 1e-8)
    expect_near(logLik(fit), reference$loglik)
    saturated <- plain_em(rows, list(names(rows)), 1000)
    expect_near(deviance(fit), 2 * (saturated$loglik - fit$loglik), 1e-5)
  }
})

test_that("dropout has a closed form, in whatever order the model is written", {
  set.seed(2)
  rows <- sticky_chain(400, 5)
  rows[col(rows) > sample(5, 400, replace = TRUE, prob = c(1, 1, 1, 1, 6))] <- NA
  for (model in list(rev(chain_model(names(rows))), list(5:3, 2:3, 1:2))) {
    fit <- decomposable_mle(model, rows)
    expect_identical(fit$iterations, 0L)
    expect_near(fitted(fit) / 400, plain_em(rows, model, 150)$probabilities, 1e-8)
  }
})

test_that("weights, empty rows, unused levels and a constant column change nothing", {
  counts <- crime_survey()
  reference <- decomposable_mle(~ V1 * V2, counts)
  rows <- counts[rep(1:8, counts$Freq[1:8]), 1:2]
  levels(rows$V1) <- 1:3
  rows$V3 <- replace(rep("x", 641), c(1, 500), NA)
  fit <- decomposable_mle(~ V1 * V2 + V2 * V3, rows)
  expect_near(fitted(fit)[1:2, , ], fitted(reference), 1e-6)
  expect_equal(logLik(fit), logLik(reference))

  deviance_of <- function(rows) deviance(decomposable_mle(~ V1 + V2, counts[rows, ]))
  expect_equal(deviance_of(c(1, 2, 4, 5, 9)), deviance_of(c(1, 2, 4, 5)))
})

test_that("a cell that EM empties slowly is 0, and costs its degree of freedom", {
  # The likelihood's slope toward the empty cell is exactly 0 at the maximum.
  counts <- data.frame(
    A = c("a", "a", "b", "b", NA), B = c("a", "b", "a", NA, "b"), Freq = c(2, 1, 1, 1, 1)
  )
  expect_silent(fit <- decomposable_mle(~ A * B, counts))
  expect_near(fitted(fit), c(2, 2, 2, 0), 1e-6)
  expect_equal(fit$rank, 3)
})

test_that("sparse incomplete tables reach at least the likelihood of plain EM", {
  set.seed(3)
  for (i in 1:20) {
    rows <- droplevels(with_holes(sticky_chain(25, 3, stay = 0.6), 0.25))
    model <- list(list(1:3), list(1:2, 2:3), list(1:2, 2:3, c(1, 3)))[[i %% 3 + 1]]
    fit <- suppressWarnings(hierarchical_mle(model, rows))
    expect_true(fit$converged)
    expect_gt(fit$loglik, suppressWarnings(plain_em(rows, model, 40))$loglik - 1e-7)
    expect_near(fit$loglik, sum(predict(fit, type = "logdensity")))
  }
})

test_that("what the data do not determine is a warning", {
  apart <- data.frame(
    A = c("a", "b", "b", NA, NA, NA), B = c(NA, NA, NA, "a", "a", "b"), Freq = 5:10
  )
  expect_warning(
    fit <- decomposable_mle(~ A * B, apart), "`A` and `B`",
    class = "closedform_not_identified"
  )
  expect_true(is.na(coef(fit)[["Ab:Bb"]]))
  expect_silent(decomposable_mle(~ A + B, apart))

  dropout <- data.frame(A = c("a", "a", "b"), B = c("a", "b", NA))
  expect_warning(fit <- decomposable_mle(~ A * B, dropout), class = "closedform_not_identified")
  expect_equal(sum(fitted(fit)), 3)
})

test_that("a saddle is left for one of two maxima", {
  # A and C agree, and B is seen only alone, so it may copy them or be their opposite.
  counts <- data.frame(
    A = c(1, 2, 1, 2, NA, NA), B = c(NA, NA, NA, NA, 1, 2), C = c(1, 2, 2, 1, NA, NA),
    Freq = c(20, 20, 0, 0, 5, 5)
  )
  expect_warning(fit <- decomposable_mle("[AB][BC]", counts), class = "closedform_multiple_maxima")
  expect_near(logLik(fit), 50 * log(0.5))
})

test_that("structural zeros hold for incomplete rows", {
  set.seed(4)
  table <- lettered_table(c(0, 14, 19, 17, 0, 13, 15, 18, 0), c(3, 3))
  rows <- with_holes(as_cases(table), 0.2)
  fit <- hierarchical_mle(~ A + B, rows, structural_zeros = diag(3) == 1)
  expect_near(fitted(fit) / nobs(fit), plain_em(rows, list(1, 2), 60, 1 - diag(3))$probabilities)
  expect_equal(df.residual(fit), 1)
  rows <- data.frame(A = c("a", "b", "b"), B = c(NA, "a", "b"))
  zeros <- data.frame(A = "a", B = c("a", "b"))
  expect_bad_input(hierarchical_mle(~ A + B, rows, structural_zeros = zeros), "structural zero")
})

test_that("real data with NAs use every row, whatever the threads", {
  votes <- mlbench_data("HouseVotes84")
  model <- lapply(chain_model(names(votes)[-1]), c, "Class")
  fit <- decomposable_mle(model, votes)
  expect_equal(nobs(fit), 435)
  expect_near(probability(fit, "Class")[["democrat"]], 267 / 435, 1e-9)

  expect_silent(pairs <- hierarchical_mle(~ .^2, votes[1:10]))
  for (pair in list(c("V4", "V5"), c("Class", "V9"))) {
    expect_near(marginSums(residuals(pairs, "response"), pair), numeric(4), 1e-5)
  }

  set.seed(5)
  rows <- with_holes(sticky_chain(3000, 12), 0.4)
  fit_on <- function(threads) {
    old <- options(closedform.threads = threads)
    on.exit(options(old))
    decomposable_mle(chain_model(names(rows)), rows)$blocks
  }
  expect_identical(fit_on(1), fit_on(2))

  beans <- mlbench_data("Soybean")
  fit <- suppressWarnings(decomposable_mle(chain_model(names(beans)), beans))
  expect_true(fit$converged)
  expect_equal(c(nobs(fit), fit$incomplete), c(683, 121))
  expect_output(print(fit), "too sparse")
})
