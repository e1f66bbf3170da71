#' Fits in other packages
#'
#' These packages read a fit as they read one of [lm()] or [glm()]. None of them need be installed.
#'
#' * **emmeans** takes [mvn_lm()], fits with `covariates`, and log-linear models, with any `errors`
#'   or `cluster = ~ school`. Several responses are the factor `rep.meas`. A table's means are log
#'   counts.
#' * **marginaleffects** takes the same fits. It averages over the cases that observe every
#'   predictor, or over a table's cells. Give it `wts = TRUE` to average by sampling weights.
#' * **modelsummary** takes every fit, with any `errors`. A regression's RMSE is its `sigma()`. Here
#'   and in marginaleffects, `vcov = ~ school` gives the fit's own errors for those clusters.
#' * **sandwich** has `estfun()`, `bread()` and `vcovHC()`, and so `sandwich()` and `vcovCL()`, for
#'   every fit that holds its rows. The types of `vcovCL()` are HC0 and HC1; `cluster` gives HC2.
#' * **lmtest**'s `coeftest()` and `coefci()`, and **car**'s `linearHypothesis()`, take every fit,
#'   with any `errors` or `cluster`, and with its own degrees of freedom.
#'
#' emmeans holds a predictor at its mean over the cases, with conditional means for its missing
#' values. As for `svyglm()`, sampling weights do not enter that mean: use `at`. A contrast's
#' degrees of freedom are the harmonic mean of those of its coefficients.
#'
#' `estfun()` has a row for each row of the data, incomplete or not, so give `vcovCL()` its
#' `cluster` as a vector. With frequency weights it has a row for each case. The leverages of
#' `vcovHC()` are those of the rows that observe a regression's response; in other fits all cases
#' have the same. The sandwich package knows nothing of a survey design, which [vcov()] allows for.
#' @references Zeileis, A. (2006). Object-oriented computation of sandwich estimators. *Journal of
#'   Statistical Software*, 16(9), 1--16.
#' @seealso [closedform_surveys], [closedform_frames]
#' @name closedform_packages
#' @examplesIf all(vapply(c("emmeans", "lmtest", "sandwich"), requireNamespace, NA, quietly = TRUE))
#' fit <- mvn_lm(Ozone ~ Solar.R + factor(Month), airquality)
#' emmeans::emmeans(fit, "Month")
#' lmtest::coeftest(fit, sandwich::vcovHC)
NULL

# nolint start: object_name_linter.
#' @exportS3Method sandwich::estfun closedform_fit
estfun.closedform_fit <- function(x, ...) {
  check_unused(...)
  fit <- check_fit(x)
  slice <- bread_slice(fit)
  # A mixed fit's probabilities add up to 1, so the inverse is within their range.
  scales <- 1 / sqrt(replace(diag(slice), diag(slice) <= 0, 1))
  form <- eigen(slice * outer(scales, scales), symmetric = TRUE)
  axes <- scales * form$vectors[, form$values > 1e-13, drop = FALSE]
  values <- case_influence(fit)[, rownames(slice), drop = FALSE]
  scores <- values %*% axes %*% (t(axes) / form$values[seq_len(ncol(axes))])
  `colnames<-`(scores, rownames(slice))
}

#' @exportS3Method sandwich::bread
bread.closedform_fit <- function(x, ...) {
  check_unused(...)
  fit <- check_fit(x)
  bread_slice(fit) * length(sandwich_rows(fit))
}

#' @exportS3Method sandwich::vcovHC
vcovHC.closedform_fit <- function(x, type = "HC3", ...) {
  check_unused(..., implied = list(sandwich = TRUE))
  fit <- check_fit(x)
  type <- match_choice(type, c("HC3", "const", "HC", "HC0", "HC1", "HC2"))
  if (type == "const") {
    return(vcov(fit, complete = FALSE))
  }
  values <- case_influence(fit)[, rownames(bread_slice(fit)), drop = FALSE]
  leverages <- case_leverages(fit, values)
  kept <- switch(
    type, HC1 = 1 - mean(leverages[leverages > 0]), HC2 = 1 - leverages, HC3 = (1 - leverages)^2, 1
  )
  crossprod(values / sqrt(kept))
}
# nolint end

# The inverse information about the finite estimates. A regression's is that of `lm()`, in units of
# the residual variance.
bread_slice <- function(fit) {
  matrix <- vcov(fit, errors = "ml")
  known <- is.finite(diag(matrix))
  matrix[known, known, drop = FALSE] / (fit[["sigma"]] %||% 1)^2
}

# The row of the data behind each row of `estfun()`.
sandwich_rows <- function(fit) {
  require_own_rows(fit, "take scores of")
  data <- as_cases(fit$data)
  if (is_sampled(data) || is.null(data$weights)) {
    return(seq_len(row_count(data)))
  }
  if (!are_whole(data$weights)) {
    bad_input(
      "Scores are of whole cases, and these frequencies are fractional. Use `errors = \"robust\"`."
    )
  }
  check_limit(
    sum(data$weights) * fit$df, 2e8, "The scores are too many", "values",
    "Use `errors = \"robust\"`."
  )
  rep.int(seq_along(data$weights), pmax(round(data$weights), 1))
}

case_influence <- function(fit) {
  rows <- sandwich_rows(fit)
  data <- as_cases(fit$data)
  table <- parameters(fit, "mean")
  values <- influence_of(fit, table)(new_request(data, "totals"))$totals
  values <- values[, attr(table, "rows") %||% TRUE, drop = FALSE]
  frequencies <- if (!is_sampled(data)) data$weights
  `colnames<-`((values / pmax(frequencies %||% 1, 1))[rows, , drop = FALSE], table$term)
}

case_leverages <- function(fit, values) {
  if (!inherits(fit, "mvn_lm")) {
    each <- if (covariate_count(fit$data)) {
      covariate_count(fit$data) + 1
    } else if (is_table_fit(fit)) {
      ncol(values)
    } else {
      1
    }
    return(rep(each / fit$nobs, nrow(values)))
  }
  rows <- sandwich_rows(fit)
  weights <- response_weights(fit)[rows]
  weights <- if (is_sampled(fit$data)) weights else as.double(weights > 0)
  filled <- function(x) replace(x, is.na(x), mean(x[weights > 0], na.rm = TRUE))
  predictors <- lapply(
    fit$data$columns[seq_len(response_position(fit) - 1L)], function(x) filled(x[rows])
  )
  hat(sqrt(weights) * do.call(cbind, c(list(1), predictors)), intercept = FALSE) * (weights > 0)
}
