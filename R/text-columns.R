# Text that is set in columns or boxes, where a long name has to give way.

# Cuts the middle out of what is longer than `most` characters, as names often differ at the end.
clip_text <- function(text, most) {
  text[!validEnc(text)] <- encodeString(text[!validEnc(text)])
  size <- nchar(text)
  long <- size > most
  tail <- (most - 2L) %/% 2L
  text[long] <- paste0(
    substr(text[long], 1L, most - 2L - tail), "..", substring(text[long], size[long] - tail + 1L)
  )
  text
}

# Prints a named list of text columns: the first `left` of them flush left, and clipped so that the
# lines fit. `total` is the number of rows, shown or not.
cat_columns <- function(columns, left = 1L, total = length(columns[[1L]])) {
  rows <- length(columns[[1L]])
  rest <- if (total > rows) paste("...", format_count(total - rows), "more")
  columns <- Map(function(title, text) enc2native(c(title, text)), names(columns), columns)
  widths <- vapply(columns, function(text) max(nchar(clip_text(text, Inf), "width")), 0)
  while (sum(widths + 2L) > getOption("width") && max(widths[seq_len(left)]) > 20L) {
    widest <- which.max(widths[seq_len(left)])
    widths[widest] <- max(20L, min(widths[widest] - 1L, getOption("width")))
  }
  sides <- ifelse(seq_along(columns) <= left, "left", "right")
  set <- function(text, width, side) format(clip_text(text, width), justify = side)
  lines <- do.call(paste, c(unname(Map(set, columns, widths, sides)), sep = "  "))
  writeLines(paste0("  ", c(trimws(lines, "right"), rest)))
}

# How many cases a result used, and how many it left out.
format_cases <- function(used, omitted) {
  paste0(
    count_of(used, "case"), " used; ",
    if (omitted > 0) count_of(omitted, "incomplete case") else "none", " left out"
  )
}
