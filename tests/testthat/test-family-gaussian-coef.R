test_that("estimates and their covariance agree with lavaan", {
  skip_if_not_installed("lavaan")
  set.seed(1)
  for (data in list(
    with_holes(random_normal(150, 4), 0.2),
    with_patterns(random_normal(500, 4), list(1:4, 1:2, 1:3)),
    cbind(with_holes(random_normal(900, 2), 0.3), V3 = rnorm(900), V4 = rnorm(900))
  )) {
    data <- as.data.frame(scale(data[rowSums(!is.na(data)) > 0, ]))
    pairs <- which(lower.tri(diag(4), diag = TRUE), arr.ind = TRUE)
    terms <- c(paste0("V", 1:4, "~1"), paste0("V", pairs[, 2], "~~V", pairs[, 1]))
    # The name of EM's tolerance depends on lavaan's version.
    tight <- list(em.h1.tol = 1e-12, em.h1.args = list(tol = 1e-12))
    tight <- tight[names(tight) %in% names(lavaan::lavOptions())]
    model <- paste(terms, collapse = "\n")
    reference <- do.call(lavaan::lavaan, c(list(model, data, missing = "ml"), tight))
    fit <- mvn_mle(data)
    saturated <- lavaan::lavInspect(reference, "h1")
    expect_equal(
      unname(coef(fit, c("mean", "cov"))), unname(c(saturated$mean, saturated$cov[pairs])),
      tolerance = 1e-7
    )
    expect_equal(
      unname(vcov(fit, c("mean", "cov"), "ml")),
      unname(unclass(lavaan::vcov(reference))[terms, terms]),
      tolerance = 1e-4
    )
    standardized <- lavaan::standardizedSolution(reference)
    standardized <- standardized[standardized$op == "~~" & standardized$lhs != standardized$rhs, ]
    errors <- tidy(fit, type = "cor", errors = "ml")$std.error
    expect_equal(errors, standardized$se, tolerance = 1e-4)
  }
})

test_that("complete data give the textbook errors, however many there are", {
  set.seed(2)
  fit <- mvn_mle(random_normal(200, 30))
  s <- fit$cov
  expect_equal(vcov(fit), s / 199)
  expect_equal(vcov(fit, errors = "ml"), s / 200)
  variances <- (s^2 + outer(diag(s), diag(s))) / 200
  expect_equal(unname(diag(vcov(fit, "cov", "ml"))), variances[lower.tri(s, diag = TRUE)])
  r <- coef(fit, "cor")
  expect_equal(
    unname(confint(fit, type = "cor", errors = "ml")[, 2]),
    unname(tanh(atanh(r) + qnorm(0.975) / sqrt(200)))
  )
  expect_equal(tidy(fit)$fmi, double(30))
})

test_that("the information of a large incomplete fit is the curvature of its likelihood", {
  set.seed(3)
  data <- with_holes(random_normal(300, 26), 0.03)
  fit <- mvn_mle(data)
  loglik <- function(mean) sum(normal_log_densities(data, mean, fit$cov))
  information <- solve(vcov(fit, c("mean", "cov"), "ml"))
  step <- 0.01 * sqrt(diag(fit$cov)) * rnorm(26)
  curvature <- 2 * loglik(fit$mean) - loglik(fit$mean + step) - loglik(fit$mean - step)
  expect_equal(c(step %*% information[1:26, 1:26] %*% step), curvature, tolerance = 1e-6)
})

test_that("the fraction of missing information is that of the rows lost", {
  set.seed(4)
  data <- with_patterns(random_normal(90, 2), list(1:2, 1, 2))
  tidied <- tidy(lci_fit(data, test = FALSE), type = c("mean", "cov"))
  expect_equal(tidied$fmi[-4], rep(1 / 3, 4))
})

test_that("intervals can be chosen by name or number", {
  fit <- mvn_mle(air)
  expect_equal(confint(fit, "Wind", level = 0.9), confint(fit, level = 0.9)[3, , drop = FALSE])
  expect_equal(confint(fit, 3), confint(fit, "Wind"))
  expect_bad_input(confint(fit, "wnd"), "Did you mean `Wind`")
  expect_bad_input(coef(fit, "variance"), "`type`")
})
