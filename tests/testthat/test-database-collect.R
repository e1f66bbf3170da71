# A lazy table gives what its collected rows give, or a refusal.

outcome <- function(call, data) {
  tryCatch(suppressWarnings(call(data)), closedform_error = function(error) NULL)
}

# Whether the lazy table gave an answer.
expect_as_collected <- function(table, call, label = NULL) {
  lazy <- outcome(call, table)
  if (!is.null(lazy)) {
    rows <- as.data.frame(dplyr::collect(table))
    testthat::expect_equal(lazy, outcome(call, rows), tolerance = 1e-7, info = label)
  }
  !is.null(lazy)
}

fit_parts <- function(fit) list(nobs(fit), c(logLik(fit)), fit$df, fit[["cells"]], fit$cov)

random_rows <- function(rows) {
  holes <- function(x) replace(x, runif(rows) < sample(c(0, 0, 0.1), 1), NA)
  words <- sample(list(c("a", "b", "c"), c("x", " x", "y", ""), c("p", "q's", "r\\")), 1)[[1]]
  data.frame(
    g = holes(sample(words, rows, TRUE)), h = holes(sample(-1:2, rows, TRUE)),
    k = sample(0:9, rows, TRUE), j = sample(4, rows, TRUE), Weights = sample(5, rows, TRUE),
    x = holes(round(rnorm(rows), 2)), y = holes(rexp(rows) + 1e4), z = sample(20, rows, TRUE) / 2
  )
}

# nolint start: object_usage_linter.
random_expression <- function(depth) {
  if (depth == 0) {
    return(sample(alist(k, j, j, z, Weights, 2L, 0.5, two), 1)[[1]])
  }
  forms <- alist(
    A + B, A * B, A / B, A / B, abs(A - B), A^2, A^0.5, sqrt(A), log(A + 1), A %/% B, A %% B,
    round(A / 2), floor(A), as.integer(A), pmin(A, B), ifelse(A > B, A, 1), A * (g %in% "a"),
    ifelse(is.na(x), A, B), A / mean(j), A * (j == 2 | k < 3), rank(j), j - min(j), cumsum(j)
  )
  parts <- list(A = random_expression(depth - 1), B = random_expression(sample(depth, 1) - 1))
  do.call(substitute, list(sample(forms, 1)[[1]], parts))
}
# nolint end

test_that("random tables, weights and covariates give the same fits", {
  set.seed(1)
  two <- 2L
  answers <- NULL
  for (i in 1:12) {
    table <- lazy_table(random_rows(sample(c(12, 60, 300), 1)))
    table <- switch(
      i %% 3 + 1, table, dplyr::filter(table, k > 1L), dplyr::mutate(table, h = h * j)
    )
    for (again in 1:3) {
      weights <- random_expression(sample(2, 1))
      calls <- alist(
        decomposable_mle(~ g * h + h * j, data, weights = W),
        mvn_mle(data, weights = I(W), variables = c("x", "y")),
        decomposable_mle(~ g * z + z * k, data, "mixed", weights = W, na.action = na.omit),
        lci_fit(data, covariates = ~ I(W), variables = c("x", "y"), test = FALSE)
      )
      for (call in calls) {
        call <- do.call(substitute, list(call, list(W = weights)))
        fit <- function(data) fit_parts(eval(call))
        answers <- c(answers, expect_as_collected(table, fit, deparse1(call)))
      }
    }
    test <- function(data) independence_test(data, "k", "j")[c("statistic", "p.value", "n")]
    expect_as_collected(table, test)
    expect_as_collected(table, function(data) independence_test(data, "z", "j")$statistic)
    expect_as_collected(table, function(data) tidy(missing_patterns(data)))
  }
  expect_gt(mean(answers), 0.5)
})

test_that("weights divide as in R, and are no other column", {
  set.seed(2)
  table <- lazy_table(random_rows(200))
  forms <- alist(k * 2, I(k / j), k %/% j, round(k / 2), ifelse(g %in% "a", 2, 1), z / mean(z))
  for (weights in forms) {
    fit <- function(data) {
      fit_parts(eval(bquote(decomposable_mle(~ g * h, data, weights = .(weights)))))
    }
    expect_true(expect_as_collected(table, fit))
  }
  for (weights in alist(cumsum(k), pmin(k, 5 * median(k)), floor(k / sd(k)))) {
    expect_bad_input(eval(bquote(decomposable_mle(~g, table, weights = .(weights)))), "mutate()")
  }
})

test_that("names may differ by case", {
  skip_if(inherits(test_engine()$connection, "spark_connection"), "Spark refuses such names")
  set.seed(3)
  table <- dplyr::mutate(lazy_table(random_rows(200)), G = j * 2L, X = z + k)
  expect_true(expect_as_collected(table, function(data) fit_parts(decomposable_mle(~ G * g, data))))
  expect_true(
    expect_as_collected(table, function(data) fit_parts(mvn_mle(data, variables = ~ x + X)))
  )
})

