#' Methods for regressions from incomplete data
#'
#' A row's fitted value is the mean of the response given whichever predictors it observes, or `NA`
#' if it lacks a category.
#' `logLik()` is the density of the observed responses about those, so it is that of [lm()] for
#' complete data, and can be compared between formulas. [BIC()] counts the cases that observe the
#' response, and so does `df.residual()`. `sigma()` is the maximum likelihood estimate, with divisor
#' \eqn{n}; prediction intervals use the unbiased one.
#'
#' `anova()` gives Wald's \eqn{F} tests: of each term that no other holds or, for nested fits, of
#' the coefficients that the larger adds. `drop1()` and `add1()` give the same for single terms.
#' A term with coefficients that are not identified is tested by those of its contrasts that are.
#'
#' @param object,x The result of [mvn_lm()].
#' @param newdata A data frame of predictors, by default the fit's own.
#' @param se.fit Whether to add the standard errors of the fitted means.
#' @param interval `"none"`, `"confidence"` or `"prediction"`.
#' @param level The level of the intervals.
#' @param formula. Changes to the formula, as for [update()].
#' @param evaluate If `FALSE`, `update()` gives the call.
#' @param k If it is given, each change is also fitted for its AIC, with this penalty for each
#'   parameter. That lets [step()] choose among the terms.
#' @param scope The terms to try, as labels or a formula. `drop1()` has a default.
#' @param test `"F"`, or `"Chisq"` for the tests that `errors = "ml"` gives, or `"none"`.
#' @inheritParams coef.closedform_fit
#' @param digits The number of significant digits to print.
#' @param ... For `anova()`, more fits. For `update()`, other arguments to change.
#' @return What the methods for [lm()] return. `summary()` adds each coefficient's fraction of
#'   missing information and its `standardized` value, and `simulate()` draws `nsim` sets of
#'   responses.
#' @seealso [closedform_tidiers] and [closedform_fit].
#' @inherit missing_patterns references
#' @name mvn_lm_methods
#' @aliases summary.mvn_lm vcov.mvn_lm simulate.mvn_lm
#' @examples
#' fit <- mvn_lm(Ozone ~ Solar.R + Wind + Temp, airquality)
#' confint(fit)
#' anova(fit)
#' predict(fit, airquality[4:6, ], interval = "prediction")
NULL

#' @export
parameters.mvn_lm <- function(fit, type) { # nolint: object_name_linter.
  is_standardized <- is_string(type) && nchar(type) > 2L && startsWith("standardized", type)
  if (!is_standardized && !(is_string(type) && type %in% c("mean", "blocks"))) {
    bad_input(
      "`type` can be \"standardized\", or be left out. The kind of standard error is chosen ",
      "by `errors`."
    )
  }
  table <- if (is_standardized) standardized_parameters(fit) else estimated_parameters(fit)
  terms <- names(fit$coefficients)[if (is_standardized) -1L else TRUE]
  if (nrow(table) < length(terms)) with_redundant(table, terms) else table
}

# Those of the columns that the fit has.
estimated_parameters <- function(fit) {
  terms <- c("(Intercept)", fit$data$regression$names)
  target <- list(variables = length(terms), parents = seq_along(terms[-1L]), part = "coefficients")
  kept <- if (length(terms) < length(fit$coefficients)) terms else TRUE
  structure(new_parameters(terms, fit$coefficients[kept]), targets = list(target))
}

standardized_parameters <- function(fit) {
  targets <- attr(estimated_parameters(fit), "targets")
  targets[[1L]]$part <- "standardized"
  slopes <- rust(wrap__gaussian_estimates, fit$joint, targets, fit$unidentified)
  structure(new_parameters(fit$data$regression$names, slopes), targets = targets)
}

# The coefficients and the residual variance, for their covariance alone.
all_regression_parameters <- function(fit) {
  targets <- attr(estimated_parameters(fit), "targets")
  structure(list(), targets = c(targets, list(`[[<-`(targets[[1L]], "part", "cov"))))
}

#' @export
covariance.mvn_lm <- covariance.closedform_gaussian # nolint: object_name_linter.

#' @export
influence_of.mvn_lm <- influence_of.closedform_gaussian # nolint: object_name_linter.

#' @rdname mvn_lm_methods
#' @export
sigma.mvn_lm <- function(object, ...) {
  check_unused(..., accepts = "use.fallback")
  object$sigma
}

# The weight of each row, or 0 if it lacks the response.
response_weights <- function(fit) {
  (fit$data$weights %||% 1) * !is.na(fit$data$columns[[response_position(fit)]])
}

