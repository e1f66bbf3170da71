test_that("Wald's intervals are symmetric on their own scales", {
  fit <- mvn_mle(mtcars[c("mpg", "wt")])
  z <- qnorm(c(0.05, 0.95))
  variance <- var(mtcars$mpg) * 31 / 32
  limits <- function(name, type) c(confint(fit, name, 0.9, type = type, errors = "ml"))
  expect_equal(limits("mpg", "mean"), mean(mtcars$mpg) + z * sqrt(variance / 32))
  expect_equal(limits("var(mpg)", "cov"), variance * exp(z * sqrt(2 / 32)))
  expect_equal(limits(1, "cor"), tanh(atanh(cor(mtcars$mpg, mtcars$wt)) + z / sqrt(32)))
})

test_that("complete data give the exact tests and intervals", {
  halves <- data.frame(a = sleep$extra[1:10], b = sleep$extra[11:20])
  found <- tidy(mvn_mle(halves), TRUE, type = c("mean", "cov", "cor"))
  row <- function(term, columns) unlist(found[found$term == term, columns], use.names = FALSE)
  test <- c("statistic", "df", "p.value")
  numbers <- function(test) unname(c(test$statistic, test$parameter, test$p.value))
  expect_equal(row("a", test), numbers(t.test(halves$a)))
  expect_equal(row("a", c("conf.low", "conf.high")), c(t.test(halves$a)$conf.int))
  expect_equal(row("cor(a,b)", test), numbers(cor.test(halves$a, halves$b)))
  expect_equal(row("cov(a,b)", test), row("cor(a,b)", test))
  limits <- 9 * var(halves$a) / qchisq(c(0.975, 0.025), 9)
  expect_equal(row("var(a)", c("conf.low", "conf.high")), limits)
})

test_that("an interval touches 0 at the level of its test, and stays in range", {
  set.seed(1)
  fit <- mvn_mle(with_gaps(draw_normal(25, 4, 0.4), 0.2))
  for (type in c("mean", "cov", "cor", "blocks")) {
    found <- tidy(fit, type = type)
    for (i in which(found$p.value > 0)) {
      expect_lt(min(abs(confint(fit, i, 1 - found$p.value[i], type = type))), 1e-8)
    }
  }
  expect_true(all(abs(confint(fit, level = 1 - 1e-9, type = "cor")) < 1))
  expect_true(all(confint(fit, paste0("var(v", 1:4, ")"), 1 - 1e-9, type = "cov") > 0))
})

test_that("a probability's interval is within 0 and 1, and never a point", {
  fit <- decomposable_mle(~ Sex * Age + x, data.frame(
    Sex = c("f", "f", "m", "m"), Age = c("old", "old", "old", "young"), x = c(1, 2, 4, 8)
  ), "mixed")
  terms <- c("P(Age=old|Sex=f)", "P(Age=young|Sex=f)")
  expect_equal(unname(confint(fit, terms, errors = "ml")), matrix(c(1, 0), 2, 2))
  expect_equal(unname(confint(fit, terms[2])[1, ]), c(0, 1 / (1 + 2 / qnorm(0.975)^2)))
  rare <- lci_fit(data.frame(a = rep(c("no", "yes"), c(19, 1))), family = "categorical")
  wilson <- suppressWarnings(prop.test(1, 20, correct = FALSE))
  expect_equal(c(confint(rare)), c(-log(0.95) / 20, wilson$conf.int[2]))
})

test_that("tidy() exponentiates", {
  found <- tidy(hierarchical_mle(~ .^2, UCBAdmissions), TRUE, exponentiate = TRUE)
  reference <- glm(Freq ~ (Admit + Gender + Dept)^2, poisson, as.data.frame(UCBAdmissions))
  expect_near(log(found$estimate), coef(reference), 1e-6)
  expect_near(log(found$conf.low), confint.default(reference)[, 1], 1e-5)
})

test_that("coef, vcov, confint and tidy tell one story of every fit", {
  for (fit in saved_fits()) {
    tidied <- tidy(fit, conf.int = TRUE)
    expect_equal(setNames(tidied$estimate, tidied$term), coef(fit))
    expect_equal(setNames(tidied$std.error^2, tidied$term), diag(vcov(fit)))
    expect_equal(cbind(tidied$conf.low, tidied$conf.high), unname(confint(fit)))
  }
})

test_that("confint() chooses coefficients as it does for lm()", {
  fit <- mvn_lm(mpg ~ wt + hp, mtcars)
  reference <- lm(mpg ~ wt + hp, mtcars)
  for (parm in list(-1, -(1:2), 3:2, "wt")) {
    expect_equal(confint(fit, parm), confint(reference, parm))
  }
  expect_equal(confint(fit, c(FALSE, TRUE, TRUE)), confint(reference, -1))
  table <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  expect_equal(confint(table, -1), confint(table)[-1, ])
  for (parm in list(c(-1, 2), 4, -4, 1.5, NA, c(TRUE, FALSE), list(1))) {
    expect_bad_input(confint(fit, parm), "`parm`")
  }
})
