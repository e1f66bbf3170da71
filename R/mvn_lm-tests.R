# Wald tests of the terms of a regression.

#' @rdname mvn_lm_methods
#' @export
anova.mvn_lm <- function(object, ..., test = "F", errors = "adjusted", cluster = NULL) {
  fits <- check_fits(list(object, ...), "mvn_lm", "the result of `mvn_lm()`")
  fits <- with_same_errors(fits, with_errors(object, errors, cluster))
  if (length(fits) == 1L) {
    return(term_tests(fits[[1L]], NULL, test, errors))
  }
  adjusted <- wants_f(test, errors, fits[[1L]])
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
  length(columns) == response && !any(vapply(columns[-response], anyNA, NA)) &&
    fit$joint$ridge == 0 && !is_empirical(fit$data)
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
drop1.mvn_lm <- function(object, scope = NULL, test = "F", errors = "adjusted", cluster = NULL,
                         k = NULL, ...) {
  check_unused(..., accepts = "trace", implied = list(scale = 0))
  fit <- with_errors(object, errors, cluster)
  with_criteria(term_tests(fit, scope, test, errors), fit, "-", k, parent.frame())
}

term_tests <- function(object, scope, test, errors) {
  design <- object$data$regression
  if (inherits(scope, "formula")) {
    scope <- attr(terms(update(formula(object), scope)), "term.labels")
  }
  labels <- scope %||% drop.scope(design$terms)
  numbers <- match_names(labels, attr(design$terms, "term.labels"), "the regression", "term")
  adjusted <- wants_f(test, errors, object)
  found <- tested_covariance(object, adjusted)
  of_term <- function(term) wald_test(1L + which(design$assign == term), found)
  heading <- paste("Wald tests of the terms of", deparse1(formula(object)))
  wald_table(`names<-`(lapply(numbers, of_term), labels), heading, adjusted, test)
}

#' @rdname mvn_lm_methods
#' @export
add1.mvn_lm <- function(object, scope, test = "F", errors = "adjusted", cluster = NULL, k = NULL,
                        ...) {
  check_unused(..., accepts = "trace", implied = list(scale = 0))
  fit <- with_errors(object, errors, cluster)
  if (missing(scope)) {
    bad_input("`scope` must give the terms to try, as in `~ . + x + z`.")
  }
  formula <- formula(check_fit(object))
  labels <- if (is.character(scope)) scope else add.scope(formula, update(formula, scope))
  adjusted <- wants_f(test, errors, fit)
  env <- parent.frame()
  of_term <- function(label) {
    fits <- with_same_errors(list(check_fit(object), changed_fit(object, "+", label, env)), fit)
    wald_test_between(fits[[1L]], fits[[2L]], adjusted)
  }
  heading <- paste("Wald tests of terms added to", deparse1(formula))
  table <- wald_table(sapply(labels, of_term, simplify = FALSE), heading, adjusted, test)
  with_criteria(table, fit, "+", k, env)
}

changed_fit <- function(fit, sign, label, env) {
  change <- call("~", quote(.), call(sign, quote(.), str2lang(label)))
  do.call(update, list(fit, change), envir = env)
}

# With a penalty `k`, as `step()` gives, each change is fitted for its AIC.
with_criteria <- function(table, fit, sign, k, env) {
  if (is.null(k)) {
    return(table)
  }
  fits <- c(list(fit), lapply(rownames(table), changed_fit, fit = fit, sign = sign, env = env))
  columns <- lapply(table, function(column) c(NA, column))
  columns <- c(columns[1L], list(AIC = vapply(fits, AIC, 0, k = k)), columns[-1L])
  new_anova(
    `row.names<-`(new_frame(columns), c("<none>", rownames(table))), attr(table, "heading"), list()
  )
}

# Only the model's own errors have a chi-squared test apart from the F.
wants_f <- function(test, errors, fit) {
  is_chisq <- wald_kind(test) == "Chisq"
  is_adjusted(errors) && (!is_chisq || is_empirical(fit$data))
}

wald_kind <- function(test) {
  if (is.null(test) || isFALSE(test)) {
    return("none")
  }
  # As for `glm()`, "LRT" is another name for "Chisq".
  sub("LRT", "Chisq", match_choice(test, c("F", "Chisq", "LRT", "none")), fixed = TRUE)
}

no_wald_test <- rep(NA_real_, 3L)

# With what `joint_test()` needs of errors that are not the model's.
tested_covariance <- function(fit, adjusted) {
  found <- coefficient_covariance(fit, adjusted)
  if (adjusted && is_empirical(fit$data)) {
    own <- covariance(fit, estimated_parameters(fit), adjusted = FALSE, full = TRUE)
    found$assumed <- own$covariance
    if (is.null(fit$data$sampling[["robust"]])) {
      found$units <- independent_units(fit$data)
      # A design's variance has no correction for leverage. This is the average one.
      cases <- effective_cases(`[[<-`(fit$data, "weights", response_weights(fit)))
      found$leverage <- min(nrow(found$assumed) / cases, 0.5)
    }
  }
  found
}

# The number of contrasts, the denominator df and the statistic. `found` is from
# `tested_covariance()`.
wald_test <- function(positions, found) {
  if (!length(positions)) {
    return(c(0, NA, NA))
  }
  if (anyNA(found$covariance[positions, positions])) {
    return(no_wald_test)
  }
  errors <- sqrt(diag(found$covariance))[positions]
  # The contrasts that no free direction changes.
  free <- qr(found$free[positions, , drop = FALSE] * (abs(found$free[positions, ]) > 1e-9) / errors)
  contrasts <- qr.Q(free, complete = TRUE)[, seq_along(errors) > free$rank, drop = FALSE] / errors
  if (!length(contrasts)) {
    return(c(0, NA, NA))
  }
  of_contrasts <- function(matrix) crossprod(contrasts, matrix[positions, positions] %*% contrasts)
  df <- pooled_df(found[["df"]][positions] %||% Inf)
  assumed <- if (!is.null(found[["assumed"]])) of_contrasts(found$assumed)
  values <- crossprod(contrasts, found$estimates[positions])
  joint_test(values, of_contrasts(found$covariance), df, assumed, found)
}

# The same three numbers for the hypothesis that `values` are 0. A `covariance` that was estimated
# from a `sample` of few units has no inverse that can be trusted, so Rao and Scott's test takes
# that of the one that the model `assumed`.
joint_test <- function(values, covariance, df, assumed, sample) {
  size <- length(values)
  if (is.null(assumed) || 10 * (size - 1)^2 <= (sample[["units"]] %||% df)) {
    return(c(size, df, sum(values * solve(covariance, values))))
  }
  effects <- solve(assumed, covariance)
  total <- sum(diag(effects))
  ndf <- total^2 / sum(effects * t(effects))
  ratio <- sum(values * solve(assumed, values)) / total * (1 - sample[["leverage"]] %||% 0)
  p_value <- pf(ratio, ndf, ndf * df, lower.tail = FALSE)
  c(size, df, size * qf(p_value, size, df, lower.tail = FALSE))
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
  wald_test(1L + added, tested_covariance(large, adjusted))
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
  if (wald_kind(test) == "none") {
    columns[length(columns)] <- NULL
  }
  new_anova(`row.names<-`(new_frame(columns), names(tests)), heading, list())
}
