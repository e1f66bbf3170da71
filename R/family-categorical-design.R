# Influence values and design effects of a categorical fit.

#' @export
influence_of.closedform_categorical <- function(fit, parameters) { # nolint: object_name_linter.
  cases <- as_cases(fit$data)
  if (is_graph(fit)) {
    return(function(request) log_linear(wrap__loglinear_influence, fit, cases, request))
  }
  require_closed_form(fit)
  function(request) {
    rust(wrap__multinomial_influence, fit, cases, request, variables = fit$variables)
  }
}

# The survey package takes design effects under the larger fit, and so does this where that is
# accurate. Under the smaller fit they hold the level in tables of any sparsity.
#' @export
design_effects.closedform_categorical <- function(small, large, df, unasked) { # nolint
  variables <- small$variables
  cases <- as_cases(small$data)
  size <- max(small$df, large$df %||% (small$cells - 1)) + 1
  check_test_size(size, min(row_count(cases), small$cells), cases, unasked)
  saturated <- new_model_graph(variables, list(variables))
  models <- list(
    encode_structure(small),
    if (is.null(large)) encode_model(saturated) else encode_structure(large, variables)
  )
  under <- function(point, empirical) {
    scores <- function(request) {
      rust(
        wrap__table_scores, point, models, cases, c(request, empirical = empirical),
        variables = variables
      )
    }
    sum_design_effects(scores, cases)
  }
  point <- if (small$incomplete == 0) large %||% refit(small, saturated)
  sparsity <- if (is.null(point)) Inf else table_sparsity(point, small, df)
  if (sparsity * small$nobs / effective_cases(cases) < 0.6) {
    effects <- under(point, point$df_residual > 0)
    # A two-way table keeps the test of `svychisq()`. In others, clusters thin the counts further.
    if (sum(lengths(small$levels) > 1L) == 2L || sparsity * (effects$sum / df)^2 < 0.4) {
      return(with_cluster_loss(effects, small, df))
    }
  }
  effects <- under(small, FALSE)
  with_cluster_loss(c(effects, statistic = effects$score), small, df)
}

# Six times the standard deviations by which the mean of G-squared exceeds its df, or infinite if
# the larger fit has an empty cell that the smaller has not.
table_sparsity <- function(large, small, df) {
  positive <- function(fit) fit$df_residual + fit$rank
  if (positive(large) != positive(small) || !identical(large$variables, small$variables)) {
    return(Inf)
  }
  sets <- large[["model"]]$generators %||% Map(c, large$lattice$parents, large$lattice$blocks)
  counts <- unlist(rust(wrap__count_margins, large$data, position_sets(sets, large$variables)))
  sqrt(df / 2) * mean(1 / counts[counts > 0])
}

# As far as the variance lies between the user's `cluster`s, the fit's parameters use those up.
with_cluster_loss <- function(effects, fit, df) {
  count <- max(0, fit$data$sampling[["clusters"]])
  lost <- min(fit$df, count / 2) * max(0, 1 - df / effects$sum)
  if (count > 2) c(effects, inflated = (count - 1) / (count - 1 - lost)) else effects
}

# Rao and Scott's test that the variables `a` and `b` of `roles` are independent `given` the others,
# in the rows that observe them all. It is of Pearson's statistic, or else of the likelihood ratio.
sampled_strata_test <- function(data, roles, pearson = FALSE) {
  data <- complete_cases_only(
    keep_variables(as_cases(data), intersect(data$variables, unlist(roles)))
  )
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
