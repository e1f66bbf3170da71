test_that("a database gives the estimates under sampling weights, and refuses their errors", {
  set.seed(1)
  cases <- changed(clinic(), w = runif(240, 1, 3))
  numbers <- changed(air, w = runif(153, 1, 3))
  estimates <- function(fit) c(coef(fit), logLik(fit), nobs(fit))
  compare <- function(rows, fitter) {
    lazy <- fitter(lazy_table(rows))
    expect_equal(estimates(lazy), estimates(fitter(rows)))
    expect_bad_input(vcov(lazy), c("collect()", "weights = I(w)"))
    expect_identical(glance(lazy)$p.value, NA_real_)
  }
  compare(cases, function(data) decomposable_mle(~ sex * dose + cured, data, weights = w))
  compare(numbers, function(data) mvn_mle(data, weights = w))
  declared <- function(data) vcov(mvn_mle(data, weights = I(w)))
  expect_equal(declared(lazy_table(numbers)), declared(numbers))
  expect_bad_input(vcov(mvn_mle(lazy_table(air)), errors = "robust"), "collect()")
  cells <- lazy_table(as.data.frame(UCBAdmissions / 3.3))
  expect_both(on_both(cells, function(data) decomposable_mle(~ Admit * Dept, data)), logLik, nobs)
})
