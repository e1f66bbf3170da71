# The intervals and the test of `simpson()`, where the counts are not those of a simple sample.

# `odds` are from the core, for the table `cells` of the complete rows of `data`.
sampled_odds <- function(odds, cells, design, data) {
  sizes <- lengths(design$levels, FALSE)
  strata <- length(cells) / prod(sizes)
  check_limit(
    length(cells) * (length(odds$strata) + 2), most_simpson_cells, "There are too many strata",
    "derivatives", "Use fewer variables, or merge rare levels."
  )
  codes <- code_columns(data)
  strides <- cumprod(c(1, lengths(data$levels, FALSE)))[seq_along(codes)]
  cell <- as.integer(Reduce(`+`, Map(function(own, stride) (own - 1) * stride, codes, strides)) + 1)
  cases <- list(levels = list(seq_along(cells)), columns = list(cell), weights = data$weights)
  quantile <- qt(design$tail, max(independent_units(data, data$weights > 0), 1), lower.tail = FALSE)
  compared <- expand.grid(design$order[[1L]][-1L], design$order[[2L]][-1L])
  for (i in seq_len(nrow(compared))) {
    levels <- list(
      c(design$order[[1L]][1L], compared[i, 1L]), c(design$order[[2L]][1L], compared[i, 2L])
    )
    places <- matrix(
      array(seq_along(cells), c(sizes, strata))[levels[[1L]], levels[[2L]], odds$strata], 4L
    )
    gradients <- odds_gradients(cells, places)
    influence <- function(request) rust(wrap__cell_influence, cases, gradients, request)
    errors <- sqrt(spread_covariance(sampling_spread(influence, data, FALSE), FALSE))
    own <- (i - 1L) * ncol(places) + seq_len(ncol(places))
    odds$marginal <- with_limits(odds$marginal, i, quantile * errors[1L])
    odds$common <- with_limits(odds$common, i, quantile * errors[2L])
    odds$conditional <- with_limits(odds$conditional, own, quantile * errors[-(1:2)])
    odds$homogeneity[[i]] <- sampled_homogeneity(data, codes, levels)
  }
  odds
}

# The derivatives by each cell of the logs of the marginal, the common and each stratum's ratio.
# `places` has each stratum's four cells in a column.
odds_gradients <- function(cells, places) {
  counts <- matrix(cells[places], 4L)
  signs <- c(1, -1, -1, 1)
  totals <- rep(pmax(colSums(counts), .Machine$double.xmin), each = 4L)
  # Mantel and Haenszel's ratio is the sum of one diagonal's products over that of the other's.
  of_diagonal <- function(is_on) {
    products <- colSums(counts * counts[4:1, , drop = FALSE] * is_on) / 2
    terms <- rep(products, each = 4L) / totals
    (counts[4:1, , drop = FALSE] * is_on - terms) / totals / (sum(terms) / 4)
  }
  gradients <- matrix(0, ncol(places) + 2L, length(cells))
  gradients[1L, places] <- signs / rowSums(counts)
  gradients[2L, places] <- of_diagonal(signs > 0) - of_diagonal(signs < 0)
  gradients[cbind(c(col(places)) + 2L, c(places))] <- signs / counts
  replace(gradients, !is.finite(gradients), 0)
}

# A ratio of 0 or infinity has no interval on the log scale.
with_limits <- function(ratios, places, reach) {
  logs <- log(ratios$estimate[places])
  logs[!is.finite(logs)] <- NA
  ratios$lower[places] <- exp(logs - reach)
  ratios$upper[places] <- exp(logs + reach)
  ratios
}

# The test of no three-way interaction, among the rows that have these `levels` of the first two.
sampled_homogeneity <- function(data, codes, levels) {
  columns <- list(
    a = match(codes[[1L]], levels[[1L]]), b = match(codes[[2L]], levels[[2L]]),
    given = joint_codes(data, seq_along(codes)[-(1:2)])
  )
  fit <- fit_margins(data, columns, list(c("a", "b"), c("a", "given"), c("b", "given")))
  test_of_fit(fit, unasked = TRUE)
}

# For counts that say nothing of the number of cases.
untested_odds <- function(odds, data) {
  for (kind in c("marginal", "common", "conditional")) {
    odds[[kind]] <- with_limits(odds[[kind]], TRUE, NA)
  }
  test <- list(
    statistic = NA_real_, df = NA_real_, p_value = NA_real_, reference = no_inference(data)
  )
  `[[<-`(odds, "homogeneity", rep(list(test), length(odds$homogeneity)))
}
