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

# Ten times the usual rows, for each kind of fit and for what is made from one.
rows[["tenfold"]] <- function() {
  tree <- two_tree(1e6, 20)
  frames <- list(
    complete = tree$data, holed = list2DF(lapply(tree$data, holes, 0.05)),
    numbers = as.data.frame(holes(normal(1e6, 20), 0.05)),
    mixed = cbind(tree$data[1:5], setNames(as.data.frame(normal(1e6, 10)), letters[1:10]))
  )
  inputs <- function(rows) {
    own <- lapply(frames, head, rows)
    fits <- list(decomposable_mle(tree$cliques, own$holed), mvn_mle(own$numbers))
    c(own, list(rows = rows, cliques = tree$cliques, table_fit = fits[[1]], normal_fit = fits[[2]]))
  }
  calls <- alist(
    decomposable_mle(cliques, holed), decomposable_search(complete), mvn_mle(numbers),
    mvn_lm(V1 ~ ., numbers), decomposable_search(mixed, "mixed"), predict(table_fit, holed, "V1"),
    predict(normal_fit), simulate(table_fit, rows), impute_missing(normal_fit, 2)
  )
  sizes <- lapply(c(1e5, 1e6), inputs)
  runs <- lapply(calls, function(call) lapply(sizes, function(input) function() eval(call, input)))
  # Each is measured in a child, which cannot reuse memory that another call has freed.
  in_child <- function(run) parallel::mccollect(parallel::mcparallel(peak_memory(run)))[[1]]
  peaks <- lapply(runs, vapply, in_child, 0)
  for (i in seq_along(calls)) {
    times <- vapply(runs[[i]], median_time, 0)
    bytes <- peaks[[i]]
    figures <- sprintf(
      "%s, %s (%.1fx); %.0f MB, %.0f MB", format_time(times[1]), format_time(times[2]),
      times[2] / times[1], bytes[1] / 1e6, bytes[2] / 1e6
    )
    report(deparse1(calls[[i]]), figures, times[2] <= 12 * times[1])
  }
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
