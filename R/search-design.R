# A search's penalty under a sampling design. Weights are divided by a typical design `effect` of
# the association of two variables. A pair with a greater one, such as two traits of whole clusters,
# has `surcharges` for the rest.

search_design_effects <- function(data) {
  sizes <- pmax(lengths(data[["levels"]] %||% data$columns[0L]), 1L)
  sizes <- rep_len(c(sizes, if (!length(sizes)) 1L), length(data$variables))
  pairs <- which(upper.tri(diag(min(length(sizes), 1000L))), arr.ind = TRUE)
  if (!nrow(pairs)) {
    return(list(effect = 1))
  }
  units <- length(data$sampling[["design"]]$stratum)
  affordable <- min(5e8 / row_count(data), 2e7 / units, 2e4)
  share <- affordable / sum(as.double(sizes[pairs[, 1L]]) * sizes[pairs[, 2L]])
  measured <- unique(round(seq(1, nrow(pairs), length.out = max(1, min(share, 1) * nrow(pairs)))))
  effects <- pair_design_effects(data, pairs[measured, , drop = FALSE])
  if (length(measured) < choose(length(sizes), 2)) {
    return(list(effect = max(1, mean(effects))))
  }
  effect <- max(1, quantile(effects, 0.25, names = FALSE))
  free <- pmax(sizes - 1, 1)
  surcharges <- matrix(0, length(sizes), length(sizes))
  surcharges[pairs] <- pmax(effects / effect - 1, 0)
  list(effect = effect, surcharges = (surcharges + t(surcharges)) * outer(free, free))
}

pair_design_effects <- function(data, pairs) {
  spread <- sampling_spread(
    function(request) rust(wrap__pair_scores, data, pairs, request), data, FALSE
  )
  sums <- rowsum(cbind(spread_covariance(spread, FALSE), spread$simple), spread$pair)
  ifelse(sums[, 2L] > 0, sums[, 1L] / sums[, 2L], 1)
}
