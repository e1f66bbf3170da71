#' The data that functions take
#'
#' Every function reads its data in the same way. An ordinary form gives the same result as the
#' clean one. An ambiguous one is an error that names the column, the cause and the remedy.
#'
#' @section Containers:
#' Data frames, tibbles (groups are ignored), data.tables, matrices, tables, `xtabs`, `ftable`s
#' and arrays, and [survey designs][closedform_surveys]. Dimensions without names are `Var1`, `Var2`
#' and so on, and a model may call them `1`, `2` or `A`, `B`. For a categorical model, a numeric
#' matrix is a two-way table if it has fewer than 20 rows or named dimensions, and cases if it is
#' longer and has column names only. If it could be either, say which with `as.table()` or
#' `as.data.frame()`. A fit holds only the columns that it uses. It copies them from a data.table,
#' which can be changed in place, and from nothing else.
#'
#' @section A covariance matrix:
#' Normal fits, tests and searches take a list with `cov` and `n.obs`, as [factanal()] does: the
#' result of [cov.wt()], say, or [Harman74.cor]. `cov` has the divisor `n.obs - 1`, as from [cov()].
#' It may be a correlation matrix, or one triangle with `NA` in the other. The means are in
#' `center`, and are 0 without it. Whatever needs the cases is an error: residuals, robust errors,
#' imputation, and terms such as `log(x)` or `x:z`.
#'
#' @section Weights:
#' Whole weights are frequencies: a row of weight 2 counts as two cases, and cells may be repeated
#' or absent. The print counts the absent ones, which are zeros. Fractional weights of cases are
#' sampling weights, unless they are wrapped in [I()]: see [closedform_surveys]. Weights come from
#' `weights` or from the left side of the formula, which is never a response.
#'
#' Beside categorical data, a numeric column `Freq` holds the counts unless `weights = 1`. Beside
#' normal or mixed data it is a variable like any other. For [missing_patterns()] and
#' [lci_lattice()] it holds the counts if any other numbers are codes, and no cell is repeated.
#'
#' @section Columns:
#' A fit's family is never guessed.
#' * Categories are factors, strings, logicals, dates, labelled columns, and whole numbers with few
#'   values. Levels that do not occur have no parameters. Spaces around a level are dropped, and
#'   one word in two encodings or two Unicode normal forms is one level.
#' * Measurements are numbers, including `integer64`, labelled, `difftime` and `scale()` columns. In
#'   a normal fit, a logical is 0 or 1.
#' * Missing are `NA`, `NaN`, an `NA` level, blank strings and the user-defined missing values of
#'   labelled columns. Rows with nothing observed are not counted.
#' * An empty last column with a made-up name, such as `X`, is dropped.
#'
#' @section Suspect data:
#' Each of these would give a wrong result unseen, and is an error. No rule depends on the order of
#' the rows, and only those about counts look at columns that are not used. Wrap a column or the
#' whole data in [I()] to have its values taken as they stand.
#'
#' | The data have | They may be |
#' |---|---|
#' | A symmetric matrix of numbers, or rows named as the columns are | Correlations, and no cases |
#' | Up to 30 rows of large or distinct whole numbers, as categories | A cross-table |
#' | Cells that all occur equally often, and a spare column of whole numbers | Counts |
#' | A row, or a level in every cell, that is the sum of the others | A total |
#' | A row that shares no value with any other | A title, a heading or a note |
#' | A column with each value equally often, and as many blanks or more | Merged cells |
#' | A column that is blank but for one value | Ticks |
#' | A third variable that is a function of another, in no term with it | A recoding |
#' | A variable with its own value in each row, that only `.` takes in | An identifier |
#' | Text that is mostly numbers, or is whole lines | A file that was misread |
#' | A level such as `"."` or `"NULL"`, or a labelled value far beyond the rest | Missing values |
#' | Levels that differ only by case, spacing, letter forms or a final stop | One word |
#'
#' For counts, give `weights` the column, or `weights = 1` if each row is a case. A column of
#' numbers is an identifier only if its name agrees, as `id`, `X` and `No` do and `score` does not.
#' A factor's levels stand, with a warning of class `closedform_suspect_data`, where they look like
#' one word or are `"?"` or `"N/A"`. A mixed fit gives that warning for whole numbers with two or
#' three values. Two columns with one name, and text that is not valid in its encoding, are errors
#' too.
#'
#' A row of totals is sought among up to \eqn{2^{20}}{2^20} rows. Past 100,000 rows, counts are
#' sought only under a name such as `n` or `count`. Past 100,000 values, so are totals among counts
#' only in the variables that are used, and if a level has a name such as `"Total"`.
#'
#' @seealso [closedform_limits]
#' @name closedform_data
#' @param weights A column of `data`, bare or quoted, or a vector. Whole numbers are frequencies,
#'   and others are [sampling weights][closedform_surveys] unless they are within [I()].
#' @param variables The variables to use: names, positions, or a formula such as `~ a + b` or
#'   `~ . - id`. By default, all.
#' @param na.action `NULL` uses incomplete rows, assuming that values are missing at random.
#'   `na.omit` drops them, and the fit says how many.
#' @examples
#' counts <- as.data.frame(UCBAdmissions)
#' decomposable_mle(~ Admit * Dept + Gender * Dept, counts)
#'
#' independence_test(cov.wt(mtcars), "mpg", "hp", given = "wt")
#'
#' typed <- data.frame(smoker = c("yes", "Yes", "no"), sex = c("f", "m", "f"))
#' try(decomposable_mle(~ smoker * sex, typed))
NULL

