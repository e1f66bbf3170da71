# The evidence of `R/data-profile.R`, from aggregates in SQL.

sql_limit <- function(limit) if (is.finite(limit)) limit

# nolint start: object_name_linter.
#' @export
profile_numbers.closedform_database <- function(source, names, limit = Inf) {
  aggregates <- c(
    filled = "COUNT(#)", values = "COUNT(DISTINCT #)", least = "COALESCE(MIN(#), 1e308)",
    greatest = "COALESCE(MAX(#), -1e308)",
    whole = "COALESCE(MIN(CASE WHEN # <> ROUND(#) OR ABS(#) > 1e308 THEN 0 ELSE 1 END), 1)"
  )
  found <- profile_columns(source, sql_number(source, names), aggregates, limit = sql_limit(limit))
  new_profile(as.double(t(found)))
}

#' @export
count_cells.closedform_database <- function(source, names, limit = Inf) {
  keys <- sql_values(source, names)
  sizes <- profile_columns(source, keys, c(values = "COUNT(DISTINCT #)"), limit = sql_limit(limit))
  found <- count_groups(source, keys, paste("NOT", sql_empty(keys)), sql_limit(limit))
  c(found, cells = prod(pmax(sizes$values, 1)))
}

#' @export
category_cells.closedform_database <- function(source, names) {
  groups <- query_cells(source, list(names), group_budget(1, 1, "distinct cells", ""))[[1L]]
  c(loose_categories(groups$keys), groups["weights"])
}

#' @export
total_row.closedform_database <- function(source, names) {
  aggregates <- c(
    sum = "COALESCE(SUM(#), 0)", largest = "MAX(ABS(#))", missing = "COUNT(*) - COUNT(#)"
  )
  # The first column mostly settles it.
  for (values in unique(list(sql_number(source, names[1L]), sql_number(source, names)))) {
    found <- profile_columns(source, values, aggregates)
    halves <- found$sum / 2
    if (!all(is.finite(halves)) || any(found$missing == 0 & found$largest < 0.999 * abs(halves))) {
      return(NULL)
    }
  }
  is_total <- sprintf(
    "(%1$s IS NULL OR ABS(%1$s - %2$s) <= %3$s)", values, sql_constant(source, halves),
    sql_constant(source, 1e-4 * abs(halves))
  )
  filled <- sql_join(sprintf("CASE WHEN %s IS NULL THEN 0 ELSE 1 END", values), "+")
  if (count_rows(source, c(is_total, paste(filled, ">=", min(2L, length(names))))) == 1) found$sum
}

#' @export
square_values.closedform_database <- function(source) {
  names <- number_columns(source)
  if (length(names) == source$size) {
    rows <- sql_rows(source, numbered(sql_number(source, names), "x"))
    matrix(as.double(unlist(run_query(source, paste("SELECT * FROM", rows)))), ncol = length(names))
  }
}
# nolint end
