# Numeric data: the `variables`, their `columns` (a list, or one matrix) and optional `weights`.
# Plain numbers are not copied.

# `named` are the variables that the user asked for by name.
numeric_data <- function(source, variables, named = character(), na.action = NULL) {
  UseMethod("numeric_data")
}

#' @export
numeric_data.default <- function(source, variables, named = character(), na.action = NULL) {
  check_selection(source, variables)
  whole_matrix <- !is.null(source$matrix) && identical(variables, source$variables)
  if (whole_matrix && is.null(na.action)) {
    data <- list(variables = variables, columns = source$matrix)
  } else {
    columns <- source_columns(source, variables)
    plain <- vapply(columns, function(x) is.numeric(x) && !is.object(x), NA, USE.NAMES = FALSE)
    data <- list(variables = variables, columns = columns)
    data$columns[!plain] <- Map(numeric_values, columns[!plain], variables[!plain])
    data$weights <- source$weights
  }
  check_measurements(source, variables, named)
  if (!is.null(na.action)) {
    data <- apply_na_action(data, data$columns, na.action)
  }
  with_sampling(data, source)
}

numeric_values <- function(column, name) {
  if (inherits(column, "integer64")) {
    numbers <- suppressWarnings(as.double(as_integer64(column)))
    return(if (inherits(column, "AsIs")) I(numbers) else numbers)
  }
  if (all(inherits(column, "haven_labelled"), !is.character(column))) {
    return(labelled_numbers(column, name))
  }
  if (is.numeric(column)) {
    return(column)
  }
  if (any(is.logical(column), is_duration(column))) {
    return(as.double(unclass(column)))
  }
  if (is_all_blank(column)) rep(NA_real_, length(column)) else refuse_as_numbers(column, name)
}

labelled_numbers <- function(column, name) {
  numbers <- blank_user_missing(column, column)
  if (!inherits(column, "AsIs")) {
    check_value_labels(as.vector(unclass(numbers)), attr(column, "labels"), name)
  }
  numbers
}

refuse_as_numbers <- function(column, name) {
  # A factor of a few whole numbers was made so on purpose.
  is_coded <- is.factor(column) && nlevels(column) <= 10L && all(grepl("^[0-9]+$", levels(column)))
  if (!is_coded && looks_numeric(column)) {
    refuse_numbers_as_text(column, name)
  }
  bad_column(
    name, "is not numeric, but of class `", setdiff(c(class(column), typeof(column)), "AsIs")[1L],
    "`, with values such as ", quote_values(format(column[!is_blank(column)][1L])), ". Leave it ",
    "out, or make numbers of it. Or model it as a factor: in the `covariates` of `mvn_mle()`, ",
    "or with `family = \"categorical\"` or `\"mixed\"` in `decomposable_mle()`."
  )
}

is_duration <- function(x) inherits(x, "difftime")

plain_numbers <- function(column, name) as.vector(unclass(numeric_values(column, name)))

# A column read back from a file has its class, but bit64's methods may not be loaded.
as_integer64 <- function(values) {
  if (!requireNamespace("bit64", quietly = TRUE)) {
    bad_input("Install the bit64 package to read `integer64` columns.")
  }
  structure(as.vector(unclass(values)), class = "integer64")
}

# Sets to NA the `values` that a labelled column declares missing.
blank_user_missing <- function(values, column) {
  codes <- attr(column, "na_values")
  range <- attr(column, "na_range")
  if (is.null(codes) && is.null(range)) {
    return(values)
  }
  values <- as.vector(unclass(values))
  values[values %in% codes] <- NA
  if (!is.null(range)) {
    values[which(values >= range[1L] & values <= range[2L])] <- NA
  }
  values
}

# One column, as a plain vector.
numeric_column <- function(data, j) {
  if (is.matrix(data$columns)) data$columns[, j] else as.vector(unclass(data$columns[[j]]))
}

# Data of any type, in a form that tells only which values are missing.
pattern_data <- function(source) UseMethod("pattern_data")

#' @export
pattern_data.default <- function(source) {
  variables <- offered_variables(source)
  check_selection(source, variables)
  if (!is.null(source$table)) {
    cases <- as_cases(categorical_data(source, variables))
    cases$columns <- code_columns(cases)
    return(cases[c("variables", "columns", "weights")])
  }
  columns <- source_columns(source, variables)
  numeric <- vapply(columns, function(x) is.numeric(x) || inherits(x, "integer64"), NA)
  columns[numeric] <- Map(numeric_values, columns[numeric], names(columns)[numeric])
  coded <- encode_categories(columns[!numeric], strict = FALSE)
  for (name in without(coded$variables, literal_columns(source))) {
    check_missing_marks(coded$levels[[name]], name, is.factor(columns[[name]]))
  }
  columns[!numeric] <- code_columns(coded)
  list(variables = variables, columns = columns, weights = source$weights)
}