# Opens a container without reading its values. The source has the `variables` on offer, and
# `columns` and `weights`, a numeric `matrix`, or a `table`. `weights` is an expression.
open_data <- function(data, family, weights = NULL, env = NULL, counts = NULL) {
  if (missing(data)) {
    bad_input("`data` is missing. Give a data frame, a matrix or a table.")
  }
  UseMethod("open_data")
}

#' @export
open_data.default <- function(data, family, weights = NULL, env = NULL, counts = NULL) {
  if (inherits(data, "ftable")) {
    data <- as.table(data)
  }
  if (is_table(data, family)) {
    source <- open_table(data, family, eval_weights(weights, NULL, env))
    return(if (any(counts == source$variables)) refuse_response(counts) else source)
  }
  if (all(is.matrix(data), is.atomic(data))) {
    return(open_matrix(data, family, weights, env, counts))
  }
  if (!is.data.frame(data) && any(!is.list(data), is.object(data))) {
    bad_input("`data` must be a data frame, a matrix or a table, not ", describe_class(data), ".")
  }
  open <- if (is_covariance_list(data)) open_covariance else open_frame
  open(data, family, weights, env, counts)
}

open_frame <- function(data, family, weights, env, counts) {
  columns <- .subset(data, seq_along(data))
  literal <- inherits(data, "AsIs")
  source <- open_columns(if (literal) lapply(columns, I) else columns, family, weights, env, counts)
  source$labelled <- is.character(.row_names_info(data, 0L))
  source$is_crossed <- source$labelled && names_its_rows(names(data), row.names(data))
  # At a decimal comma, `read.csv()` takes the start of such a line for the row's name.
  if (length(source$columns) == 1L && !length(source[["as_is"]])) {
    lines <- if (source$labelled) row.names(data) else Find(is_text, source$columns)
    check_whole_lines(lines, names(source$columns))
  }
  source$in_place <- inherits(data, "data.table")
  source$weights <- detach_column(source$weights, source)
  source
}

# A fit keeps its columns, and data.table changes columns in place.
detach_column <- function(column, source) {
  changes <- isTRUE(source$in_place) && requireNamespace("data.table", quietly = TRUE)
  if (changes) data.table::copy(column) else column
}

is_table <- function(data, family) {
  if (inherits(data, "table")) {
    return(TRUE)
  }
  if (!is.array(data) || !is.numeric(data)) {
    return(FALSE)
  }
  length(dim(data)) != 2L || family == "categorical" && is_two_way_table(data)
}

is_two_way_table <- function(matrix) {
  if (any(nzchar(names(dimnames(matrix))))) {
    return(TRUE)
  }
  long <- nrow(matrix) >= 20L
  headed <- !is.null(colnames(matrix)) && is.null(rownames(matrix))
  if (long != headed) {
    bad_input(
      "This matrix could be a two-way table of counts, or have a row for each case. Say which, ",
      "with `as.table()` or `as.data.frame()`."
    )
  }
  !long
}

open_table <- function(table, family, weights) {
  if (family %in% c("gaussian", "mixed")) {
    bad_input(
      "A table holds categorical data. Use `family = \"categorical\"`, or give a data frame."
    )
  }
  if (!is.null(weights)) {
    bad_input("A table holds its own counts, so it takes no `weights`.")
  }
  extents <- dim(table)
  levels <- dimnames(table) %||% vector("list", length(extents))
  for (j in which(lengths(levels) == 0L)) {
    levels[[j]] <- as.character(seq_len(extents[j]))
  }
  names(levels) <- fill_names(names(levels), length(levels), "Var")
  literal <- inherits(table, "AsIs")
  is_declared <- literal || is.integer(table)
  table <- check_weights(table, "The table's counts")
  source <- list(variables = names(levels), levels = levels, literal = literal, table = table)
  if (!literal && may_have_totals(table, levels)) {
    check_total_levels(source)
  }
  if (is_declared || are_whole(table)) {
    source
  } else {
    c(source, list(sampling = list(kind = "undeclared")))
  }
}

# A numeric matrix is read where it lies, unless a column of it holds the weights.
open_matrix <- function(matrix, family, weights, env, counts) {
  names <- fill_names(colnames(matrix), ncol(matrix), "V")
  source <- list(variables = names, matrix = matrix, rows = nrow(matrix), size = nrow(matrix))
  plain <- all(is.null(weights), is.null(counts), is.numeric(matrix), !is.object(matrix))
  if (!plain || family != "gaussian") {
    columns <- source_columns(source, names)
    columns <- if (inherits(matrix, "AsIs")) lapply(columns, I) else columns
    source <- open_columns(columns, family, weights, env, counts)
  }
  source$is_crossed <- names_its_rows(colnames(matrix), rownames(matrix))
  source
}

