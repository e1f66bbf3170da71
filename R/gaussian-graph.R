# Covariance selection: fits of normal data under a graph.

fit_normal_graph <- function(model, data, call) {
  graph <- encode_model(model)
  found <- rust(wrap__normal_fit, data, list(graph = graph), NULL, variables = data$variables)
  found <- with_joint(found, data)
  found$joint$graph <- graph
  warn_of_maximum(found, data$variables)
  new_gaussian_fit(found, data, list(model = model), call)
}

# A normal model has no interactions beyond pairs, so it is the model of its graph.
graphical_closure <- function(model) {
  if (is_graphical(model)) {
    return(model)
  }
  cliques <- rust(wrap__class_cliques, encode_model(model))
  new_model_graph(model$variables, name_sets(cliques, model$variables))
}

#' @export
refit.closedform_gaussian <- function(fit, model) { # nolint: object_name_linter.
  fit_normal_graph(graphical_closure(model), keep_variables(fit$data, model$variables), fit$call)
}

# The partial correlation of each edge, given the neighbours of its ends.
edge_targets <- function(fit) {
  model <- fit[["model"]] %||% bad_input("Partial correlations are for the edges of a graph.")
  edges <- model_edges(model)
  if (!nrow(edges)) {
    bad_input("Partial correlations are for the edges of a graph, and this one has none.")
  }
  near <- split(c(edges[, 2:1]), factor(c(edges), seq_along(model$variables)))
  of_edge <- function(a, b) {
    given <- sort(setdiff(c(near[[a]], near[[b]]), c(a, b)))
    covariance_target(fit, c(a, b), given, function(a, b) paste0("pcor(", a, ",", b, ")"), "cor")
  }
  Map(of_edge, edges[, 1L], edges[, 2L])
}
