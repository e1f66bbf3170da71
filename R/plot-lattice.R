#' Plot a lattice
#'
#' The Hasse diagram has every element of the lattice, each joined to those just above it. The
#' join-irreducible elements, which have one line from below, are circled. If the sets are too long
#' to write out, each circle shows the block that it adds, and an element is the union of the blocks
#' at or below it.
#'
#' The equivalent directed acyclic graph has a vertex for each block, and an arrow from each of its
#' parents. It is transitive. Arrows that others imply are faint, and left out if there are many.
#'
#' @param x An [lci_lattice()].
#' @param type `"hasse"` or `"dag"`. The default is the Hasse diagram if it has at most 32 elements.
#' @param most The most elements, or blocks, to show. At most 300. A Hasse diagram with more is
#'   replaced by the graph, and a graph with more shows its first blocks.
#' @inheritParams plot.model_graph
#' @inherit plot.model_graph return
#' @references Andersson, S. A., Madigan, D., Perlman, M. D. and Triggs, C. M. (1995). On the
#'   relation between conditional independence models determined by finite distributive lattices
#'   and by directed acyclic graphs. *Journal of Statistical Planning and Inference*, 48, 25--46.
#' @examples
#' lattice <- lci_lattice("[13][124][125]")
#' plot(lattice)
#' plot(lattice, type = "dag")
#' @export
plot.lci_lattice <- function(x, type = NULL, most = 64, main = NULL, ...) {
  check_unused(...)
  check_drawable(most)
  if (!is.null(type)) {
    type <- match_choice(type, c("hasse", "dag"))
  }
  hasse <- if (!identical(type, "dag")) {
    rust(wrap__layout_hasse, encode_lattice(x), if (is.null(type)) min(most, 32) else most)
  }
  if (!is.null(hasse)) {
    return(draw_hasse(x, hasse, main))
  }
  draw_dag(x, most, main, if (identical(type, "hasse")) {
    paste("The Hasse diagram has over", most, "elements, so this is the equivalent graph.")
  })
}

draw_hasse <- function(lattice, hasse, main) {
  upper <- hasse$edges[, 2L]
  irreducible <- tabulate(upper, length(hasse$elements)) == 1L
  labels <- set_labels(name_sets(hasse$elements, lattice$variables), lattice$variables)
  in_full <- !any(grepl("more$", labels)) && sum(nchar(labels)) <= 500L
  if (!in_full) {
    blocks <- lattice$blocks[hasse$added[match(which(irreducible), upper)]]
    labels <- replace(character(length(labels)), irreducible, set_labels(blocks, lattice$variables))
  }
  vertices <- list(
    label = labels, shape = ifelse(irreducible | !in_full, "oval", "none"),
    fill = ink[ifelse(irreducible, "light_blue", "line")], size = ifelse(nzchar(labels), 1, 0.25)
  )
  draw_diagram(vertices, list(ends = hasse$edges), main, layered = TRUE, c(
    "Join-irreducible elements are circled.",
    if (!in_full) "Each shows the variables that it adds to those below it."
  ))
}

draw_dag <- function(lattice, most, main, remark) {
  shown <- utils::head(seq_along(lattice$blocks), most)
  nearest <- rust(wrap__layout_arrows, encode_lattice(lattice))
  nearest <- nearest[nearest[, 2L] <= most, , drop = FALSE]
  leaders <- vapply(lattice$blocks[shown], `[`, "", 1L)
  parents <- lapply(lattice$parents[shown], function(set) which(leaders %in% set))
  every <- cbind(as.integer(unlist(parents)), rep(shown, lengths(parents)))
  is_nearest <- (every %*% c(1, most)) %in% (nearest %*% c(1, most))
  drawn <- is_nearest | sum(!is_nearest) <= 12L
  edges <- list(
    ends = every[drawn, , drop = FALSE], arrow = TRUE,
    colour = ink[ifelse(is_nearest[drawn], "text", "faint")]
  )
  labels <- set_labels(lattice$blocks[shown], lattice$variables)
  alone <- lengths(lattice$blocks[shown]) == 1L & nchar(labels) > 14L
  labels[alone] <- wrap_names(leaders[alone])
  caption <- c(
    remark, "Each block depends on all from which arrows lead to it.",
    if (!all(drawn)) "Arrows that others imply are left out.",
    format_shown(length(shown), length(lattice$blocks), "block")
  )
  # The arrows of a chain would all run down one line.
  layered <- length(shown) <= 8L && nrow(every) < choose(length(shown), 2)
  draw_diagram(list(label = labels, fill = ink[["light_blue"]]), edges, main, caption, layered)
}
