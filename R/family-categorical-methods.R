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
#'
#'   With incomplete rows the saturated model is fitted by EM. If the table has more than two
#'   million cells that is not done, and the deviance is `NA`. If no row is complete, the degrees
#'   of freedom count only the terms that some row observes.
#' @seealso [probability()], [predict()][predict.closedform_fit],
#'   [coef()][coef.closedform_fit], [residuals()][categorical_residuals] and
#'   [drop1()][categorical_steps].
#' @references Fienberg, S. E. and Rinaldo, A. (2012). Maximum likelihood estimation in log-linear
#'   models. *Annals of Statistics*, 40, 996--1023.
#' @name closedform_categorical
#' @examples
#' fit <- decomposable_mle(~ Hair * Eye + Sex, HairEyeColor)
#' summary(fit)
#' c(deviance(fit), df.residual(fit))
NULL

#' @rdname closedform_categorical
#' @export
fitted.closedform_categorical <- function(object, ...) {
  cells <- rust(wrap__table_fitted, check_fit(object), variables = object$variables)
  new_table(cells, object$levels)
}

#' @rdname closedform_categorical
#' @export
deviance.closedform_categorical <- function(object, ...) {
  is_saturated <- check_fit(object)$df == object$cells - 1 && is.finite(object$df)
  if (is_saturated || object$df_residual == 0 && object$incomplete == 0) {
    return(0)
  }
  saturated <- object$data[["saturated"]] %||% rust(wrap__table_saturated, object)
  max(0, 2 * (saturated - object$loglik))
}

#' @rdname closedform_categorical
#' @export
df.residual.closedform_categorical <- function(object, ...) check_fit(object)$df_residual

#' @rdname closedform_categorical
#' @export
formula.closedform_categorical <- function(x, ...) formula(as_model(x))

has_sparse_table <- function(fit) fit$df_residual > 0 && fit$nobs < fit$df_residual + fit$rank

# A sparse incomplete table has a slow deviance that tests nothing, so that waits to be asked for.
goodness_of_fit <- function(fit) {
  sparse <- has_sparse_table(fit)
  statistic <- if (sparse && fit$incomplete > 0) NA_real_ else deviance(fit)
  df <- fit$df_residual
  p_value <- if (sparse) NA_real_ else chi_squared_p(statistic, df)
  list(deviance = statistic, df = df, p_value = p_value)
}

cat_categorical <- function(fit, test) {
  if (!is_graph(fit)) {
    cat_heading(fit, "LCI model", "categorical")
    cat_lattice(fit$lattice)
    cat_verdict(fit)
  } else {
    title <- if (is_decomposable(fit$model)) "Decomposable model" else "Hierarchical model"
    cat_heading(fit, title, "categorical")
    cat_field("Model: ", format_generators(fit$model), separator = "")
    cat_estimator(fit)
  }
  cat_cautions(fit)
  cat("\n")
  if (is_graph(fit)) cat_goodness(fit, test)
}

cat_estimator <- function(fit) {
  if (has_margin_formula(fit)) {
    return(cat_field("MLE:   ", format_mle(decomposition(fit$model))))
  }
  method <- if (fit$iterations == 0L) {
    "in closed form"
  } else if (fit$incomplete > 0) {
    paste("by EM, in", count_of(fit$iterations, "step"))
  } else {
    paste("by proportional fitting, in", count_of(fit$iterations, "sweep"))
  }
  zeros <- if (!is.null(fit[["structural_zeros"]])) ", with structural zeros"
  cat_text(method, zeros, label = "MLE:   ")
}

cat_cautions <- function(fit) {
  lost <- fit$df + 1 - fit$rank
  cautions <- c(
    if (lost > 0) {
      paste0("Some cells have a fit of 0, which takes away ", count_of(lost, "parameter"), ".")
    },
    switch(fit[["diagnostic"]] %||% "none",
      not_identified = "The data do not determine every probability.",
      multiple_maxima = "The likelihood has other maxima."
    )
  )
  if (length(cautions)) {
    cat_text(paste(cautions, collapse = " "), label = "Note:  ")
  }
}

cat_goodness <- function(fit, test) {
  if (is.na(test$deviance)) {
    return(cat_text(
      "Log-likelihood ", format_number(fit$loglik), ". The table is too ",
      if (has_sparse_table(fit)) "sparse" else "large",
      " for a test against the saturated model."
    ))
  }
  cat_text(format_g2(test$deviance, test$df, test$p_value))
}

#' @rdname closedform_categorical
#' @export
print.closedform_categorical <- function(x, ...) {
  fit <- check_fit(x)
  cat_categorical(fit, goodness_of_fit(fit))
  if (!is_graph(fit)) cat_criteria(fit)
  invisible(x)
}

#' @export
summary_parts.closedform_categorical <- function(fit) { # nolint: object_name_linter.
  c(goodness_of_fit(fit), df_nominal = fit$cells - 1 - fit$df)
}

#' @export
print.summary.closedform_categorical <- function(x, ...) {
  fit <- check_fit(x$fit)
  cat_categorical(fit, x)
  cat_text(
    "Nominal df: ", format_count(x$df_nominal),
    if (x$df_nominal != x$df) ", before the adjustment for zeros"
  )
  cat_criteria(fit)
  statements <- if (is_graph(fit)) independences(fit)
  if (length(statements)) {
    cat("\n")
    cat_statements(statements, "Assumes: ")
  }
  invisible(x)
}
