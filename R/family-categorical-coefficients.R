# The parameters of a categorical fit: log-linear for a graph, and probabilities for a lattice.

#' @export
parameters.closedform_categorical <- function(fit, type) { # nolint: object_name_linter.
  check_one_type(type)
  if (!is_graph(fit)) {
    counts <- if (fit$iterations == 0L) fit$data
    estimates <- rust(wrap__multinomial_probabilities, fit, counts, variables = fit$variables)
    return(new_parameters(unlist(lapply(fit$blocks, probability_names)), estimates, "probability"))
  }
  counts <- if (identical(fit[["diagnostic"]], "not_identified")) fit$data
  found <- log_linear(wrap__loglinear_coefficients, fit, counts)
  new_parameters(coefficient_names(fit, found$degrees), found$estimates)
}

#' @export
covariance.closedform_categorical <- function(fit, parameters, adjusted, full) { # nolint
  if (is_graph(fit)) {
    matrix <- log_linear(wrap__loglinear_covariance, fit, has_margin_formula(fit), full)
    return(list(covariance = matrix))
  }
  require_closed_form(fit)
  found <- rust(wrap__multinomial_covariance, fit, fit$data, full, variables = fit$variables)
  list(covariance = found$covariance, cases = found$support)
}

require_closed_form <- function(fit) {
  if (fit$iterations > 0L) {
    bad_input(
      "Standard errors need a lattice that holds the observed set of every row. Leave `lattice` ",
      "NULL, or fit a graph with `decomposable_mle()`."
    )
  }
}

log_linear <- function(routine, fit, ...) {
  generators <- position_sets(fit$model$generators, fit$variables)
  rust(routine, fit, generators, ..., variables = fit$variables)
}

coefficient_names <- function(fit, degrees) {
  quoted <- fit$variables
  odd <- make.names(quoted) != quoted
  quoted[odd] <- paste0("`", quoted[odd], "`")
  labels <- paste0(rep(quoted, lengths(fit$levels)), unlist(fit$levels, use.names = FALSE))
  before <- cumsum(c(0L, lengths(fit$levels, FALSE)))
  join <- function(degree) {
    parts <- matrix(labels[before[degrees[[degree]]$variables] + degrees[[degree]]$levels], degree)
    do.call(paste, c(lapply(seq_len(degree), function(i) parts[i, ]), sep = ":"))
  }
  c("(Intercept)", unlist(lapply(seq_along(degrees), join)))
}

# Of each outcome of a block but the first, given each cell of its parents.
probability_names <- function(block) {
  levels <- dimnames(block$probabilities)
  given <- if (length(block$parents)) paste(" |", format_cells(levels[block$parents])) else ""
  c(outer(format_cells(levels[block$variables])[-1L], given, paste0))
}
