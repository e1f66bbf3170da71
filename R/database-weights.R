# The weights of a lazy table: their SQL, and what they mean.

is_computed_from <- function(weights, names) {
  is.call(weights) && !operator_of(weights) %in% c("$", "[[") && any(all.vars(weights) %in% names)
}

# The SQL of a `column` of weights, or of one `value`.
stored_weight <- function(source, column, value) {
  if (!is.null(column)) {
    match_names(column, names(source$types), what = "column")
    return(measurement_sql(source, column))
  }
  if (!is.null(value) && (!is.numeric(value) || length(value) != 1L)) {
    bad_input(
      "The rows of a lazy table have no order, so `weights` must be one of its columns, an ",
      "expression in them, or one number."
    )
  }
  if (!is.null(value) && check_weights(value, "`weights`") != 1) sql_constant(source, value)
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
      "The counts in ", format_names(source$sampling$label),
      " must be finite and not negative, but ",
      "are missing, infinite or negative in ", count_of(count, "row"), ". Correct them, or use 0 ",
      "for what was not seen.",
      variables = source$sampling$label
    )
  }
}

database_sampling <- function(source, declared, expr, column, counts) {
  fractional <- sprintf("ABS(%1$s - ROUND(%1$s)) > 1e-13 * %1$s", source$weight)
  is_whole <- declared || is.integer(source$types[[column %||% NA_character_]]) ||
    count_rows(source, fractional, limit = 1) == 0
  large <- is_whole && look_sampled(
    declared, counts, column, source$size,
    profile_columns(source, source$weight, c(mean = "AVG(#)"), limit = sheet_rows)$mean
  )
  c(new_sampling(is_whole, expr, column, counts, "database"), large = if (large) TRUE)
}

# The source with any sampling weights scaled to the number of rows that observe some `variables`,
# or all of them if there is an `na.action`.
scale_in_database <- function(source, variables, na.action = NULL) {
  if (!identical(source[["sampling"]]$kind, "database")) {
    return(source)
  }
  check_selection(source["variables"], variables)
  check_unchanged(!source$is_random)
  rows <- sql_rows(
    source, c(k = sql_completeness(sql_values(source, variables)), w = source$weight),
    sprintf("%s > 0 AND %s", source$weight, sql_is_weight(source$weight))
  )
  sums <- sprintf(
    "COALESCE(SUM(CASE WHEN k = %d THEN %s ELSE 0 END), 0)", 0:1, rep(c("1", "w"), each = 2L)
  )
  sums <- matrix(query_numbers(source, sums, rows), 2L)
  kept <- sums * c(1, is.null(na.action))
  if (sum(kept) > 0) {
    source$weight <- sprintf(
      "(%s * %s)", source$weight, sql_constant(source, sum(kept[, 1L]) / sum(kept[, 2L]))
    )
  }
  source$sampling[c("cases", "incomplete")] <- list(sum(kept[, 1L]), kept[2L, 1L])
  source$sampling$omitted <- sums[2L, 1L] - kept[2L, 1L]
  source
}
