#' Methods for regressions from incomplete data
#'
#' A row's fitted value is the mean of the response given whichever predictors it observes, or `NA`
#' if it lacks a category.
#' `logLik()` is the density of the observed responses about those, so it is that of [lm()] for
#' complete data, and can be compared between formulas. `anova()` gives Wald tests: of each term
#' that no other holds or, for nested fits, of the coefficients that the larger adds.
#'
#' @param object,x The result of [mvn_lm()].
#' @param newdata A data frame of predictors, by default the fit's own.
#' @param se.fit Whether to add the standard errors of the fitted means.
#' @param interval `"none"`, `"confidence"` or `"prediction"`.
#' @param level The level of the intervals.
#' @param formula. Changes to the formula, as for [update()].
#' @param digits The number of significant digits to print.
#' @param ... For `anova()`, more fits. For `update()`, other arguments to change.
#' @return What the methods for [lm()] return. `summary()` adds each coefficient's fraction of
#'   missing information, and `simulate()` draws `nsim` sets of responses.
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
  response <- length(fit$coefficients)
  target <- list(variables = response, parents = seq_len(response - 1L), part = "coefficients")
  structure(new_parameters(names(fit$coefficients), fit$coefficients), targets = list(target))
}

#' @export
covariance.mvn_lm <- covariance.closedform_gaussian # nolint: object_name_linter.

#' @rdname mvn_lm_methods
#' @export
sigma.mvn_lm <- function(object, ...) object$sigma

#' @export
terms.mvn_lm <- function(x, ...) x$data$regression$terms

#' @rdname mvn_lm_methods
#' @export
formula.mvn_lm <- function(x, ...) formula(x$data$regression$terms)

cat_regression <- function(fit) {
  cat_text("Linear regression: ", deparse1(formula(check_fit(fit))))
  helpers <- fit$data$variables[-seq_along(fit$coefficients)]
  if (length(helpers)) {
    cat_text("Auxiliary: ", format_members(helpers))
  }
  cat_cases(fit)
  cat("Coefficients:\n")
}

#' @rdname mvn_lm_methods
#' @export
print.mvn_lm <- function(x, digits = 4, ...) {
  cat_regression(x)
  print(x$coefficients, digits = digits)
  invisible(x)
}

#' @export
summary_parts.mvn_lm <- function(fit) { # nolint: object_name_linter.
  table <- inference_table(fit)
  list(
    coefficients = coefficient_matrix(table, c("estimate", "std.error", "statistic", "p.value")),
    fmi = `names<-`(table$fmi, table$term), sigma = fit$sigma,
    r.squared = 1 - fit$sigma^2 / fit$joint$cov[nrow(table), nrow(table)]
  )
}

#' @export
print.summary.mvn_lm <- function(x, digits = 4, ...) {
  cat_regression(x$fit)
  table <- x$coefficients
  shown <- cbind(table, `Missing info` = round(x$fmi, 2L))[, c(1:2, 5L, 3:4), drop = FALSE]
  printCoefmat(shown, digits = digits, cs.ind = 1:2, tst.ind = 4L)
  cat("\n")
  cat_text(
    "Residual standard deviation ", format(x$sigma, digits = digits), "; R-squared ",
    format(x$r.squared, digits = digits)
  )
  if (x$fit$nobs < 30 + 5 * nrow(table)) {
    cat_text("These are large-sample tests. With so few cases, the p-values are too small.")
  }
  invisible(x)
}

#' @rdname mvn_lm_methods
#' @export
predict.mvn_lm <- function(object, newdata = NULL, se.fit = FALSE, interval = "none", level = 0.95,
                           ...) {
  interval <- match_choice(interval, c("none", "confidence", "prediction"))
  check_flag(se.fit)
  check_no_data(...)
  check_level(level)
  columns <- check_fit(object)$data$columns
  if (!is.null(newdata)) {
    source <- rows_source(as_rows(newdata))
    columns <- c(apply_design(object$data$regression, source), list(double(source$rows)))
  }
  in_full <- se.fit || interval != "none"
  guess <- predict_response(object, columns, in_full)
  if (!in_full) {
    return(guess$fit)
  }
  design <- do.call(cbind, c(list(rep(1, length(guess$fit))), guess$predictors))
  se <- sqrt(rowSums((design %*% vcov(object)) * design))
  fit <- guess$fit
  if (interval != "none") {
    reach <- qnorm((1 + level) / 2) * sqrt(se^2 + if (interval == "prediction") guess$sd^2 else 0)
    fit <- cbind(fit = fit, lwr = fit - reach, upr = fit + reach)
  }
  if (se.fit) list(fit = fit, se.fit = se) else fit
}

