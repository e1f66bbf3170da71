test_that("the statistics are those of the log-linear model", {
  test <- independence_test(UCBAdmissions, "Admit", "Gender", "Dept")
  reference <- loglin(UCBAdmissions, list(c(1, 3), 2:3), print = FALSE)
  expect_s3_class(test, "htest")
  expect_equal(unname(c(test$statistic, test$parameter)), c(21.735507, 6), tolerance = 1e-7)
  expect_equal(unname(test$pearson$statistic), reference$pearson)
  expect_equal(test$p.value, pchisq(reference$lrt, 6, lower.tail = FALSE))
  by_department <- apply(UCBAdmissions, 3, function(x) chisq.test(x, correct = FALSE)$statistic)
  expect_equal(test$strata$X2, unname(by_department))
  expect_identical(as.character(test$strata$Dept), LETTERS[1:6])
  expect_equal(independence_test(as.data.frame(UCBAdmissions), ~Admit, 2, "Dept"), test)
  expect_equal(independence_test(as_cases(UCBAdmissions), "Admit", "Gender", "Dept"), test)
})

test_that("degrees of freedom are adjusted for zeros", {
  result <- function(counts, dim) {
    test <- independence_test(lettered_table(counts, dim), "A", "B", "C")
    unname(c(test$statistic, test$parameter))
  }
  expect_equal(
    result(c(10, 5, 5, 5, 10, 5, 8, 2, 0, 2, 8, 0), c(3, 2, 2)), c(11.107771, 3), tolerance = 1e-7
  )
  expect_equal(result(c(10, 5, 5, 10, 0, 0, 0, 0), c(2, 2, 2)), c(3.397981, 1), tolerance = 1e-6)
  diagonal <- lettered_table(c(5, 0, 0, 0, 0, 0, 0, 7), c(2, 2, 2))
  expect_identical(independence_test(diagonal, "A", "B", "C")$p.value, 1)
  expect_identical(independence_test(diagonal, "A", "B", "C", "monte-carlo")$p.value, 1)
  titanic <- independence_test(Titanic, "Age", "Survived", c("Class", "Sex"))
  expect_equal(unname(c(titanic$statistic, titanic$parameter)), c(66.238476, 6))
})

test_that("sparse cases and their table agree with the fitted model", {
  set.seed(9)
  for (trial in 1:10) {
    table <- random_table(5, mean = 0.7)
    fit <- decomposable_mle(~ V1 * V4 * V2 * V5 + V3 * V2 * V5, table)
    test <- independence_test(table, c("V4", "V1"), "V3", c("V5", "V2"))
    expect_equal(unname(c(test$statistic, test$parameter)), c(deviance(fit), df.residual(fit)))
    expect_equal(independence_test(as_cases(table), c("V4", "V1"), "V3", c("V5", "V2")), test)
  }
})

test_that("many given variables need no table", {
  set.seed(10)
  given <- as.data.frame(matrix(sample(c("x", "y"), 3 * 90, TRUE), 3))[rep(1:3, 50), ]
  data <- cbind(a = sample(2, 150, TRUE), b = sample(2, 150, TRUE), group = rep(1:3, 50), given)
  expect_equal(
    independence_test(data, "a", "b", names(given))$statistic,
    independence_test(data, "a", "b", "group")$statistic
  )
})

test_that("the exact p-value counts ties, is never 0 and follows the seed alone", {
  exact <- function(table, ...) independence_test(table, "A", "B", method = "monte-carlo", ...)
  set.seed(11)
  expect_equal(
    exact(lettered_table(c(3, 0, 0, 3), c(2, 2)), replicates = 1e5)$p.value, 0.1, tolerance = 0.03
  )
  expect_identical(exact(lettered_table(c(90, 0, 0, 90), c(2, 2)), replicates = 99)$p.value, 0.01)
  with_threads <- function(threads) {
    before <- options(closedform.threads = threads)
    on.exit(options(before))
    set.seed(12)
    exact(lettered_table(c(9, 4, 6, 8, 5, 5, 2, 7), c(2, 2, 2)), given = "C")
  }
  expect_identical(with_threads(1), with_threads(2))
})

