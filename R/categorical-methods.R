#' Methods for fits of categorical data
#'
#' The deviance and the fitted table are computed when they are asked for.
#'
#' @param x,object A fit of categorical data.
#' @param ... Not used.
#' @return `fitted()` gives the table of fitted counts, in the data's order of dimensions and
#'   levels. `deviance()` gives \eqn{G^2} against the saturated model, and `df.residual()` its
#'   degrees of freedom adjusted for zeros. `summary()` adds the nominal degrees of freedom, the
#'   independences, AIC and BIC. With fewer cases than cells of positive fit, the \eqn{\chi^2}
#'   approximation is of no use, and no p-value is given.
#' @name closedform_categorical
#' @examples
#' fit <- decomposable_mle(~ Hair * Eye + Sex, HairEyeColor)
#' summary(fit)
#' c(deviance(fit), df.residual(fit))
NULL

#' @rdname closedform_categorical
#' @export
fitted.closedform_categorical <- function(object, ...) {
  cells <- rust(wrap__fitted_table, check_fit(object), variables = object$variables)
  levels <- object$levels
  attributes(cells) <- list(dim = lengths(levels, FALSE), dimnames = levels, class = "table")
  cells
}

#' @rdname closedform_categorical
#' @export
deviance.closedform_categorical <- function(object, ...) {
  if (check_fit(object)$df_residual == 0) {
    return(0)
  }
  max(0, 2 * (rust(wrap__saturated_log_likelihood, object$data) - object$loglik))
}

#' @rdname closedform_categorical
#' @export
df.residual.closedform_categorical <- function(object, ...) check_fit(object)$df_residual

#' @rdname closedform_categorical
#' @export
formula.closedform_categorical <- function(x, ...) formula(x$model)

goodness_of_fit <- function(fit) {
  statistic <- deviance(fit)
  df <- fit$df_residual
  sparse <- df > 0 && fit$nobs < df + fit$rank
  list(deviance = statistic, df = df, p_value = if (sparse) NA_real_ else chi_squared_p(statistic, df))
}

cat_categorical <- function(fit, test) {
  cat_heading(fit, "Decomposable model", "categorical")
  cat_field("Model: ", format_generators(fit$model), separator = "")
  cat_field("MLE:   ", format_mle(decomposition(fit$model)))
  cat("\n")
  cat_text(
    symbol("g2"), " = ", format_number(test$deviance), " on ", format_count(test$df), " df",
    if (is.na(test$p_value)) {
      paste0(". The table is too sparse for a ", symbol("chi2"), " p-value.")
    } else {
      paste0(", ", format_p(test$p_value))
    }
  )
}

#' @rdname closedform_categorical
#' @export
print.closedform_categorical <- function(x, ...) {
  cat_categorical(x, goodness_of_fit(x))
  invisible(x)
}

#' @rdname closedform_categorical
#' @export
summary.closedform_categorical <- function(object, ...) {
  extras <- list(fit = object, df_nominal = object$cells - 1 - object$df)
  structure(c(goodness_of_fit(object), extras), class = "summary.closedform_categorical")
}

#' @export
print.summary.closedform_categorical <- function(x, ...) {
  cat_categorical(x$fit, x)
  cat_text(
    "Nominal df: ", format_count(x$df_nominal),
    if (x$df_nominal != x$df) ", before the adjustment for zeros"
  )
  cat_criteria(x$fit)
  statements <- independences(x$fit)
  if (length(statements)) {
    cat("\n")
    cat_statements(statements, "Assumes: ")
  }
  invisible(x)
}
