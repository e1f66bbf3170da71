# Wald tests of the terms of a regression.

#' @rdname mvn_lm_methods
#' @export
anova.mvn_lm <- function(object, ..., test = "F", errors = "adjusted") {
  fits <- check_fits(list(object, ...), "mvn_lm", "the result of `mvn_lm()`")
  if (length(fits) == 1L) {
    return(drop1(object, test = test, errors = errors))
  }
  adjusted <- wants_f(test, errors)
  tests <- Map(wald_test_between, fits[-length(fits)], fits[-1L], adjusted)
  formulas <- vapply(fits, function(fit) deparse1(formula(fit)), "")
  models <- paste0("Model ", seq_along(fits), ": ", formulas, collapse = "\n")
  if (anyNA(vapply(tests, `[[`, 0, 1L))) {
    models <- c(models, "Fits that are not nested, or differ in their data, have no test.")
  } else if (adjusted && all(vapply(fits, is_least_squares, NA))) {
    tests <- with_common_error(tests, fits)
  }
  tests <- `names<-`(c(list(no_wald_test), tests), seq_along(fits))
  wald_table(tests, c("Wald tests of nested fits\n", models), adjusted, test)
}

is_least_squares <- function(fit) {
  columns <- fit$data$columns
  response <- response_position(fit)
  length(columns) == response && !any(vapply(columns[-response], anyNA, NA)) && fit$joint$ridge == 0
}

# As in `lm()`, every step is judged by the residual variance of the largest fit.
with_common_error <- function(tests, fits) {
  df <- vapply(fits, df.residual, 0)
  variances <- vapply(fits, deviance, 0) / df
  rescale <- function(test, step) {
    own <- step - 1L + which.min(df[step + 0:1])
    c(test[1L], min(df), test[3L] * variances[own] / variances[which.min(df)])
  }
  Map(rescale, tests, seq_along(tests))
}

#' @rdname mvn_lm_methods
#' @export
drop1.mvn_lm <- function(object, scope = NULL, test = "F", errors = "adjusted", ...) {
  check_unused(..., implied = list(trace = FALSE, scale = 0))
  design <- check_fit(object)$data$regression
  if (inherits(scope, "formula")) {
    scope <- attr(terms(update(formula(object), scope)), "term.labels")
  }
  labels <- scope %||% drop.scope(design$terms)
  numbers <- match_names(labels, attr(design$terms, "term.labels"), "the regression", "term")
  adjusted <- wants_f(test, errors)
  found <- coefficient_covariance(object, adjusted)
  of_term <- function(term) wald_test(1L + which(design$assign == term), found)
  heading <- paste("Wald tests of the terms of", deparse1(formula(object)))
  wald_table(`names<-`(lapply(numbers, of_term), labels), heading, adjusted, test)
}

#' @rdname mvn_lm_methods
#' @export
add1.mvn_lm <- function(object, scope, test = "F", errors = "adjusted", ...) {
  check_unused(..., implied = list(trace = FALSE, scale = 0))
  if (missing(scope)) {
    bad_input("`scope` must give the terms to try, as in `~ . + x + z`.")
  }
  formula <- formula(check_fit(object))
  labels <- if (is.character(scope)) scope else add.scope(formula, update(formula, scope))
  adjusted <- wants_f(test, errors)
  of_term <- function(label) {
    larger <- update(object, call("~", quote(.), call("+", quote(.), str2lang(label))))
    wald_test_between(object, larger, adjusted)
  }
  heading <- paste("Wald tests of terms added to", deparse1(formula))
  wald_table(sapply(labels, of_term, simplify = FALSE), heading, adjusted, test)
}

wants_f <- function(test, errors) {
  is_adjusted(errors) & match_choice(test, c("F", "Chisq", "none")) != "Chisq"
}

no_wald_test <- rep(NA_real_, 3L)

# The number of contrasts, the denominator df and the statistic. `found` is from
# `coefficient_covariance()`.
wald_test <- function(positions, found) {
  if (!length(positions)) {
    return(c(0, NA, NA))
  }
  errors <- sqrt(diag(found$covariance))[positions]
  z <- found$estimates[positions] / errors
  # The contrasts that no free direction changes.
  free <- qr(found$free[positions, , drop = FALSE] * (abs(found$free[positions, ]) > 1e-9) / errors)
  contrasts <- qr.Q(free, complete = TRUE)[, seq_along(z) > free$rank, drop = FALSE]
  if (!length(contrasts)) {
    return(c(0, NA, NA))
  }
  correlation <- cov2cor(found$covariance[positions, positions, drop = FALSE])
  z <- crossprod(contrasts, z)
  statistic <- sum(z * solve(crossprod(contrasts, correlation %*% contrasts), z))
  c(length(z), pooled_df(found[["df"]][positions] %||% Inf), statistic)
}

wald_test_between <- function(small, large, adjusted) {
  if (small$df > large$df) {
    return(wald_test_between(large, small, adjusted))
  }
  own <- function(fit) fit$data$columns[seq_len(response_position(fit))]
  nested <- identical(own(small), own(large)[names(own(small))]) &&
    identical(formula(small)[[2L]], formula(large)[[2L]]) &&
    identical(small$data$weights, large$data$weights)
  if (!nested) {
    return(no_wald_test)
  }
  added <- which(!large$data$regression$names %in% small$data$regression$names)
  wald_test(1L + added, coefficient_covariance(large, adjusted))
}

wald_table <- function(tests, heading, adjusted, test) {
  column <- function(j) vapply(tests, `[[`, 0, j, USE.NAMES = FALSE)
  df <- column(1L)
  ratio <- column(3L) / df
  p_value <- pf(ratio, df, column(2L), lower.tail = FALSE)
  columns <- if (adjusted) {
    list(Df = df, Res.Df = column(2L), `F value` = ratio, `Pr(>F)` = p_value)
  } else {
    list(Df = df, Chisq = column(3L), `Pr(>Chi)` = p_value)
  }
  if (startsWith("none", test)) {
    columns[length(columns)] <- NULL
  }
  new_anova(`row.names<-`(new_frame(columns), names(tests)), heading, list())
}
