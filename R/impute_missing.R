#' Multiple imputation from a fit
#'
#' Draws `m` completed copies of the data. The imputations are proper: each has its own draw of the
#' parameters, so pooled intervals carry their uncertainty.
#'
#' For normal data the parameters come from their posterior, with the prior \eqn{1/\sigma^2} for
#' each variable's regression on those before it. Where the likelihood factors, the draw is exact.
#' Otherwise it ends a chain of monotone data augmentation, whose length follows from EM's rate of
#' convergence. Imputations obey the fit's independences, so impute from [mvn_mle()] unless you
#' mean to assume them.
#'
#' @param fit A fit to incomplete data. Its weights, if any, must be whole numbers: a row of weight
#'   2 becomes two cases.
#' @param m The number of imputations.
#' @return A data frame in the long form that `mice::as.mids()` takes. `.imp` is 0 for the original
#'   cases and then 1 to `m`, and `.id` numbers the cases. It follows [set.seed()].
#' @references Schafer, J. L. (1997). *Analysis of Incomplete Multivariate Data*. Chapman & Hall.
#' @examples
#' imputations <- impute_missing(mvn_mle(airquality[1:4]), m = 5)
#' subset(imputations, .id == 5)
#'
#' if (requireNamespace("mice", quietly = TRUE)) {
#'   summary(mice::pool(with(mice::as.mids(imputations), lm(Ozone ~ Solar.R + Wind + Temp))))
#' }
#' @export
impute_missing <- function(fit, m = 5) {
  check_fit(fit)
  check_count(m)
  require_rows(fit, "impute")
  values <- (m + 1) * fit$nobs * length(fit$data$variables)
  check_limit(values, most_values, "The imputations are too large", "values", "Lower `m`.")
  copies <- draw_imputations(fit, m)
  cases <- nrow(copies) %/% (m + 1L)
  new_frame(c(list(.imp = rep(0:m, each = cases), .id = rep.int(seq_len(cases), m + 1L)), copies))
}

# A data frame of the cases as they are, and then of `m` completed copies.
draw_imputations <- function(fit, m) UseMethod("draw_imputations")

#' @export
draw_imputations.default <- function(fit, m) {
  bad_input("This kind of fit cannot impute. Use a fit from `mvn_mle()`.")
}

#' @export
draw_imputations.closedform_categorical <- function(fit, m) { # nolint: object_name_linter.
  require_own_rows(fit, "impute")
  data <- if (is.null(fit$data$table)) fit$data else table_as_cases(fit$data)
  rows <- case_rows(data$weights, length(data$columns[[1L]]))
  request <- list(rows = as.integer(rows), copies = m, seed = draw_seed())
  model <- if (!is.null(fit[["model"]])) encode_model(fit$model)
  columns <- rust(wrap__impute_table, fit, model, data, request, variables = fit$variables)
  factor_frame(columns, fit$levels)
}

#' @export
draw_imputations.closedform_gaussian <- function(fit, m) { # nolint
  data <- fit$data
  warn_unidentified(fit$unidentified, data$variables, "Their imputed covariance is arbitrary.")
  columns <- gaussian_rows(fit, NULL)
  frame <- data[["frame"]]
  if (!is.null(data$weights)) {
    rows <- case_rows(data$weights, length(columns[[1L]]))
    columns <- lapply(columns, `[`, rows)
    frame <- lapply(frame, `[`, rows)
  }
  draws <- rust(
    wrap__normal_impute, fit$joint, data, list(columns = columns), m, draw_seed(),
    variables = data$variables
  )
  draws <- matrix(unlist(draws), ncol = m)
  gaps <- lapply(columns, function(column) which(is.na(column)))
  stack <- function(column, gaps, end) {
    copies <- rep.int(column, m + 1L)
    if (length(gaps)) {
      copies[outer(gaps, length(column) * seq_len(m), `+`)] <- draws[
        end - rev(seq_along(gaps)) + 1L,
      ]
    }
    copies
  }
  copies <- Map(stack, columns, gaps, cumsum(lengths(gaps)))
  new_frame(c(lapply(frame, rep, times = m + 1L), copies[fit$variables]))
}

# The row of each case.
case_rows <- function(weights, rows) {
  if (is.null(weights)) {
    return(seq_len(rows))
  }
  if (any(weights != round(weights))) {
    bad_input("Each case is imputed on its own, so the fit's weights must be whole numbers.")
  }
  rep.int(seq_len(rows), weights)
}
