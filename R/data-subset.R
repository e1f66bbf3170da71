# Data, reduced to some of their variables or rows.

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
  data$sampling[c("cases", "incomplete")] <- NULL
  if (!is.null(data[["moments"]])) {
    return(keep_moments(data, variables))
  }
  columns <- data$columns
  data$columns <- if (is.matrix(columns)) columns[, positions, drop = FALSE] else columns[positions]
  data$levels <- data$levels[positions]
  data$variables <- variables
  if (is_sampled(data)) with_scaled_weights(data) else data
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

# The source with only the rows that `expr` picks. Its `subset` says which of the user's those are.
subset_source <- function(source, expr, env) {
  if (is.null(expr)) {
    return(source)
  }
  require_columns(source, "`subset`")
  if (holds_covariances(source)) {
    bad_input("A covariance matrix has no rows for `subset` to choose. Give the cases.")
  }
  columns <- source$columns %||% source_columns(source, source$variables)
  picked <- tryCatch(eval(expr, columns, env), error = function(error) {
    bad_input("`subset` cannot be evaluated: ", conditionMessage(error))
  })
  if (is.null(picked)) {
    return(source)
  }
  rows <- picked_rows(picked, source$rows)
  if (!length(rows)) {
    bad_input("`subset` leaves no rows. Check its condition.")
  }
  source$matrix <- NULL
  source$columns <- lapply(columns, function(x) {
    if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
  })
  source$subset <- structure(rows, among = source$rows)
  source$rows <- source$size <- length(rows)
  source$weights <- source$weights[rows]
  if (!is.null(source[["sampling"]][["design"]])) {
    source$sampling$design <- design_domain(source$sampling$design, rows, source$weights > 0)
  }
  source
}

# A row for which a condition is NA is left out.
picked_rows <- function(picked, count) {
  if (is.logical(picked) && length(picked) %in% c(1L, count)) {
    return(which(rep_len(picked, count)))
  }
  is_sound <- is.numeric(picked) && isTRUE(all(abs(picked) <= count & picked == round(picked))) &&
    (all(picked > 0) || all(picked < 0))
  if (!is_sound) {
    bad_input(
      "`subset` must be TRUE or FALSE for each of the ", count, " rows, or the rows' numbers."
    )
  }
  seq_len(count)[picked]
}
