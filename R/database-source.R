#' Data in a database
#'
#' Give a lazy table from dbplyr as `data`, and the database computes the statistics where the rows
#' are. The call is otherwise the same as for a data frame, and so is the result. This holds for
#' [decomposable_mle()], [hierarchical_mle()], [lci_fit()], [mvn_mle()], [missing_patterns()],
#' [simpson()], [lci_lattice()], [little_test()] and [independence_test()], which needs
#' `family = "gaussian"` for measurements.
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
#' size of the data.
#'
#' @section Columns and weights:
#' Columns are read as in [closedform_data]: `NULL`, `NaN` and blank text are missing, and levels
#' are cleaned and checked. Wrap the whole table in [I()] to have its values taken as they stand.
#' Its rows have no order, so no heading is sought in the first, and no total in the last.
#' `weights` is a column, an expression in the columns, or one number. Fractional weights give
#' estimates alone, unless they are within [I()]: see [closedform_surveys].
#'
#' `covariates` may hold arithmetic, `log()`, `exp()`, `sqrt()` and `abs()` of numeric columns, any
#' function of a row's values in columns with few values, such as `factor(site)`, and interactions
#' of these. A term that depends on other rows, such as `poly()` or `scale()`, is an error.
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
  literal <- inherits(data, "AsIs")
  class(data) <- setdiff(class(data), "AsIs")
  source <- connect_source(data)
  names <- names(source$types)
  check_counts_once(counts, weights)
  declared <- any(operator_of(weights) == "I", inherits(counts, "AsIs"))
  weights <- undeclared_expression(weights)
  column <- NULL
  if (is_computed_from(weights, names)) {
    column <- make.unique(c(names, "weights"), "_")[length(names) + 1L]
    source <- connect_source(with_weights(data, column, weights, env))
  }
  source$literal <- literal
  value <- if (is.null(column)) eval_weights(weights, source$types, env)
  column <- column %||% as.vector(counts) %||% weights_column(
    if (is.name(weights)) weights, value, source$types
  )
  if (!is.null(column)) {
    match_names(column, names(source$types), what = "column")
    source$weight <- measurement_sql(source, column)
    source$weight_name <- column
  } else if (!is.null(weights) && !is.null(value)) {
    source$weight <- constant_weight(source, value)
  }
  if (!is.null(source$weight)) {
    own <- intersect(column, names)
    source$sampling <- database_sampling(source, declared, weights, own, counts)
  }
  source$counted <- !is.null(column) || !is.null(value)
  replaces_freq <- any(names == "Freq" & holds_numbers(source, names)) && !is.null(source$weight)
  source$variables <- without(names, spent_columns(column, weights, replaces_freq))
  if (length(without(counts, count_names)) && has_binary_weights(source)) {
    refuse_response(counts)
  }
  `class<-`(source, "closedform_database")
}

is_computed_from <- function(weights, names) {
  is.call(weights) && !operator_of(weights) %in% c("$", "[[") && any(all.vars(weights) %in% names)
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
  source <- list(dialect = database_dialect(dbplyr::remote_con(data)), weight = NULL)
  sql <- tryCatch(dbplyr::sql_render(data), error = function(error) {
    run_query(source, "SELECT 1")
    bad_input("The lazy table cannot be written as SQL: ", conditionMessage(error))
  })
  source$from <- paste0("(\n", sql, "\n) t")
  source$types <- column_types(source, colnames(data))
  source
}

column_types <- function(source, names) {
  columns <- numbered(sql_column(source, names), "x")
  # Some drivers give no types without a row, so this asks for a row of NULLs.
  none <- sql_rows(source, columns, limit = 0)
  nulls <- paste("SELECT r.* FROM (SELECT 1 AS one) o LEFT JOIN", none, "ON 1 = 1")
  types <- as.list(run_query(source, nulls))
  # A computed column of SQLite has only the type of its values.
  for (j in which(vapply(types, is.logical, NA) & !source$dialect$typed)) {
    types[[j]] <- some_values(source, columns[[j]], most = 1L)
  }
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

with_weights <- function(data, column, weights, env) {
  call <- as.call(c(dplyr::mutate, list(dplyr::ungroup(data)), `names<-`(list(weights), column)))
  tryCatch(eval(call, env), error = function(error) {
    bad_input("`weights` cannot be evaluated: ", conditionMessage(error))
  })
}

constant_weight <- function(source, value) {
  if (!is.numeric(value) || length(value) != 1L) {
    bad_input(
      "The rows of a lazy table have no order, so `weights` must be one of its columns, an ",
      "expression in them, or one number."
    )
  }
  if (check_weights(value, "`weights`") != 1) sql_constant(source, value)
}

has_binary_weights <- function(source) {
  count_rows(source, paste(source$weight, "NOT IN (0, 1)")) == 0
}

sql_is_weight <- function(weight) sprintf("%1$s >= 0 AND %1$s < 1e308", weight)

# As in a data frame, a row that holds nothing at all may lack its weight.
check_database_weights <- function(source) {
  faulty <- sprintf("CASE WHEN %s THEN 0 ELSE 1 END = 1", sql_is_weight(source$weight))
  filled <- paste("NOT", sql_empty(sql_values(source, names(source$types))))
  count <- count_rows(source, c(faulty, filled))
  if (count > 0) {
    bad_input(
      "The counts in ", format_names(source$weight_name), " must be finite and not negative, but ",
      "are missing, infinite or negative in ", count_of(count, "row"), ". Correct them, or use 0 ",
      "for what was not seen.",
      variables = source$weight_name
    )
  }
}

# Whether `na.action` does just what `na.omit` does, which the database can then do for it.
omits_incomplete <- function(na.action) {
  if (is_string(na.action)) {
    return(na.action %in% c("na.omit", "na.exclude"))
  }
  identical(na.action, stats::na.omit) || identical(na.action, stats::na.exclude)
}
