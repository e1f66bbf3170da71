# Whether two fits that hold statistics are of the same data.

same_statistics <- function(first, second) {
  if (inherits(first, "closedform_gaussian")) {
    same_moments(first$data, second$data)
  } else if (inherits(first, "closedform_mixed")) {
    same_cell_moments(first$data, second$data)
  } else if (has_rows(first$data) && has_rows(second$data)) {
    same_counts(first, second)
  } else {
    same_margins(first$data, second$data)
  }
}

# A number that stands for the table's query and weights. The text itself may hold a secret.
query_digest <- function(source) {
  bytes <- as.integer(charToRaw(enc2utf8(paste(source$from, source$weight))))
  Reduce(function(digest, byte) (digest * 257 + byte) %% (2^44 - 17), bytes, 0)
}

# Margins cannot tell all tables apart, so they must come from one query. Its rows may have changed
# since, so they must also agree on all that both know.
same_margins <- function(first, second) {
  same <- function(field) identical(first[[field]], second[[field]])
  if (is.null(first[["aggregated"]]) || !same("aggregated") || !same("levels")) {
    return(FALSE)
  }
  known <- function(data) {
    sets <- lapply(data[["margins"]], `[[`, "variables")
    if (length(sets)) sets else list(seq_along(data$variables))
  }
  others <- known(second)
  holders <- split(rep(seq_along(others), lengths(others)), unlist(others))
  overlaps <- function(set) lapply(others[unlist(holders[as.character(set)])], intersect, x = set)
  shared <- unique(do.call(c, lapply(known(first), overlaps)))
  margins <- function(data) rust(wrap__count_margins, data, shared, variables = data$variables)
  saturated <- c(first[["saturated"]], second[["saturated"]])
  are_close(saturated, rev(saturated)) && are_close(unlist(margins(first)), unlist(margins(second)))
}

# An engine's sums depend on the order in which its threads finish.
are_close <- function(a, b, scale = a) all(abs(as.double(a) - b) <= 1e-10 * abs(as.double(scale)))

# Whether each pattern of the shared variables has the same moments, which are all that a fit reads.
same_moments <- function(first, second) {
  if (is.null(first[["moments"]]) || is.null(second[["moments"]])) {
    return(FALSE)
  }
  shared <- intersect(first$variables, second$variables)
  first <- keep_moments(first, shared)
  second <- keep_moments(second, shared)
  same_products <- function(a, b) {
    move <- diag(nrow(b$products))
    move[-1L, 1L] <- (second$shift - first$shift)[b$variables]
    size <- sqrt(diag(a$products) + diag(b$products))
    are_close(a$products, move %*% b$products %*% t(move), outer(size, size))
  }
  patterns <- function(data) lapply(data$moments, `[[`, "variables")
  identical(patterns(first), patterns(second)) &&
    all(mapply(same_products, first$moments, second$moments))
}

# The same, for each cell and pattern of mixed data.
same_cell_moments <- function(first, second) {
  continuous <- first$variables[lengths(first$levels) == 0L]
  centre <- vapply(mixed_frame(first)[continuous], stats::median, 0, na.rm = TRUE)
  products <- function(data) {
    frame <- mixed_frame(data)[first$variables]
    weights <- data$weights %||% rep(1, nrow(frame))
    values <- cbind(1, sweep(data.matrix(frame[continuous]), 2L, centre)) * sqrt(weights)
    values[is.na(values)] <- 0
    frame[continuous] <- lapply(frame[continuous], is.na)
    cells <- do.call(paste, c(unname(frame), sep = "\r"))[weights > 0]
    within <- function(group) {
      sums <- keep_positions(group, match(continuous, data$variables))
      places <- c(1L, sums$variables + 1L)
      scatter <- sums$products - tcrossprod(sums$products[, 1L]) / sums$products[1L]
      `[<-`(diag(0, ncol(values)), places, places, scatter)
    }
    lapply(split(which(weights > 0), cells), function(i) {
      Reduce(`+`, lapply(data[["groups"]][i], within), crossprod(values[i, , drop = FALSE]))
    })
  }
  same_products <- function(a, b) are_close(a, b, sqrt(outer(diag(a), diag(a))))
  both <- lapply(list(first, second), products)
  identical(names(both[[1L]]), names(both[[2L]])) &&
    all(mapply(same_products, both[[1L]], both[[2L]]))
}
