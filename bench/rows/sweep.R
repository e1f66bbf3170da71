# Every export and method, on shapes that no other benchmark uses. A peer is timed where one exists.

sweep_time <- function(label, ours, peer = NULL) {
  time <- function(call) {
    median_time(function() suppressWarnings(utils::capture.output(invisible(call()))), budget = 0.2)
  }
  overhead <- time(function() NULL)
  own <- max(time(ours) - overhead, 1e-5)
  theirs <- if (!is.null(peer)) max(time(peer) - overhead, 1e-5)
  figures <- c(sprintf("%9s", format_time(own)), sprintf("%8.1fx", theirs / own))
  report(label, paste(figures, collapse = "  "), is.null(peer) || own <= theirs)
}

sweep_methods <- function(label, fit, methods) {
  for (name in methods) {
    sweep_time(paste(label, name), function() match.fun(name)(fit))
  }
}

sweep_graphs <- function(size) {
  names <- paste0("V", seq_len(size))
  band <- Map(c, names[-(1:2)], names[-c(1, size)], names[-(size - 0:1)])
  cycle <- Map(c, names, c(names[-1], names[1]))
  ends <- names[c(1, size)]
  calls <- alist(
    model_graph(band), is_graphical(cycle), is_decomposable(band), decomposition(band),
    is_sd_ordering(band), chordal_cover(cycle), is_separated(band, ends[1], ends[2], names[2:3]),
    is_collapsible(band, ends), is_collapsible_over(band, ends[1], ends[2], names[2:3]),
    collapsible_hull(band, ends), explain_collapsibility(band, ends), independences(band),
    lci_lattice(band), lattice_elements(band[1:4]), plot(model_graph(cycle)),
    plot(decomposition(band)), plot(lci_lattice(band))
  )
  frame <- environment()
  for (call in calls) {
    sweep_time(paste0(size, ": ", substr(deparse1(call), 1, 36)), function() eval(call, frame))
  }
}

sweep_tables <- function(rows, levels) {
  label <- sprintf("%g x 5, %d levels:", rows, levels)
  data <- two_tree(rows, 5, levels)$data
  pairs <- combn(5, 2, simplify = FALSE)
  fit <- decomposable_mle(~ V1 * V2 * V3 + V3 * V4 + V4 * V5, data)
  sweep_time(
    paste(label, "decomposable_mle"), function() decomposable_mle(fit$model, data),
    function() loglin(table(data), fit$model$generators, print = FALSE)
  )
  sweep_time(
    paste(label, "hierarchical_mle"), function() hierarchical_mle(pairs, data),
    function() loglin(table(data), pairs, eps = 1e-6, iter = 1000, print = FALSE)
  )
  sweep_time(
    paste(label, "decomposable_search"), function() decomposable_search(data),
    function() bnlearn::hc(data)
  )
  sweep_time(
    paste(label, "independence_test"), function() independence_test(data, "V1", "V2", "V3"),
    function() bnlearn::ci.test("V1", "V2", "V3", data, test = "mi-adf")
  )
  sweep_time(
    paste(label, "simpson"), function() simpson(data, "V1", "V2", "V3"),
    function() mantelhaen.test(data$V1, data$V2, data$V3)
  )
  network <- bnlearn::bn.fit(bnlearn::model2network("[V1][V2|V1][V3|V1:V2][V4|V3][V5|V4]"), data)
  sweep_time(
    paste(label, "predict"), function() predict(fit, data, "V5", "class"),
    function() predict(network, "V5", data)
  )
  sweep_time(
    paste(label, "simulate"), function() simulate(fit, rows), function() bnlearn::rbn(network, rows)
  )
  sweep_time(paste(label, "probability"), function() probability(fit, "V1", list(V5 = "a")))
  sweep_methods(label, fit, c(common_methods, "drop1", "add1", "update", "plot"))
  holed <- list2DF(lapply(data, holes, 0.1))
  sweep_time(paste(label, "fit with NAs"), function() decomposable_mle(fit$model, holed))
  holed_fit <- suppressWarnings(decomposable_mle(fit$model, holed))
  sweep_time(paste(label, "impute_missing"), function() impute_missing(holed_fit))
  sweep_time(paste(label, "lci_fit"), function() lci_fit(holed, family = "categorical"))
  sweep_time(paste(label, "simpson scan"), function() simpson(data, "V1", "V2"))
  sweep_forms(label, data, fit$model$generators)
}

