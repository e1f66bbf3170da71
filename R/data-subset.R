# The data that a fit holds, reduced to some of their variables.

# `variables` are in the data's order.
keep_variables <- function(data, variables) {
  if (identical(variables, data$variables)) {
    return(data)
  }
  positions <- match(variables, data$variables)
  if (!is.null(data$table)) {
    data$table <- rust(wrap__count_margins, data, list(positions))[[1L]]
  }
  if (!is.null(data$margins)) {
    data$margins <- lapply(data$margins, sum_out, data$levels, positions)
  }
  if (!is.null(data[["groups"]])) {
    data$groups <- lapply(data$groups, keep_positions, positions)
  }
  data$saturated <- NULL
  if (!is.null(data[["moments"]])) {
    return(keep_moments(data, variables))
  }
  columns <- data$columns
  data$columns <- if (is.matrix(columns)) columns[, positions, drop = FALSE] else columns[positions]
  data$levels <- data$levels[positions]
  data$variables <- variables
  data
}

# A table's margin over those of its `variables` that are among `kept`, numbered as in `kept`.
sum_out <- function(table, levels, kept) {
  own <- which(table$variables %in% kept)
  counts <- list(levels = levels[table$variables], table = table$cells)
  list(
    variables = match(table$variables[own], kept),
    cells = rust(wrap__count_margins, counts, list(own))[[1L]]
  )
}
