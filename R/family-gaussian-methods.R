#' Methods for fits of normal data
#'
#' A fit has the `mean` and the covariance `cov`, with divisor \eqn{n}. With covariates, `cov` is
#' the residual covariance, `coefficients` has a column for each variable, and `mean` is the fitted
#' mean at the covariates' average. `converged` and `iterations` (0 for a closed form) tell how the
#' estimate was reached.
#'
#' @param x,object A fit of normal data.
#' @param digits The number of significant digits to print.
#' @param ... Not used.
#' @return `deviance()` gives the likelihood ratio against the unrestricted model, and
#'   `df.residual()` its degrees of freedom. `fitted()` gives each row's mean given its covariates,
#'   and `residuals()` the data less that. `summary()` shows the means with their standard errors
#'   and fractions of missing information, any covariates' tests, and the correlations.
#' @seealso [coef()][coef.closedform_fit], [predict()][predict.closedform_fit],
#'   [impute_missing()], [closedform_fit], [closedform_anova] and [closedform_tidiers].
#' @inherit missing_patterns references
#' @name closedform_gaussian
#' @examples
#' fit <- mvn_mle(airquality[1:4])
#' summary(fit)
#' head(residuals(fit))
NULL

cat_gaussian <- function(fit) {
  if (isTRUE(fit$unrestricted)) {
    cat_heading(fit, "Unrestricted model", "normal")
    if (is_relaxed(fit)) {
      cat_relaxation(fit)
      cat("\n")
    }
  } else if (is_graph(fit)) {
    cat_heading(
      fit, if (is_decomposable(fit$model)) "Decomposable model" else "Graphical model", "normal"
    )
    cat_field("Model: ", format_generators(fit$model), separator = "")
    cat_relaxation(fit)
    cat("\n")
  } else {
    cat_heading(fit, "LCI model", "normal")
    cat_lattice(fit$lattice)
    cat_verdict(fit)
    cat("\n")
  }
}

cat_method <- function(fit) {
  cat("\n")
  if (is_graph(fit)) {
    cat_test(routine_test(fit))
  }
  cat_criteria(fit)
  cat_text(
    if (fit$iterations == 0L) "Closed form" else count_of(fit$iterations, "iteration"),
    if (isTRUE(fit$joint$ridge > 0)) paste0(", with a ridge of ", count_of(fit$joint$ridge, "case"))
  )
}

#' @rdname closedform_gaussian
#' @export
print.closedform_gaussian <- function(x, digits = 4, ...) {
  check_unused(..., accepts = print_arguments)
  fit <- check_fit(x)
  cat_gaussian(fit)
  if (is.null(x[["coefficients"]])) {
    cat("Mean:\n")
    print_corner(x$mean, digits, where = "$mean")
    cat("\nCovariance:\n")
  } else {
    cat("Coefficients of the mean:\n")
    print_corner(x$coefficients, digits, where = "$coefficients")
    cat("\nResidual covariance:\n")
  }
  print_corner(x$cov, digits, where = "$cov")
  cat_method(fit)
  invisible(x)
}

#' @export
summary_parts.closedform_gaussian <- function(fit, errors) { # nolint: object_name_linter.
  shown <- c(
    "estimate", "std.error", "fmi", if (covariate_count(fit$data)) c("statistic", "p.value")
  )
  means <- tryCatch(
    coefficient_matrix(inference_table(fit, "mean", errors), shown),
    closedform_too_large = function(error) {
      cbind(Estimate = if (is.null(fit[["coefficients"]])) fit$mean else coef(fit))
    }
  )
  sd <- sqrt(diag(fit$cov))
  list(coefficients = means, sd = sd, cor = fit$cov / outer(sd, sd))
}

#' @export
print.summary.closedform_gaussian <- function(x, digits = 4, ...) {
  check_unused(..., accepts = print_arguments)
  fit <- check_fit(x$fit)
  cat_gaussian(fit)
  residual <- !is.null(fit[["coefficients"]])
  cat(if (residual) "Coefficients of the mean:\n" else "Mean:\n")
  print_coefficients(x$coefficients, digits, stars = !is_searched(fit))
  if (ncol(x$coefficients) == 1L && !lacks_inference(fit$data)) {
    cat_text("There are too many variables for standard errors: see `?closedform_limits`.")
  }
  cat(if (residual) "\nResidual standard deviation:\n" else "\nStandard deviation:\n")
  print_corner(x$sd, digits, where = "$sd")
  cat(if (residual) "\nResidual correlation:\n" else "\nCorrelation:\n")
  print_corner(round(x$cor, 3L), digits, where = "$cor")
  cat_method(fit)
  if (is_searched(fit)) cat_searched()
  invisible(x)
}

#' @rdname closedform_gaussian
#' @export
deviance.closedform_gaussian <- function(object, ...) {
  check_unused(...)
  test <- check_fit(object)[["test"]]
  is_own <- !is_relaxed(object) && is.null(test[["pairs"]]) && !is.null(test[["statistic"]])
  (if (is_own) test else unrestricted_comparison(object))$statistic
}

#' @rdname closedform_gaussian
#' @export
df.residual.closedform_gaussian <- function(object, ...) {
  check_unused(...)
  max(0, check_fit(object)$df_unrestricted - object$df)
}

#' @rdname closedform_gaussian
#' @export
fitted.closedform_gaussian <- function(object, ...) {
  check_unused(...)
  require_rows(check_fit(object), "fit")
  given <- lapply(seq_len(object$joint$covariates), numeric_column, data = object$data)
  design <- do.call(cbind, c(list(rep(1, length(numeric_column(object$data, 1L)))), given))
  if (!anyNA(object[["coefficients"]])) {
    return(design %*% (object[["coefficients"]] %||% t(object$mean)))
  }
  columns <- hide(gaussian_columns(object, NULL), object$variables)
  do.call(cbind, conditional_normal(object, columns, object$variables, FALSE)$fit)
}

#' @rdname closedform_gaussian
#' @export
formula.closedform_gaussian <- function(x, ...) {
  check_unused(..., accepts = "env")
  if (is_graph(check_fit(x))) {
    return(formula(x$model))
  }
  if (is.null(x$data[["design"]])) ~1 else formula(x$data$design$terms)
}
