#' Methods for fits of categorical data
#'
#' The deviance and the fitted table are computed when they are asked for.
#'
#' @param x,object A fit of categorical data.
#' @param ... Not used.
#' @return `fitted()` gives the table of fitted counts, in the data's order of dimensions and
#'   levels. `deviance()` gives \eqn{G^2} against the saturated model, and `df.residual()` its
#'   degrees of freedom adjusted for zeros. `summary()` adds the nominal degrees of freedom, the
#'   independences, AIC and BIC, and the coefficients with their errors, which `coef()` of it gives.
#'   The print gives the [calibrated p-value][closedform_tests] of
#'   \eqn{G^2} and, for complete data, Pearson's \eqn{X^2}.
#'
#'   With incomplete rows the saturated model is fitted by EM. If the table has more than two
#'   million cells that is not done, and the deviance is `NA`. If no row is complete, the degrees
#'   of freedom count only the terms that some row observes.
#' @seealso [probability()], [predict()][predict.closedform_fit],
#'   [coef()][coef.closedform_fit], [residuals()][categorical_residuals] and
#'   [drop1()][closedform_steps].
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
  check_unused(...)
  cells <- rust(wrap__table_fitted, check_fit(object), variables = object$variables)
  new_table(cells, object$levels)
}

#' @rdname closedform_categorical
#' @export
deviance.closedform_categorical <- function(object, ...) {
  check_unused(...)
  is_saturated <- check_fit(object)$df == object$cells - 1 && is.finite(object$df)
  if (is_saturated || object$df_residual == 0 && object$incomplete == 0) {
    return(0)
  }
  saturated <- object$data[["saturated"]] %||% rust(wrap__table_saturated, object)
  max(0, 2 * (saturated - object$loglik))
}

#' @rdname closedform_categorical
#' @export
df.residual.closedform_categorical <- function(object, ...) {
  check_unused(...)
  check_fit(object)$df_residual
}

#' @rdname closedform_categorical
#' @export
formula.closedform_categorical <- function(x, ...) {
  check_unused(..., accepts = "env")
  formula(as_model(x))
}

goodness_of_fit <- function(fit) {
  test <- if (is_graph(fit)) routine_test(fit) else standing_test(fit)
  statistic <- if (is_graph(fit)) test$statistic else if (!is_too_sparse(fit)) deviance(fit)
  list(
    deviance = statistic %||% NA_real_,
    df = fit$df_residual, p_value = test$p_value %||% NA_real_, reference = test$reference,
    pearson = if (is.null(test)) NA_real_ else pearson_statistic(fit)
  )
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
    cat_relaxation(fit)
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
    describe_absent_cells(fit),
    switch(fit[["diagnostic"]] %||% "none",
      not_identified = "The data do not determine every probability.",
      multiple_maxima = "The likelihood has other maxima."
    )
  )
  if (length(cautions)) {
    cat_text(paste(cautions, collapse = " "), label = "Note:  ")
  }
}

# A frame of counts may lack a cell because it is empty, or because it cannot occur.
describe_absent_cells <- function(fit) {
  data <- fit$data
  is_listed <- is_counted(data) && !is.null(data[["columns"]]) && fit$incomplete == 0
  if (is_listed && is_graph(fit) && is.null(fit[["structural_zeros"]]) &&
    prod(lengths(data$levels)) <= small_table) {
    rows <- rust(wrap__count_margins, data[c("levels", "columns")], list(seq_along(data$levels)))
    occur <- lapply(rust(wrap__count_margins, data, as.list(seq_along(data$levels))), `>`, 0)
    absent <- sum(rows[[1L]] == 0 & Reduce(function(a, b) outer(a, b, `&`), occur))
    if (absent > 0) {
      paste0(
        "The data have no row for ", count_of(absent, "cell"), ", taken as 0. Give any that ",
        "cannot occur as `structural_zeros` in `hierarchical_mle()`."
      )
    }
  }
}

cat_goodness <- function(fit, test) {
  if (is.na(test$deviance)) {
    return(cat_text(
      "Log-likelihood ", format_number(fit$loglik), ". The table is too ",
      if (is_too_sparse(fit)) "sparse" else "large",
      " for a test against the saturated model. Test single terms with `add1()`."
    ))
  }
  cat_test(c(list(statistic = test$deviance), test))
  if (test$df > 0 && is.finite(test[["pearson"]] %||% NA)) {
    cat_text("Pearson's ", symbol("x2"), " = ", format_statistic(test$pearson))
  }
}

format_statistic <- function(x) if (x < 1e9) format_number(x) else format(x, digits = 3L)

#' @rdname closedform_categorical
#' @export
print.closedform_categorical <- function(x, ...) {
  check_unused(..., accepts = print_arguments)
  fit <- check_fit(x)
  cat_categorical(fit, if (is_graph(fit)) goodness_of_fit(fit))
  if (!is_graph(fit)) cat_criteria(fit)
  invisible(x)
}

#' @export
summary_parts.closedform_categorical <- function(fit, errors) { # nolint: object_name_linter.
  parts <- c(goodness_of_fit(fit), df_nominal = fit$cells - 1 - fit$df, errors = errors)
  # Where cells have a fit of 0, linear programs decide which coefficients are infinite.
  if (fit$df <= if (fit$rank > fit$df) 300 else 100) {
    parts$coefficients <- tryCatch(
      table_coefficients(fit, errors), closedform_error = function(error) NULL
    )
  }
  parts
}

table_coefficients <- function(fit, errors) {
  shown <- c("estimate", "std.error", if (is_graph(fit)) c("statistic", "p.value"))
  coefficient_matrix(inference_table(fit, "mean", errors), shown)
}

#' @export
coef.summary.closedform_categorical <- function(object, ...) { # nolint: object_name_linter.
  check_unused(..., implied = list(complete = TRUE))
  object[["coefficients"]] %||% table_coefficients(object$fit, object[["errors"]] %||% "adjusted")
}

#' @export
print.summary.closedform_categorical <- function(x, digits = 4, ...) {
  check_unused(..., accepts = print_arguments)
  fit <- check_fit(x$fit)
  cat_categorical(fit, x)
  cat_text(
    "Nominal df: ", format_count(x$df_nominal),
    if (x$df_nominal != x$df) ", before the adjustment for zeros"
  )
  cat_criteria(fit)
  cat("\n")
  if (is.null(x[["coefficients"]])) {
    cat_text("For the coefficients and their errors, take `coef()` of this summary.")
  } else {
    cat("Coefficients:\n")
    print_coefficients(x$coefficients, digits, stars = !is_searched(fit), most = 30L)
  }
  statements <- if (is_graph(fit)) independences(fit)
  if (length(statements)) {
    cat("\n")
    cat_statements(statements, "Assumes: ")
  }
  if (is_searched(fit)) cat_searched()
  invisible(x)
}
