people <- changed(checkups(), name = paste("Secret", seq_along(arm)), site = rep(1:12, 5))

holds_secret <- function(fit) length(grepRaw("Secret", serialize(fit, NULL), fixed = TRUE)) > 0L

test_that("a fit holds no column that it does not use", {
  regression <- mvn_lm(pulse ~ weight, people)
  fits <- list(
    regression, summary(regression), update(regression, . ~ . + height),
    mvn_lm(pulse ~ . - name, people, subset = site > 2), mvn_lm(pulse ~ arm, people, ~weight),
    do.call(mvn_lm, list(pulse ~ weight, people)),
    (function(data, power) {
      raise <- function(x) x^power
      mvn_lm(pulse ~ raise(height), data)
    })(people, 2),
    do.call("mvn_mle", list(people, ~arm, variables = 1:2)),
    do.call(decomposable_mle, list(~ arm * height, people, "mixed")),
    do.call(update, list(decomposable_mle(~arm, people), data = people)),
    do.call(update, list(regression, data = people))
  )
  expect_false(any(vapply(fits, holds_secret, NA)))
  skip_if_not_installed("survey")
  design <- survey::svydesign(~site, weights = ~height, data = people)
  expect_false(holds_secret(mvn_lm(pulse ~ weight, design)))
})

test_that("other columns are found in the data, if those are unchanged", {
  data <- people
  fit <- mvn_lm(pulse ~ weight, data, weights = site, subset = arm != "a")
  larger <- mvn_lm(pulse ~ weight + height, people, weights = site, subset = arm != "a")
  expect_equal(vcov(update(fit, . ~ . + height)), vcov(larger))
  expect_equal(vcov(fit, cluster = ~name), vcov(fit, cluster = people$name))
  expect_equal(add1(fit, "height")[["F value"]], anova(fit, larger)[["F value"]][2])
  data <- data[60:1, ]
  expect_bad_input(update(fit, . ~ . + height), c("`height`", "have changed"))
  expect_bad_input(vcov(fit, cluster = ~name), "have changed")
  rm(data)
  expect_bad_input(update(fit, . ~ . + height), c("`height`", "`data`"))
  expect_equal(coef(update(fit, . ~ . + height, data = people)), coef(larger))
  expect_length(coef(update(fit, . ~ 1)), 1)
})

test_that("a fit that was made by `do.call()` can be stepped", {
  fit <- do.call(mvn_lm, list(mpg ~ wt + hp + drat + vs, mtcars))
  expect_equal(coef(step(fit, trace = 0)), coef(step(lm(formula(fit), mtcars), trace = 0)))
})
