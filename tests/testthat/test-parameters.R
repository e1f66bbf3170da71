test_that("intervals are symmetric on their own scales", {
  fit <- mvn_mle(mtcars[c("mpg", "wt")])
  z <- qnorm(c(0.05, 0.95))
  variance <- var(mtcars$mpg) * 31 / 32
  limits <- function(name, type) c(confint(fit, name, 0.9, type = type))
  expect_equal(limits("mpg", "mean"), mean(mtcars$mpg) + z * sqrt(variance / 32))
  expect_equal(limits("var(mpg)", "cov"), variance * exp(z * sqrt(2 / 32)))
  expect_equal(limits(1, "cor"), tanh(atanh(cor(mtcars$mpg, mtcars$wt)) + z / sqrt(32)))
})

test_that("a probability of 0 or 1 has no error, and its interval is that point", {
  fit <- decomposable_mle(~ Sex * Age + x, data.frame(
    Sex = c("f", "f", "m", "m"), Age = c("old", "old", "old", "young"), x = c(1, 2, 4, 8)
  ), "mixed")
  limits <- confint(fit, c("P(Age=old|Sex=f)", "P(Age=young|Sex=f)"))
  expect_equal(unname(limits), matrix(c(1, 0), 2, 2))
})

test_that("finite degrees of freedom give the intervals of lm()", {
  reference <- lm(mpg ~ wt, mtcars)
  table <- new_parameters(names(coef(reference)), unname(coef(reference)), df = 30)
  table$std.error <- unname(sqrt(diag(vcov(reference))))
  expect_equal(wald_intervals(table, 0.95), confint(reference))
})

test_that("coef, vcov, confint and tidy tell one story of every fit", {
  for (fit in saved_fits()) {
    tidied <- tidy(fit, conf.int = TRUE)
    expect_equal(setNames(tidied$estimate, tidied$term), coef(fit))
    expect_equal(setNames(tidied$std.error^2, tidied$term), diag(vcov(fit)))
    expect_equal(cbind(tidied$conf.low, tidied$conf.high), unname(confint(fit)))
  }
})
