report <- function(...) modelsummary::modelsummary(list(...), output = "data.frame")

test_that("a regression is reported as lm() is, through either of its routes", {
  model <- mpg ~ wt + factor(cyl)
  found <- report(ours = mvn_lm(model, mtcars), theirs = lm(model, mtcars))
  expect_true(all(c("Num.Obs.", "R2", "R2 Adj.", "RMSE") %in% found$term[nzchar(found$ours)]))
  expect_identical(found$ours[nzchar(found$ours)], found$theirs[nzchar(found$ours)])
  robust <- modelsummary::get_estimates(mvn_lm(model, mtcars), vcov = "HC3")
  expect_equal(robust$p.value, modelsummary::get_estimates(lm(model, mtcars), vcov = "HC3")$p.value)
  for (route in c("easystats", "broom")) {
    saved <- options(modelsummary_get = route)
    fit <- mvn_lm(Ozone ~ Solar.R + Wind, airquality)
    found <- modelsummary::get_gof(fit)
    expect_equal(c(found$r.squared, found$sigma), c(summary(fit)$r.squared, sigma(fit)))
    expect_equal(modelsummary::get_estimates(fit)$p.value, tidy(fit)$p.value)
    options(saved)
  }
})

test_that("every family is reported, with the errors that are asked for", {
  fits <- list(
    hierarchical_mle(~ .^2, UCBAdmissions), mvn_mle(airquality[1:4]),
    decomposable_mle(~ Species * Sepal.Length, iris, "mixed"), mvn_lm(Ozone ~ Wind, airquality)
  )
  for (fit in fits) {
    expect_true("Num.Obs." %in% report(fit)$term)
    robust <- tidy(fit, errors = "robust")$std.error
    expect_equal(modelsummary::get_estimates(fit, errors = "robust")$std.error, robust)
  }
  shown <- modelsummary::modelsummary(fit, vcov = ~Month, output = "data.frame")
  expect_identical(shown[4, 4], sprintf("(%.3f)", sqrt(vcov(fit, cluster = Month)[2, 2])))
})
