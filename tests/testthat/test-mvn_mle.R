test_that("airquality gives the known estimate", {
  fit <- mvn_mle(air)
  expect_equal(unname(fit$mean[1:2]), c(41.871173, 184.846806), tolerance = 1e-8)
  expect_equal(fit$cov["Ozone", "Solar.R"], 942.529842, tolerance = 1e-8)
  expect_equal(c(logLik(fit)), -2326.697383, tolerance = 1e-9)
  expect_equal(mvn_mle(air, start = lci_fit(air[4:1], test = FALSE))$cov, fit$cov, tolerance = 1e-7)
})

test_that("monotone data are exact, with no iteration", {
  # Snedecor and Cochran's apple trees, as given by Little and Rubin (2019).
  apples <- data.frame(
    size = c(8, 6, 11, 22, 14, 17, 18, 24, 19, 23, 26, 40, 4, 4, 5, 6, 8, 10),
    worms = c(59, 58, 56, 53, 50, 45, 43, 42, 39, 38, 30, 27, rep(NA, 6))
  )
  fit <- mvn_mle(apples)
  expect_equal(unname(fit$mean), c(14.722222, 49.333333), tolerance = 1e-7)
  error <- sqrt(vcov(fit, errors = "ml")[2, 2])
  expect_equal(c(logLik(fit), error), c(-101.785632, 2.73089), tolerance = 1e-7)
  expect_identical(fit$iterations, 0L)
  small <- mvn_mle(data.frame(x = 1:8, y = c(2, 1, 4, 3, 7, 5, NA, NA)))
  expect_equal(unname(small$mean), c(4.5, 4.580952), tolerance = 1e-7)

  set.seed(1)
  data <- random_normal(2000, 2)
  data$V2[-(1:29)] <- NA
  expect_equal(mvn_mle(data)$mean[[2]], mean(predict(lm(V2 ~ V1, data), data)))
})

test_that("estimates agree with textbook EM, whether patterns are pooled or not", {
  set.seed(2)
  for (data in list(
    with_holes(random_normal(80, 5), 0.2), with_holes(random_normal(400, 2), 0.3),
    with_holes(with_patterns(random_normal(300, 4), list(1:4, 2:4, 1:2)), 0.03),
    with_holes(random_normal(150, 40), 0.004)
  )) {
    fit <- mvn_mle(data)
    reference <- textbook_em(data)
    scale <- sqrt(diag(reference$cov))
    expect_lt(max(abs(fit$mean - reference$mean) / scale), 2e-8)
    expect_lt(max(abs(fit$cov - reference$cov) / outer(scale, scale)), 5e-8)
    expect_equal(c(logLik(fit)), sum(normal_log_densities(data, fit$mean, fit$cov)))
  }
})

test_that("EM is unmoved by offset, scale and threads", {
  set.seed(3)
  data <- round(1000 * with_holes(random_normal(4000, 12), 0.15))
  fit <- mvn_mle(data)
  scales <- 10^seq(-6, 8, length.out = 12)
  scaled <- mvn_mle(sweep(as.matrix(data), 2, scales, "*"))
  expect_equal(scaled$cov / outer(scales, scales), fit$cov, tolerance = 1e-7)
  expect_equal(mvn_mle(data + 1e9)$cov, fit$cov, tolerance = 1e-10)
  old <- options(closedform.threads = 1)
  on.exit(options(old))
  expect_identical(mvn_mle(data)$cov, fit$cov)
})

test_that("a saddle is never returned", {
  for (fit in list(
    function() mvn_mle(murray), function() mvn_mle(murray, start = lci_fit(murray, test = FALSE)),
    function() mvn_mle(murray[rep(1:12, 500), ])
  )) {
    expect_warning(found <- fit(), class = "closedform_multiple_maxima")
    expect_equal(c(abs(found$cov)), c(8, 4, 4, 8) / 3, tolerance = 1e-7)
    expect_equal(c(logLik(found)) * 12 / nobs(found), -29.974286, tolerance = 1e-7)
  }
  set.seed(4)
  noise <- with_holes(random_normal(300, 14), 0.1)
  # Each row of noise comes with all of Murray's, so the saddle survives in a large problem.
  large <- cbind(murray[rep(1:12, 300), ], noise[rep(1:300, each = 12), ])
  expect_equal(abs(cov2cor(suppressWarnings(mvn_mle(large))$cov)[1, 2]), 0.5, tolerance = 1e-6)
})

test_that("a pair that is never observed together is not identified", {
  expect_warning(fit <- mvn_mle(two_files), "`a` and `b`", class = "closedform_not_identified")
  expect_true(is.na(fit$cov["a", "b"]) && is.na(coef(fit, "cor")[["cor(a,b)"]]))
  expect_equal(unname(diag(fit$cov)), c(1.25, 2.5, 1.25), tolerance = 1e-7)
  expect_equal(diag(vcov(fit)), diag(vcov(lci_fit(two_files))), tolerance = 1e-6)
  expect_equal(fit$df, 8)
})

test_that("a run to a singular matrix is an error, which a ridge cures", {
  set.seed(5)
  data <- with_patterns(random_normal(40, 2), list(1, 2))
  data[1:2, ] <- rbind(colMeans(data, na.rm = TRUE) + 1e-3, colMeans(data, na.rm = TRUE) - 1e-3)
  expect_error(mvn_mle(data), "singular.*ridge.*lci_fit", class = "closedform_no_mle")
  expect_lt(abs(cov2cor(mvn_mle(data, ridge = 4)$cov)[1, 2]), 0.9)
  expect_output(print(lci_fit(data)), "could not be tested")
})

test_that("a ridge adds uncorrelated cases", {
  set.seed(6)
  data <- random_normal(5, 8)
  fit <- mvn_mle(data, ridge = 2)
  plain <- cov(data) * 4 / 5
  expect_equal(fit$cov, (5 * plain + 2 * diag(diag(plain))) / 7)
  expect_equal(c(logLik(fit)), sum(normal_log_densities(data, fit$mean, fit$cov)))
  holed <- with_holes(random_normal(60, 4), 0.2)
  expect_equal(mvn_mle(holed, ridge = 1e-7)$cov, mvn_mle(holed)$cov, tolerance = 1e-6)
  expect_bad_input(mvn_mle(data, ridge = -1), "`ridge`")
})

test_that("the summary of a fit with covariates has their tests", {
  found <- summary(mvn_mle(mtcars[c("mpg", "qsec", "wt")], covariates = ~wt))
  reference <- coef(summary(lm(qsec ~ wt, mtcars)))
  expect_equal(coef(found)["qsec:wt", colnames(reference)], reference["wt", ])
  expect_match(printed(found), "t value.*qsec:wt")
})
