# Categorical data: the `variables`, their `levels`, and either a `table` of counts or `columns` of
# codes with optional `weights`. Any code outside the levels is missing; `level_codes()` shows it
# as NA. A factor is not copied.

# `named` are the variables that the user asked for by name. `sets` are the margins that the
# caller needs, for a source that cannot hand over its rows.
categorical_data <- function(source, variables, named = variables, na.action = NULL, sets = NULL) {
  UseMethod("categorical_data")
}

#' @export
categorical_data.default <- function(source, variables, named = variables, na.action = NULL,
                                     sets = NULL) {
  check_selection(source, variables)
  data <- if (is.null(source$table)) {
    categorical_cases(source, variables, named)
  } else {
    categorical_table(source, variables)
  }
  if (!is.null(na.action) && is.null(data$table)) {
    data <- apply_na_action(data, code_columns(data), na.action)
  }
  with_sampling(data, source)
}

categorical_cases <- function(source, variables, named) {
  columns <- source_columns(source, variables)
  check_category_columns(source, variables, named)
  data <- observed_categories(columns, counted = !is.null(source$weights))
  data$weights <- source$weights
  check_categories(data, source, named)
  data
}

observed_categories <- function(columns, counted) {
  data <- encode_categories(columns, counted)
  empty <- data$variables[lengths(data$levels) == 0L]
  if (length(empty)) {
    bad_input(
      format_names(empty), ": no value is observed. Leave out what is empty.",
      variables = empty
    )
  }
  ordered <- vapply(columns, inherits, NA, "ordered", USE.NAMES = FALSE)
  data$ordered <- if (any(ordered)) data$variables[ordered]
  data
}

categorical_table <- function(source, variables) {
  data <- list(variables = source$variables, levels = source$levels, table = source$table)
  if (!identical(variables, source$variables)) {
    positions <- match(variables, source$variables)
    table <- rust(wrap__count_margins, data, list(positions), variables = data$variables)[[1L]]
    if (is.unsorted(positions)) {
      table <- c(aperm(array(table, lengths(data$levels)[sort(positions)]), rank(positions)))
    }
    data <- list(variables = variables, levels = source$levels[positions], table = table)
  }
  labels <- unlist(data$levels, use.names = FALSE)
  repeats <- anyDuplicated.default(labels) && any(vapply(data$levels, anyDuplicated, 0L) > 0L)
  if (!repeats && (!any_suspect_labels(labels) || all(vapply(data$levels, are_clean_labels, NA)))) {
    return(data)
  }
  # Levels that merge, or that stand for missing values, are read as they are in a data frame.
  cases <- as_cases(data)
  factors <- factor_frame(cases$columns, cases$levels, if (source$literal) "AsIs")
  cleaned <- encode_categories(as.list(factors), counted = TRUE)
  if (identical(cleaned$levels, data$levels)) data else c(cleaned, cases["weights"])
}

# A table has a row for each occupied cell.
as_cases <- function(data) {
  if (is.null(data[["table"]])) {
    return(data)
  }
  cells <- which(data$table > 0)
  codes <- arrayInd(cells, lengths(data$levels))
  columns <- lapply(seq_along(data$levels), function(j) as.integer(codes[, j]))
  list(
    variables = data$variables, levels = data$levels,
    columns = `names<-`(columns, data$variables), weights = data$table[cells],
    sampling = data[["sampling"]]
  )
}

level_codes <- function(data, variable) {
  codes <- as.integer(data$columns[[variable]])
  codes[codes == 0L] <- NA
  codes
}

code_columns <- function(data) {
  `names<-`(lapply(seq_along(data$columns), level_codes, data = data), data$variables)
}