#' @rdname mvn_lm_methods
#' @export
fitted.mvn_lm <- function(object, ...) predict(object)

#' @rdname mvn_lm_methods
#' @export
residuals.mvn_lm <- function(object, ...) {
  -fitted(object) + object$data$columns[[length(object$coefficients)]]
}

#' @export
draw_cases.mvn_lm <- function(fit, nsim, seed, newdata) { # nolint: object_name_linter.
  guess <- predict_response(fit, fit$data$columns)
  check_simulation(nsim, length(guess$fit), least = 1)
  draw <- function(i) rnorm(length(guess$fit), guess$fit, guess$sd)
  new_frame(`names<-`(with_seed(seed, lapply(seq_len(nsim), draw)), paste0("sim_", seq_len(nsim))))
}

#' @export
augment_rows.mvn_lm <- function(fit, rows, response) { # nolint: object_name_linter.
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
update.mvn_lm <- function(object, formula., ...) { # nolint: object_name_linter.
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
  if ("data" %in% names(changes)) {
    return(eval(call, parent.frame()))
  }
  settings <- list(auxiliary = object$auxiliary, ridge = object$joint$ridge)
  fixed <- setdiff(names(changes), names(settings))
  if (length(fixed)) {
    bad_input("To change ", format_names(fixed), ", give `update()` the `data` too.")
  }
  settings[names(changes)] <- list(...)
  fit_regression(formula, object$source, settings$auxiliary, check_ridge(settings$ridge), call)
}

#' @rdname mvn_lm_methods
#' @export
anova.mvn_lm <- function(object, ...) {
  fits <- lapply(list(object, ...), check_fit, "mvn_lm", "the result of `mvn_lm()`")
  if (length(fits) == 1L) {
    design <- object$data$regression
    labels <- drop.scope(design$terms)
    numbers <- match(labels, attr(design$terms, "term.labels"))
    terms <- lapply(numbers, function(term) design$names[design$assign == term])
    tests <- lapply(terms, wald_test, object, vcov(object))
    heading <- paste("Wald tests of the terms of", deparse1(formula(object)))
  } else {
    labels <- seq_along(fits)
    tests <- c(list(rep(NA, 3L)), Map(wald_test_between, fits[-length(fits)], fits[-1L]))
    formulas <- vapply(fits, function(fit) deparse1(formula(fit)), "")
    models <- paste0("Model ", labels, ": ", formulas, collapse = "\n")
    heading <- c("Wald tests of nested fits\n", models)
  }
  table <- matrix(as.double(unlist(tests)), ncol = 3L, byrow = TRUE)
  dimnames(table) <- list(labels, c("Df", "Chisq", "Pr(>Chi)"))
  structure(as.data.frame(table), heading = heading, class = c("anova", "data.frame"))
}

wald_test <- function(names, fit, covariance) {
  z <- fit$coefficients[names] / sqrt(diag(covariance)[names])
  covariance <- covariance[names, names, drop = FALSE]
  statistic <- if (length(z)) sum(z * solve(cov2cor(covariance), z)) else 0
  c(length(z), statistic, chi_squared_p(statistic, length(z)))
}

wald_test_between <- function(small, large) {
  if (small$df > large$df) {
    return(wald_test_between(large, small))
  }
  own <- function(fit) fit$data$columns[seq_along(fit$coefficients)]
  nested <- identical(own(small), own(large)[names(own(small))]) &&
    identical(formula(small)[[2L]], formula(large)[[2L]]) &&
    identical(small$data$weights, large$data$weights)
  if (!nested) {
    return(rep(NA, 3L))
  }
  wald_test(setdiff(names(large$coefficients), names(small$coefficients)), large, vcov(large))
}
