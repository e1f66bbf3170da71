mixed_cases <- function(rows) {
  a <- factor(sample(c("p", "q", "r"), rows, replace = TRUE))
  b <- runif(rows) < 0.3 + 0.2 * as.integer(a)
  x <- rnorm(rows, as.integer(a) * b)
  data.frame(y = rnorm(rows, x + b), a = a, x = x, b = b, z = rnorm(rows, x))
}
mixed_model <- ~ a * b * x + b * x * y + x * z

test_that("blocks agree with lm(), with or without dropout", {
  set.seed(1)
  complete <- mixed_cases(200)
  for (data in list(complete, with_patterns(complete, list(1:5, 2:4, c(2, 4), 2:5)))) {
    fit <- decomposable_mle(mixed_model, data, "mixed")
    steps <- list(x = lm(x ~ 0 + a:b, data), y = lm(y ~ 0 + b + x, data), z = lm(z ~ x, data))
    cells <- table(data$a, data$b)
    expect_equal(c(logLik(fit)), sum(vapply(steps, logLik, 0), cells * log(cells / 200)))
    expect_equal(c(fit$df, nobs(fit)), c(5 + 7 + 4 + 3, 200))
    for (name in names(steps)) {
      step <- steps[[name]]
      own <- grep(paste0("^", name, "~[^~]"), names(coef(fit)))
      shrink <- df.residual(step) / nobs(step)
      expect_equal(unname(coef(fit)[own]), unname(coef(step)))
      expect_equal(unname(vcov(fit, errors = "ml")[own, own]), unname(vcov(step)) * shrink)
      expect_equal(unname(confint(fit, own)), unname(confint(step)))
      expect_equal(fit$blocks[[name]]$variance, sigma(step)^2 * shrink)
    }
  }
})

test_that("probabilities and variances have the errors and intervals of their textbook formulas", {
  set.seed(1)
  data <- mixed_cases(200)
  fit <- decomposable_mle(mixed_model, data, "mixed")
  shares <- c(proportions(table(data$a)))
  own <- paste0("P(a=", names(shares), ")")
  expect_equal(vcov(fit)[own, own], (diag(shares) - shares %o% shares) / 200, ignore_attr = TRUE)
  exactly <- glm.control(epsilon = 1e-14)
  logistic <- glm(b ~ 1, binomial, data, subset = a == "p", control = exactly)
  limits <- function(...) c(confint(fit, ...))
  expect_equal(limits("P(b=TRUE|a=p)", errors = "ml"), c(plogis(confint.default(logistic))))
  wilson <- prop.test(rev(table(data$b[data$a == "p"])), correct = FALSE)
  expect_equal(limits("P(b=TRUE|a=p)"), c(wilson$conf.int))
  expect_equal(vcov(fit)["P(b=TRUE|a=p)", "P(b=TRUE|a=q)"], 0)

  variance <- mean(residuals(lm(z ~ x, data))^2)
  errors <- tidy(fit, errors = "ml")$std.error
  expect_equal(errors[names(coef(fit)) == "z~~z"], variance * sqrt(2 / 200))
  tails <- c(0.025, 0.975)
  expect_equal(limits("z~~z", errors = "ml"), variance * exp(qnorm(tails) * sqrt(2 / 200)))
  expect_equal(limits("z~~z"), 200 * variance / qchisq(rev(tails), 198))
})

test_that("offsets and weights change nothing", {
  set.seed(2)
  data <- transform(mixed_cases(100), x = round(1000 * x))
  fit <- function(...) decomposable_mle(mixed_model, ..., family = "mixed")
  expect_equal(logLik(fit(transform(data, x = x + 1e9))), logLik(fit(data)), tolerance = 1e-12)
  weights <- rpois(100, 2)
  expect_equal(coef(fit(data, weights = weights)), coef(fit(data[rep(1:100, weights), ])))
})

test_that("a refusal shows the forbidden path, or offers na.action", {
  set.seed(3)
  data <- mixed_cases(50)
  expect_error(
    decomposable_mle(~ a * x + x * y + y * b, data, "mixed"), "a - x - y - b",
    class = "closedform_not_decomposable"
  )
  data$a[1:3] <- NA
  expect_bad_input(decomposable_mle(mixed_model, data, "mixed"), c("`a`", "na.action"))
  expect_equal(nobs(decomposable_mle(mixed_model, data, "mixed", na.action = na.omit)), 47)
  data$twin <- as.integer(data$b) / 3
  expect_error(decomposable_mle(~ b * twin, data, "mixed"), "constant within each cell")
})

test_that("the saturated model is linear discriminant analysis", {
  fit <- decomposable_mle(~ .^., iris, "mixed")
  within <- crossprod(residuals(lm(as.matrix(iris[1:4]) ~ Species, iris))) / 150
  means <- as.matrix(rowsum(iris[1:4], iris$Species)) / 50
  set.seed(4)
  new <- with_holes(iris[seq(1, 150, 5), 1:4], 0.4)
  joint <- exp(apply(means, 1, normal_log_densities, data = new, cov = within)) / 3
  expect_equal(predict(fit, new), joint / rowSums(joint))
  expect_equal(predict(fit, new, type = "logdensity"), log(rowSums(joint)))
  expect_equal(sum(predict(fit, type = "logdensity")), c(logLik(fit)))
  expect_equal(unname(fitted(fit)), unname(means[iris$Species, ]))
  expect_equal(c(deviance(fit), df.residual(fit)), c(0, 0))

  evidence <- data.frame(Petal.Length = 4.8)
  shares <- c(predict(fit, evidence, "Species"))
  centres <- means[, 4] + within[4, 3] / within[3, 3] * (4.8 - means[, 3])
  variance <- within[4, 4] - within[4, 3]^2 / within[3, 3]
  mean <- sum(shares * centres)
  expect_equal(
    predict(fit, evidence, "Petal.Width", se.fit = TRUE),
    list(fit = mean, se.fit = sqrt(variance + sum(shares * (centres - mean)^2)))
  )
})

test_that("simulated cases give the fit back", {
  set.seed(5)
  fit <- decomposable_mle(mixed_model, mixed_cases(300), "mixed")
  again <- tidy(decomposable_mle(mixed_model, simulate(fit, 30000, seed = 1), "mixed"))
  expect_lt(max(abs(again$estimate - coef(fit)) / again$std.error), 4)
  expect_equal(anova(update(fit, ~ . - x:z), fit)$Df, c(NA, 1))
})

test_that("the only variable of a model is its response", {
  fit <- decomposable_mle(~mpg, mtcars, "mixed")
  expect_equal(predict(fit), rep(mean(mtcars$mpg), 32))
})
