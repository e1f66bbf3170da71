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
  inputs <- function(rows) {
    tree <- two_tree(rows, 20)
    holed <- list2DF(lapply(tree$data, holes, 0.05))
    numbers <- as.data.frame(holes(normal(rows, 20), 0.05))
    mixed <- cbind(tree$data[1:5], as.data.frame(normal(rows, 10)) |> setNames(letters[1:10]))
    list(
      tree = tree, holed = holed, numbers = numbers, mixed = mixed, rows = rows,
      table_fit = decomposable_mle(tree$cliques, holed), normal_fit = mvn_mle(numbers)
    )
  }
  calls <- alist(
    decomposable_mle(tree$cliques, holed), decomposable_search(tree$data), mvn_mle(numbers),
    mvn_lm(V1 ~ ., numbers), decomposable_search(mixed, "mixed"), predict(table_fit, holed, "V1"),
    predict(normal_fit), simulate(table_fit, rows), impute_missing(normal_fit, 2)
  )
  sizes <- lapply(c(1e5, 1e6), inputs)
  for (call in calls) {
    runs <- lapply(sizes, function(input) function() eval(call, input))
    times <- vapply(runs, median_time, 0, budget = 0.5)
    bytes <- vapply(runs, peak_memory, 0)
    figures <- sprintf(
      "%s, %s (%.1fx); %.0f MB, %.0f MB", format_time(times[1]), format_time(times[2]),
      times[2] / times[1], bytes[1] / 1e6, bytes[2] / 1e6
    )
    report(deparse1(call), figures, times[2] <= 12 * times[1])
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
