# Whether two fits are of the same data.

same_data <- function(first, second) {
  if (!same_outline(first, second) || !same_sampling(first$data, second$data)) {
    return(FALSE)
  }
  if (identical(first$data, second$data)) {
    return(TRUE)
  }
  is_queried <- function(fit) holds_statistics(fit$data) && !holds_covariances(fit$data)
  if (is_queried(first) || is_queried(second)) {
    return(same_statistics(first, second))
  }
  if (inherits(first, "closedform_categorical")) {
    return(same_counts(first, second))
  }
  shared <- intersect(first$data$variables, second$data$variables)
  values <- function(data) list(mixed_frame(data)[shared], data$weights)
  isTRUE(all.equal(values(first$data), values(second$data), tolerance = 0))
}

same_outline <- function(first, second) {
  class(first)[1L] == class(second)[1L] && setequal(first$variables, second$variables) &&
    isTRUE(all.equal(first$nobs, second$nobs))
}

same_sampling <- function(first, second) {
  is_sampled(first) == is_sampled(second) && lacks_inference(first) == lacks_inference(second) &&
    identical(first[["sampling"]][["design"]], second[["sampling"]][["design"]])
}

# Tables and data frames hold the same counts if their occupied cells are the same.
same_counts <- function(first, second) {
  cells <- function(data) {
    data <- as_cases(data)
    labels <- lapply(first$variables, function(v) data$levels[[v]][level_codes(data, v)])
    weights <- data$weights %||% rep(1, length(labels[[1L]]))
    totals <- rowsum(weights, do.call(paste, c(labels, sep = "\r")))
    totals[totals > 0, 1L]
  }
  isTRUE(all.equal(cells(first$data), cells(second$data)))
}
