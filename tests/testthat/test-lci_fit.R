test_that("airquality gives the known fit, and the verdict", {
  lattice <- lci_lattice(air)
  expect_warning(fit <- lci_fit(air, lattice), "mvn_mle", class = "closedform_lci_rejected")
  expect_equal(unname(fit$mean[1:2]), c(41.859134, 185.110288), tolerance = 1e-8)
  expect_equal(fit$cov["Ozone", "Solar.R"], 501.087144, tolerance = 1e-8)
  expect_equal(c(logLik(fit)), -2330.101946, tolerance = 1e-9)
  expect_equal(c(fit$df, nobs(fit), fit$iterations), c(13, 153, 0))
  expect_output(print(fit), "Ozone .{1,4} Solar.R \\| Wind, Temp.*rejected")
})

test_that("blocks agree with lm(), and the whole with Theorem 2", {
  set.seed(1)
  for (i in 1:25) {
    size <- sample(2:6, 1)
    data <- with_patterns(random_normal(sample(c(60, 700), 1), size), random_sets(size, 4))
    fit <- lci_fit(data, test = FALSE)
    y <- setNames(rnorm(size), names(data))
    parts <- vapply(fit$blocks, function(block) {
      rows <- as.matrix(na.omit(data[c(block$parents, block$variables)]))
      reference <- lm.fit(cbind(1, rows[, block$parents]), rows[, block$variables, drop = FALSE])
      expect_equal(c(rbind(block$intercept, t(block$coefficients))), c(unname(coef(reference))))
      expect_equal(c(block$cov), c(crossprod(residuals(reference))) / nrow(rows))
      expect_equal(block$n, nrow(rows))
      residual <- y[block$variables] - block$coefficients %*% y[block$parents]
      own <- fit$cov[block$variables, block$variables, drop = FALSE]
      c(det(block$cov), det(own), mahalanobis(c(residual), FALSE, block$cov))
    }, double(3))
    expect_equal(det(fit$cov), prod(parts[1, ]))
    expect_lte(det(fit$cov), prod(parts[2, ]) * (1 + 1e-10))
    expect_equal(mahalanobis(y, FALSE, fit$cov), sum(parts[3, ]))
    expect_equal(c(logLik(fit)), sum(normal_log_densities(data, fit$mean, fit$cov)))
  }
})

test_that("Theorem 3 is exact, and its error names the set and the rows", {
  set.seed(2)
  sets <- list(c(1, 3), c(1, 2, 4), c(1, 2, 5))
  rows <- function(counts) with_patterns(random_normal(sum(counts), 5), rep(sets, counts))
  expect_s3_class(lci_fit(rows(c(3, 4, 4))), "closedform_fit")
  short <- expect_error(lci_fit(rows(c(3, 3, 9))), class = "closedform_no_mle")
  expect_match(
    conditionMessage(short), "{V1, V2, V4} is observed together in 3 row(s), and needs 4",
    fixed = TRUE
  )
  expect_error(lci_fit(rows(c(2, 9, 9))), "{V1, V3}", fixed = TRUE)
  sets <- list(1, 2, 1:3, c(1, 2, 4), c(1, 2, 4, 5))
  expect_s3_class(lci_fit(rows(c(1, 1, 4, 1, 5)), test = FALSE), "closedform_fit")
  expect_error(lci_fit(rows(c(1, 1, 4, 9, 4))), "needs 5")
})

test_that("offset, scale, empty rows and the number of variables change nothing", {
  set.seed(3)
  data <- with_patterns(random_normal(3000, 70), list(1:70, 1:66, 1:33, 1:70))
  fit <- lci_fit(data)
  expect_equal(fit$mean[1:33], colMeans(data[1:33]))
  expect_equal(fit$cov[1:33, 1:33], cov(data[1:33]) * 2999 / 3000)
  expect_equal(c(logLik(fit)), sum(normal_log_densities(data, fit$mean, fit$cov)))
  scales <- 10^seq(-6, 8, length.out = 70)
  scaled <- lci_fit(sweep(as.matrix(data), 2, scales, "*"))
  expect_equal(scaled$cov / outer(scales, scales), fit$cov, tolerance = 1e-10)
  whole <- round(1000 * data)
  expect_equal(lci_fit(whole + 1e9)$cov, lci_fit(whole)$cov, tolerance = 1e-13)
  expect_equal(lci_fit(whole + 1e9)$mean - 1e9, lci_fit(whole)$mean, tolerance = 1e-9)
  padded <- lci_fit(rbind(data, NA, NA))
  expect_equal(padded[c("mean", "cov", "loglik", "nobs")], fit[c("mean", "cov", "loglik", "nobs")])
})

