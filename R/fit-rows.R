# Whether a fit holds the user's rows, or only their statistics.

has_rows <- function(data) !is.null(data[["columns"]]) || !is.null(data[["table"]])

require_rows <- function(fit, verb) {
  if (!has_rows(fit$data)) {
    bad_input(
      "The fit holds statistics and no rows, so it has nothing to ", verb, ". Give `newdata` ",
      "where that is an argument, or `collect()` the data and fit them again."
    )
  }
}

holds_statistics <- function(data) !has_rows(data) || !is.null(data[["aggregated"]])

# For the methods that return something for each of the user's rows.
require_own_rows <- function(fit, verb) require_rows(if (!holds_statistics(fit$data)) fit, verb)