response_cases <- function(fit) {
  as.double(sum(if (is_sampled(fit$data)) response_weights(fit) > 0 else response_weights(fit)))
}

# The residual variance over the maximum likelihood one, without its bias.
unbiased_factor <- function(fit) response_cases(fit) / (response_cases(fit) - (fit$df - 1))

explained_variance <- function(fit) {
  variance <- regression_blocks(fit$joint, response_position(fit), integer(), fit$nobs)[[1L]]$cov
  left <- fit$sigma^2 / c(variance)
  adjusted <- left * unbiased_factor(fit) * (1 - 1 / response_cases(fit))
  list(r.squared = 1 - left, adj.r.squared = 1 - adjusted, sigma = fit$sigma)
}

#' @rdname mvn_lm_methods
#' @export
logLik.mvn_lm <- function(object, ...) `attr<-`(NextMethod(), "nobs", response_cases(object))

#' @rdname mvn_lm_methods
#' @export
df.residual.mvn_lm <- function(object, ...) {
  check_unused(...)
  fit <- check_fit(object)
  if (!is_sampled(fit$data)) {
    return(response_cases(fit) - (fit$df - 1))
  }
  max(1, independent_units(fit$data, response_weights(fit) > 0) - (fit$df - 2))
}

#' @rdname mvn_lm_methods
#' @export
deviance.mvn_lm <- function(object, ...) {
  check_unused(...)
  sum(response_weights(check_fit(object))) * object$sigma^2
}

#' @rdname mvn_lm_methods
#' @export
formula.mvn_lm <- function(x, ...) {
  check_unused(..., accepts = "env")
  formula(x$data$regression$terms)
}

cat_regression <- function(fit) {
  cat_text("Linear regression: ", deparse1(formula(check_fit(fit))))
  helpers <- fit$data$variables[-seq_len(response_position(fit))]
  if (length(helpers)) {
    cat_text("Auxiliary: ", format_members(helpers))
  }
  cat_cases(fit)
  cat("Coefficients:\n")
}

#' @rdname mvn_lm_methods
#' @export
print.mvn_lm <- function(x, digits = 4, ...) {
  check_unused(..., accepts = print_arguments)
  cat_regression(x)
  print(x$coefficients, digits = digits)
  invisible(x)
}

#' @export
summary_parts.mvn_lm <- function(fit, errors) { # nolint: object_name_linter.
  table <- inference_table(fit, "mean", errors)
  estimates <- list(
    coefficients = coefficient_matrix(table, c("estimate", "std.error", "statistic", "p.value")),
    fmi = `names<-`(table[["fmi"]] %||% table$std.error, table$term),
    df = `names<-`(table$df, table$term),
    standardized = coef(fit, "standardized")
  )
  c(estimates, explained_variance(fit))
}

#' @export
print.summary.mvn_lm <- function(x, digits = 4, signif.stars = getOption("show.signif.stars"),
                                 ...) {
  check_unused(..., accepts = print_arguments)
  cat_regression(x$fit)
  table <- x$coefficients
  df <- if (any(is.finite(x[["df"]]))) round(x$df, 1L)
  shown <- cbind(
    table[, 1:2, drop = FALSE], `Missing info` = round(x$fmi, 2L), df, table[, 3:4, drop = FALSE]
  )
  printCoefmat(shown, digits, signif.stars, cs.ind = 1:2, tst.ind = ncol(shown) - 1L)
  cat("\n")
  cat_text(
    "Residual standard deviation (ML) ", format(x$sigma, digits = digits), "; R-squared ",
    format(x$r.squared, digits = digits)
  )
  invisible(x)
}

# The df of a contrast of the coefficients in an inference table.
pooled_df <- function(df) 1 / mean(1 / df, na.rm = TRUE)

#' @rdname mvn_lm_methods
#' @export
predict.mvn_lm <- function(object, newdata = NULL, se.fit = FALSE, interval = "none", level = 0.95,
                           errors = "adjusted", cluster = NULL, ...) {
  check_unused(..., implied = list(type = "response", na.action = na.pass))
  object <- with_errors(object, errors, cluster)
  interval <- match_choice(interval, c("none", "confidence", "prediction"))
  check_flag(se.fit)
  check_level(level)
  adjusted <- is_adjusted(errors)
  columns <- predictor_columns(object, newdata)
  in_full <- se.fit || interval != "none"
  guess <- predict_response(object, columns, in_full)
  if (!in_full) {
    return(guess$fit)
  }
  design <- do.call(cbind, c(list(rep(1, length(guess$fit))), guess$predictors))
  found <- coefficient_covariance(object, adjusted)
  se <- contrast_errors(design, found$covariance) + 0 * guess$fit
  df <- pooled_df(found[["df"]] %||% Inf)
  fit <- guess$fit
  if (interval != "none") {
    inflation <- if (adjusted) unbiased_factor(object) else 1
    spread <- if (interval == "prediction") inflation * guess$sd^2 else 0
    reach <- qt((1 + level) / 2, df) * sqrt(se^2 + spread)
    fit <- cbind(fit = fit, lwr = fit - reach, upr = fit + reach)
  }
  if (se.fit) list(fit = fit, se.fit = se) else fit
}