test_that("a column that allows no fit is named, whatever its name", {
  name <- "100% sure %s"
  faults <- list(
    "no value is observed" = NA_real_, constant = 0.1, infinite = c(Inf, air$Wind[-1]^2),
    collinear = air$Wind - 2 * air$Temp + 1e6
  )
  for (fit in list(lci_fit, mvn_mle)) {
    for (fault in names(faults)) {
      error <- expect_error(
        fit(`[[<-`(air, name, value = faults[[fault]])), fault, class = "closedform_error"
      )
      expect_match(conditionMessage(error), name, fixed = TRUE)
    }
    expect_setequal(error$variables, c("Wind", "Temp", name))
  }
})

test_that("a lattice that does not hold the pattern is fitted from every value", {
  set.seed(4)
  data <- with_holes(random_normal(80, 3), 0.2)
  fit <- lci_fit(data, "[12][13]", test = FALSE)
  build <- function(p) {
    loadings <- rbind(c(1, 0, 0), c(p[4], 1, 0), c(p[5], 0, 1))
    loadings %*% (exp(p[6:8]) * t(loadings))
  }
  loglik <- function(p) sum(normal_log_densities(data, p[1:3], build(p)))
  parts <- function(name) unlist(lapply(fit$blocks, `[[`, name))
  estimate <- c(fit$mean, parts("coefficients"), log(parts("cov")))
  expect_equal(loglik(estimate), c(logLik(fit)))
  slope <- function(i) {
    (loglik(estimate + 1e-5 * (1:8 == i)) - loglik(estimate - 1e-5 * (1:8 == i))) / 2e-5
  }
  expect_lt(max(abs(vapply(1:8, slope, 0))), 1e-4)
  numeric <- sqrt(diag(numeric_vcov(loglik, estimate, rep(0.1, 8))))
  expect_equal(sqrt(diag(vcov(fit, errors = "ml"))), numeric[1:3], tolerance = 1e-4)
  expect_equal(
    unname(sqrt(diag(vcov(fit, "blocks", "ml")))[c("V2~V1", "V3~V1")]), unname(numeric[4:5]),
    tolerance = 1e-4
  )
  expect_equal(lci_fit(data, list(1:3))$cov, mvn_mle(data)$cov, tolerance = 1e-7)
})

test_that("weights are frequencies", {
  set.seed(5)
  weights <- rpois(153, 2)
  for (fit in list(function(...) lci_fit(..., test = FALSE), mvn_mle)) {
    weighted <- fit(air, weights = weights)
    repeated <- fit(air[rep(1:153, weights), ])
    fields <- c("mean", "cov", "loglik", "nobs")
    expect_equal(weighted[fields], repeated[fields], tolerance = 1e-7)
    expect_equal(
      vcov(weighted, c("mean", "cov")), vcov(repeated, c("mean", "cov")), tolerance = 1e-6
    )
  }
})

test_that("covariates give the mean a linear model", {
  set.seed(6)
  trial <- with_patterns(random_normal(90, 3), list(1:3, 1:2, 1, 1:3))
  trial$arm <- sample(c("placebo", "drug"), 90, replace = TRUE)
  trial$age <- rnorm(90, 50, 9)
  fit <- lci_fit(trial, covariates = ~ arm + age)
  steps <- list(
    lm(V1 ~ arm + age, trial), lm(V2 ~ arm + age + V1, trial), lm(V3 ~ arm + age + V1 + V2, trial)
  )
  expect_equal(fit$coefficients[, "V1"], coef(steps[[1]]))
  expect_equal(
    fit$coefficients[, "V2"], coef(steps[[2]])[1:3] + coef(steps[[2]])[[4]] * coef(steps[[1]])
  )
  expect_equal(c(logLik(fit)), sum(vapply(steps, logLik, 0)))
  expect_equal(fit$df, 15)
  expect_equal(unname(vcov(fit)[1:3, 1:3]), unname(vcov(steps[[1]])))
  expect_equal(unname(residuals(fit)[, 1]), unname(residuals(steps[[1]])))
  expect_error(
    lci_fit(trial[1:9, ], covariates = ~ arm + age), "needs 6", class = "closedform_no_mle"
  )
  trial$age[1] <- NA
  expect_bad_input(lci_fit(trial, covariates = ~ arm + age), c("`age`", "fully observed"))
})

