#' Plot the patterns of missing values
#'
#' Draws a row for each pattern, the most frequent first, and a column for each variable, with the
#' missing cells filled in. Variables are in order of how often they are missing, so that a
#' monotone pattern has no holes. Bars give the cases with each pattern.
#'
#' @param x The result of [missing_patterns()].
#' @param most The most patterns to show. Of more than 60 variables, the 60 that are most often
#'   missing are shown.
#' @inheritParams plot.model_graph
#' @return Invisibly, the part of `x$patterns` that is shown.
#' @inherit missing_patterns references
#' @examples
#' plot(missing_patterns(airquality))
#' @export
plot.missing_patterns <- function(x, most = 30, main = NULL, ...) {
  check_unused(...)
  check_drawable(most)
  if (!length(x$counts)) {
    bad_input("There are no cases to plot.")
  }
  rows <- utils::head(seq_along(x$counts), most)
  columns <- utils::tail(order(-diag(x$coverage)), 60L)
  shown <- x$patterns[rows, columns, drop = FALSE]
  share <- format(100 * sum(x$counts[rows]) / sum(x$counts), digits = 3)
  caption <- c(
    "Dark cells are missing.", if (x$monotone) "The pattern is monotone.",
    format_shown(length(rows), length(x$counts), "pattern"),
    if (length(rows) < length(x$counts)) paste0("They hold ", share, "% of the cases."),
    format_shown(length(columns), ncol(x$patterns), "variable")
  )
  with_page(main, caption, function(extent) draw_patterns(shown, x$counts[rows], extent))
  invisible(shown)
}

draw_patterns <- function(observed, counts, extent) {
  names <- clip_text(colnames(observed), 30L)
  numbers <- vapply(signif(counts, 7L), format_count, "")
  step <- 0.78 * extent[1L] / ncol(observed)
  longest <- max(text_width(names))
  level <- longest < 0.9 * step
  size <- if (level) 1 else min(1, 1.1 * step / line_height(), 0.3 * extent[2L] / longest)
  top <- extent[2L] - max(line_height(1.3), if (!level) size * longest + line_height(0.5))
  rise <- top / max(3L, nrow(observed))
  left <- step * (col(observed) - 1L)
  upper <- top - rise * (row(observed) - 1L)
  graphics::rect(left, upper - rise, left + step, upper,
    col = ink[ifelse(observed, "light_blue", "red")], border = ink[["plain"]]
  )
  graphics::text(left[1L, ] + step / 2, top + line_height(0.3), names,
    cex = size, srt = if (level) 0 else 90, adj = if (level) c(0.5, 0) else c(0, 0.5)
  )
  start <- 0.8 * extent[1L]
  size <- min(0.9, rise / line_height(), 0.11 * extent[1L] / max(text_width(c(numbers, "Cases"))))
  ends <- start + 0.08 * extent[1L] * counts / max(counts)
  middle <- upper[, 1L] - rise / 2
  graphics::rect(
    start, middle - 0.3 * rise, ends, middle + 0.3 * rise, col = ink[["line"]], border = NA
  )
  graphics::text(ends + 0.01 * extent[1L], middle, numbers, cex = size, adj = c(0, 0.5))
  graphics::text(start, top + line_height(0.3), "Cases", cex = size, adj = c(0, 0))
}