sweep_forms <- function(label, data, cliques) {
  table <- table(data)
  counts <- as.data.frame(table)
  strings <- list2DF(lapply(data, as.character))
  fit <- function(data) function() decomposable_mle(cliques, data)
  peer <- function(table) loglin(table, cliques, eps = 1e-6, print = FALSE)
  sweep_time(paste(label, "from a table"), fit(table), function() peer(table))
  sweep_time(paste(label, "from counts"), fit(counts), function() peer(xtabs(Freq ~ ., counts)))
  sweep_time(paste(label, "from strings"), fit(strings), function() peer(table(strings)))
}

# A band of width 2 is decomposable, and one more edge closes it into a ring.
sweep_normal_graphs <- function(rows, size) {
  label <- sprintf("%g x %d, complete:", rows, size)
  data <- as.data.frame(normal(rows, size))
  band <- matrix(abs(outer(1:size, 1:size, "-")) %in% 1:2, size)
  dimnames(band) <- list(names(data), names(data))
  ring <- replace(band, rbind(c(1, size), c(size, 1)), TRUE)
  peer <- function(graph) function() ggm::fitConGraph(1 * graph, cov(data), rows)
  sweep_time(paste(label, "band"), function() decomposable_mle(band, data, "gaussian"), peer(band))
  sweep_time(paste(label, "ring"), function() hierarchical_mle(ring, data, "gaussian"), peer(ring))
  sweep_time(
    paste(label, "search"), function() decomposable_search(data, "gaussian"),
    function() bnlearn::hc(data)
  )
  sweep_time(
    paste(label, "independence_test"), function() independence_test(data, "V1", "V2", "V3"),
    function() bnlearn::ci.test("V1", "V2", "V3", data)
  )
  sweep_time(paste(label, "mvn_lm"), function() mvn_lm(V1 ~ ., data))
  fit <- mvn_mle(data)
  sweep_time(
    paste(label, "simulate"), function() simulate(fit, rows),
    function() MASS::mvrnorm(rows, fit$mean, fit$cov)
  )
}

sweep_normal <- function(rows, size) {
  label <- sprintf("%g x %d, branching:", rows, size)
  x <- normal(rows, size)
  x[runif(rows) < 0.3, size] <- NA
  x[runif(rows) < 0.3, size - 1:2] <- NA
  data <- as.data.frame(x)
  sweep_time(paste(label, "lci_fit"), function() lci_fit(data), function() norm_mle(x))
  sweep_time(paste(label, "mvn_mle"), function() mvn_mle(data), function() norm_mle(x))
  sweep_time(
    paste(label, "little_test"), function() little_test(data), function() naniar::mcar_test(data)
  )
  sweep_time(paste(label, "missing_patterns"), function() missing_patterns(data))
  sweep_time(paste(label, "mvn_lm"), function() summary(mvn_lm(V1 ~ ., data)))
  sweep_time(paste(label, "search"), function() decomposable_search(data, "gaussian"))
  sweep_methods(label, mvn_mle(data), c(common_methods, "predict", "impute_missing"))
  sweep_methods(label, lci_fit(data, test = FALSE), c("lci_test", "update", "plot"))
  sweep_methods(paste(label, "mvn_lm"), mvn_lm(V1 ~ ., data), c(common_methods, "predict"))
  mixed <- cbind(na.omit(data), group = factor(seq_len(sum(complete.cases(data))) %% 3))
  sweep_time(
    paste(label, "mixed search"), function() decomposable_search(mixed, "mixed"),
    function() bnlearn::hc(mixed)
  )
  fit <- decomposable_search(mixed, "mixed")
  sweep_methods(paste(label, "mixed"), fit, common_methods)
  sweep_time(paste(label, "mixed predict"), function() predict(fit, mixed, "group"))
  sweep_time(paste(label, "mixed simulate"), function() simulate(fit, rows))
}

common_methods <- c(
  "print", "summary", "coef", "vcov", "confint", "fitted", "residuals", "anova", "tidy", "glance",
  "augment"
)

rows[["sweep"]] <- function() {
  grDevices::pdf(NULL)
  for (size in c(6, 5000)) sweep_graphs(size)
  Map(sweep_tables, c(60, 5000, 3e5), c(2L, 4L, 9L))
  Map(sweep_normal, c(40, 3000, 2e5), c(4L, 12L, 20L))
  Map(sweep_normal_graphs, c(30, 2000, 1e5), c(6L, 40L, 15L))
}
