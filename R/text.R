# Pieces of messages and printed output. Users' names are only ever pasted, never used as formats.

symbol <- function(name) {
  forms <- switch(name,
    independent = c("\u22a5", "_||_"),
    g2 = c("G\u00b2", "G^2"),
    x2 = c("X\u00b2", "X^2"),
    chi2 = c("\u03c7\u00b2", "chi-squared"),
    empty = c("\u2205", "{}")
  )
  forms[if (l10n_info()[["UTF-8"]]) 1L else 2L]
}

# The first few words, and the number of the rest.
shorten <- function(words, most, total = length(words)) {
  if (total <= most) {
    return(words)
  }
  c(words[seq_len(most - 1L)], paste("...", format_count(total - most + 1L), "more"))
}

join_words <- function(words, conjunction = "and") {
  last <- length(words)
  if (last < 2L) {
    return(words)
  }
  paste(paste(words[-last], collapse = ", "), conjunction, words[last])
}

format_names <- function(names, conjunction = "and") {
  shown <- as.character(utils::head(names, 10L))
  shown <- paste0("`", ifelse(is_readable(shown), shown, encodeString(shown)), "`")
  if (length(names) > 10L) {
    shown[10L] <- paste(format_count(length(names) - 9L), "more")
  }
  join_words(shown, conjunction)
}

format_members <- function(names, most = 12L, separator = ", ") {
  paste(shorten(names, most), collapse = separator)
}

format_set <- function(names) paste0("{", format_members(names, 30L), "}")

format_cycle <- function(names) paste(c(shorten(names, 30L), names[1L]), collapse = " - ")

# Text such as "a=1, b=2" for each cell of a table with these `levels`, over those `shown`.
format_cells <- function(levels, shown = names(levels)) {
  codes <- arrayInd(seq_len(prod(lengths(levels))), lengths(levels))
  label <- function(j) paste0(names(levels)[j], "=", levels[[j]])[codes[, j]]
  do.call(paste, c(lapply(match(shown, names(levels)), label), sep = ", "))
}

format_count <- function(x) {
  if (!is.finite(x)) {
    return("more than 1e308")
  }
  # Tests put their counts in words at once, and `format()` takes longer than they do.
  if (abs(x) < 1e9 && x == round(x)) {
    digits <- sprintf("%.0f", x + 0)
    return(if (abs(x) < 1000) digits else gsub("(?=(\\d{3})+$)\\B", ",", digits, perl = TRUE))
  }
  if (x >= 1e15) format(x, digits = 3) else format(x, big.mark = ",", scientific = FALSE)
}

format_number <- function(x, digits = 2L) sprintf("%.*f", digits, x)

count_of <- function(count, noun, plural = paste0(noun, "s")) {
  paste(format_count(count), if (count == 1) noun else plural)
}

# Prints `pieces` after a label, breaking lines between pieces only.
cat_field <- function(label, pieces, separator = " ") {
  room <- max(20L, getOption("width") - nchar(label))
  lines <- character()
  for (piece in pieces) {
    last <- length(lines)
    longer <- paste(lines[last], piece, sep = separator)
    if (last && isTRUE(nchar(longer, "width", allowNA = TRUE) <= room)) {
      lines[last] <- longer
    } else {
      lines <- c(lines, piece)
    }
  }
  margin <- c(label, rep(strrep(" ", nchar(label)), length(lines) - 1L))
  writeLines(paste0(margin, lines))
}

cat_text <- function(..., label = "") {
  text <- paste0(...)[1L]
  cat_field(label, strsplit(if (validEnc(text)) text else encodeString(text), " ", TRUE)[[1L]])
}

# Prints the top left corner of a large matrix, and says so.
print_corner <- function(x, digits, most = 12L, where = NULL) {
  shown <- if (is.matrix(x)) {
    x[seq_len(min(nrow(x), most)), seq_len(min(ncol(x), most)), drop = FALSE]
  } else {
    utils::head(x, most)
  }
  print(shown, digits = digits)
  if (length(shown) < length(x)) {
    cat("... and more", if (!is.null(where)) paste0(", in `", where, "`"), "\n", sep = "")
  }
}
