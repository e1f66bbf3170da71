rows[["memory"]] <- function() {
  tree <- two_tree(1e6, 50)
  strings <- list2DF(lapply(tree$data, as.character))
  numbers <- as.data.frame(dropout(normal(1e6, 30)))
  share <- function(label, call, data) {
    share <- peak_memory(call) / as.double(object.size(data))
    report(label, sprintf("%.1f%% of the data (limit 25%%)", 100 * share), share <= 0.25)
  }
  share("memory, factors", function() decomposable_mle(tree$cliques, tree$data), tree$data)
  share("memory, strings", function() decomposable_mle(tree$cliques, strings), strings)
  share("memory, dropout", function() lci_fit(numbers), numbers)
}

rows[["scaling"]] <- function() {
  growth <- function(label, timer, sizes) {
    times <- vapply(sizes, timer, 0)
    steps <- times[-1] / times[-length(times)]
    figures <- paste0(
      toString(vapply(times, format_time, "")), ": ", toString(sprintf("%.1fx", steps)),
      " (limit 12x)"
    )
    report(label, figures, all(steps <= 12))
  }
  tree_time <- function(rows, size) {
    tree <- two_tree(rows, size)
    median_time(function() decomposable_mle(tree$cliques, tree$data))
  }
  dropout_time <- function(rows) {
    data <- as.data.frame(dropout(normal(rows, 30)))
    median_time(function() lci_fit(data))
  }
  growth("rows 1e4 to 1e6, 50 factors", function(n) tree_time(n, 50), 10^(4:6))
  growth("rows 1e4 to 1e6, dropout", dropout_time, 10^(4:6))
  growth("variables 100 to 10,000, 1e4 rows", function(p) tree_time(1e4, p), 10^(2:4))
}
