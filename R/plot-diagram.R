# Labelled vertices joined by lines: graphs, trees and orders are all drawn here.

# `vertices` has a `label` and, if they are not the plain ones, a `shape` ("box", "oval" or "none"),
# a `fill`, a `border` and a text `size`. `edges` has the matrix `ends`, and may have a `colour`,
# `width`, `type` and `arrow`. `layered`
# puts the second end of each edge higher, or lower for arrows. Returns the boxes, in inches.
draw_diagram <- function(vertices, edges, main, caption, layered = FALSE) {
  plain <- list(shape = "box", fill = ink[["plain"]], border = ink[["line"]], size = 1)
  vertices <- lapply(utils::modifyList(plain, vertices), rep_len, length(vertices$label))
  plain <- list(colour = ink[["line"]], width = 1.2, type = "solid", arrow = FALSE)
  edges <- utils::modifyList(plain, edges)
  with_page(main, caption, function(extent) {
    boxes <- measure_boxes(vertices)
    diagram <- list(
      widths = boxes$width, heights = boxes$height, edges = edges$ends, layered = layered
    )
    placed <- rust(wrap__layout_diagram, diagram, extent)
    boxes <- new_frame(list(
      label = vertices$label, x = placed$x,
      y = if (layered && edges$arrow) extent[2L] - placed$y else placed$y,
      width = boxes$width * placed$scale, height = boxes$height * placed$scale
    ))
    draw_edges(edges, boxes, vertices$shape == "oval")
    draw_vertices(vertices, boxes, placed$scale)
    boxes
  })
}

measure_boxes <- function(vertices) {
  lines <- pmax(1L, lengths(strsplit(vertices$label, "\n", fixed = TRUE)))
  height <- line_height() * (lines + 0.45)
  width <- pmax(1.05 * text_width(vertices$label) + 0.6 * line_height(), 1.45 * line_height())
  # An oval needs more room than a box for the same text.
  room <- vertices$size * ifelse(vertices$shape == "oval", ifelse(lines > 1L, 1.3, 1.12), 1)
  list(width = width * room, height = height * room)
}

draw_edges <- function(edges, boxes, is_oval) {
  from <- edges$ends[, 1L]
  to <- edges$ends[, 2L]
  run <- boxes$x[to] - boxes$x[from]
  rise <- boxes$y[to] - boxes$y[from]
  # The share of each edge that lies inside the vertex at one end.
  inside <- function(end) {
    across <- abs(2 * run / boxes$width[end])
    up <- abs(2 * rise / boxes$height[end])
    1 / ifelse(is_oval[end], sqrt(across^2 + up^2), pmax(across, up))
  }
  ends <- list(
    boxes$x[from] + inside(from) * run, boxes$y[from] + inside(from) * rise,
    boxes$x[to] - inside(to) * run, boxes$y[to] - inside(to) * rise
  )
  style <- list(col = edges$colour, lwd = edges$width, lty = edges$type)
  if (length(from) && edges$arrow) {
    do.call(graphics::arrows, c(ends, style, length = min(0.09, min(boxes$height) / 2), angle = 22))
  } else if (length(from)) {
    do.call(graphics::segments, c(ends, style))
  }
}

draw_vertices <- function(vertices, boxes, scale) {
  turn <- seq(0, 2 * pi, length.out = 49L)
  outlines <- list(
    oval = cbind(cos(turn), sin(turn)), box = cbind(c(-1, 1, 1, -1), c(-1, -1, 1, 1))
  )
  for (i in which(vertices$shape != "none")) {
    outline <- outlines[[vertices$shape[i]]] / 2
    graphics::polygon(
      boxes$x[i] + outline[, 1L] * boxes$width[i], boxes$y[i] + outline[, 2L] * boxes$height[i],
      col = vertices$fill[i], border = vertices$border[i]
    )
  }
  graphics::text(
    boxes$x, boxes$y, boxes$label, cex = fitting_size(vertices, boxes, scale), col = ink[["text"]]
  )
}

# Devices round the size of text, so it is measured again at the size at which it is drawn.
fitting_size <- function(vertices, boxes, scale) {
  sizes <- scale * vertices$size
  for (size in unique(sizes)) {
    own <- sizes == size
    sizes[own] <- size * min(1, 0.95 * boxes$width[own] / text_width(boxes$label[own], size))
  }
  sizes
}
