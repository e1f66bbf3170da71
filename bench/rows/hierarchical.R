race_loglin <- function(label, model, counts) {
  race(
    label, function() hierarchical_mle(model, counts),
    "loglin", function() loglin(counts, model, eps = 1e-6, iter = 1000, print = FALSE), 10,
    function(ours, theirs) near(deviance(ours), theirs$lrt, 1e-3) && df.residual(ours) == theirs$df
  )
}

rows[["9"]] <- function() {
  counts <- table(two_tree(1e5, 12, levels = 2L)$data)
  race_loglin("9 hierarchical_mle, two-way, 2^12 table", combn(12, 2, simplify = FALSE), counts)
}

rows[["10"]] <- function() {
  counts <- table(two_tree(1e6, 16, levels = 2L)$data)
  race_loglin("10 hierarchical_mle, cycle, 2^16 table", Map(c, 1:16, c(2:16, 1)), counts)
}

rows[["soybean"]] <- function() {
  beans <- get(utils::data("Soybean", package = "mlbench", envir = environment()))
  chain <- Map(c, 1:35, 2:36)
  seconds <- median_time(function() suppressWarnings(decomposable_mle(chain, beans)))
  report("Soybean chain, with NAs", paste(format_time(seconds), "(target 1 s)"), seconds < 1)
}

rows[["predict"]] <- function() {
  tree <- two_tree(1e6, 50)
  fit <- decomposable_mle(tree$cliques, tree$data)
  fitting <- median_time(function() decomposable_mle(tree$cliques, tree$data))
  for (type in c("prob", "logdensity")) {
    seconds <- median_time(function() predict(fit, tree$data, if (type == "prob") "V10", type))
    figures <- sprintf("%s, %.1f times the fit (target 2)", format_time(seconds), seconds / fitting)
    report(paste0("predict(type = \"", type, "\"), 1e6 x 50"), figures, seconds < 2 * fitting)
  }
}
