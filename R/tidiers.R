#' Confidence intervals and tidy summaries of a fit
#'
#' `confint()` gives Wald intervals from the observed information. Those for variances are taken on
#' the log scale, for correlations on Fisher's, and for probabilities on the logit. `tidy()` has a
#' row for each coefficient and `glance()` one for the whole fit. `augment()` is documented with
#' [predict()][predict.closedform_fit].
#'
#' @param object,x A fit.
#' @param parm The coefficients wanted, by name or number.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to add the intervals.
#' @param ... Passed on to [coef()][coef.closedform_fit], such as `type`.
#' @return `confint()` returns a matrix, and the others a data frame.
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
confint.closedform_fit <- function(object, parm, level = 0.95, ...) {
  check_level(level)
  limits <- wald_intervals(inference_table(check_fit(object), ...), level)
  if (missing(parm)) {
    return(limits)
  }
  known <- if (is.character(parm)) rownames(limits) else as.character(seq_len(nrow(limits)))
  limits[match_names(as.character(parm), known, "the fit", "coefficient"), , drop = FALSE]
}

#' @rdname closedform_tidiers
#' @export
tidy.closedform_fit <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_flag(conf.int)
  check_level(conf.level)
  table <- inference_table(check_fit(x), ...)
  result <- table[without(names(table), c("scale", if (all(table$df == Inf)) "df"))]
  if (conf.int) {
    result[c("conf.low", "conf.high")] <- as.data.frame(wald_intervals(table, conf.level))
  }
  result
}

#' @rdname closedform_tidiers
#' @export
glance.closedform_fit <- function(x, ...) {
  or_na <- function(value) tryCatch(value, closedform_error = function(error) NULL) %||% NA_real_
  data.frame(
    logLik = as.double(logLik(x)), df = x$df, AIC = AIC(x), BIC = BIC(x),
    deviance = or_na(deviance(x)), df.residual = or_na(df.residual(x)), nobs = x$nobs,
    converged = x$converged, iterations = x$iterations
  )
}
