test_that("names stay names", {
  set.seed(1)
  odd <- c("a b", "x\"; DROP TABLE t; --", "it's 100% %s?", "select", "w", "x1", "a.b")
  if (inherits(test_engine()$connection, "spark_connection")) {
    # sparklyr opens no table with an unpaired quote in a name.
    odd[2:3] <- c("x\"; DROP TABLE t; --\"", "'it' 100% %s")
  }
  rows <- stats::setNames(as.data.frame(matrix(sample(3, 700, TRUE), 100)), odd)
  table <- lazy_table(rows)
  expect_both(on_both(table, mvn_mle), coef)
  expect_both(on_both(
    table, function(data) decomposable_mle(list(odd[1:2], odd[2:4]), data, weights = "w")
  ), fitted)
})

test_that("a name that sparklyr would leave unquoted is refused", {
  dialect <- database_dialect(structure(list(), class = "spark_connection"))
  expect_error(dialect$quote_name("a`.b"), "backtick", class = "closedform_bad_input")
})

test_that("a pipeline is fitted as it stands, and its groups are ignored", {
  table <- dplyr::group_by(dplyr::filter(lazy_table(plain_air), Month > 5), Month)
  table <- dplyr::transmute(table, Ozone, heat = Temp * 2)
  expect_both(on_both(table, mvn_mle), coef)
})

test_that("bad weights are refused", {
  rows <- data.frame(a = c("x", "y", "x", NA), n = c(1, 2, 3, NA))
  fit <- function(table) decomposable_mle(~a, table, weights = n)
  table <- lazy_table(rows)
  expect_identical(nobs(fit(table)), 6)
  for (bad in c(-1, NA)) {
    rows$n[1L] <- bad
    expect_error(
      fit(lazy_table(rows)), "`n` must be finite.* 1 row", class = "closedform_bad_input"
    )
  }
  expect_error(
    decomposable_mle(~a, table, weights = 1:4), "no order", class = "closedform_bad_input"
  )
  expect_error(
    decomposable_mle(~a, table, weights = m), "no column `m`", class = "closedform_bad_input"
  )
  expect_error(decomposable_mle(n ~ a, table, weights = n), "once", class = "closedform_bad_input")
})

test_that("what needs rows says so", {
  table <- lazy_table(airquality[1:4])
  fit <- mvn_mle(table)
  for (call in alist(predict(fit), residuals(fit), impute_missing(fit), predict(fit, table),
    mvn_lm(Ozone ~ Wind, table))) {
    expect_error(eval(call), "collect()", fixed = TRUE, class = "closedform_bad_input")
  }
})

test_that("a failed query and an unknown engine are classed errors", {
  source <- open_data(lazy_table(airquality), "any")
  expect_error(run_query(source, "SELECT x FROM no_such_table"), class = "closedform_query_failed")
  expect_error(database_dialect(dbplyr::simulate_mssql()), "collect()", fixed = TRUE)
})

test_that("SQLite's text among numbers is not read as 0", {
  connection <- test_engine()$connection
  skip_if_not(inherits(connection, "SQLiteConnection"), "only SQLite mixes types in a column")
  DBI::dbExecute(connection, "CREATE TABLE mixed (x REAL, y REAL)")
  DBI::dbExecute(connection, "INSERT INTO mixed VALUES (1, 2), (2, ''), (4, 1), (7, 6), (3, 3)")
  table <- dplyr::tbl(connection, "mixed")
  expect_identical(mvn_mle(table)$incomplete, 1)
  DBI::dbExecute(connection, "INSERT INTO mixed VALUES (5, 'NA')")
  expect_error(mvn_mle(table), "`y` holds numbers that were read as text")
})

test_that("a response on the left is not taken for a lazy table's counts", {
  table <- lazy_table(mtcars[c("am", "cyl", "vs", "carb")])
  expect_same_refusal(table, function(data) decomposable_mle(am ~ cyl * vs, data))
  expect_equal(nobs(decomposable_mle(carb ~ cyl * vs, table)), sum(mtcars$carb))
})

test_that("marks for missing values do not hide a lazy table's pattern", {
  expect_same_refusal(lazy_table(data.frame(x = c("1", ".", "2"), y = 1:3)), missing_patterns)
})
