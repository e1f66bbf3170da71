#' Data in a database
#'
#' Give a lazy table from dbplyr as `data`, and the database computes the statistics where the rows
#' are. The call is otherwise the same as for a data frame, and so is the result. This holds for
#' [decomposable_mle()], [hierarchical_mle()], [lci_fit()], [mvn_mle()], [missing_patterns()],
#' [simpson()], [lci_lattice()], [little_test()] and [independence_test()].
#'
#' The engines are DuckDB (with its Parquet files), PostgreSQL, Spark and SQLite. Nothing is
#' written to the database, and a fit holds no connection.
#'
#' @section What is fetched:
#' * For measurements: the count, sums and cross-products of each missingness pattern, about a
#'   typical value of each column, so that an offset costs no accuracy. This is one scan, or
#'   several if the products outnumber the columns that a result may have: from 44 variables in
#'   Spark, 54 in PostgreSQL and SQLite, and 88 in DuckDB. In DuckDB's own tables and Parquet
#'   files, complete rows may get a scan of their own, which is faster.
#' * For categories: the count of each distinct cell if the cells are few, and otherwise the
#'   margins of the model's generators. Incomplete rows and lattice models need the cells.
#' * For mixed data: the count, sums and cross-products of each cell and missingness pattern.
#'
#' Small queries on the first rows plan the scan, which is repeated if those rows prove unlike the
#' rest. If the statistics have more than 100,000 values and are over half the size of the data, as
#' when nearly every row has its own pattern, they are not fetched: an error of class
#' `closedform_too_large` offers `collect()`. The same holds past 50 million values, whatever the
#' size of the data. A table whose rows are drawn at random, as by `slice_sample()`, is refused
#' where the statistics take more than one scan. Store the sample with `compute()`.
#'
#' @section Columns and weights:
#' Columns are read as in [closedform_data]: `NULL`, `NaN` and blank text are missing, and the same
#' rules about suspect data hold. Wrap the whole table in [I()] to have its values taken as they
#' stand. Text is compared as R compares it, whatever its collation, and names may differ by case.
#'
#' `weights` is a column, one number, or an expression, which has R's meaning and not the engine's:
#' `k / j` is never rounded. It may hold arithmetic, comparisons, `ifelse()`, `is.na()`, `pmin()`,
#' `pmax()`, the `mean()`, `sum()`, `min()` or `max()` of a column, and base R's usual functions of
#' a row's values, such as `round()` and `%in%`, in columns with up to 1,000 combinations. Make
#' anything else a column with `mutate()`. A division by 0 anywhere in it is an error. Fractional
#' weights give estimates alone, unless they are within [I()]: see [closedform_surveys].
#'
#' `covariates` may hold arithmetic, `log()`, `exp()`, `sqrt()` and `abs()` of numeric columns, any
#' function of a row's values in columns with few values, such as `factor(site)`, and interactions
#' of these. A term that depends on other rows, such as `poly()` or `scale()`, is an error. If
#' SQLite lacks a mathematical function, RSQLite's extension is loaded into the connection.
#'
#' @section What needs rows:
#' `predict()` and `augment()` take `newdata`, as a data frame. [impute_missing()], [mvn_lm()], and
#' `fitted()` and `residuals()` of a normal or mixed fit need a fit of the collected data.
#'
#' A fit that holds only margins has no residuals, and can be updated only to a smaller model. Its
#' \eqn{G^2} takes one more scan, which is left out if the table has over a million rows and more
#' cells than cases. There \eqn{G^2} would test nothing, and `deviance()` is `NA`.
#'
#' [anova()][closedform_anova] compares fits whose statistics agree wherever both have them. A fit
#' that holds only margins is compared only with fits of the same query, and a normal fit only with
#' other fits from a database.
#'
#' @section Errors:
#' A closed or broken connection is an error of class `closedform_connection_lost`. Any other
#' failure in the database has class `closedform_query_failed`.
#'
#' @name closedform_databases
#' @examplesIf all(vapply(c("dbplyr", "RSQLite"), requireNamespace, NA, quietly = TRUE))
#' connection <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
#' DBI::dbWriteTable(connection, "admissions", as.data.frame(UCBAdmissions))
#' DBI::dbWriteTable(connection, "air", airquality[1:4])
#'
#' decomposable_mle(~ Admit * Dept + Gender * Dept, dplyr::tbl(connection, "admissions"))
#' fit <- mvn_mle(dplyr::tbl(connection, "air"))
#' DBI::dbDisconnect(connection)
#'
#' predict(fit, newdata = airquality[5:6, ])
NULL

