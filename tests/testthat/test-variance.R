# Bell and McCaffrey's estimator, from each cluster's block of the hat matrix.
bias_reduced <- function(reference, cluster) {
  x <- model.matrix(reference)
  bread <- solve(crossprod(x))
  total <- function(rows) {
    own <- x[rows, , drop = FALSE]
    left <- eigen(diag(length(rows)) - own %*% bread %*% t(own), symmetric = TRUE)
    whitened <- crossprod(left$vectors, residuals(reference)[rows]) / sqrt(left$values)
    bread %*% crossprod(own, left$vectors %*% whitened)
  }
  tcrossprod(vapply(split(seq_along(cluster), cluster), total, coef(reference)))
}

test_that("robust errors of a complete regression are HC2 and CR2", {
  model <- weight ~ Time + Diet
  fit <- mvn_lm(model, ChickWeight)
  reference <- lm(model, ChickWeight)
  expect_equal(vcov(fit, errors = "robust"), bias_reduced(reference, 1:578), tolerance = 1e-7)
  expect_equal(
    vcov(fit, cluster = Chick), bias_reduced(reference, ChickWeight$Chick), tolerance = 1e-7
  )
  # As clubSandwich 0.5.8 gives it.
  few <- tidy(mvn_lm(mpg ~ wt + hp, mtcars), cluster = cyl)
  expect_equal(round(few$df[3], 2), 1.45)
  expect_match(printed(summary(fit, cluster = Chick)), "Robust errors, for 50 clusters")
  expect_match(printed(summary(fit, errors = "robust")), "Robust errors")
})

test_that("a robust mean has the t test, and two equal groups have Welch's statistic", {
  mean <- tidy(mvn_mle(mtcars["mpg"]), errors = "robust", conf.int = TRUE)
  expect_equal(c(mean$conf.low, mean$conf.high), c(t.test(mtcars$mpg)$conf.int), tolerance = 1e-7)
  groups <- tidy(mvn_lm(len ~ supp, ToothGrowth), errors = "robust")
  expect_equal(
    groups$statistic[2], -t.test(len ~ supp, ToothGrowth)$statistic[[1]], tolerance = 1e-7
  )
  expect_equal(groups$df[2], 58)
})

test_that("a cluster is a column, bare, quoted or in a formula, or a vector", {
  chicks <- as.data.frame(ChickWeight)
  graph <- decomposable_mle(~ weight * Time, chicks, "gaussian")
  for (fit in list(mvn_lm(weight ~ Time, chicks), graph)) {
    expected <- vcov(fit, cluster = chicks$Chick)
    expect_equal(vcov(fit, cluster = Chick), expected)
    expect_equal(vcov(fit, cluster = "Chick"), expected)
    expect_equal(vcov(fit, cluster = ~Chick), expected)
    expect_equal(vcov(fit, cluster = paste("chick", chicks$Chick)), expected)
    expect_bad_input(vcov(fit, cluster = Chik), "`Chik`")
    expect_bad_input(vcov(fit, cluster = 1:3), "578 rows")
    expect_bad_input(vcov(fit, cluster = rep(1, 578)), "two clusters")
    expect_bad_input(vcov(fit, cluster = replace(chicks$Chick, 2, NA)), "missing in 1 row")
    expect_bad_input(vcov(fit, cluster = Chick, errors = "ml"), "robust")
  }
  chicks <- chicks[order(chicks$weight), ]
  expect_bad_input(vcov(fit, cluster = Chick), "have changed")
})

test_that("where the model holds, every fit's robust errors are near its own", {
  set.seed(1)
  factors <- draw_chain(6000, c(2, 3, 2))
  numbers <- draw_normal(6000, 4)
  holes <- with_gaps(numbers, 0.15)
  cluster <- rep(1:1500, 4)
  fits <- list(
    decomposable_mle(~ a * b + b * c, factors), hierarchical_mle(~ .^2, with_gaps(factors, 0.15)),
    lci_fit(changed(factors, c = replace(c, 1:900, NA)), family = "categorical"),
    mvn_mle(holes), mvn_mle(cbind(holes, factors[1]), covariates = ~a), mvn_lm(v2 ~ ., holes),
    hierarchical_mle(~ v1 * v2 + v2 * v3 + v3 * v4 + v4 * v1, holes, "gaussian"),
    decomposable_mle(~ a * b + b * v1 * v2, cbind(factors, numbers), "mixed")
  )
  for (fit in fits) {
    # A table's total is held fixed, which only its intercept would notice.
    own <- standard_errors(fit)[-1]
    expect_lt(max(abs(standard_errors(fit, errors = "robust")[-1] / own - 1)), 0.05)
    expect_lt(max(abs(standard_errors(fit, cluster = cluster)[-1] / own - 1)), 0.08)
    expect_equal(
      tidy(fit, cluster = cluster)$std.error, unname(standard_errors(fit, cluster = cluster))
    )
  }
})

test_that("frequencies have the robust errors of their cases", {
  model <- ~ Admit * Dept + Gender * Dept
  expect_equal(
    tidy(decomposable_mle(model, UCBAdmissions), errors = "robust"),
    tidy(decomposable_mle(model, as_cases(UCBAdmissions)), errors = "robust")
  )
  copies <- mtcars[rep(1:32, mtcars$carb), ]
  for (cluster in list(NULL, ~gear)) {
    expect_equal(
      tidy(mvn_lm(mpg ~ wt, mtcars, weights = carb), errors = "robust", cluster = (cluster)),
      tidy(mvn_lm(mpg ~ wt, copies), errors = "robust", cluster = (cluster)),
      tolerance = 1e-7
    )
  }
})

test_that("with holes, the uncorrected sandwich is lavaan's", {
  skip_if_not_installed("lavaan")
  skip_if_not_installed("sandwich")
  reference <- suppressWarnings(lavaan::sem(
    "Ozone ~ Solar.R + Wind", air / 10,
    estimator = "MLR", missing = "ml", fixed.x = FALSE
  ))
  errors <- sqrt(diag(sandwich::sandwich(mvn_lm(Ozone ~ Solar.R + Wind, air / 10))))
  expect_equal(unname(errors[-1]), lavaan::parameterEstimates(reference)$se[1:2], tolerance = 1e-4)
})

test_that("an estimate that one cluster decides has no robust error", {
  fit <- mvn_lm(weight ~ Time + I(Chick == 1), ChickWeight)
  expect_warning(found <- tidy(fit, cluster = Chick), class = "closedform_not_identified")
  expect_identical(is.na(found$std.error), c(FALSE, FALSE, TRUE))
})

test_that("no robust error depends on the number of threads", {
  set.seed(1)
  fit <- mvn_lm(v1 ~ ., with_gaps(draw_normal(20000, 8), 0.1))
  both <- function() list(vcov(fit, errors = "robust"), vcov(fit, cluster = 1:20000 %% 70))
  saved <- options(closedform.threads = 1)
  alone <- both()
  options(saved)
  expect_identical(both(), alone)
})
