# Tests under a sampling design, or with robust errors (Rao and Scott 1984).

# The design effects of the test of `small` within `large`, or within the saturated model if that is
# NULL, from `sum_design_effects()`. They may give a `statistic` to use in place of the likelihood
# ratio, or a factor by which that is `inflated` in a sample of this size.
design_effects <- function(small, large, df, unasked) UseMethod("design_effects")

# `found` has the likelihood ratio `statistic` and its `df`.
rao_scott_test <- function(small, large, found, unasked = FALSE) {
  untested <- function(reason) {
    c(found[c("statistic", "df")], p_value = NA_real_, reference = reason, parameters = NA_real_)
  }
  tryCatch(
    corrected_test(found, design_effects(small, large, found$df, unasked), small$data),
    closedform_too_large = function(error) untested(conditionMessage(error)),
    closedform_no_mle = function(error) untested(conditionMessage(error)),
    closedform_no_variance = function(error) untested(conditionMessage(error))
  )
}

# The statistic over the sum of its design effects is `ratio`, which is F on `ratio_df`. That sum
# counts the `parameters` that are tested, as AIC does.
corrected_test <- function(found, effects, data) {
  units <- independent_units(data)
  if (units < 1 || !isTRUE(effects$sum > 1e-8 * found$df)) {
    abort(
      "no_variance", "The sample has too few clusters or cases to show this statistic's variance."
    )
  }
  statistic <- effects[["statistic"]] %||% found$statistic
  ratio <- statistic / effects$sum / (effects[["inflated"]] %||% 1)
  df <- min(max(effects$sum^2 / effects$squares, 1), found$df) * c(1, units)
  list(
    statistic = found$statistic, df = found$df,
    p_value = pf(ratio, df[1L], df[2L], lower.tail = FALSE),
    reference = paste0("Rao and Scott's F", if (!is.null(effects[["statistic"]])) " for the score"),
    ratio = ratio, ratio_df = df, parameters = effects$sum
  )
}

# The `sum` of the design effects, and that of their `squares`, for the quadratic form of the totals
# of `influence` under the `assumed` covariance. The last values may be `subtracted` from the form.
sum_design_effects <- function(influence, data, assumed = NULL, subtracted = 0) {
  spread <- sampling_spread(influence, data, full = TRUE)
  spread$assumed <- spread[["assumed"]] %||% assumed
  if (!is.null(spread[["mean"]])) {
    spread$scores <- spread$mean * case_total(data)
  }
  rust(wrap__design_effects, spread, subtracted)
}

# The weight of the rows that observe anything.
case_total <- function(data) {
  data$weights <- data$weights %||% rep(1, row_count(data))
  sum(data$weights[observed_counts(data) > 0L])
}

# The fit's own covariance of some estimates, in which what it does not estimate has 0.
assumed_covariance <- function(fit, parameters) {
  matrix <- covariance(fit, parameters, adjusted = FALSE, full = TRUE)$covariance
  matrix[!is.finite(matrix)] <- 0
  `diag<-`(matrix, diag(matrix) * (1 + 1e-9))
}

# A test takes `size` values from each of `rows`.
check_test_size <- function(size, rows, data, unasked) {
  what <- "The test is too large under this sampling"
  remedy <- "Test single terms with `add1()`."
  check_limit(size, 6000, what, "parameters", remedy)
  units <- length(data$sampling[["design"]]$stratum)
  # The survey package multiplies matrices about twenty times as slowly as the core.
  work <- size^2 * (size + rows + if (units > size) 20 * units else 0)
  if (unasked && work > 1e10) {
    abort("too_large", "Its test would be slow under this sampling. To wait for it, use `anova()`.")
  }
}

# The parameters of a sampled fit, each counted by its design effect (Lumley and Scott 2015).
effective_parameters <- function(fit) {
  require_inference(fit$data)
  if (!is_sampled(fit$data)) {
    return(fit$df)
  }
  table <- if (inherits(fit, "mvn_lm")) {
    all_regression_parameters(fit)
  } else {
    parameters(fit, "blocks")
  }
  check_test_size(fit$df, 0, fit$data, unasked = FALSE)
  sum_design_effects(influence_of(fit, table), fit$data, assumed_covariance(fit, table))$sum
}
