test_that("predictions from incomplete rows agree with the full table", {
  set.seed(1)
  for (i in 1:30) {
    table <- random_table(5, mean = if (i %% 3) 5 else 0.3)
    fit <- hierarchical_mle(if (i %% 2) random_class(5) else random_decomposable(5), table)
    cells <- as.data.frame(fitted(fit) / nobs(fit))
    rows <- with_holes(cells[sample(nrow(cells), 30, TRUE), sample(5)], 0.2)
    density <- compatible_cells(rows, fit$levels) %*% cells$Freq
    expect_equal(predict(fit, rows, type = "logdensity"), log(c(density)))

    response <- sample(fit$variables, 1)
    others <- rows[names(rows) != response]
    by_level <- cells$Freq * model.matrix(~ cells[[response]] - 1)
    joint <- compatible_cells(others, fit$levels) %*% by_level
    expected <- unname(replace(joint / rowSums(joint), rowSums(joint) == 0, NA))
    expect_equal(unname(suppressWarnings(predict(fit, rows, response))), expected)
    expect_equal(unname(suppressWarnings(predict(fit, others))), expected)
  }
})

test_that("new rows are matched by label, and keep their order", {
  fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  text <- data.frame(Dept = c("F", "A", NA), other = 1:3)
  recoded <- data.frame(Dept = factor(text$Dept, c("Z", "F", "A")), Gender = NA)
  expect_near(predict(fit, text, "Admit")[, "Admitted"], c(46 / 714, 601 / 933, 1755 / 4526))
  expect_identical(predict(fit, recoded, "Admit"), predict(fit, text, "Admit"))
  expect_identical(
    predict(fit, text, "Admit", "class"), factor(c("Rejected", "Admitted", "Rejected"))
  )
  admitted <- list(Dept = "A", Admit = "Admitted")
  expect_near(predict(fit, admitted, "Admit", "logdensity"), log(601 / 933))
  expect_near(exp(predict(fit, type = "logdensity")) * 4526, fitted(fit))
  expect_identical(dim(predict(fit, text[0, ], "Admit")), c(0L, 2L))
})

test_that("bad or impossible rows are named", {
  fit <- decomposable_mle(~ Class * Age + Age * Survived, Titanic)
  expect_bad_input(predict(fit, data.frame(Class = "4th"), "Age"), c("`4th`", "`Class`"))
  expect_bad_input(predict(fit, data.frame(Class = "1st")), "`response`")
  expect_bad_input(predict(fit, data.frame(class = "1st"), "Age"), "none of the model's")
  expect_bad_input(predict(fit, 1:3, "Age"), "`newdata`")
  expect_bad_input(predict(fit, response = "Age", type = "mean"), "`type`")
  rows <- data.frame(Class = c("1st", "Crew"), Age = "Child")
  expect_warning(found <- predict(fit, rows), "1 row \\(2\\)", class = "closedform_warning")
  expect_identical(is.na(found[, 1]), c(FALSE, TRUE))
})

test_that("simulated cases follow the fit, and the seed", {
  fit <- hierarchical_mle(~ (Class + Sex + Age)^2 + Sex * Survived, Titanic)
  cases <- simulate(fit, 5e4, seed = 1)
  counts <- table(cases)
  p <- fitted(fit) / nobs(fit)
  expect_identical(dimnames(counts), dimnames(p))
  expect_equal(sum(counts[p == 0]), 0)
  expect_gt(suppressWarnings(chisq.test(counts[p > 0], p = p[p > 0]))$p.value, 0.001)
  expect_identical(simulate(fit, 5e4, seed = 1), cases)
  expect_false(identical(c(simulate(fit, 50)), c(simulate(fit, 50))))
  expect_bad_input(simulate(fit, -1), "`nsim`")
  expect_error(simulate(fit, 1e12), class = "closedform_too_large")
})
