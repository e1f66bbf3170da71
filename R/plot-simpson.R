#' Plot marginal against stratum odds ratios
#'
#' Draws each odds ratio of [simpson()] with its interval, on a log scale. A dashed line carries the
#' marginal ratio across the strata, so that a reversal shows as points on the other side of 1. A
#' ratio of 0 or `Inf` is an open point at the edge. For a scan, each variable has its common ratio,
#' and a cross at the marginal one.
#'
#' @param x The result of [simpson()].
#' @param comparison Which comparison of levels to show, by number or name. The default is the one
#'   that changes most.
#' @param most The most strata to show, the largest first, or the most variables of a scan.
#' @inheritParams plot.model_graph
#' @return Invisibly, a data frame of the ratios shown.
#' @inherit simpson references
#' @examples
#' plot(simpson(UCBAdmissions, "Admit", "Gender", over = "Dept"))
#' plot(simpson(Titanic, "Survived", "Age"))
#' @export
plot.closedform_simpson <- function(x, comparison = NULL, most = 30, main = NULL, ...) {
  check_unused(...)
  check_drawable(most)
  comparison <- comparison %||% rank_odds(x$reversed, x$change)[1L]
  if (is_string(comparison)) {
    comparison <- match_names(comparison, x$comparisons, "the result", "comparison")
  }
  if (!is_number(comparison) || !comparison %in% seq_along(x$comparisons)) {
    bad_input("`comparison` must be a name, or a number from 1 to ", length(x$comparisons), ".")
  }
  rows <- comparison_rows(x, comparison, most)
  caption <- c(
    paste0(x$comparisons[comparison], "; strata of ", format_members(x$over, 4L), "."),
    format_verdict(x, comparison),
    format_shown(nrow(rows) - 2L, length(x$sizes), "stratum", "strata")
  )
  with_page(main, caption, function(extent) {
    colours <- ink[c(marginal = "red", conditional = "text", common = "blue")[rows$kind]]
    at <- draw_ratios(rows, colours, x$level, extent)
    across <- at$x(rows$estimate[1L])
    graphics::segments(
      across, at$y[1L], across, at$y[nrow(rows)], col = ink[["red"]], lty = "dashed"
    )
    rows
  })
}

#' @rdname plot.closedform_simpson
#' @export
plot.closedform_simpson_scan <- function(x, most = 30, main = NULL, ...) {
  check_unused(...)
  check_drawable(most)
  rows <- utils::head(x$ranking, most)
  caption <- c(
    if (length(x$comparisons) == 1L) paste0(x$comparisons, "."),
    "Points are common ratios within the strata of each variable, and crosses marginal ones.",
    format_shown(nrow(rows), nrow(x$ranking), "variable")
  )
  ratios <- list(
    label = rows$variable, estimate = rows$common, lower = rows$lower, upper = rows$upper
  )
  with_page(main, caption, function(extent) {
    at <- draw_ratios(ratios, ink[["blue"]], x$level, extent, also = rows$marginal)
    graphics::points(at$x(rows$marginal), at$y, pch = 4L, col = ink[["red"]], lwd = 2)
    rows
  })
}

# A row for each ratio, on an axis that also reaches `also`. Returns the height `y` of each row, and
# the function `x` that places a ratio.
draw_ratios <- function(ratios, colours, level, extent, also = NULL) {
  labels <- clip_text(ratios$label, 36L)
  bottom <- min(line_height(2.6), 0.3 * extent[2L])
  rise <- (extent[2L] - bottom) / length(labels)
  size <- min(1, rise / line_height(), 0.38 * extent[1L] / max(text_width(labels)))
  left <- max(text_width(labels, size)) + 0.04 * extent[1L]
  right <- 0.97 * extent[1L]
  limits <- log_limits(c(ratios$estimate, also), c(ratios$lower, ratios$upper))
  x <- function(ratio) {
    left + (right - left) * pmin(1, pmax(0, (log10(ratio) - limits[1L]) / diff(limits)))
  }
  y <- extent[2L] - rise * (seq_along(labels) - 0.5)
  ticks <- grDevices::axisTicks(limits, log = TRUE, nint = 5L)
  ticks <- ticks[abs(log10(ticks) - mean(limits)) <= diff(limits) / 2]
  graphics::axis(1L, x(ticks), vapply(ticks, format, ""),
    pos = bottom, cex.axis = 0.8, mgp = c(0, 0.4, 0), tcl = -0.3
  )
  graphics::segments(
    c(left, x(1)), bottom, c(right, x(1)), c(bottom, extent[2L]), col = ink[["line"]]
  )
  title <- paste("Odds ratio and", interval_title(level))
  graphics::text((left + right) / 2, 0, title, cex = 0.8, adj = c(0.5, 0))
  graphics::text(left - 0.03 * extent[1L], y, labels, cex = size, adj = c(1, 0.5), col = colours)
  graphics::segments(x(ratios$lower), y, x(ratios$upper), y, col = colours, lwd = 1.5)
  graphics::points(x(ratios$estimate), y,
    pch = 21L, col = colours, cex = 1.2 * max(size, 0.6),
    bg = ifelse(ratios$estimate %in% c(0, Inf), ink[["plain"]], colours)
  )
  if (anyNA(ratios$estimate)) {
    graphics::text(
      left, y[is.na(ratios$estimate)], "no ratio", cex = 0.8 * size, adj = c(0, 0.5),
      col = ink[["line"]]
    )
  }
  list(x = x, y = y)
}

# The axis holds 1 and every estimate, but a very wide interval runs off it.
log_limits <- function(estimates, ends) {
  inner <- range(-0.1, 0.1, log10(estimates), finite = TRUE)
  outer <- range(inner, log10(ends), finite = TRUE)
  grDevices::extendrange(r = c(max(outer[1L], inner[1L] - 2), min(outer[2L], inner[2L] + 2)))
}
