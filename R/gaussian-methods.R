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
#'   and fractions of missing information, and the correlations.
#' @seealso [coef()][coef.closedform_gaussian], [predict()][predict.closedform_gaussian],
#'   [impute_missing()], [closedform_fit], [closedform_anova] and [closedform_tidiers].
#' @inherit missing_patterns references
#' @name closedform_gaussian
#' @examples
#' fit <- mvn_mle(airquality[1:4])
#' summary(fit)
#' head(residuals(fit))
NULL

cat_gaussian <- function(fit) {
  if (isTRUE(check_fit(fit)$unrestricted)) {
    cat_heading(fit, "Unrestricted model", "normal")
  } else if (!is.null(fit[["model"]])) {
    cat_heading(
      fit, if (is_decomposable(fit$model)) "Decomposable model" else "Graphical model", "normal"
    )
    cat_field("Model: ", format_generators(fit$model), separator = "")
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
  if (!is.null(fit[["model"]])) {
    cat_saturated_test(fit)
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
  cat_gaussian(x)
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
  cat_method(x)
  invisible(x)
}

#' @rdname closedform_gaussian
#' @export
summary.closedform_gaussian <- function(object, ...) {
  means <- tryCatch(
    {
      se <- standard_errors(object)
      cbind(Estimate = coef(object), `Std. Error` = se, `Missing info` = attr(se, "fmi"))
    },
    closedform_too_large = function(error) {
      cbind(Estimate = if (is.null(object[["coefficients"]])) object$mean else coef(object))
    }
  )
  sd <- sqrt(diag(object$cov))
  structure(
    list(fit = object, coefficients = means, sd = sd, cor = object$cov / outer(sd, sd)),
    class = "summary.closedform_gaussian"
  )
}

#' @export
print.summary.closedform_gaussian <- function(x, digits = 4, ...) {
  cat_gaussian(x$fit)
  residual <- !is.null(x$fit[["coefficients"]])
  cat(if (residual) "Coefficients of the mean:\n" else "Mean:\n")
  print_corner(x$coefficients, digits, most = 40L, where = "$coefficients")
  if (ncol(x$coefficients) == 1L) {
    cat_text("There are too many variables for standard errors: see `?closedform_limits`.")
  }
  cat(if (residual) "\nResidual standard deviation:\n" else "\nStandard deviation:\n")
  print_corner(x$sd, digits, where = "$sd")
  cat(if (residual) "\nResidual correlation:\n" else "\nCorrelation:\n")
  print_corner(round(x$cor, 3L), digits, where = "$cor")
  cat_method(x$fit)
  invisible(x)
}

#' @rdname closedform_gaussian
#' @export
deviance.closedform_gaussian <- function(object, ...) {
  check_fit(object)[["test"]]$statistic %||% unrestricted_comparison(object)$statistic
}

#' @rdname closedform_gaussian
#' @export
df.residual.closedform_gaussian <- function(object, ...) {
  max(0, check_fit(object)$df_unrestricted - object$df)
}

#' @rdname closedform_gaussian
#' @export
fitted.closedform_gaussian <- function(object, ...) {
  require_rows(check_fit(object), "fit")
  given <- lapply(seq_len(object$joint$covariates), numeric_column, data = object$data)
  design <- do.call(cbind, c(list(rep(1, length(numeric_column(object$data, 1L)))), given))
  design %*% (object[["coefficients"]] %||% t(object$mean))
}

#' @rdname closedform_gaussian
#' @export
residuals.closedform_gaussian <- function(object, ...) {
  means <- fitted(object)
  own <- match(object$variables, object$data$variables)
  unlist(lapply(own, numeric_column, data = object$data)) - means
}

#' @rdname closedform_gaussian
#' @export
formula.closedform_gaussian <- function(x, ...) {
  if (!is.null(x[["model"]])) {
    return(formula(x$model))
  }
  if (is.null(x$data[["design"]])) ~1 else formula(x$data$design$terms)
}
