# Lattice conditional independence models of categorical data.

fit_lattice_table <- function(source, lattice, call) {
  named <- lattice$variables
  variables <- source$variables
  if (!is.null(lattice)) {
    variables <- variables[sort(match_names(named, variables))]
  }
  data <- categorical_data(source, variables, named)
  blocks <- if (!is.null(lattice)) encode_lattice(lattice, variables)
  fields <- rust(wrap__fit_lattice_table, blocks, data, variables = variables)
  fields$lattice <- new_lattice(fields$factors, variables)
  cases <- vapply(rust(wrap__count_margins, data, factor_scopes(fields)), sum, 0)
  fields$blocks <- Map(
    label_conditional, fields$conditionals, fields$factors$blocks, fields$factors$parents, cases,
    MoreArgs = list(levels = data$levels)
  )
  new_categorical_fit(fields, data, call)
}

factor_scopes <- function(fit) Map(c, fit$factors$blocks, fit$factors$parents)

label_conditional <- function(cells, own, parents, cases, levels) {
  scope <- c(own, parents)
  list(
    variables = names(levels)[own], parents = names(levels)[parents],
    probabilities = arrange_table(cells, scope, levels), n = cases
  )
}

#' @export
unrestricted_comparison.closedform_categorical <- function(fit) { # nolint
  if (is_sparse(fit, fit$df_residual)) {
    abort(
      "too_large", "The test would have ", format_count(fit$df_residual), " df from ",
      count_of(fit$nobs, "case"), ": ", sparse_fault, " Use fewer variables."
    )
  }
  statistic <- if (fit$df_residual > 0) deviance(fit) else 0
  if (is.na(statistic)) {
    abort(
      "too_large", "The unrestricted model has too many cells (", format_count(fit$cells),
      ") to be fitted to incomplete rows, so the lattice cannot be tested. Use fewer variables."
    )
  }
  list(statistic = statistic, df = fit$df_residual)
}

# A lattice model is not log-linear. Its coefficients are each block's probabilities, but for the
# first outcome. They come with the cases behind them, and the multinomial to which they belong.
lattice_parameters <- function(fit) {
  check_limit(
    sum(lengths(fit$conditionals)), 5e6, "The model has too many coefficients to list",
    "coefficients", "See `$blocks`."
  )
  margins <- rust(wrap__count_margins, fit$data, factor_scopes(fit))
  describe <- function(block, margin, scope, number) {
    levels <- dimnames(block$probabilities)
    outcomes <- prod(lengths(levels[block$variables]))
    counts <- matrix(arrange_table(margin, scope, fit$levels), outcomes)
    probabilities <- matrix(block$probabilities, outcomes)
    names <- outer(
      format_cells(levels[block$variables]),
      if (length(block$parents)) paste(" |", format_cells(levels[block$parents])) else "", paste0
    )
    cases <- colSums(counts)[col(counts)]
    unknown <- colSums(probabilities)[col(counts)] == 0 | cases == 0 & fit$iterations == 0L
    data.frame(
      name = c(names), estimate = replace(c(probabilities), unknown, NA), cases = cases,
      multinomial = paste(number, col(counts))
    )[row(counts) > 1L, ]
  }
  do.call(rbind, Map(describe, fit$blocks, margins, factor_scopes(fit), seq_along(margins)))
}

lattice_variances <- function(fit, parameters = lattice_parameters(fit)) {
  if (fit$iterations > 0L) {
    bad_input(
      "Standard errors need a lattice that holds the observed set of every row. Leave `lattice` ",
      "NULL, or fit a graph with `decomposable_mle()`."
    )
  }
  p <- parameters$estimate
  `names<-`(p * (1 - p) / parameters$cases, parameters$name)
}

lattice_covariance <- function(fit) {
  parameters <- lattice_parameters(fit)
  check_limit(
    nrow(parameters), 6000, "The covariance matrix of the coefficients is too large",
    "coefficients", "Use fewer variables."
  )
  together <- outer(parameters$multinomial, parameters$multinomial, "==")
  covariance <- -tcrossprod(parameters$estimate) / parameters$cases * together
  diag(covariance) <- lattice_variances(fit, parameters)
  `dimnames<-`(covariance, list(parameters$name, parameters$name))
}
