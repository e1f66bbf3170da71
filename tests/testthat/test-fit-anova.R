test_that("nested lattices are tested, and others are not", {
  fit <- function(lattice, data = air) lci_fit(data, lattice, test = FALSE)
  table <- anova(fit("[1][2][3][4]"), fit(NULL), mvn_mle(air))
  expect_equal(table$Df, c(NA, 5, 1))
  expect_equal(table[3, "Pr(>Chi)"], pchisq(6.8091, 1, lower.tail = FALSE), tolerance = 1e-4)
  expect_equal(anova(fit(NULL))[2, 3:5], table[3, 3:5], ignore_attr = TRUE, tolerance = 1e-7)
  expect_true(is.na(anova(fit("[12][3][4]"), fit("[1][234]"))[2, "Pr(>Chi)"]))
  expect_true(is.na(anova(fit(NULL), mvn_mle(air + 1))[2, "Pr(>Chi)"]))
})

test_that("nested covariates are tested as lm() would", {
  small <- mvn_mle(mtcars[c("mpg", "wt")], ~wt)
  large <- mvn_mle(mtcars[c("mpg", "wt", "hp")], ~ wt + hp)
  expected <- 2 * c(logLik(lm(mpg ~ wt + hp, mtcars)) - logLik(lm(mpg ~ wt, mtcars)))
  expect_equal(unlist(anova(small, large)[2, 3:4]), c(Df = 1, Deviance = expected))
})

test_that("update() uses the data that the fit holds", {
  fit <- local({
    gone <- air
    lci_fit(gone, test = FALSE)
  })
  expect_equal(update(fit, lattice = "[1234]")$cov, mvn_mle(air)$cov, tolerance = 1e-7)
  expect_equal(update(mvn_mle(air), ridge = 2)$cov, mvn_mle(air, ridge = 2)$cov)
  expect_equal(nobs(update(fit, data = air[1:50, ])), 50)
  expect_bad_input(update(fit, covariates = ~Wind), "`data`")
})

test_that("update() takes `formula.`, and can give a call that makes the same fit", {
  counts <- as.data.frame(UCBAdmissions, responseName = "cases")
  mixed <- decomposable_mle(~ Species * Petal.Length * Sepal.Length, iris, family = "mixed")
  changes <- list(
    list(decomposable_mle(cases ~ Admit * Dept + Gender * Dept, counts), ~ . - Admit:Dept),
    list(decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions), . ~ . + Admit:Gender),
    list(do.call(decomposable_mle, list(~ .^., quote(HairEyeColor))), ~ . - Hair:Eye:Sex),
    list(mvn_mle(air), ~ . - Ozone:Wind),
    list(mvn_mle(air), ~ Wind * Temp * Ozone + Wind * Temp * Solar.R),
    list(lci_fit(air, test = FALSE), "[1234]"),
    list(mixed, ~ . - Species:Sepal.Length)
  )
  for (change in changes) {
    fit <- update(change[[1]], formula. = change[[2]])
    call <- update(change[[1]], formula. = change[[2]], evaluate = FALSE)
    expect_identical(fit, update(change[[1]], change[[2]]))
    expect_identical(call, fit$call)
    expect_equal(logLik(eval(call)), logLik(fit))
    expect_false(any(vapply(as.list(call), inherits, NA, c("formula", "model_graph"))))
  }
  expect_equal(nobs(update(changes[[1]][[1]], ~ . - Admit:Dept, data = counts)), 4526)
  expect_bad_input(update(mixed, ~., formula. = ~.), "one model")
})

test_that("anova() takes `test` as for glm()", {
  fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  expect_identical(anova(fit, test = "LRT"), anova(fit, test = "Chisq"))
  expect_identical(anova(fit, test = FALSE), anova(fit, test = "none"))
  expect_identical(anova(fit, test = NULL), anova(fit, test = "none"))
  expect_bad_input(anova(fit, test = "Rao"), "likelihood ratio")
})

test_that("anova() compares a mixed fit of one kind of variable with a fit of that kind", {
  cells <- as.data.frame(HairEyeColor)
  cases <- cells[rep(1:32, cells$Freq), 1:3]
  check <- function(small, large, data, family) {
    fit <- function(model, family) decomposable_mle(model, data, family = family)
    expected <- anova(fit(small, family), fit(large, family))
    expect_false(anyNA(expected[2, ]))
    expect_equal(anova(fit(small, "mixed"), fit(large, family)), expected)
    expect_equal(anova(fit(small, family), fit(large, "mixed")), expected)
  }
  check(~ mpg * wt + wt * hp, ~ mpg * wt * hp, mtcars, "gaussian")
  check(~ Hair * Eye + Sex, ~ Hair * Eye * Sex, cases, "categorical")
  unlike <- anova(
    mvn_mle(iris[4:5], covariates = ~Species),
    decomposable_mle(~ Species * Petal.Width, iris, family = "mixed")
  )
  expect_match(toString(attr(unlike, "heading")), "a normal fit and a mixed fit")
})

test_that("a fit is not blamed for a saturated model that has no estimate", {
  data <- transform(iris, Total = Sepal.Length + Sepal.Width)
  fits <- list(
    decomposable_mle(~ Species * Sepal.Length + Sepal.Width + Total, data, family = "mixed"),
    decomposable_mle(~ Sepal.Length * Sepal.Width + Total, data, family = "gaussian")
  )
  for (fit in fits) {
    for (verb in list(deviance, anova)) {
      error <- expect_error(verb(fit), "The fit stands.*saturated", class = "closedform_no_mle")
      expect_setequal(error$variables, c("Sepal.Length", "Sepal.Width", "Total"))
    }
  }
  holed <- transform(data, Sepal.Length = replace(Sepal.Length, 1:5, NA))
  holed$Sepal.Width[6:10] <- NA
  fit <- decomposable_mle(~ Species * (Sepal.Length + Sepal.Width), holed, family = "mixed")
  expect_bad_input(deviance(fit), c("The fit stands", "no closed form"))
})
