# Influence values and design effects of a categorical fit.

as_cases <- function(data) {
  if (is.null(data[["table"]])) data else c(table_as_cases(data), data["sampling"])
}

#' @export
influence_of.closedform_categorical <- function(fit, parameters) { # nolint: object_name_linter.
  cases <- as_cases(fit$data)
  if (is_graph(fit)) {
    return(function(request) log_linear(wrap__loglinear_influence, fit, cases, request))
  }
  require_closed_form(fit)
  function(request) rust(wrap__multinomial_influence, fit, cases, request, variables = fit$variables)
}

#' @export
design_effects.closedform_categorical <- function(small, large, df, unasked) { # nolint
  variables <- small$variables
  cases <- as_cases(small$data)
  size <- max(small$df, large$df %||% (small$cells - 1)) + 1
  check_test_size(size, if (is.null(small$data$sampling[["clusters"]])) min(small$nobs, small$cells) else 0, cases, unasked)
  saturated <- new_model_graph(variables, list(variables))
  larger <- if (is.null(large)) encode_model(saturated) else encode_structure(large, variables)
  point <- if (small$incomplete == 0) large %||% refit(small, saturated)
  is_filled <- !is.null(point) && is_well_filled(point, small, df)
  point <- if (is_filled) point else small
  scores <- function(request) {
    request$empirical <- is_filled && point$df_residual > 0
    models <- list(encode_structure(small), larger)
    rust(wrap__table_scores, point, models, cases, request, variables = variables)
  }
  effects <- sum_design_effects(scores, cases)
  if (is_filled) effects else c(effects, statistic = effects$score)
}

# Whether the larger fit's counts are enough to estimate the design effects, and to give G-squared
# the mean of its quadratic form to within about a tenth of a standard deviation.
is_well_filled <- function(large, small, df) {
  positive <- function(fit) fit$df_residual + fit$rank
  if (positive(large) != positive(small) || !identical(large$variables, small$variables)) {
    return(FALSE)
  }
  sets <- if (is_graph(large)) large$model$generators else Map(c, large$lattice$parents, large$lattice$blocks)
  counts <- unlist(rust(wrap__count_margins, large$data, position_sets(sets, large$variables)))
  sqrt(df / 2) * mean(1 / counts[counts > 0]) * large$nobs / effective_cases(as_cases(large$data)) < 0.6
}

# Rao and Scott's test that the variables `a` and `b` of `roles` are independent `given` the others,
# in the rows that observe them all. It is of Pearson's statistic, or else of the likelihood ratio.
sampled_strata_test <- function(data, roles, pearson = FALSE) {
  data <- complete_cases_only(keep_variables(as_cases(data), intersect(data$variables, unlist(roles))))
  check_complete_cases(sum(data$weights), data$variables)
  positions <- position_sets(roles, data$variables)
  sums <- lapply(rust(wrap__test_strata, data, positions, FALSE, NULL, NULL)$strata, sum)
  found <- list(statistic = if (pearson) sums$pearson else sums$deviance, df = sums$df)
  if (found$df == 0) {
    return(c(new_test(found$statistic, 0), parameters = 0))
  }
  joint <- lapply(positions, function(set) joint_codes(data, set))
  rao_scott_test(fit_margins(data, joint, list(c("a", "given"), c("b", "given"))), NULL, found)
}

# One code for each combination of some variables' levels that the rows which count have.
joint_codes <- function(data, positions) {
  counted <- data$weights > 0
  columns <- lapply(positions, function(j) level_codes(data, j)[counted])
  replace(rep(NA_integer_, length(counted)), counted, as.integer(group_numbers(columns)))
}

# The fit of these `generators` to other `columns` of codes, in the rows and sampling of `data`.
fit_margins <- function(data, columns, generators) {
  levels <- lapply(columns, function(codes) as.character(seq_len(max(codes, na.rm = TRUE))))
  data[c("variables", "columns", "levels")] <- list(names(columns), columns, levels)
  model <- new_model_graph(names(columns), generators)
  suppressWarnings(fit_categorical_graph(model, complete_cases_only(data), NULL))
}