predictor_columns <- function(fit, newdata) {
  if (is.null(newdata)) {
    require_own_rows(fit, "predict")
    return(fit$data$columns)
  }
  source <- rows_source(as_rows(newdata))
  columns <- apply_design(fit$data$regression, source)
  `attr<-`(c(columns, list(double(source$rows))), "unlike", attr(columns, "unlike"))
}

#' @rdname mvn_lm_methods
#' @export
fitted.mvn_lm <- function(object, ...) {
  check_unused(...)
  predict(object)
}

#' @rdname mvn_lm_methods
#' @export
residuals.mvn_lm <- function(object, ...) {
  check_unused(..., implied = list(type = "response"))
  -fitted(object) + object$data$columns[[response_position(object)]]
}

#' @export
draw_cases.mvn_lm <- function(fit, nsim, seed, newdata) { # nolint: object_name_linter.
  guess <- predict_response(fit, predictor_columns(fit, newdata))
  check_simulation(nsim, length(guess$fit), least = 1)
  draw <- function(i) rnorm(length(guess$fit), guess$fit, guess$sd)
  new_frame(`names<-`(with_seed(seed, lapply(seq_len(nsim), draw)), paste0("sim_", seq_len(nsim))))
}

#' @export
augment_rows.mvn_lm <- function(fit, rows, response) { # nolint: object_name_linter.
  check_no_response(response)
  columns <- rows %||% source_columns(fit$source, formula_columns(formula(fit)))
  deviations <- if (is.null(rows)) list(.resid = residuals(fit))
  new_frame(c(columns, list(.fitted = predict(fit, rows)), deviations))
}

#' @rdname mvn_lm_methods
#' @export
plot.mvn_lm <- function(x, ...) {
  settings <- list(quote(means), quote(deviations), xlab = "Fitted value", ylab = "Residual")
  values <- list2env(list(means = fitted(x), deviations = residuals(x)))
  settings <- settings[!names(settings) %in% setdiff(...names(), "")]
  do.call(plot, c(settings, list(...)), envir = values)
  graphics::abline(h = 0, lty = 2)
  invisible(x)
}

#' @rdname mvn_lm_methods
#' @export
update.mvn_lm <- function(object, formula., ..., evaluate = TRUE) { # nolint: object_name_linter.
  formula <- if (missing(formula.)) formula(object) else update(formula(object), formula.)
  # The formula may use what the fit holds, and what is where the user is.
  caller <- parent.frame()
  held <- environment(formula)
  held <- if (identical(held, globalenv())) list() else as.list(held, all.names = TRUE)
  if (!missing(formula.)) {
    held[Filter(function(name) exists(name, caller), all.vars(formula.))] <- NULL
  }
  environment(formula) <- list2env(held, parent = caller)
  changes <- match.call(expand.dots = FALSE)$...
  call <- check_fit(object)$call
  call[c("formula", names(changes))] <- c(list(formula), changes)
  if (!evaluate) {
    # A call that has lost its data can only go through the fit.
    has_data <- operator_of(call$data) != "stop"
    return(if (has_data) call else as.call(c(quote(stats::update), list(object, formula), changes)))
  }
  if ("data" %in% names(changes)) {
    return(eval(call, parent.frame()))
  }
  settings <- list(auxiliary = object$auxiliary, ridge = object$joint$ridge)
  fixed <- setdiff(names(changes), names(settings))
  if (length(fixed)) {
    bad_input("To change ", format_names(fixed), ", give `update()` the `data` too.")
  }
  settings[names(changes)] <- list(...)
  helpers <- if (!is.null(changes$auxiliary)) formula_columns(auxiliary_formula(settings$auxiliary))
  wanted <- c(without(formula_names(formula), names(held)), helpers)
  source <- widened_source(object, wanted, caller)
  fit_regression(formula, source, settings$auxiliary, check_ridge(settings$ridge), call)
}
