# Mixed data: `columns` in the data's order, and `levels` with NULL for each continuous variable.

mixed_data <- function(source, variables, named, na.action) UseMethod("mixed_data")

#' @export
mixed_data.default <- function(source, variables, named, na.action) {
  check_selection(source, variables)
  columns <- source_columns(source, variables)
  discrete <- are_categories(columns) | vapply(columns, is.logical, NA)
  levels <- `names<-`(vector("list", length(variables)), variables)
  if (any(discrete)) {
    # A column such as `n` is a measurement here, and is not to be asked about.
    categories <- categorical_cases(`[[<-`(source, "counted", TRUE), variables[discrete], named)
    columns[discrete] <- categories$columns
    levels[discrete] <- categories$levels
  }
  if (!all(discrete)) {
    columns[!discrete] <- numeric_data(source, variables[!discrete], named)$columns
    warn_of_coded_categories(source, variables[!discrete])
  }
  data <- list(variables = variables, levels = levels, columns = columns, weights = source$weights)
  data$ordered <- if (any(discrete)) categories[["ordered"]]
  if (!is.null(na.action)) {
    data <- apply_na_action(data, mixed_frame(data), na.action)
  }
  with_sampling(data, source)
}

# The data as factors and plain numbers.
mixed_frame <- function(data) {
  as_column <- function(j) {
    if (is.null(data$levels[[j]])) {
      return(numeric_column(data, j))
    }
    new_factor(level_codes(data, j), data$levels[[j]])
  }
  new_frame(`names<-`(lapply(seq_along(data$variables), as_column), data$variables))
}

# Whether each column is text, a factor, or labelled throughout.
are_categories <- function(columns) {
  is_category <- function(column, name) {
    if (inherits(column, "haven_labelled") && !is.character(column)) {
      return(all(blank_user_missing(column, column) %in% c(NA, unname(attr(column, "labels")))))
    }
    if (!inherits(column, c("AsIs", "haven_labelled")) && is_misread(column)) {
      refuse_numbers_as_text(column, name)
    }
    is_text(column)
  }
  as.logical(.mapply(is_category, list(columns, names(columns)), NULL))
}

# Whether a column of text would be a measurement, had it been read as one.
is_misread <- function(column) {
  has_commas <- is.factor(column) && any(grepl(",", levels(column), fixed = TRUE, useBytes = TRUE))
  if (!is.character(column) && !has_commas || !looks_numeric(column)) {
    return(FALSE)
  }
  values <- bare_labels(as.character(unique(column)))
  values <- values[!is.na(values)]
  have_decimal_commas(values) || is.character(column) && length(values) > 10L &&
    !any(grepl("^0[0-9]", values, useBytes = TRUE) & !grepl("[.,]", values, useBytes = TRUE))
}
