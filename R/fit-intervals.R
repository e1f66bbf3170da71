#' Confidence intervals and tidy summaries of a fit
#'
#' `confint()` gives Wald intervals from the observed information. Those for variances are taken on
#' the log scale, for correlations on Fisher's, and for probabilities on the logit. `tidy()` has a
#' row for each coefficient and `glance()` one for the whole fit. `augment()` is documented with
#' each kind of fit's `predict()`.
#'
#' @param object,x A fit.
#' @param parm The coefficients wanted, by name or number.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to add the intervals.
#' @param ... Passed on to `coef()`, such as `type` for a fit of normal data.
#' @return `confint()` returns a matrix, and the others a data frame.
#' @inherit coef.closedform_gaussian references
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

# Named like `coef()`. The attribute `scale` may mark some as "log", "fisher" or "logit".
standard_errors <- function(fit, ...) UseMethod("standard_errors")

#' @export
standard_errors.default <- function(fit, ...) sqrt(diag(vcov(fit, ...)))

wald_intervals <- function(estimate, se, level) {
  tails <- c(1 - level, 1 + level) / 2
  reach <- outer(as.vector(se), qnorm(tails))
  limits <- estimate + reach
  log <- which(attr(se, "scale") == "log")
  limits[log, ] <- estimate[log] * exp(reach[log, ] / estimate[log])
  fisher <- which(attr(se, "scale") == "fisher")
  r <- estimate[fisher]
  limits[fisher, ] <- tanh(atanh(r) + reach[fisher, ] / (1 - r^2))
  logit <- which(attr(se, "scale") == "logit" & se > 0)
  p <- estimate[logit]
  limits[logit, ] <- plogis(qlogis(p) + reach[logit, ] / (p * (1 - p)))
  labels <- paste(format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3), "%")
  `dimnames<-`(limits, list(names(estimate), labels))
}

#' @rdname closedform_tidiers
#' @export
confint.closedform_fit <- function(object, parm, level = 0.95, ...) {
  check_level(level)
  limits <- wald_intervals(coef(object, ...), standard_errors(object, ...), level)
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
  estimate <- coef(x, ...)
  se <- standard_errors(x, ...)
  statistic <- as.vector(estimate / se)
  result <- data.frame(
    term = names(estimate), estimate = as.vector(estimate), std.error = as.vector(se),
    statistic = statistic, p.value = 2 * pnorm(-abs(statistic))
  )
  result$fmi <- attr(se, "fmi")
  if (conf.int) {
    result[c("conf.low", "conf.high")] <- as.data.frame(wald_intervals(estimate, se, conf.level))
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

# The classic table of estimates, for `printCoefmat()`.
coefficient_table <- function(tidied) {
  table <- as.matrix(tidied[c("estimate", "std.error", "statistic", "p.value")])
  `dimnames<-`(table, list(tidied$term, c("Estimate", "Std. Error", "z value", "Pr(>|z|)")))
}
