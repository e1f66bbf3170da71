# The database tests run on SQLite, unless the option `closedform.test_engine` gives another engine.
test_engine <- local({
  engine <- getOption("closedform.test_engine")
  function() {
    testthat::skip_if_not_installed("dbplyr")
    if (is.null(engine)) {
      testthat::skip_if_not_installed("RSQLite")
      connect <- function() DBI::dbConnect(RSQLite::SQLite(), ":memory:")
      store <- function(connection, name, data) {
        DBI::dbWriteTable(connection, name, data)
        dplyr::tbl(connection, name)
      }
      engine <<- list(connect = connect, store = store, connection = connect(), nan = "NULL")
    }
    engine
  }
})

# sparklyr's verbs take a dot in a column's name for a separator.
plain_air <- stats::setNames(airquality, sub("Solar.R", "Solar", names(airquality)))

lazy_table <- function(data, connection = test_engine()$connection) {
  data[] <- lapply(data, function(column) if (is.factor(column)) as.character(column) else column)
  test_engine()$store(connection, basename(tempfile("table")), data)
}

# The results of one call on a lazy table and on its collected rows, which must print alike.
on_both <- function(table, call) {
  rows <- as.data.frame(dplyr::collect(table))
  both <- list(lazy = suppressWarnings(call(table)), rows = suppressWarnings(call(rows)))
  shown <- lapply(both, function(result) utils::capture.output(print(result)))
  testthat::expect_identical(shown$lazy, shown$rows)
  both
}

expect_both <- function(both, ...) {
  for (part in list(...)) {
    testthat::expect_equal(part(both$lazy), part(both$rows), tolerance = 1e-7)
  }
}

expect_same_refusal <- function(table, call) {
  message <- function(data) {
    conditionMessage(testthat::expect_error(call(data), class = "closedform_error"))
  }
  testthat::expect_match(message(table), message(dplyr::collect(table)), fixed = TRUE)
}

# The `sql` of each query that `code` sends, and the `rows` that come back.
watch_queries <- function(code) {
  seen <- list(sql = character(), rows = integer())
  note <- function(sql, found) {
    seen <<- list(sql = c(seen$sql, sql), rows = c(seen$rows, nrow(found)))
  }
  package <- asNamespace("closedform")
  exit <- as.call(list(note, quote(sql), quote(returnValue())))
  suppressMessages(trace("run_query", exit = exit, print = FALSE, where = package))
  on.exit(suppressMessages(untrace("run_query", where = package)))
  force(code)
  seen
}

# Each variable tends to copy the one before it.
chain_of_letters <- function(rows, size) {
  step <- function(last, j) ifelse(runif(rows) < 0.3, last, sample(letters[1:3], rows, TRUE))
  columns <- Reduce(step, seq_len(size), "a", accumulate = TRUE)[-1L]
  list2DF(stats::setNames(columns, paste0("v", seq_len(size))))
}

chain_of_pairs <- function(size) lapply(seq_len(size - 1L), function(j) paste0("v", j + 0:1))

# A table made by the engine's own SQL, or a skip if it has no such thing.
created <- function(columns, rows) {
  connection <- test_engine()$connection
  name <- basename(tempfile("table"))
  made <- try(silent = TRUE, {
    DBI::dbClearResult(
      DBI::dbSendStatement(connection, sprintf("CREATE TABLE %s (%s)", name, columns))
    )
    DBI::dbExecute(connection, sprintf("INSERT INTO %s VALUES %s", name, toString(rows)))
  })
  testthat::skip_if(inherits(made, "try-error"), "the engine has no such column")
  dplyr::tbl(connection, name)
}