relaxed_fit <- function(...) {
  testthat::expect_warning(fit <- lci_fit(...), "cannot test", class = "closedform_lci_rejected")
  fit
}

test_that("a rejected lattice gives way to the unrestricted model", {
  fit <- relaxed_fit(air)
  expect_equal(tidy(fit, type = "cor"), tidy(mvn_mle(air), type = "cor"))
  expect_equal(c(deviance(fit), df.residual(fit), glance(fit)$p.value), c(0, 0, NA))
  assumed <- lci_fit(air, test = FALSE)
  expect_equal(lci_test(fit)[1:3], lci_test(assumed)[1:3])
  expect_equal(fit$test$lattice, assumed$lattice)
  expect_equal(update(fit, test = FALSE)$cov, assumed$cov)
  expect_equal(suppressWarnings(update(assumed, test = TRUE))$cov, fit$cov)
  expect_match(printed(fit), "was rejected")
})

test_that("it keeps the independences of pairs that no row observes together", {
  set.seed(1)
  data <- cbind(draw_normal(900, 5, 0.7), arm = rbinom(900, 1, 0.5))
  designs <- list(
    closedform_lattice = list(c(1, 2, 3), c(1, 2, 4), c(1, 3), c(2, 4), c(1, 2, 5)),
    closedform_graph = list(1:2, 2:3, 3:4, 4:5),
    closedform_graph = list(1:2, 2:3, 3:4, 4:5, c(5, 1))
  )
  for (i in seq_along(designs)) {
    rows <- cbind(with_patterns(data[1:5], designs[[i]]), data[6])
    for (covariates in list(NULL, ~arm)) {
      own <- rows[seq_len(5 + !is.null(covariates))]
      fit <- relaxed_fit(own, covariates = covariates)
      free <- suppressWarnings(mvn_mle(own, covariates))
      expect_s3_class(fit, names(designs)[i])
      expect_equal(c(fit$loglik, fit$df), c(free$loglik, free$df))
      apart <- is.na(free$cov)
      expect_near(fit$cov[!apart], free$cov[!apart], 1e-5)
      expect_lt(max(abs(solve(fit$cov)[apart])), 1e-7)
      expect_near(tidy(fit, errors = "ml")$std.error, tidy(free, errors = "ml")$std.error, 1e-5)
      expect_identical(lci_test(fit, replicates = 19)$parameter, c(df = fit$test$df))
    }
  }
})

test_that("a rejected table goes on to the margins that its rows observe", {
  set.seed(1)
  forms <- draw_chain(900, c(2, 3, 2), stay = 0.5)
  forms[cbind(1:900, 1:3)] <- NA
  fit <- relaxed_fit(forms, family = "categorical")
  expect_equal(coef(fit), coef(hierarchical_mle(~ .^2, forms)), tolerance = 1e-6)
  expect_near(deviance(fit), 0, 1e-4)
})

test_that("a formula with a dot edits the graph of a fit that assumes nothing", {
  lacking <- list(c("Ozone", "Solar.R", "Temp"), c("Solar.R", "Wind", "Temp"))
  expected <- decomposable_mle(lacking, air, "gaussian")
  for (fit in list(relaxed_fit(air), mvn_mle(air))) {
    smaller <- update(fit, ~ . - Ozone:Wind)
    expect_equal(logLik(smaller), logLik(expected))
    expect_equal(logLik(update(smaller, data = air)), logLik(expected))
  }
  expect_bad_input(update(lci_fit(air, test = FALSE), ~ . - Ozone:Wind), "`lattice`")
})

test_that("a rejected table that is too large to go on from is refused at once", {
  set.seed(1)
  data <- with_gaps(draw_chain(500, rep(5, 10), stay = 0.6), 0.05)
  expect_error(lci_fit(data, family = "categorical"), "search", class = "closedform_lci_rejected")
})
