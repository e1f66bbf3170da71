# What every plot shares: a page measured in inches, its colours and its labels.

# Told apart in the common kinds of colour blindness.
ink <- c(
  text = "#1A1A1A", line = "#6B6B6B", faint = "#ABABAB", plain = "#FFFFFF", shaded = "#DDDDDD",
  blue = "#0072B2", light_blue = "#CFE5F3", red = "#D55E00", light_red = "#FADFC9"
)

# Starts a plot, and calls `draw` with its width and height in inches, which are also its
# coordinates. Only what is set here is put back, so that plots can share a page under `mfrow`.
with_page <- function(main, caption, draw) {
  if (!is.null(main) && !is_string(main) && !is.language(main)) {
    bad_input("`main` must be NULL or one string.")
  }
  before <- graphics::par(c("mar", "xpd", "usr", "xaxp", "yaxp", "xlog", "ylog"))
  on.exit(graphics::par(before[c("mar", "xpd", "xlog", "ylog", "usr", "xaxp", "yaxp")]))
  graphics::par(mar = rep(0, 4L), xpd = NA)
  graphics::plot.new()
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush(), add = TRUE)
  page <- graphics::par("pin")
  margin <- 0.02 * min(page)
  room <- page - 2 * margin
  lines <- wrap_caption(caption, room[1L], 0.8)
  caption_size <- min(0.8, 0.2 * room[2L] / (line_height() * length(lines)))
  below <- margin + line_height(caption_size) * (length(lines) + 0.4 * (length(lines) > 0L))
  above <- margin + if (is.null(main)) 0 else min(line_height(1.6), 0.15 * room[2L])
  graphics::plot.window(c(0, page[1L]) - margin, c(0, page[2L]) - below, xaxs = "i", yaxs = "i")
  extent <- c(room[1L], page[2L] - below - above)
  if (!is.null(main)) {
    size <- min(1.1, 0.9 * room[1L] / text_width(main))
    graphics::text(extent[1L] / 2, extent[2L] + above / 2, main, cex = size, font = 2L)
  }
  if (length(lines)) {
    heights <- margin - below + line_height(caption_size) * (rev(seq_along(lines)) - 0.5)
    graphics::text(extent[1L] / 2, heights, lines, cex = caption_size, col = ink[["text"]])
  }
  invisible(draw(extent))
}

line_height <- function(size = 1) size * graphics::par("cin")[2L] * graphics::par("cex")

text_width <- function(text, size = 1) graphics::strwidth(text, "inches", cex = size)

wrap_caption <- function(sentences, width, size) {
  text <- clip_text(paste(sentences, collapse = " "), 600L)
  if (!nzchar(text)) {
    return(character())
  }
  strwrap(text, max(10, 0.9 * nchar(text) * width / text_width(text, size)))
}

# Breaks each name into at most three short lines, at a separator where it can.
wrap_names <- function(names, width = 14L) {
  names <- clip_text(names, 3L * width)
  long <- nchar(names) > width
  piece <- paste0(".{1,", width, "}$|.{", width %/% 2L, ",", width - 1L, "}[ _.,-]|.{", width, "}")
  pieces <- regmatches(names[long], gregexpr(piece, names[long], perl = TRUE))
  names[long] <- vapply(pieces, function(lines) paste(trimws(lines), collapse = "\n"), "")
  names
}

# A label for each set: short names on one line, and long ones one under another.
set_labels <- function(sets, variables) {
  terms <- clip_text(format_terms(sets, variables), Inf)
  stacked <- function(set) format_members(clip_text(utils::head(set, 1e4), 24L), 5L, "\n")
  long <- nchar(terms) > 14L
  terms[long] <- vapply(sets[long], stacked, "")
  replace(terms, !nzchar(terms), "{}")
}

format_shown <- function(shown, total, noun, plural = paste0(noun, "s")) {
  if (shown < total) paste0("Shown: ", shown, " of ", count_of(total, noun, plural), ".")
}

check_drawable <- function(most) {
  check_count(most, 2)
  check_limit(most, 300, "`most` is too large for a readable plot", "were asked for", "Lower it.")
}
