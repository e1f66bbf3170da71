test_that("any graph agrees with ggm", {
  skip_if_not_installed("ggm")
  set.seed(1)
  for (i in 1:25) {
    size <- sample(3:9, 1)
    data <- random_normal(40, size)
    model <- model_graph(if (i %% 3) random_class(size, 2 * size, 2) else random_decomposable(size))
    adjacency <- as.matrix(model)[names(data), names(data)]
    if (!any(adjacency > 0)) next
    reference <- ggm::fitConGraph(adjacency, cov(data) * 39 / 40, 40, tol = 1e-12)
    fit <- hierarchical_mle(model, data, "gaussian")
    expect_equal(fit$cov, reference$Shat)
    expect_equal(c(deviance(fit), df.residual(fit)), c(reference$dev, reference$df))
    expect_equal(c(logLik(fit)), sum(normal_log_densities(data, fit$mean, fit$cov)))
    expect_equal(fit$iterations == 0, is_decomposable(fit))
  }
})

test_that("the closed form adds inverse cliques and takes away separators", {
  fit <- decomposable_mle(~ mpg * wt * hp + wt * hp * qsec, mtcars, "gaussian")
  padded <- function(set) {
    inverse <- 0 * fit$cov
    inverse[set, set] <- solve(cov(mtcars[set]) * 31 / 32)
    inverse
  }
  expected <- padded(c("mpg", "wt", "hp")) + padded(c("wt", "hp", "qsec")) - padded(c("wt", "hp"))
  expect_equal(solve(fit$cov), expected)
  expect_equal(coef(fit, "pcor")[["pcor(mpg,wt)"]], -cov2cor(expected)["mpg", "wt"])
  expect_equal(decomposable_mle(~ (mpg + wt + hp)^2, mtcars, "gaussian")$df, 9)
  expect_equal(anova(update(fit, ~ . - mpg:hp), fit)$Df, c(NA, 1))
  expect_error(
    decomposable_mle("[12][23][34][41]", mtcars, "gaussian"), "chordless cycle",
    class = "closedform_not_decomposable"
  )
})

test_that("a sparse graph needs fewer rows than variables", {
  set.seed(2)
  data <- random_normal(6, 30)
  edges <- cbind(1:30, c(2:30, 1))
  fit <- hierarchical_mle(Map(c, edges[, 1], edges[, 2]), data, "gaussian")
  expect_equal(fit$cov[edges], (cov(data) * 5 / 6)[edges])
  expect_lt(max(abs(cov2cor(solve(fit$cov))[as.matrix(fit$model) + diag(30) == 0])), 1e-7)
  expect_output(print(fit), "Graphical model of 30")
})

test_that("incomplete rows count, with the right errors", {
  set.seed(3)
  for (model in c("[12][23][34][41]", "[12][23][24]")) {
    for (share in c(0, 0.15)) {
      data <- with_holes(as.data.frame(scale(random_normal(120, 4))), share)
      fit <- hierarchical_mle(model, data, "gaussian")
      free <- which(as.matrix(fit$model) + diag(4) > 0 & lower.tri(diag(4), diag = TRUE))
      concentration <- function(p) {
        half <- replace(matrix(0, 4, 4), free, p[-(1:4)])
        half + t(half) - diag(diag(half))
      }
      loglik <- function(p) sum(normal_log_densities(data, p[1:4], solve(concentration(p))))
      estimate <- c(fit$mean, solve(fit$cov)[free])
      slopes <- function(f) {
        steps <- diag(1e-5, length(estimate))
        apply(steps, 2, function(step) (f(estimate + step) - f(estimate - step)) / 2e-5)
      }
      expect_equal(loglik(estimate), c(logLik(fit)))
      expect_lt(max(abs(slopes(loglik))), 1e-4)
      jacobian <- slopes(function(p) c(p[1:4], solve(concentration(p))[lower.tri(diag(4), TRUE)]))
      expected <- jacobian %*% numeric_vcov(loglik, estimate, 0.1 + 0 * estimate) %*% t(jacobian)
      expect_equal(unname(vcov(fit, c("mean", "cov"), "ml")), unname(expected), tolerance = 1e-4)
      expect_false(anyNA(impute_missing(fit, 2)[-(1:120), ]))
    }
  }
})

test_that("dropout along a chain is in closed form, from either end", {
  set.seed(4)
  data <- with_patterns(random_normal(60, 3), list(1:3, 2:3, 3))
  fit <- decomposable_mle("[12][23]", data, "gaussian")
  expect_identical(fit$iterations, 0L)
  steps <- list(lm(V3 ~ 1, data), lm(V2 ~ V3, data), lm(V1 ~ V2, data))
  expect_equal(c(logLik(fit)), sum(vapply(steps, logLik, 0)))
})

test_that("an edge that is never observed can follow from the others", {
  set.seed(5)
  b <- rnorm(300)
  data <- with_patterns(data.frame(a = b + rnorm(300), b, c = b + rnorm(300)), list(2:3, c(1, 3)))
  expect_silent(fit <- decomposable_mle(~ a * b + b * c, data, "gaussian"))
  expect_equal(c(fit$df, df.residual(fit)), c(8, 0))
  expect_equal(c(logLik(fit)), suppressWarnings(mvn_mle(data))$loglik)
  expect_equal(anova(update(fit, ~ . - a:b), fit)$Df, c(NA, 1))
  expect_warning(update(fit, ~ . - b:c), class = "closedform_not_identified")
})

test_that("a graph is tested within a lattice", {
  graph <- decomposable_mle(~ Ozone * Wind * Temp + Solar.R, airquality, "gaussian")
  expect_lt(anova(graph, lci_fit(air, test = FALSE))[2, "Pr(>Chi)"], 0.01)
})
