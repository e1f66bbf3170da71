# What the weights of a lazy table mean.

database_sampling <- function(source, declared, expr, column, counts) {
  fractional <- sprintf("ABS(%1$s - ROUND(%1$s)) > 1e-13 * %1$s", source$weight)
  is_whole <- declared || is.integer(source$types[[source[["weight_name"]] %||% NA_character_]]) ||
    count_rows(source, fractional, limit = 1) == 0
  new_sampling(is_whole, expr, if (length(column)) column, counts, "database")
}

# The source with any sampling weights scaled to the number of rows that observe some `variables`,
# or all of them if there is an `na.action`.
scale_in_database <- function(source, variables, na.action = NULL) {
  if (!identical(source[["sampling"]]$kind, "database")) {
    return(source)
  }
  check_selection(source["variables"], variables)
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
