# Tests that pairs of variables are independent given others, each in its own margin. `hypotheses`
# has the matrix `pairs` and the list `given`, of positions in the fit's data.

# A test for each pair, with the `parameters` that its edge has. It is NULL if the rows are too few.
pair_tests <- function(fit, hypotheses, effort) UseMethod("pair_tests")

# The same, with any p-values and parameters that the fit's sampling calls for.
sampled_pair_tests <- function(fit, hypotheses, effort) {
  if (!is_empirical(fit$data)) {
    return(pair_tests(fit, hypotheses, effort))
  }
  variables <- fit$data$variables
  correct <- function(test, a, b, given) {
    if (!isTRUE(test$df > 0)) {
      return(test)
    }
    own <- if (is_table_fit(fit)) {
      sampled_strata_test(
        fit$data, list(a = variables[a], b = variables[b], given = variables[given])
      )
    } else {
      sampled_correlation_test(fit$data, c(a, b), given)
    }
    changed <- c("p_value", "reference", if (is_sampled(fit$data)) "parameters")
    `[<-`(test, changed, own[changed])
  }
  pairs <- hypotheses$pairs
  Map(correct, pair_tests(fit, hypotheses, NULL), pairs[, 1L], pairs[, 2L], hypotheses$given)
}

sampled_correlation_test <- function(data, pair, given) {
  kept <- sort(c(pair, given))
  data$design <- NULL
  table <- sampled_correlation(keep_variables(data, data$variables[kept]), sort(match(pair, kept)))
  cases <- sum(attr(table, "data")$weights)
  effect <- cases * (table$std.error / (1 - table$estimate^2))^2
  list(p_value = table$p.value, reference = "t, allowing for the sampling", parameters = effect)
}

#' @export
pair_tests.closedform_categorical <- function(fit, hypotheses, effort) { # nolint
  found <- rust(wrap__table_pair_tests, fit$data, hypotheses, effort, variables = fit$variables)
  test <- function(statistic, df, reference, parameters) {
    c(new_test(statistic, df, reference), parameters = parameters)
  }
  Map(test, found$statistic, found$df, found$references, found$parameters)
}

#' @export
pair_tests.closedform_gaussian <- function(fit, hypotheses, effort) { # nolint: object_name_linter.
  found <- rust(wrap__gaussian_pair_tests, fit$data, hypotheses, variables = fit$data$variables)
  df <- found$n - lengths(hypotheses$given) - 2
  test <- function(statistic, p_value) {
    if (!is.na(statistic)) {
      list(statistic = statistic, df = 1, p_value = p_value, reference = "t", parameters = 1)
    }
  }
  Map(test, found$n * log1p(found$slope^2), 2 * pt(-abs(found$slope) * sqrt(df), df))
}

# Whether a change of one edge that keeps the model decomposable is tested in that edge's clique.
has_local_tests <- function(fit) {
  has_margin_formula(fit) && !inherits(fit, "closedform_mixed") && !covariate_count(fit$data)
}

# The test of each of `pairs`, or NULL for one that needs a refit. With `as_edge`, a pair stands for
# its edge, and not for its term alone.
edge_tests <- function(fit, pairs, as_edge, effort) {
  pairs <- position_sets(pairs, fit$variables)
  hypotheses <- rust(wrap__class_edge_hypotheses, encode_model(fit$model), pairs, as_edge)
  replace(
    vector("list", length(pairs)), hypotheses$is_local, sampled_pair_tests(fit, hypotheses, effort)
  )
}