test_that("a collation merges no levels", {
  set.seed(4)
  rows <- sprintf(
    "('%s', '%s', %f)", sample(c("Aa", "aa", "AA", "b"), 200, TRUE), c("u", "v"), rnorm(200)
  )
  table <- created("a TEXT COLLATE NOCASE, b TEXT, x FLOAT8", rows)
  rows <- changed(as.data.frame(dplyr::collect(table)), a = I(a))
  expect_bad_input(decomposable_mle(~ a * b, table), "only by case")
  class(table) <- c("AsIs", class(table))
  expect_equal(
    fit_parts(decomposable_mle(~ a * b, table)), fit_parts(decomposable_mle(~ a * b, rows))
  )
  expect_equal(coef(mvn_mle(table, ~ a + b)), coef(mvn_mle(rows, ~ a + b)))
})

test_that("a blank among integers is missing, and other text is refused", {
  skip_if_not(inherits(test_engine()$connection, "SQLiteConnection"))
  rows <- c("('', 1)", "(1, 1)", "(1, 2)", "(2, 2)", "(2, 1)", "(2, 2)", "(1, '')")
  clean <- data.frame(a = c(NA, 1, 1, 2, 2, 2, 1), b = c(1, 1, 2, 2, 1, 2, NA))
  fit <- function(data) fit_parts(decomposable_mle(~ a * b, data))
  expect_equal(fit(created("a INTEGER, b INTEGER", rows)), fit(clean))
  table <- created("a INTEGER, b INTEGER", c(rows, "('n/a', 1)"))
  expect_bad_input(fit(table), c("`a`", "n/a"))
  expect_bad_input(missing_patterns(table), "`a`")
  dates <- created(
    "a DATE, b BOOLEAN", sprintf("('2020-01-0%d', '%s')", 1:6 %% 3 + 1, c("true", "false"))
  )
  expect_true(expect_as_collected(dates, fit))
})

test_that("two samples are never mixed", {
  set.seed(5)
  table <- lazy_table(as.data.frame(matrix(rnorm(400 * 90), 400)))
  expect_error(mvn_mle(dplyr::slice_sample(table, n = 300)), "compute", class = "closedform_error")
  expect_equal(nobs(mvn_mle(dplyr::slice_sample(table, n = 300), variables = 1:5)), 300)
})

test_that("covariates may have logarithms and roots", {
  table <- lazy_table(data.frame(x = sin(1:40), z = 1:40 %% 7 + 1))
  fit <- function(data) coef(mvn_mle(data, ~ log(z) + sqrt(z) + I(z^0.3)))
  expect_true(expect_as_collected(table, fit))
  expect_bad_input(mvn_mle(table, ~ log(z - 1)), "`z`")
})

test_that("a column that is not used may have any type", {
  rows <- sprintf("(%d, '{\"a\": 1}', %d)", 1:40 %% 3, 1:40 %% 7 + 1)
  # RPostgreSQL warns of each query that returns JSON.
  suppressWarnings({
    table <- created("g INTEGER, notes JSON, n INTEGER", rows)
    cases <- c(nobs(decomposable_mle(~g, table)), nobs(decomposable_mle(~g, table, weights = n)))
  })
  expect_equal(cases, c(40, 160))
})

test_that("a query that fails in a transaction is no lost connection", {
  connection <- test_engine()$connection
  skip_if(inherits(connection, "spark_connection"))
  table <- lazy_table(mtcars[1:3])
  DBI::dbBegin(connection)
  on.exit(DBI::dbRollback(connection))
  expect_error(
    mvn_mle(dplyr::mutate(table, z = no_such_function(mpg))), "no_such_function",
    class = "closedform_query_failed"
  )
})

test_that("the rules about suspect data are those of a data frame", {
  admissions <- as.data.frame(UCBAdmissions, responseName = "Number")
  categorical <- list(
    admissions, as.data.frame(addmargins(UCBAdmissions, 3)),
    changed(as.data.frame(UCBAdmissions), Gender = replace(Gender, duplicated(Gender), NA))
  )
  for (rows in categorical) {
    expect_same_refusal(lazy_table(rows), function(data) decomposable_mle(~ Admit * Gender, data))
  }
  recoded <- changed(as.data.frame(UCBAdmissions), u = as.integer(Dept))
  expect_same_refusal(lazy_table(recoded), function(data) decomposable_mle(~., data))
  normal <- list(
    as.data.frame(cor(mtcars)), cbind(V1 = 1:32, mtcars),
    rbind(plain_air, colSums(plain_air, na.rm = TRUE))
  )
  for (rows in normal) {
    expect_same_refusal(lazy_table(rows), mvn_mle)
  }
  shares <- lazy_table(changed(admissions, share = Number / 7, Number = NULL))
  expect_both(on_both(shares, function(data) decomposable_mle(~., data, weights = share)), nobs)
  expect_warning(decomposable_mle(~ am * wt, lazy_table(mtcars), "mixed"), "`am`")
})
