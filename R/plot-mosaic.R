# The mosaic of a categorical fit.

most_tiles <- 5000

# From a residual below -4 to one above 4.
residual_shades <- c("#D55E00", "#F3BE94", "#EEEEEE", "#9CC8E4", "#0072B2")

draw_mosaic <- function(fit, vars, main, ...) {
  check_unused(...)
  sizes <- lengths(fit$levels)
  vars <- vars %||% fit$variables[seq_len(max(1L, sum(cumprod(utils::head(sizes, 4L)) <= 64)))]
  vars <- pick_variables(vars, fit$variables, "the fit")
  if (length(vars) > 4L) {
    bad_input("A mosaic shows at most four variables. Name fewer in `vars`.")
  }
  check_limit(
    prod(sizes[vars]), most_tiles, "The mosaic is too large", "tiles", "Name fewer `vars`."
  )
  cells <- margin_residuals(fit, vars)
  levels <- fit$levels[vars]
  caption <- c(
    "Areas are observed counts, and shades Pearson residuals.",
    if (is_sampled(fit$data)) "Counts are weighted, and the shades are no test.",
    format_shown(length(vars), length(sizes), "variable"),
    if (cases_beyond(fit$nobs, sum(cells$observed)) > 0) {
      paste0(format_cases(sum(cells$observed), fit$nobs - sum(cells$observed)), ".")
    }
  )
  tiles <- rust(wrap__layout_mosaic, list(levels = levels, table = cells$observed))
  with_page(main, caption, function(extent) draw_tiles(tiles, cells, levels, extent))
  invisible(cbind(expand.grid(levels, KEEP.OUT.ATTRS = FALSE), new_frame(cells)))
}

margin_residuals <- function(fit, vars) {
  require_margins(fit$data, list(vars))
  positions <- match(vars, fit$variables)
  counts <- rust(wrap__count_margins, fit$data, list(positions), variables = fit$variables)[[1L]]
  observed <- as.double(arrange_table(counts, positions, fit$levels))
  check_complete_cases(sum(observed), vars)
  # The margin of the fitted table, which may itself be far too large to build.
  expected <- sum(observed) * as.double(probability(fit, vars))
  residual <- ifelse(expected > 0, (observed - expected) / sqrt(expected), 0)
  list(observed = observed, fitted = expected, residual = residual)
}

draw_tiles <- function(tiles, cells, levels, extent) {
  band <- min(line_height(2.2), 0.12 * min(extent))
  key <- min(line_height(3.4), 0.15 * extent[1L])
  sides <- seq_len(4L) <= length(levels)
  # The variables are named at the top, left, bottom and right, in that order.
  left <- band * sides[2L]
  width <- extent[1L] - key - left - band * sides[4L]
  top <- extent[2L] - band
  height <- top - band * sides[3L]
  x <- left + width * cbind(tiles$left, tiles$left + tiles$width)
  y <- top - height * cbind(tiles$top, tiles$top + tiles$height)
  shades <- residual_shades[findInterval(cells$residual, c(-4, -2, 2, 4)) + 1L]
  empty <- cells$observed == 0
  graphics::rect(x[!empty, 1L], y[!empty, 2L], x[!empty, 2L], y[!empty, 1L],
    col = shades[!empty], border = ink[["line"]], lwd = 0.7
  )
  graphics::points(
    rowMeans(x)[empty], rowMeans(y)[empty], pch = 21L, cex = 0.6, bg = shades[empty],
    col = ink[["line"]]
  )
  edges <- c(top, left, top - height, left + width)
  for (side in seq_along(levels)) {
    label_side(side, levels, if (side %% 2L) x else y, edges[side], band)
  }
  draw_key(extent[1L] - key, key, top - height / 2, min(line_height(1.5), height / 6))
}

# Labels the levels of one variable along the tiles that touch its side of the mosaic.
label_side <- function(side, levels, spans, edge, band) {
  codes <- arrayInd(seq_len(nrow(spans)), lengths(levels))
  crossing <- which(seq_along(levels) %% 2L != side %% 2L & seq_along(levels) < side)
  outermost <- if (side <= 2L) rep(1L, length(crossing)) else lengths(levels)[crossing]
  touching <- colSums(t(codes[, crossing, drop = FALSE]) != outermost) == 0L
  group <- ((seq_len(nrow(spans)) - 1L) %% prod(lengths(levels)[seq_len(side)]))[touching]
  centres <- tapply(c(spans[touching, ]), rep(group, 2L), function(ends) mean(range(ends)))
  # Labels stay out of the corners, where those of the next side could meet them.
  reach <- range(spans) + c(-0.15, 0.15) * band
  # They are made smaller, and then shorter, before any is left out.
  for (attempt in 1:6) {
    size <- 0.8 * band / line_height(2.2) * c(1, 0.85, 0.7)[min(attempt, 3L)]
    labels <- distinct_starts(clip_text(levels[[side]], 20L), c(20L, 20L, 20L, 5L, 3L, 1L)[attempt])
    labels <- labels[codes[as.integer(names(centres)) + 1L, side]]
    widths <- text_width(labels, size) + line_height(0.2)
    places <- pmin(pmax(centres, reach[1L] + widths / 2), reach[2L] - widths / 2)
    shown <- spaced_out(places, widths)
    if (all(shown)) break
  }
  outward <- edge + c(1, -1, -1, 1)[side] * band * c(rep(0.25, sum(shown)), 0.72)
  along <- c(places[shown], mean(range(spans)))
  graphics::text(
    if (side %% 2L) along else outward, if (side %% 2L) outward else along,
    c(labels[shown], clip_text(names(levels)[side], 50L)),
    srt = if (side %% 2L) 0 else 90, font = c(rep(1L, sum(shown)), 2L),
    cex = c(rep(size, sum(shown)), 0.9 * band / line_height(2.2))
  )
}

# The first `most` characters of each label, unless that would make two alike.
distinct_starts <- function(labels, most) {
  starts <- substr(labels, 1L, most)
  if (anyDuplicated(starts)) labels else starts
}

# Which labels to keep so that none overlap.
spaced_out <- function(centres, widths) {
  kept <- logical(length(centres))
  reached <- -Inf
  for (i in order(centres)) {
    kept[i] <- centres[i] - widths[i] / 2 >= reached
    if (kept[i]) {
      reached <- centres[i] + widths[i] / 2
    }
  }
  kept
}

draw_key <- function(left, width, middle, step) {
  bounds <- middle + step * (0:5 - 2.5)
  graphics::rect(left + 0.3 * width, bounds[-6L], left + 0.6 * width, bounds[-1L],
    col = residual_shades, border = ink[["line"]]
  )
  size <- 0.8 * width / line_height(3.4)
  graphics::text(left + 0.95 * width, bounds[2:5], c(-4, -2, 2, 4), cex = size, adj = c(1, 0.5))
}
