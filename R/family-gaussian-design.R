# Influence values and design effects of a fit of normal data.

#' @export
influence_of.closedform_gaussian <- function(fit, parameters) { # nolint: object_name_linter.
  targets <- attr(parameters, "targets")
  function(request) {
    rust(
      wrap__gaussian_influence, fit$joint, fit$data, targets, request,
      variables = fit$data$variables
    )
  }
}

# The smaller model sets to 0 one partial correlation for each pair that only the larger joins.
#' @export
design_effects.closedform_gaussian <- function(small, large, df, unasked) { # nolint
  if (is.null(large)) {
    found <- unrestricted_maximum(small)
    large <- c(found[c("joint", "unidentified")], small["data"])
    class(large) <- c("closedform_gaussian", "closedform_lattice")
  }
  data <- large$data
  size <- length(data$variables)
  check_test_size(df, row_count(data) * (1 + size^2 / df) / 2, data, unasked)
  given <- conditioning(small, data$variables)
  joined <- list(given | t(given), conditioning(large, data$variables))
  joined[[2L]] <- joined[[2L]] | t(joined[[2L]])
  tested <- joined[[2L]] & !joined[[1L]] & upper.tri(given)
  tested[rbind(large$unidentified, large$unidentified[, 2:1])] <- FALSE
  pairs <- which(tested, arr.ind = TRUE)
  target <- function(a, b) {
    list(variables = c(a, b), parents = which(given[a, ] | given[b, ]), part = "cor")
  }
  parameters <- structure(list(), targets = Map(target, pairs[, 1L], pairs[, 2L]))
  effects <- sum_design_effects(
    influence_of(large, parameters), data, assumed_covariance(large, parameters)
  )
  # Bartlett's factor for a pair with the average number of common neighbours.
  shared <- mean(vapply(joined, function(edges) mean(crossprod(edges)[pairs]), 0))
  cases <- effective_cases(data)
  c(effects, inflated = cases / max(cases - shared - 2.5, 1))
}

# A logical matrix whose row for each of `variables` has those that the fit takes it to depend on.
conditioning <- function(fit, variables) {
  own <- match(fit$data$variables, variables)
  given <- matrix(FALSE, length(variables), length(variables))
  given[-own, ] <- TRUE
  given[-own, match(fit[["variables"]], variables)] <- FALSE
  sets <- fit$joint[["graph"]]$sets
  factors <- if (is.null(sets)) fit$joint$factors else list(blocks = sets, parents = sets)
  for (i in seq_along(factors$blocks)) {
    given[own[factors$blocks[[i]]], own[c(factors$blocks[[i]], factors$parents[[i]])]] <- TRUE
  }
  `diag<-`(given, FALSE)
}

# The inference table of the correlation of the `pair` of variables, given all others in `data`,
# from the rows that observe them all.
sampled_correlation <- function(data, pair) {
  data <- complete_cases_only(data)
  check_complete_cases(sum(data$weights), data$variables)
  fit <- fit_gaussian_lattice(data, "unrestricted")
  target <- list(variables = pair, parents = without(seq_along(data$variables), pair), part = "cor")
  estimate <- rust(
    wrap__gaussian_estimates, fit$joint, list(target), NULL, variables = data$variables
  )
  table <- structure(new_parameters("correlation", estimate, "correlation"), targets = list(target))
  structure(with_inference(table, fit, adjusted = TRUE), data = data)
}
