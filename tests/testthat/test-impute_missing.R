# Rubin's total variance of each column's mean.
pooled_variances <- function(long, variables) {
  copies <- split(long[variables], long$.imp)[-1]
  within <- rowMeans(vapply(copies, function(x) diag(var(x)) / nrow(x), double(length(variables))))
  within + apply(vapply(copies, colMeans, double(length(variables))), 1, var)
}

test_that("imputations keep what was observed, and follow the seed", {
  set.seed(1)
  long <- impute_missing(mvn_mle(air), m = 3)
  expect_equal(long[long$.imp == 0, -(1:2)], air)
  expect_equal(long$.id, rep(1:153, 4))
  for (copy in split(long[-(1:2)], long$.imp)[-1]) {
    expect_false(anyNA(copy))
    expect_equal(copy[!is.na(air)], air[!is.na(air)])
  }
  old <- options(closedform.threads = 1)
  on.exit(options(old))
  set.seed(1)
  expect_identical(impute_missing(mvn_mle(air), m = 3), long)
})

test_that("imputations carry the parameters' uncertainty", {
  set.seed(2)
  complete <- as.data.frame(matrix(rnorm(1800), 600) + rnorm(600) / 2)
  for (sets in list(list(1:3, 1, 1, 1:2, 1), list(1:3, 1, 2, 3, 2:3, 1))) {
    fit <- mvn_mle(with_patterns(complete, sets))
    pooled <- pooled_variances(impute_missing(fit, m = 1000), names(complete))
    expect_lt(max(abs(pooled / diag(vcov(fit)) - 1)), 0.12)
  }
})

test_that("weights become cases, and covariates come along", {
  long <- impute_missing(mvn_mle(airquality[1:5], ~ factor(Month), weights = rep(2, 153)), m = 1)
  expect_equal(long$Month, rep(airquality$Month, each = 2, times = 2))
  expect_bad_input(impute_missing(mvn_mle(air, weights = rep(1.5, 153))), "whole numbers")
})

test_that("mice pools the imputations", {
  skip_if_not_installed("mice")
  set.seed(3)
  imputations <- mice::as.mids(impute_missing(mvn_mle(air), m = 60))
  pooled <- summary(mice::pool(with(imputations, lm(Ozone ~ Solar.R + Wind + Temp))))
  direct <- tidy(mvn_lm(Ozone ~ ., air))
  expect_lt(max(abs(pooled$estimate - direct$estimate) / direct$std.error), 0.3)
  expect_lt(max(abs(pooled$std.error / direct$std.error - 1)), 0.15)
})

test_that("a ridge keeps imputations in range with more variables than rows", {
  set.seed(4)
  data <- with_holes(as.data.frame(matrix(rnorm(1200), 30)), 0.1)
  long <- impute_missing(mvn_mle(data, ridge = 2))
  expect_lt(max(abs(long[-(1:2)]), na.rm = TRUE), 15)
})
