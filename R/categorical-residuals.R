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
#' @param object,x A fit of categorical data.
#' @param type `"deviance"`, `"pearson"`, `"adjusted"` or `"response"`.
#' @param newdata Rows to describe in place of the fit's own: see [categorical_predictions].
#' @param response Optionally, a variable to predict from the rest of each row.
#' @param ... Not used.
#' @return `residuals()` gives a table like [fitted()].
#'
#'   `augment()` gives a data frame with a row for each row of the data, or for each cell if they
#'   are a table. It adds `.logdensity`, the log probability of what the row observes, and
#'   `.fitted`, the expected number of cases that agree with it. For a table it adds the deviance
#'   residual `.resid` and the adjusted one, `.std.resid`. With `response` it adds the likeliest
#'   level, `.class`, and its `.probability`.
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
  type <- match_choice(type, c("deviance", "pearson", "adjusted", "response"))
  require_rows(check_fit(object), "compare with the fit")
  residuals <- rust(wrap__table_residuals, object, type, variables = object$variables)
  if (type == "adjusted") {
    residuals <- residuals / sqrt(residual_variances(object, as.vector(fitted(object))))
  }
  new_table(residuals, object$levels)
}

has_leverages <- function(fit) fit$incomplete == 0 && !is.null(fit[["model"]])

residual_variances <- function(fit, expected) {
  if (!has_leverages(fit)) {
    bad_input(
      "Adjusted residuals need a log-linear model of complete data. Use `type = \"pearson\"`, or ",
      "fit a graph with `na.action = na.omit`."
    )
  }
  variances <- 1 - log_linear(wrap__table_leverages, fit, has_margin_formula(fit))
  replace(variances, variances < 1e-9 | expected == 0, NA)
}

#' @rdname categorical_residuals
#' @export
augment.closedform_categorical <- function(x, newdata = NULL, response = NULL, ...) { # nolint
  rows <- if (is.null(newdata)) own_rows(check_fit(x)) else as_rows(newdata)
  density <- predict(x, rows, type = "logdensity")
  rows$.fitted <- x$nobs * exp(density)
  rows$.logdensity <- density
  if (is.null(newdata) && !is.null(x$data$table)) {
    rows$.resid <- as.vector(residuals(x))
    rows$.std.resid <- if (has_leverages(x)) as.vector(residuals(x, "adjusted"))
  }
  if (!is.null(response)) {
    probabilities <- predict(x, rows, response, type = "prob")
    rows$.class <- likeliest(probabilities)
    rows$.probability <- probabilities[cbind(seq_len(nrow(rows)), as.integer(rows$.class))]
  }
  rows
}
