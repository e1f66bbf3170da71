#' Residuals of a categorical fit
#'
#' With observed count \eqn{n} and fitted count \eqn{m}, the `"response"` residual is \eqn{n - m},
#' and the `"pearson"` residual is \eqn{(n - m) / \sqrt{m}}. The squares of the `"deviance"`
#' residuals sum to \eqn{G^2}. The `"adjusted"` residual is Pearson's divided by
#' \eqn{\sqrt{1 - h}}, where \eqn{h} is the cell's leverage, and is about standard normal if the
#' model holds.
#'
#' A cell with a fit of 0 has residual 0. An adjusted residual is `NA` where the model must fit the
#' cell exactly.
#'
#' Incomplete rows are shared among the cells that they could be in, in proportion to the fit. The
#' residuals then understate any lack of fit, and there are no adjusted ones.
#'
#' @param object A fit of categorical data.
#' @param type `"deviance"`, `"pearson"`, `"adjusted"` or `"response"`.
#' @param ... Not used.
#' @return A table like [fitted()]. [augment()][predict.closedform_fit] gives a row for each cell.
#' @references Haberman, S. J. (1973). The analysis of residuals in cross-classified tables.
#'   *Biometrics*, 29, 205--220.
#' @name categorical_residuals
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#'
#' # The lack of fit is all in department A.
#' round(residuals(fit, "adjusted")["Admitted", , ], 1)
#' head(augment(fit))
NULL

#' @rdname categorical_residuals
#' @export
residuals.closedform_categorical <- function(object, type = "deviance", ...) {
  check_unused(...)
  type <- match_choice(type, c("deviance", "pearson", "adjusted", "response"))
  object <- check_fit(object)
  require_rows(object, "compare with the fit")
  residuals <- rust(wrap__table_residuals, object, object$data, type, variables = object$variables)
  if (type == "adjusted") {
    residuals <- residuals / sqrt(residual_variances(object, as.vector(fitted(object))))
  }
  new_table(residuals, object$levels)
}

has_leverages <- function(fit) {
  fit$incomplete == 0 && is_graph(fit) && !is_sampled(fit$data) && !lacks_inference(fit$data)
}

residual_variances <- function(fit, expected) {
  if (!has_leverages(fit)) {
    bad_input(
      "Adjusted residuals need a log-linear model of complete data, with frequencies for weights. ",
      "Use `type = \"pearson\"`",
      if (!is_sampled(fit$data)) ", or fit a graph with `na.action = na.omit`", "."
    )
  }
  variances <- 1 - log_linear(wrap__loglinear_leverages, fit, has_margin_formula(fit))
  replace(variances, variances < 1e-9 | expected == 0, NA)
}