test_that("the exact p-value agrees with enumeration and with base R", {
  set.seed(13)
  strata <- lettered_table(c(5, 2, 1, 4, 2, 6, 3, 3), c(2, 2, 2))
  outcomes <- lapply(1:2, function(k) {
    x <- strata[, , k]
    first <- max(0, x[1, 1] - x[2, 2]):min(sum(x[1, ]), sum(x[, 1]))
    deviance <- function(a) {
      loglin(x + (a - x[1, 1]) * c(1, -1, -1, 1), list(1, 2), print = FALSE)$lrt
    }
    list(p = dhyper(first, sum(x[1, ]), sum(x[2, ]), sum(x[, 1])), g2 = sapply(first, deviance))
  })
  test <- independence_test(strata, "A", "B", "C", "monte-carlo", replicates = 1e5)
  extreme <- outer(outcomes[[1]]$g2, outcomes[[2]]$g2, "+") >= test$statistic - 1e-9
  expect_lt(abs(test$p.value - sum(outer(outcomes[[1]]$p, outcomes[[2]]$p)[extreme])), 0.005)
  for (size in c(40, 300, 3e5)) {
    table <- table(A = sample(8, size, TRUE), B = sample(7, size, TRUE))
    reference <- chisq.test(table, simulate.p.value = TRUE, B = 1e4)$p.value
    test <- independence_test(table, "A", "B", method = "monte-carlo")
    expect_lt(abs(test$pearson$p.value - reference), 0.025)
  }
})

test_that("a table that is too sparse says so", {
  cases <- data.frame(a = letters[1:8], b = LETTERS[c(1:4, 1:4)])
  expect_identical(independence_test(cases, "a", "b")$p.value, 1)
  test <- independence_test(cases, "a", "b", method = "asymptotic")
  expect_identical(test$p.value, NA_real_)
  expect_match(printed(test), "too sparse")
})

test_that("numeric columns get the partial correlation test", {
  test <- independence_test(airquality, "Ozone", "Solar.R", c("Wind", "Temp"))
  regression <- coef(summary(lm(Ozone ~ Solar.R + Wind + Temp, airquality)))["Solar.R", ]
  expect_equal(unname(c(test$statistic, test$p.value)), unname(regression[3:4]))
  expect_equal(c(test$n, test$omitted), c(111, 42))
  expect_match(printed(test), "42 incomplete cases left out")
  fields <- c("statistic", "parameter", "p.value", "estimate", "conf.int")
  simple <- independence_test(as.matrix(mtcars), "mpg", "wt")
  expect_equal(
    lapply(simple[fields], unname), lapply(cor.test(mtcars$mpg, mtcars$wt)[fields], unname)
  )
  expect_equal(
    independence_test(mtcars, "mpg", "wt", "am", weights = carb)[fields],
    independence_test(mtcars[rep(1:32, mtcars$carb), ], "mpg", "wt", "am")[fields]
  )
})

test_that("codes are categories unless the family says otherwise", {
  expect_named(independence_test(mtcars, "am", "vs")$statistic, "G-squared")
  expect_named(independence_test(mtcars, "am", "vs", family = "gaussian")$statistic, "t")
})

test_that("incomplete rows are counted", {
  cases <- as_cases(UCBAdmissions)
  cases$Dept[1:26] <- NA
  test <- independence_test(cases, "Admit", "Gender", "Dept")
  expect_equal(c(test$n, test$omitted), c(4500, 26))
  expect_equal(independence_test(table(cases, useNA = "ifany"), "Admit", "Gender", "Dept"), test)
})

test_that("what cannot be tested is refused", {
  expect_bad_input(
    independence_test(iris, "Sepal.Length", "Species"), "`Sepal.Length` and `Species`"
  )
  expect_bad_input(independence_test(mtcars, "mpg", "wt", method = "monte-carlo"), "t test")
  expect_bad_input(independence_test(mtcars, c("mpg", "hp"), "wt"), "two variables")
  expect_bad_input(
    independence_test(I(Titanic / 7), 1, 2, method = "monte-carlo"), "whole numbers"
  )
  expect_bad_input(independence_test(Titanic, 1, 2, replicates = 0), "`replicates`")
  expect_bad_input(independence_test(data.frame(a = c("x", NA), b = c(NA, "y")), 1, 2), "No case")
  expect_error(independence_test(mtcars[1:3, ], "mpg", "wt", "hp"), class = "closedform_no_mle")
  expect_error(
    independence_test(Titanic, 1, 2, method = "monte-carlo", replicates = 1e12),
    class = "closedform_too_large"
  )
})
