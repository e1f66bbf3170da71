# Mixed data: `columns` in the data's order, and `levels` with NULL for each continuous variable.

mixed_data <- function(source, variables, named, na.action) {
  require_columns(source, "A mixed model")
  check_selection(source, variables)
  columns <- source_columns(source, variables)
  discrete <- are_categories(columns) | vapply(columns, is.logical, NA)
  levels <- `names<-`(vector("list", length(variables)), variables)
  if (any(discrete)) {
    # A column such as `n` is a measurement here, and is not to be asked about.
    categories <- categorical_data(c(source, counted = TRUE), variables[discrete], named)
    columns[discrete] <- categories$columns
    levels[discrete] <- categories$levels
  }
  if (!all(discrete)) {
    columns[!discrete] <- numeric_data(source, variables[!discrete], named)$columns
  }
  data <- list(variables = variables, levels = levels, columns = columns, weights = source$weights)
  if (is.null(na.action)) data else apply_na_action(data, mixed_frame(data), na.action)
}

require_columns <- function(source, what) {
  if (is.null(source[["rows"]]) && is.null(source[["table"]])) {
    bad_input(what, " needs the rows themselves. `collect()` the data first.")
  }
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
