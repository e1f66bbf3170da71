# Whether a fit holds the user's rows, or only their statistics.

has_rows <- function(data) !is.null(data[["columns"]]) || !is.null(data[["table"]])

require_rows <- function(fit, verb) {
  if (!has_rows(fit$data) || holds_covariances(fit$data)) {
    refuse_statistics(fit$data, verb)
  }
}

refuse_statistics <- function(data, verb) {
  bad_input(
    "The fit holds statistics and no rows, so it has nothing to ", verb, ". Give `newdata` where ",
    "that is an argument, or ", rows_remedy(data)
  )
}

rows_remedy <- function(data) {
  if (holds_covariances(data)) "fit the cases." else "`collect()` the data and fit them again."
}

holds_statistics <- function(data) !has_rows(data) || !is.null(data[["aggregated"]])

# For the methods that return something for each of the user's rows.
require_own_rows <- function(fit, verb) {
  if (holds_statistics(fit$data)) {
    refuse_statistics(fit$data, verb)
  }
}
