# Tests that pairs of variables are independent given others, each in its own margin. `hypotheses`
# has the matrix `pairs` and the list `given`, of positions in the fit's data.

# A test for each pair, with the `parameters` that its edge has. It is NULL if the rows are too few.
pair_tests <- function(fit, hypotheses, effort) UseMethod("pair_tests")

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
  replace(vector("list", length(pairs)), hypotheses$is_local, pair_tests(fit, hypotheses, effort))
}
