rows[["inputs"]] <- function() {
  tree <- two_tree(1e6, 50)
  labelled <- function(x) haven::labelled(as.double(x), setNames(c(1, 2, 3), levels(x)))
  forms <- list(
    factors = identity, strings = as.character, `integer codes` = as.integer,
    `labelled columns` = labelled
  )
  expected <- logLik(decomposable_mle(tree$cliques, tree$data))
  for (form in names(forms)) {
    data <- list2DF(lapply(tree$data, forms[[form]]))
    fit <- function() decomposable_mle(tree$cliques, data)
    stopifnot("the answers differ" = near(logLik(fit()), expected, 0.01))
    report_time(paste("1e6 x 50", form), fit)
  }
}

rows[["notation"]] <- function() {
  for (size in c(1000, 10000)) {
    names <- paste0("V", seq_len(size))
    sets <- lapply(3:size, function(last) names[last - 2:0])
    models <- list(list = sets, model_graph = model_graph(sets))
    models$formula <- formula(models$model_graph)
    for (form in names(models)) {
      label <- paste("reading a", form, "of", size, "variables")
      report_time(label, function() model_graph(models[[form]], names))
    }
  }
}
