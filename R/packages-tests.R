# lmtest and car would take `df.residual()` for the df of t, but most fits here count restrictions
# by it.

# nolint start: object_name_linter.
#' @exportS3Method lmtest::coeftest
coeftest.closedform_fit <- function(x, vcov. = NULL, df = NULL, ..., save = FALSE) {
  table <- given_inference(x, vcov., df, ...)
  columns <- c("estimate", "std.error", "statistic", "p.value")
  structure(
    coefficient_matrix(table, columns),
    class = "coeftest", method = paste(if (has_t(table)) "t" else "z", "test of coefficients"),
    df = pooled_df(table$df), nobs = nobs(x), logLik = logLik(x), object = if (isTRUE(save)) x
  )
}

#' @exportS3Method lmtest::coefci
coefci.closedform_fit <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  check_level(level)
  confidence_limits(given_inference(x, vcov., df, ...), level)[parm %||% TRUE, , drop = FALSE]
}

#' @exportS3Method car::linearHypothesis
linearHypothesis.closedform_fit <- function(model, hypothesis.matrix, rhs = NULL, test = "F",
                                            errors = "adjusted", cluster = NULL,
                                            white.adjust = FALSE, ...) {
  if (!isFALSE(white.adjust)) {
    bad_input("Give `errors = \"robust\"` or `vcov. = sandwich::vcovHC`, not `white.adjust`.")
  }
  fit <- with_errors(model, errors, cluster)
  table <- inference_table(fit, "mean", errors)
  table <- table[!is.na(table$estimate), ]
  contrasts <- if (is.character(hypothesis.matrix)) {
    with_values <- rbind(car::makeHypothesis(table$term, hypothesis.matrix, rhs))
    with_values[, seq_len(nrow(table)), drop = FALSE]
  } else {
    rbind(hypothesis.matrix)
  }
  used <- if (ncol(contrasts) == nrow(table)) colSums(contrasts != 0) > 0 else TRUE
  own <- list(
    test = test, error.df = pooled_df(table$df[used]), suppress.vcov.msg = is.null(list(...)$vcov.),
    vcov. = vcov(fit, errors = errors, complete = FALSE)
  )
  arguments <- c(list(quote(model), hypothesis.matrix, rhs), utils::modifyList(own, list(...)))
  do.call(utils::getS3method("linearHypothesis", "default", envir = asNamespace("car")), arguments)
}

#' @exportS3Method lmtest::lrtest
lrtest.closedform_fit <- function(object, ...) {
  require_inference(object$data)
  if (is_sampled(object$data)) {
    bad_input("`lrtest()` takes no account of sampling weights or a design. Use `anova()`.")
  }
  NextMethod()
}
# nolint end

# The inference table, with any `covariance` and `df` that the user gives. That may be a function of
# the fit and `...`, which are otherwise for the fit's own errors.
given_inference <- function(fit, covariance, df, ...) {
  own_table <- function(errors = "adjusted", cluster = NULL, type = "mean", ...) {
    check_unused(...)
    own <- with_errors(fit, errors, cluster)
    require_inference(own$data)
    inference_table(own, type, errors)
  }
  table <- if (is.function(covariance)) own_table() else own_table(...)
  if (!is.null(covariance)) {
    matrix <- as.matrix(if (is.function(covariance)) covariance(fit, ...) else covariance)
    places <- if (is.null(rownames(matrix))) {
      seq_len(nrow(table))
    } else {
      match(table$term, rownames(matrix))
    }
    table$std.error <- unname(sqrt(diag(matrix))[places])
    table[c("correlation", "cases")] <- NULL
    attr(table, "errors") <- "ml"
  }
  if (!is.null(df)) {
    table$df <- ifelse(df > 0, df, Inf)
  }
  with_tests(table)
}