# The source has the connection's `dialect`, the table as a subquery `from`, an empty column of
# each of its `types`, and the SQL of each row's `weight`.
# nolint start: object_name_linter.
#' @export
open_data.tbl_lazy <- function(data, family, weights = NULL, env = NULL, counts = NULL) {
  if (!requireNamespace("dbplyr", quietly = TRUE)) {
    bad_input("Install the dbplyr package to read a lazy table.")
  }
  source <- connect_source(data)
  names <- source$variables
  check_counts_once(counts, weights)
  declared <- any(operator_of(weights) == "I", inherits(counts, "AsIs"))
  weights <- undeclared_expression(weights)
  has_freq <- counts_by_freq(source, family)
  column <- as.vector(counts)
  if (is_computed_from(weights, names)) {
    source[c("weight", "counted")] <- list(weights_sql(weights, source, env), TRUE)
  } else {
    value <- eval_weights(weights, source$types, env)
    bare <- if (is.name(weights)) weights
    column <- column %||% weights_column(bare, value, source$types, has_freq)
    source$weight <- stored_weight(source, column, if (!is.null(weights)) value)
    source$counted <- !is.null(column) || !is.null(value)
  }
  if (!is.null(source$weight)) {
    source$sampling <- database_sampling(source, declared, weights, column, counts)
  }
  spent <- spent_columns(column, weights, has_freq && !is.null(source$weight))
  source$variables <- without(names, spent)
  if (length(counts) && !names_counts(counts) && has_binary_weights(source)) {
    refuse_response(counts)
  }
  source
}
# nolint end

# Whatever reaches for the rows of a source is stopped here.
#' @export
`$.closedform_database` <- function(x, name) {
  if (name %in% c("columns", "rows")) {
    bad_input(
      "This needs the rows themselves, and a lazy table gives only statistics. Bring the rows ",
      "into R with `collect()`."
    )
  }
  .subset2(x, name)
}

connect_source <- function(data) {
  source <- list(literal = inherits(data, "AsIs"))
  class(data) <- setdiff(class(data), "AsIs")
  source$dialect <- database_dialect(dbplyr::remote_con(data))
  source$variables <- colnames(data)
  sql <- tryCatch(dbplyr::sql_render(data), error = function(error) {
    run_query(source, "SELECT 1")
    bad_input("The lazy table cannot be written as SQL: ", conditionMessage(error))
  })
  words <- gsub("'[^']*'|\"[^\"]*\"|`[^`]*`", "", sql, useBytes = TRUE)
  source$is_random <- is_named_like(words, "(?i)\\b(rand(om|n)?\\s*[(]|(table|using\\s+)sample\\b)")
  # Most engines take names that differ by case for one name, so such columns go by position.
  if (anyDuplicated(fold_case(source$variables))) {
    source$aliases <- `names<-`(paste0("c", seq_along(source$variables)), source$variables)
    sql <- paste0(
      "WITH by_position (", sql_list(source$aliases), ") AS (\n", sql,
      "\n) SELECT * FROM by_position"
    )
  }
  source$from <- paste0("(\n", sql, "\n) t")
  source$types <- column_types(source, source$variables)
  source$size <- count_rows(source, limit = sheet_rows + 1)
  if (length(source$types) == 1L && is_text(source$types[[1L]]) && !source$literal) {
    lines <- some_values(source, sql_column(source, source$variables), most = pilot_rows)
    check_whole_lines(lines, source$variables)
  }
  `class<-`(source, "closedform_database")
}

