#' Plot a model's graph or junction tree
#'
#' The graph of a model that is not decomposable shows why: a chordless cycle is marked, or else a
#' clique that is no generator. The graph of an [explain_collapsibility()] shades the variables
#' that are kept, and marks the component and the boundary that fail. The junction tree of a
#' [decomposition()] has the cliques in ovals and the separators between them.
#'
#' Vertices are placed so that their distances follow those in the graph, and then moved, and the
#' text made smaller, until no labels overlap. The same model on the same page gives the same
#' picture, and R's random numbers are left alone. Of a large graph, the part around what is marked
#' is shown, or else that around the vertex with the most neighbours.
#'
#' @param x A [model_graph()], a [decomposition()] or an [explain_collapsibility()].
#' @param most The most variables, or cliques, to show. At most 300.
#' @param main A title.
#' @param ... Not used.
#' @return Invisibly, a data frame with the `label`, centre (`x`, `y`), `width` and `height` of each
#'   vertex, in inches.
#' @references Zheng, J. X., Pawar, S. and Goodman, D. F. M. (2019). Graph drawing by stochastic
#'   gradient descent. *IEEE Transactions on Visualization and Computer Graphics*, 25, 2738--2748.
#' @examples
#' plot(model_graph("[126][234][45][56]"))
#' plot(explain_collapsibility("[12][23][34][45]", onto = c(1, 2, 4)))
#' plot(decomposition("[12][26][235][345]"))
#' @export
plot.model_graph <- function(x, most = 60, main = NULL, ...) {
  check_unused(...)
  draw_model(as_model(x), most, main)
}

# `strength` and `discrete` are as a fit has them.
draw_model <- function(model, most, main, strength = NULL, discrete = NULL) {
  flaw <- model_flaw(model)
  part <- graph_excerpt(model, flaw$variables, most)
  marked <- part$variables %in% flaw$variables
  is_discrete <- part$variables %in% discrete
  on_flaw <- marked[part$edges[, 1L]] & marked[part$edges[, 2L]]
  vertices <- list(
    label = wrap_names(part$variables),
    fill = ink[ifelse(marked, "light_red", ifelse(is_discrete, "shaded", "plain"))],
    border = ink[ifelse(marked, "red", "line")],
    shape = if (length(discrete)) ifelse(is_discrete, "box", "oval") else "box"
  )
  edges <- list(
    ends = part$edges, colour = ink[ifelse(on_flaw, "red", "line")],
    width = if (NROW(strength)) edge_widths(part, strength) else ifelse(on_flaw, 3, 1.2)
  )
  draw_diagram(vertices, edges, main, c(
    flaw$caption, if (length(discrete)) "Boxes are discrete, and ovals continuous.",
    if (NROW(strength)) "Wider edges are stronger.", part$caption
  ))
}

# The `variables` that keep a model from being decomposable, if any do.
model_flaw <- function(model) {
  class <- encode_model(model)
  if (rust(wrap__class_is_decomposable, class)) {
    return(NULL)
  }
  cycle <- model$variables[rust(wrap__class_chordless_cycle, class)]
  if (length(cycle)) {
    return(list(variables = cycle, caption = "Not decomposable: the marked cycle has no chord."))
  }
  list(
    variables = tryCatch(
      junction_tree(model), closedform_not_decomposable = function(e) e$variables
    ),
    caption = "Not graphical: the marked clique is no generator."
  )
}

graph_excerpt <- function(model, focus, most) {
  check_drawable(most)
  part <- rust(wrap__layout_excerpt, encode_model(model), match(focus, model$variables), most)
  list(
    variables = model$variables[part$vertices], edges = part$edges,
    caption = format_shown(length(part$vertices), length(model$variables), "variable")
  )
}

# Strengths span orders of magnitude, so widths follow their square roots.
edge_widths <- function(part, strength) {
  size <- length(part$variables)
  key <- function(a, b) pmin(a, b) * size + pmax(a, b)
  known <- key(match(strength$from, part$variables), match(strength$to, part$variables))
  values <- strength$strength[match(key(part$edges[, 1L], part$edges[, 2L]), known)]
  share <- pmin(1, pmax(0, values) / max(values[is.finite(values)], .Machine$double.xmin))
  0.6 + 5 * sqrt(replace(share, is.na(share), 0))
}

#' @rdname plot.model_graph
#' @export
plot.closedform_collapsibility <- function(x, most = 60, main = NULL, ...) {
  check_unused(...)
  boundary <- unlist(x$boundaries[x$failing])
  component <- unlist(x$components[x$failing])
  focus <- if (x$collapsible) x$onto else c(x$gap, utils::head(boundary, most / 2))
  part <- graph_excerpt(x$model, focus, most)
  kept <- part$variables %in% x$onto
  on_boundary <- part$variables %in% boundary
  inside <- part$variables %in% component
  failing <- (inside | on_boundary)[part$edges[, 1L]] & (inside | on_boundary)[part$edges[, 2L]] &
    (inside[part$edges[, 1L]] | inside[part$edges[, 2L]])
  gap <- match(x$gap, part$variables)
  kinds <- c(ifelse(failing, "failing", "plain"), if (length(gap)) "gap")
  vertices <- list(
    label = wrap_names(part$variables),
    shape = ifelse(kept, "box", "oval"),
    fill = ink[ifelse(on_boundary, "light_red", ifelse(kept, "light_blue", "plain"))],
    border = ink[ifelse(on_boundary | inside, "red", "line")]
  )
  edges <- list(
    ends = rbind(part$edges, if (length(gap)) gap),
    colour = ink[ifelse(kinds == "plain", "line", "red")],
    type = ifelse(kinds == "gap", "dashed", "solid"), width = ifelse(kinds == "plain", 1.2, 2)
  )
  draw_diagram(vertices, edges, main, c(
    if (x$collapsible) "Collapsible onto the boxes." else "Not collapsible onto the boxes.",
    x$reason, if (length(gap)) "That edge is dashed.", part$caption
  ))
}

#' @rdname plot.model_graph
#' @export
plot.closedform_decomposition <- function(x, most = 15, main = NULL, ...) {
  check_unused(...)
  check_drawable(most)
  children <- which(x$attachments > 0L)
  links <- list(
    size = length(x$cliques), sets = Map(c, as.integer(x$attachments[children]), children)
  )
  part <- rust(wrap__layout_excerpt, links, integer(), most)
  counts <- c(length(part$vertices), nrow(part$edges))
  # A separator belongs to the later of the two cliques that it joins.
  sets <- c(x$cliques[part$vertices], x$separators[part$vertices[part$edges[, 2L]]])
  vertices <- list(
    label = set_labels(sets, x$variables), shape = rep(c("oval", "box"), counts),
    fill = rep(ink[c("light_blue", "plain")], counts), size = rep(c(1, 0.85), counts)
  )
  edges <- list(ends = cbind(c(part$edges), rep(counts[1L] + seq_len(counts[2L]), 2L)))
  draw_diagram(vertices, edges, main, c(
    "Ovals are cliques, and boxes separators.", format_shown(counts[1L], links$size, "clique")
  ))
}
