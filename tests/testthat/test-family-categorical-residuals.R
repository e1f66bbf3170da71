test_that("residuals are those of glm()", {
  set.seed(1)
  for (i in 1:20) {
    table <- random_table(4) + 1
    fit <- hierarchical_mle(if (i %% 2) cycle_model(paste0("V", 1:4)) else "[12][23][4]", table)
    reference <- glm(update(formula(fit), Freq ~ .), poisson, as.data.frame(table), epsilon = 1e-13)
    for (type in c("deviance", "pearson", "response")) {
      expect_near(residuals(fit, type), residuals(reference, type), 1e-6)
    }
    expect_near(residuals(fit, "adjusted"), rstandard(reference, type = "pearson"), 1e-5)
  }
  expect_identical(dimnames(residuals(fit)), dimnames(table))
})

test_that("cells with a fit of 0 leave the others' residuals intact", {
  cells <- as.data.frame(Titanic)
  for (model in c(~ Class * Sex * (Age + Survived), ~ (Class + Sex + Age + Survived)^2)) {
    fit <- hierarchical_mle(model, Titanic)
    positive <- c(fitted(fit)) > 0
    reference <- glm(update(model, Freq ~ .), poisson, cells[positive, ], epsilon = 1e-10)
    expect_near(sum(residuals(fit)^2), deviance(fit))
    expect_near(sum(residuals(fit, "pearson")^2), sum(residuals(reference, "pearson")^2), 1e-5)
    free <- hatvalues(reference) < 1 - 1e-6
    adjusted <- residuals(fit, "adjusted")[positive]
    expect_near(adjusted[free], rstandard(reference, type = "pearson")[free], 1e-4)
    expect_true(all(is.na(adjusted[!free])))
  }
})

test_that("incomplete rows are shared out by the fit", {
  fit <- decomposable_mle(~ V1 + V2, crime_survey())
  agrees <- compatible_cells(crime_survey()[1:8, ], fit$levels)
  m <- c(fitted(fit))
  observed <- m * crossprod(agrees, crime_survey()$Freq[1:8] / agrees %*% m)
  expect_near(residuals(fit, "response"), observed - m)
  expect_bad_input(residuals(fit, "adjusted"), "complete data")
  expect_bad_input(residuals(fit, "studentized"), "`type`")
})

test_that("augment() describes cells, rows and new rows", {
  fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  cells <- augment(fit)
  expect_equal(cells[1:4], as.data.frame(UCBAdmissions))
  expect_near(cells$.fitted, fitted(fit))
  expect_near(cells$.std.resid, residuals(fit, "adjusted"))
  rows <- augment(fit, data.frame(id = 1:2, Dept = c("A", "F")), response = "Admit")
  expect_equal(as.character(rows$.class), c("Admitted", "Rejected"))
  expect_near(rows$.probability, c(601 / 933, 668 / 714))
  expect_equal(nrow(augment(decomposable_mle(~ V1 * V2, crime_survey()))), 9)
})
