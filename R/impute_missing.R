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
#' For categorical data the model is refitted with random weights, which is the Bayesian bootstrap.
#' Cells that are empty in its margins get half a case of prior weight each, up to 2% of the cases,
#' so only a structural zero is never imputed. A level that never occurs is left out, unless the
#' variable would have only one.
#'
#' mice takes `df.residual()` for the degrees of freedom of complete data. That is right for
#' [mvn_lm()], but other fits here count restrictions by it, so give `pool()` its `dfcom`.
#'
#' @param fit A fit to incomplete data. Its weights, if any, must be whole numbers: a row of weight
#'   2 becomes two cases.
#' @param m The number of imputations.
#' @return A data frame in the long form that `mice::as.mids()` takes. `.imp` is 0 for the original
#'   cases and then 1 to `m`, and `.id` numbers the cases. It follows [set.seed()]. No variable
#'   may have either name. An ordered factor stays ordered.
#' @references Schafer, J. L. (1997). *Analysis of Incomplete Multivariate Data*. Chapman & Hall.
#' @examples
#' imputations <- impute_missing(mvn_mle(airquality[1:4]), m = 5)
#' subset(imputations, .id == 5)
#'
#' if (requireNamespace("mice", quietly = TRUE)) {
#'   copies <- mice::as.mids(imputations)
#'   print(summary(mice::pool(with(copies, lm(Ozone ~ Solar.R + Wind + Temp)))))
#'
#'   means <- lapply(mice::complete(copies, "all"), mvn_mle)
#'   summary(mice::pool(means, dfcom = nrow(airquality) - 1))
#' }
#' @export
impute_missing <- function(fit, m = 5) {
  fit <- check_fit(fit)
  check_count(m)
  if (!inherits(fit, c("closedform_categorical", "closedform_gaussian"))) {
    bad_input("This kind of fit cannot impute. Use a fit from `mvn_mle()`.")
  }
  require_own_rows(fit, "impute")
  if (is_sampled(fit$data)) {
    bad_input(
      "Imputation takes no sampling weights, only whole numbers that are frequencies. Impute from ",
      "a fit without them that has the design's variables among its own, and analyse the copies ",
      "by the design."
    )
  }
  shown <- c(fit$variables, names(fit$data[["frame"]]))
  check_added_names(shown, c(".imp", ".id"), "impute_missing")
  values <- (m + 1) * fit$nobs * length(fit$data$variables)
  check_limit(values, most_values, "The imputations are too large", "values", "Lower `m`.")
  warn_unidentified(fit, "The imputations are arbitrary in that respect.")
  data <- as_cases(fit$data)
  columns <- mixed_frame(data)
  rows <- case_rows(data$weights, nrow(columns))
  expand <- function(all) if (is.null(data$weights)) as.list(all) else lapply(all, `[`, rows)
  columns <- expand(columns)
  request <- list(columns = columns, rows = rows, copies = m, seed = draw_seed())
  copies <- stack_copies(columns, draw_missing(fit, data, request))[fit$variables]
  new_frame(c(
    list(.imp = rep(0:m, each = length(rows)), .id = rep.int(seq_along(rows), m + 1L)),
    lapply(expand(data[["frame"]]), rep, times = m + 1L), with_order(copies, fit$data)
  ))
}

# For each copy, values for the NAs of the `rows` of `data`, counted down their `columns`.
draw_missing <- function(fit, data, request) UseMethod("draw_missing")

# Each column as it is, and then as each of `draws` completes it.
stack_copies <- function(columns, draws) {
  draws <- do.call(cbind, draws)
  missing <- lapply(columns, function(column) which(is.na(column)))
  stack <- function(column, missing, before) {
    copies <- rep.int(unclass(column), ncol(draws) + 1L)
    if (length(missing)) {
      places <- outer(missing, length(column) * seq_len(ncol(draws)), `+`)
      copies[places] <- draws[before + seq_along(missing), ]
    }
    if (is.factor(column)) new_factor(copies, levels(column)) else copies
  }
  Map(stack, columns, missing, cumsum(lengths(missing)) - lengths(missing))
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