column_types <- function(source, names) {
  columns <- numbered(sql_stored(source, names), "x")
  # Some drivers give no types without a row, so this asks for a row of NULLs.
  none <- sql_rows(source, columns, limit = 0)
  nulls <- paste("SELECT r.* FROM (SELECT 1 AS one) o LEFT JOIN", none, "ON 1 = 1")
  types <- as.list(run_query(source, nulls))
  # A computed column of SQLite has only the type of its values.
  for (j in which(vapply(types, is.logical, NA) & !source$dialect$typed)) {
    types[[j]] <- some_values(source, columns[[j]], most = 1L)
  }
  # Its driver takes a column such as a DATE for numbers, until it finds only text there.
  numbers <- which(
    vapply(types, is.numeric, NA) & !vapply(types, is.object, NA) & !source$dialect$typed
  )
  kinds <- c(
    text = "MAX(TYPEOF(#) = 'text' AND # <> '')", number = "MAX(TYPEOF(#) IN ('integer', 'real'))"
  )
  found <- profile_columns(source, columns[numbers], kinds, limit = 1000L)
  types[numbers[which(found$text > found$number)]] <- ""
  `names<-`(lapply(types, `[`, 0L), names)
}

# A few distinct values of a column, for its type or for an error to quote.
some_values <- function(source, column, where = NULL, most = 20L) {
  rows <- sql_rows(source, c(x = column), c(paste(column, "IS NOT NULL"), where), most)
  found <- run_query(source, paste("SELECT x FROM", rows))
  if (nrow(found)) unique(found[[1L]]) else logical()
}

holds_numbers <- function(source, names) {
  vapply(source$types[names], function(x) is.numeric(x) || inherits(x, "integer64"), NA)
}

holds_text <- function(source, names) {
  vapply(source$types[names], is_text, NA)
}

# The SQL of columns that must be numbers.
measurement_sql <- function(source, names) {
  sql <- sql_number(source, names)
  numbers <- holds_numbers(source, names)
  flags <- vapply(source$types[names], is.logical, NA)
  sql[flags] <- sql_double(source, sprintf("CAST(%s AS INTEGER)", sql_column(source, names[flags])))
  for (j in which(!numbers & !flags)) {
    filled <- paste(sql_values(source, names[j]), "IS NOT NULL")
    values <- some_values(source, sql_column(source, names[j]), filled)
    if (!all(is.na(numeric_values(values, names[j])))) {
      bad_column(names[j], "holds durations. Make numbers of them with `mutate()`, or `collect()`.")
    }
    sql[j] <- sql_double(source, "NULL")
  }
  check_stored_as_numbers(source, names)
  sql
}

# SQLite lets a numeric column hold text, which its arithmetic would read as 0.
check_stored_as_numbers <- function(source, names) {
  names <- names[holds_numbers(source, names) & !source$dialect$typed]
  columns <- sql_stored(source, names)
  is_text <- sprintf("(TYPEOF(%1$s) IN ('text', 'blob') AND %1$s <> '')", columns)
  first <- which(profile_columns(source, is_text, c(any = "MAX(#)"))$any > 0)[1L]
  if (!is.na(first)) {
    values <- some_values(source, sql_text(source, names[first]), is_text[first])
    refuse_numbers_as_text(values, names[first])
  }
}

# A column of a lazy table cannot be wrapped on its own.
with_lazy_remedy <- function(value) {
  tryCatch(value, closedform_bad_input = function(error) {
    if (grepl("`I()`", error$message, fixed = TRUE)) {
      error$message <- paste(error$message, "For a lazy table, wrap the whole table: `I(data)`.")
    }
    stop(error)
  })
}

# Whether `na.action` does just what `na.omit` does, which the database can then do for it.
omits_incomplete <- function(na.action) {
  if (is_string(na.action)) {
    return(na.action %in% c("na.omit", "na.exclude"))
  }
  identical(na.action, stats::na.omit) || identical(na.action, stats::na.exclude)
}
