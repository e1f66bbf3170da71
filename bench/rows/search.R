rows[["11"]] <- function() {
  x <- normal(1000, 100)
  adjacency <- matrix(0, 100, 100, dimnames = list(colnames(x), colnames(x)))
  adjacency[abs(row(adjacency) - col(adjacency)) %in% c(1, 10)] <- 1
  data <- as.data.frame(x)
  race(
    "11 hierarchical_mle, Gaussian, 100 variables",
    function() hierarchical_mle(adjacency, data, "gaussian"),
    "fitConGraph", function() ggm::fitConGraph(adjacency, cov(data) * 0.999, 1000), 5,
    function(ours, theirs) near(ours$cov, theirs$Shat, 1e-5)
  )
}

race_search <- function(label, size, peer_name, peer, target) {
  tree <- two_tree(1e4, size)
  truth <- BIC(decomposable_mle(tree$cliques, tree$data))
  race(
    label, function() decomposable_search(tree$data), peer_name, function() peer(tree$data), target,
    # The peers search other classes of model, so the check is against the generating graph.
    function(ours, theirs) BIC(ours) <= truth + 1e-6
  )
}

rows[["12"]] <- function() {
  race_search("12 decomposable_search, 1e4 x 200", 200, "hc", bnlearn::hc, 100)
}

rows[["13"]] <- function() {
  race_search("13 decomposable_search, 1e4 x 1,000", 1000, "chow.liu", bnlearn::chow.liu, 6)
}

rows[["dna"]] <- function() {
  dna <- get(utils::data("DNA", package = "mlbench", envir = environment()))
  report_time("decomposable_search, DNA", function() decomposable_search(dna))
  bic <- BIC(decomposable_search(dna))
  report("its BIC", sprintf("%9.0f (target below 515474)", bic), bic < 515474)
}

rows[["memory-search"]] <- function() {
  tree <- two_tree(1e4, 1e4)
  time <- system.time(peak <- peak_memory(function() decomposable_search(tree$data)))[["elapsed"]]
  figures <- sprintf("%9s, %.2f GB beyond the data (limit 4)", format_time(time), peak / 1e9)
  report("decomposable_search, 1e4 x 1e4", figures, peak < 4e9)
}
