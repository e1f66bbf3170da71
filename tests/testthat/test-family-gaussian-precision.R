# `y` is 2x plus a trace of noise. In `plain` it is that noise alone, which is easy to fit.
nearly_exact <- function(n = 200, sd = 10, offset = 0) {
  near <- data.frame(x = offset + sd * rnorm(n), w = rnorm(n))
  near$y <- 2 * near$x + 1e-6 * rnorm(n)
  near$z <- near$w + rnorm(n)
  list(near = near, plain = replace(near, "y", list(1e6 * (near$y - 2 * near$x))))
}

expect_ratio <- function(found, expected, tolerance = 1e-5) {
  testthat::expect_lt(max(abs(unlist(found) / unlist(expected) - 1)), tolerance)
}

test_that("a regression with a tiny residual is that of lm()", {
  set.seed(1)
  for (n in c(20, 1000, 1e5)) {
    for (shape in list(c(1, 0), c(10, 0), c(3, 1000))) {
      data <- nearly_exact(n, shape[1], shape[2])$near
      fit <- mvn_lm(y ~ x, data)
      reference <- lm(y ~ x, data)
      expect_lt(max(abs(coef(fit) - coef(reference)) / sqrt(diag(vcov(reference)))), 1e-2)
      expect_ratio(sigma(fit) * sqrt(n / (n - 2)), sigma(reference))
      expect_ratio(diag(vcov(fit)), diag(vcov(reference)))
      expect_ratio(logLik(fit), logLik(reference))
    }
  }
})

test_that("its predictions and weights are those of lm()", {
  set.seed(2)
  data <- transform(nearly_exact()$near, k = rep(0:3, 50))
  fit <- mvn_lm(y ~ x + w, data, weights = k)
  cases <- data[rep(1:200, data$k), ]
  rows <- data.frame(x = c(1, NA), w = 1)
  found <- predict(fit, rows, interval = "prediction")
  expected <- predict(lm(y ~ x + w, cases), rows[1, ], interval = "prediction")
  expect_ratio(found[1, ] - 2, expected - 2)
  expect_ratio(found[2, 1], predict(lm(y ~ w, cases), rows[2, ]))
})

test_that("every closed form treats a tiny residual as it treats a large one", {
  set.seed(3)
  data <- nearly_exact()
  both <- function(answer) expect_ratio(answer(data$near, 1e-6), answer(data$plain, 1))
  graph <- function(d) decomposable_mle(~ x * y + x * w * z, d, family = "gaussian")
  both(function(d, unit) logLik(mvn_mle(d)) + 200 * log(unit))
  both(function(d, unit) sum(predict(mvn_mle(d), type = "logdensity")) + 200 * log(unit))
  both(function(d, unit) vcov(mvn_mle(d, covariates = ~x))["y:x", "y:x"] / unit^2)
  both(function(d, unit) deviance(graph(d)))
  both(function(d, unit) add1(graph(d))$LRT[-1])
  both(function(d, unit) independence_test(d, "y", "w", "x")$p.value)
  expect_true(as.matrix(decomposable_search(data$near, family = "gaussian")$model)["x", "y"] == 1)
  expect_ratio(with(simulate(mvn_mle(data$near), 1e4, seed = 1), sd(y - 2 * x)), 1e-6, 0.2)

  data <- lapply(data, transform, x = replace(x, 1:20, NA), y = replace(y, 1:40, NA))
  both(function(d, unit) diag(vcov(mvn_lm(y ~ x + w, d))) / unit^2)
  both(function(d, unit) diag(vcov(mvn_lm(y ~ x + w, d), errors = "robust")) / unit^2)
  both(function(d, unit) little_test(d)$statistic)
  imputed <- subset(impute_missing(mvn_mle(data$near), 20), .imp > 0 & .id <= 20)
  expect_ratio(with(imputed, c(sd(y - 2 * x), sd(x))), c(1e-6, 10), 0.3)
})

test_that("a correlation that rounds to 1 has an interval and a test", {
  set.seed(4)
  for (i in 1:10) {
    fit <- mvn_mle(nearly_exact(sd = 200)$near[c("x", "y")])
    found <- expect_silent(tidy(fit, type = c("cov", "cor"), conf.int = TRUE))
    expect_true(all(found$p.value < 1e-100))
    limits <- found[c("conf.low", "conf.high")]
    expect_ratio(limits[4, ], c(1, 1), 1e-12)
    expect_ratio(limits[2, ], 2 * limits[1, ], 0.01)
    for (errors in c("ml", "robust")) {
      expect_ratio(confint(fit, type = "cor", errors = errors), c(1, 1), 1e-12)
    }
  }
})

test_that("what is collinear but for rounding is refused, and named", {
  set.seed(5)
  blamed <- function(code) expect_error(code, "collinear", class = "closedform_no_mle")$variables
  for (n in c(20, 1e5)) {
    for (offset in c(0, 1e6)) {
      data <- nearly_exact(n, offset = offset)$near
      expect_equal(blamed(mvn_lm(y ~ x, transform(data, y = 2 * x))), c("x", "y"))
      expect_equal(blamed(mvn_lm(y ~ x, transform(data, y = signif(x / 3, 15)))), c("x", "y"))
      expect_equal(blamed(mvn_mle(transform(data[-3], t = x + w + z))), c("x", "w", "z", "t"))
    }
  }
  data <- nearly_exact()$near
  expect_equal(blamed(mvn_mle(transform(data, t = w + z))), c("w", "z", "t"))
  # EM works from expected cross-products, which no rows can correct.
  data$x[1:10] <- data$y[11:20] <- NA
  expect_equal(blamed(mvn_lm(y ~ x, data)), c("x", "y"))
})

test_that("a predictor is redundant where it is for lm()", {
  set.seed(6)
  data <- nearly_exact()$near
  expect_warning(fit <- mvn_lm(z ~ x + y, data), class = "closedform_not_identified")
  expect_equal(coef(fit), coef(lm(z ~ x + y, data)))
  data <- nearly_exact(sd = 1)$near
  expect_ratio(coef(mvn_lm(z ~ x + y, data)), coef(lm(z ~ x + y, data)))
})
