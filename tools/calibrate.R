# A seeded simulation: do the tests hold their level, and do intervals cover, when values are
# missing at random? It fails if a rate is more than 3.5 standard errors from its nominal value.
library(closedform)
set.seed(20)
runs <- 2000
rows <- 400

# y and z are independent given x, and each has mean 0, variance 1 and correlation 0.6 with x.
complete_data <- function() {
  x <- rnorm(rows)
  data.frame(x = x, y = 0.6 * x + 0.8 * rnorm(rows), z = 0.6 * x + 0.8 * rnorm(rows))
}

# y is missing more often when x is high, and z when x is low or an observed y is high.
at_random <- function(data) {
  data$y[runif(rows) < plogis(data$x - 1)] <- NA
  data$z[runif(rows) < plogis(ifelse(is.na(data$y), 0, data$y) - data$x - 1)] <- NA
  data
}

completely_at_random <- function(data) replace(data, matrix(runif(3 * rows) < 0.2, rows), NA)

covers <- function(limits, truth) limits[, 1] < truth & truth < limits[, 2]

# Rubin's rules, with the degrees of freedom of Rubin and Schenker (1986).
pooled_interval <- function(estimates, variances) {
  between <- (1 + 1 / length(estimates)) * var(estimates)
  df <- (length(estimates) - 1) * (1 + mean(variances) / between)^2
  rbind(mean(estimates) + qt(c(0.025, 0.975), df) * sqrt(mean(variances) + between))
}

one_run <- function() {
  data <- at_random(complete_data())
  fit <- mvn_mle(data)
  lattice <- lci_fit(data, test = FALSE)
  long <- impute_missing(fit, m = 20)
  copies <- split(long, long$.imp)[-1]
  pool <- function(formula, term) {
    tables <- vapply(
      copies, function(copy) summary(lm(formula, copy))$coefficients[term, 1:2], double(2)
    )
    pooled_interval(tables[1, ], tables[2, ]^2)
  }
  c(
    "level: lci_test" = lci_test(lattice)$p.value < 0.05,
    "level: little_test" = little_test(completely_at_random(complete_data()))$p.value < 0.05,
    "coverage: mean" = covers(confint(fit, "y"), 0),
    "coverage: variance" = covers(confint(fit, "var(y)", type = "cov"), 1),
    "coverage: covariance" = covers(confint(fit, "cov(y,z)", type = "cov"), 0.36),
    "coverage: correlation" = covers(confint(fit, "cor(y,z)", type = "cor"), 0.36),
    "coverage: K-parameter" = covers(confint(lattice, "z~x", type = "blocks"), 0.6),
    "coverage: mvn_lm slope" = covers(confint(mvn_lm(z ~ y, data, "x"), "y"), 0.36),
    "coverage: pooled mean" = covers(pool(y ~ 1, 1), 0),
    "coverage: pooled slope" = covers(pool(z ~ y, 2), 0.36)
  )
}

rates <- rowMeans(replicate(runs, one_run()))
nominal <- ifelse(startsWith(names(rates), "level"), 0.05, 0.95)
print(data.frame(rate = rates, nominal = nominal))
stopifnot(abs(rates - nominal) < 3.5 * sqrt(0.05 * 0.95 / runs))