open_columns <- function(columns, family, weights, env, counts) {
  offered <- length(drop_empty_tail(columns))
  names(columns) <- fill_names(names(columns), length(columns), "V")
  if (!length(columns)) {
    bad_input("The data have no variables.")
  }
  rows <- NROW(columns[[1L]])
  source <- list(variables = names(columns), columns = columns, rows = rows, size = rows)
  if (any(unlist(lapply(columns, oldClass), use.names = FALSE) == "AsIs")) {
    source$as_is <- names(columns)[vapply(columns, inherits, NA, "AsIs")]
  }
  expr <- undeclared_expression(weights)
  value <- eval_weights(expr, columns, env)
  check_counts_once(counts, value)
  has_freq <- counts_by_freq(source, family)
  column <- as.vector(counts) %||% weights_column(expr, value, columns, has_freq)
  if (!is.null(column)) {
    value <- counts_column(columns, column)
  }
  if (!is.null(value)) {
    source$weights <- row_weights(value, column, source)
    source$counted <- TRUE
    if (length(counts) && !names_counts(counts) && all(source$weights %in% 0:1)) {
      refuse_response(counts)
    }
    declared <- !identical(expr, weights) || inherits(value, "AsIs") || inherits(counts, "AsIs")
    source$sampling <- row_sampling(source$weights, value, declared, expr, column, counts)
  }
  spent <- spent_columns(column, expr, has_freq && !is.null(source$weights))
  source$variables <- names(columns)[seq_along(columns) <= offered & !names(columns) %in% spent]
  source
}

# A separator at the end of each line reads as one more column, with a made-up name. An empty `V5`
# that follows a full `V4` may be a variable, and stays.
drop_empty_tail <- function(columns) {
  names <- names(columns) %||% character(length(columns))
  is_empty <- function(j) {
    (is.logical(columns[[j]]) || is.character(columns[[j]])) &&
      grepl("^(|X|X[.][0-9]+|[XV][0-9]+|[.]{3}[0-9]+)$", names[j], useBytes = TRUE) &&
      is_all_blank(columns[[j]])
  }
  last <- length(columns)
  while (last > 1L && is_empty(last)) {
    last <- last - 1L
  }
  if (last == length(columns)) {
    return(columns)
  }
  in_series <- all(grepl("^[XV][0-9]+$", names[last + 0:1], useBytes = TRUE))
  if (in_series) columns else columns[seq_len(last)]
}

fill_names <- function(names, count, stem) {
  names <- names %||% character(count)
  blank <- is.na(names) | !nzchar(names)
  if (any(blank)) {
    names[blank] <- paste0(stem, which(blank))
  }
  names
}

# The columns for `variables`, each checked to be one plain vector of the data's length.
source_columns <- function(source, variables) {
  check_unique_names(source$variables, variables)
  if (!is.null(source$matrix)) {
    columns <- lapply(match(variables, source$variables), function(j) source$matrix[, j])
    return(`names<-`(columns, variables))
  }
  columns <- source$columns[match(variables, names(source$columns))]
  for (j in which(lengths(columns, FALSE) != source$rows | !vapply(columns, is.atomic, NA))) {
    if (!inherits(columns[[j]], "POSIXlt") || length(columns[[j]]) != source$rows) {
      bad_input(
        format_names(variables[j]), " must be one value for each row, not a list, a matrix or ",
        "a vector of another length. Split it into plain columns, or leave it out.",
        variables = variables[j]
      )
    }
    columns[[j]] <- as.POSIXct(columns[[j]])
  }
  if (isTRUE(source$in_place)) lapply(columns, detach_column, source) else columns
}

require_columns <- function(source, what) {
  if (is.null(source[["rows"]]) && is.null(source[["table"]])) {
    bad_input(what, " needs the rows themselves. `collect()` the data first.")
  }
}

check_unique_names <- function(names, used) {
  twice <- if (anyDuplicated.default(names)) intersect(names[duplicated(names)], used)
  if (length(twice)) {
    bad_input(
      "The data have more than one variable named ", format_names(twice), ". Rename or drop ",
      "the others.",
      variables = twice
    )
  }
}

check_selection <- function(source, variables) {
  check_unique_names(source$variables, variables)
  if (!all(validEnc(variables))) {
    bad_input(
      "The name ", quote_values(variables[!validEnc(variables)][1L]), " is not valid in its ",
      "encoding. Name the file's encoding when you read it."
    )
  }
  if (!length(variables)) {
    bad_input("The data have no variables but the counts.")
  }
  if (identical(source$rows, 0L) || !is.null(source$table) && !length(source$table)) {
    bad_input("The data have no rows.")
  }
}
