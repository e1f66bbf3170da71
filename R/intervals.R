# Tests and intervals from a table of estimates. Each has a `scale`, which says what it is.

# Wald's intervals are symmetric on these scales. Each takes estimates, and steps from them that are
# multiples of their standard errors.
wald_scales <- list(
  coefficient = function(x, step) x + step,
  covariance = function(x, step) x + step,
  variance = function(x, step) x * exp(step / x),
  correlation = function(x, step) tanh(atanh(x) + step / (1 - x^2)),
  probability = function(x, step) plogis(qlogis(x) + step / (x * (1 - x)))
)

wald_limits <- function(rows, tail) {
  steps <- outer(rows$std.error * qt(tail, rows$df, lower.tail = FALSE), c(-1, 1))
  limits <- wald_scales[[rows$scale[1L]]](rows$estimate, steps)
  # An estimate without error may be at the end of its range.
  exact <- which(rows$std.error == 0)
  limits[exact, ] <- rows$estimate[exact]
  limits
}

# These limits leave out 0 exactly when the t test rejects (Kraemer 1980).
correlation_limits <- function(rows, tail) {
  reach <- asinh(qt(tail, rows$df, lower.tail = FALSE) / sqrt(rows$df))
  tanh(atanh(rows$estimate) + outer(reach, c(-1, 1)))
}

# A covariance is the difference of two independent variances, those of the standardized sum and
# difference. The limits of Ting et al. (1990) for that agree with the t test of the correlation,
# and for a variance they are the exact ones.
covariance_limits <- function(rows, tail) {
  r <- rows$correlation
  df <- pmin(rows$df, 1e12)
  parts <- rows$std.error * sqrt(df / (1 + r^2)) * cbind(1 + r, 1 - r) / 2
  below <- 1 - df / qchisq(tail, df, lower.tail = FALSE)
  above <- df / qchisq(tail, df) - 1
  ratio <- exp(2 * asinh(qt(tail, df, lower.tail = FALSE) / sqrt(df)))
  cross <- ((ratio - 1)^2 - (below * ratio)^2 - above^2) / ratio
  lower <- function(a, b) a - b - sqrt(pmax((below * a)^2 + (above * b)^2 + cross * a * b, 0))
  cbind(lower(parts[, 1L], parts[, 2L]), -lower(parts[, 2L], parts[, 1L]))
}

# Wilson's limits, with Poisson's near 0 and 1 (Brown, Cai and DasGupta 2001).
probability_limits <- function(rows, tail) {
  n <- rows$cases
  z <- qt(tail, rows$df, lower.tail = FALSE)
  lower <- function(x) {
    wilson <- (x + z^2 / 2 - z * sqrt(x * (1 - x / n) + z^2 / 4)) / (n + z^2)
    poisson <- ifelse(x < pmin(2.5 + (n > 50), n / 2), qchisq(2 * tail, 2 * x) / (2 * n), 1)
    pmax(pmin(wilson, poisson), 0)
  }
  cbind(lower(n * rows$estimate), 1 - lower(n * (1 - rows$estimate)))
}

# `table` is from `inference_table()`.
confidence_limits <- function(table, level) {
  tails <- c(1 - level, 1 + level) / 2
  labels <- paste(format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3), "%")
  limits <- matrix(NA_real_, nrow(table), 2L, dimnames = list(table$term, labels))
  for (scale in unique(table$scale)) {
    is_own <- switch(attr(table, "errors"), adjusted = TRUE, robust = scale == "probability", FALSE)
    method <- switch(if (is_own) scale else "wald",
      variance = ,
      covariance = covariance_limits,
      correlation = correlation_limits,
      probability = probability_limits,
      wald_limits
    )
    rows <- table$scale == scale & !is.na(table$estimate) & !is.na(table$df)
    if (any(rows)) {
      limits[rows, ] <- method(lapply(table, `[`, rows), tails[1L])
    }
  }
  limits
}

# The `statistic` and `p.value` of the hypothesis that each parameter is 0.
with_tests <- function(table) {
  statistic <- table$estimate / table$std.error
  bounded <- attr(table, "errors") != "ml" & table$scale %in% c("variance", "probability") &
    !is.na(table$df)
  fisher <- which(attr(table, "errors") == "robust" & table$scale == "correlation")
  correlation <- table$estimate[fisher]
  statistic[fisher] <- atanh(correlation) * (1 - correlation^2) / table$std.error[fisher]
  if (!is.null(table[["correlation"]])) {
    r <- table$correlation
    statistic[!is.na(r)] <- (r * sqrt(table$df / pmax(1 - r^2, 0)))[!is.na(r)]
  }
  table$statistic <- replace(statistic, bounded | is.na(table$estimate) | is.nan(statistic), NA)
  table$p.value <- 2 * pt(-abs(table$statistic), table$df)
  # A variance or a probability of 0 could give no other estimate.
  table$p.value[bounded] <- as.double(table$estimate[bounded] == 0)
  table
}
