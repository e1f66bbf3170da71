#' Confidence intervals and tidy summaries of a fit
#'
#' `tidy()` has a row for each coefficient, with the test that it is 0, and `glance()` one for the
#' whole fit. `augment()` is documented with [predict()][predict.closedform_fit].
#'
#' An interval stays within its parameter's range, and leaves out 0 exactly when the test rejects.
#'
#' | Estimate | Interval | Test |
#' |---|---|---|
#' | Mean or regression coefficient | \eqn{t} | \eqn{t} |
#' | Log-linear coefficient | Normal, as [confint.default()] of a [glm()] | Normal |
#' | Correlation | The \eqn{t} test, inverted on Fisher's scale | That of [cor.test()] |
#' | Covariance | Ting's, for a difference of two variances | \eqn{t}, as for its correlation |
#' | Variance | \eqn{\chi^2} | The p-value is 0 |
#' | Probability | Wilson's, with Poisson limits near 0 and 1 | The p-value is 0, or 1 at 0 |
#'
#' With `errors = "ml"`, all are Wald's: on the log scale for variances, Fisher's for correlations
#' and the logit for probabilities. Robust and design-based intervals are Wald's too, with \eqn{t},
#' but a probability keeps Wilson's, on its effective number of cases.
#'
#' @param object,x A fit.
#' @param parm The coefficients wanted, by name, number or logical. Negative numbers leave some out.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to add the intervals.
#' @param exponentiate Whether to give the exponentials of the estimates and limits, such as odds
#'   ratios from log-linear coefficients. The errors and tests stay on the log scale.
#' @inheritParams coef.closedform_fit
#' @return `confint()` returns a matrix, and the others a data frame. `tidy()` has the column `df`
#'   where the reference is \eqn{t}. In `glance()`, `p.value` is that of the [test of
#'   fit][closedform_tests], or `NA` if there is none, and `pearson` is \eqn{X^2} of a complete
#'   table. That of [mvn_lm()] also has `r.squared`, `adj.r.squared` and `sigma`.
#' @inherit coef.closedform_fit references
#' @name closedform_tidiers
#' @examples
#' fit <- mvn_mle(airquality[1:4])
#' confint(fit, type = "cor")
#' tidy(fit, conf.int = TRUE)
#' glance(fit)
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @rdname closedform_tidiers
#' @export
confint.closedform_fit <- function(object, parm, level = 0.95, type = "mean", errors = "adjusted",
                                   cluster = NULL, ...) {
  check_unused(...)
  check_level(level)
  fit <- with_errors(object, errors, cluster)
  require_inference(fit$data)
  limits <- confidence_limits(inference_table(fit, type, errors), level)
  if (missing(parm)) {
    return(limits)
  }
  limits[chosen_terms(parm, rownames(limits)), , drop = FALSE]
}

# An index of the `terms` that `parm` stands for.
chosen_terms <- function(parm, terms) {
  if (is.null(parm) || is_text(parm)) {
    return(match_names(as.character(parm), terms, "the fit", "coefficient"))
  }
  is_index <- if (is.logical(parm)) {
    length(parm) %in% c(1L, length(terms)) && !anyNA(parm)
  } else {
    is.numeric(parm) && all(abs(parm) %in% seq_along(terms)) && length(unique(sign(parm))) < 2L
  }
  if (!is_index) {
    bad_input(
      "`parm` must choose among the fit's ", count_of(length(terms), "coefficient"), ". Give ",
      "their names, their numbers, the negative numbers of those to leave out, or TRUE or FALSE ",
      "for each."
    )
  }
  parm
}

#' @rdname closedform_tidiers
#' @export
tidy.closedform_fit <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE,
                                type = "mean", errors = "adjusted", cluster = NULL, ...) {
  # mice asks every model for its fixed and parametric effects, which are all that these have.
  check_unused(..., accepts = c("effects", "parametric"), implied = modelsummary_defaults)
  check_flag(conf.int)
  check_level(conf.level)
  check_flag(exponentiate)
  fit <- with_errors(x, errors, cluster)
  table <- inference_table(fit, type, errors)
  shown <- c("term", "estimate", "std.error", "statistic", if (has_t(table)) "df", "p.value", "fmi")
  result <- table[shown[shown %in% names(table)]]
  if (conf.int) {
    result[c("conf.low", "conf.high")] <- as.data.frame(confidence_limits(table, conf.level))
  }
  if (exponentiate) {
    scaled <- c("estimate", if (conf.int) c("conf.low", "conf.high"))
    result[scaled] <- lapply(result[scaled], exp)
  }
  mark_searched(result, list(fit))
}

#' @rdname closedform_tidiers
#' @export
glance.closedform_fit <- function(x, ...) {
  check_unused(..., implied = modelsummary_defaults)
  fit <- check_fit(x)
  or_na <- function(value) tryCatch(value, closedform_error = function(error) NULL) %||% NA_real_
  is_lattice <- inherits(fit, "closedform_lattice") || !is.null(fit[["test"]])
  test <- if (is_lattice) standing_test(fit) else if (is_graph(fit)) routine_test(fit)
  charged <- or_na(effective_parameters(fit)) * c(2, log(nobs(logLik(fit))))
  new_frame(c(
    if (inherits(fit, "mvn_lm")) explained_variance(fit),
    list(
      logLik = fit$loglik, df = fit$df,
      AIC = charged[1L] - 2 * fit$loglik, BIC = charged[2L] - 2 * fit$loglik,
      deviance = or_na(if (is_lattice || is.null(test)) deviance(fit) else test$statistic),
      df.residual = or_na(df.residual(fit)), p.value = test$p_value %||% NA_real_
    ),
    if (inherits(fit, "closedform_categorical")) list(pearson = pearson_statistic(fit)),
    fit[c("nobs", "converged", "iterations")]
  ))
}
