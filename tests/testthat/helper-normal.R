# Correlated normal columns V1, V2, ..., each with its own mean and scale.
random_normal <- function(rows, size) {
  mixing <- matrix(rnorm(size^2, sd = 1 / sqrt(size)), size) + diag(size) * 1.5
  x <- matrix(rnorm(rows * size), rows) %*% mixing
  as.data.frame(sweep(sweep(x, 2, exp(rnorm(size)), "*"), 2, rnorm(size, sd = 5), "+"))
}

# Each row keeps one of `sets` of columns, in turn.
with_patterns <- function(data, sets) {
  for (k in seq_along(sets)) {
    data[seq(k, nrow(data), by = length(sets)), -sets[[k]]] <- NA
  }
  data
}

random_sets <- function(size, count) {
  sets <- lapply(seq_len(count), function(i) sort(sample.int(size, sample.int(size, 1))))
  c(sets, Filter(length, list(setdiff(seq_len(size), unlist(sets)))))
}

# The log density of what each row observes, from the definition.
normal_log_densities <- function(data, mean, cov) {
  x <- as.matrix(data)
  densities <- double(nrow(x))
  patterns <- split(seq_len(nrow(x)), do.call(paste, unname(as.data.frame(is.na(x)))))
  for (rows in patterns) {
    seen <- !is.na(x[rows[1], ])
    if (any(seen)) {
      part <- cov[seen, seen, drop = FALSE]
      distance <- mahalanobis(x[rows, seen, drop = FALSE], mean[seen], part)
      densities[rows] <- -(sum(seen) * log(2 * pi) + c(determinant(part)$modulus) + distance) / 2
    }
  }
  densities
}

# Textbook EM, a row at a time.
textbook_em <- function(data, steps = 2000) {
  x <- as.matrix(data[rowSums(!is.na(data)) > 0, ])
  mean <- colMeans(x, na.rm = TRUE)
  cov <- diag(apply(x, 2, var, na.rm = TRUE))
  for (step in seq_len(steps)) {
    filled <- x
    extra <- 0 * cov
    for (i in which(!complete.cases(x))) {
      m <- is.na(x[i, ])
      slopes <- cov[m, !m, drop = FALSE] %*% solve(cov[!m, !m])
      filled[i, m] <- mean[m] + slopes %*% (x[i, !m] - mean[!m])
      extra[m, m] <- extra[m, m] + cov[m, m] - slopes %*% cov[!m, m, drop = FALSE]
    }
    last <- cov
    mean <- colMeans(filled)
    cov <- (crossprod(sweep(filled, 2, mean)) + extra) / nrow(x)
    if (max(abs(cov - last) / sqrt(outer(diag(cov), diag(cov)))) < 1e-13) break
  }
  list(mean = mean, cov = cov)
}

# The covariance of the estimates, from central differences of a log-likelihood at its maximum.
numeric_vcov <- function(loglik, estimate, scale) {
  solve(-optimHess(0 * estimate, function(z) loglik(estimate + z * scale))) * outer(scale, scale)
}

air <- airquality[1:4]

# Murray (1977): the likelihood has two maxima, and a saddle between them.
murray <- data.frame(
  x = c(1, 1, -1, -1, 2, 2, -2, -2, NA, NA, NA, NA),
  y = c(1, -1, 1, -1, NA, NA, NA, NA, 2, 2, -2, -2)
)

two_files <- data.frame(
  a = c(1, 2, 4, 3, NA, NA, NA, NA), b = c(NA, NA, NA, NA, 2, 1, 4, 5), c = c(1:4, 1:4)
)

# Normal data, with all, none or half of the columns cut at their medians.
family_cases <- function(family, rows, size) {
  data <- random_normal(rows, size)
  discrete <- seq_len(c(categorical = size, gaussian = 0, mixed = size %/% 2)[[family]])
  data[discrete] <- lapply(data[discrete], function(x) factor(x > median(x)))
  data
}
