#' A decomposable model that contains a given one
#'
#' Adds edges to a model's graph until every cycle has a chord, and returns the model of the
#' resulting cliques. Its estimate has a closed form.
#'
#' Variables are eliminated greedily, those first that need the least fill. Added edges are then
#' taken out for as long as the graph stays chordal. So the fill is *minimal*: no added edge can be
#' spared, and a chordal graph gets none. It need not be the least possible, which is NP-hard to
#' find. For a fit, the edges are chosen to keep the cliques' tables small.
#'
#' @inheritParams model_graph
#' @return A decomposable [model_graph()]. A decomposable model is its own cover.
#' @references Rose, D. J., Tarjan, R. E. and Lueker, G. S. (1976). Algorithmic aspects of vertex
#'   elimination on graphs. *SIAM Journal on Computing*, 5, 266--283.
#' @examples
#' chordal_cover("[126][234][45][56]")
#'
#' # This graph needs no edge, but its clique has to become a generator.
#' chordal_cover("[12][13][23]")
#' @export
chordal_cover <- function(model) {
  graph <- as_model(model)
  class <- encode_model(graph)
  if (rust(wrap__class_is_decomposable, class)) {
    return(graph)
  }
  levels <- rep(2, class$size)
  if (inherits(model, "closedform_fit")) {
    levels[match(names(model[["levels"]]), graph$variables)] <- lengths(model[["levels"]])
  }
  new_model_graph(graph$variables, ask_sets(wrap__class_cover, graph, log(levels)))
}
