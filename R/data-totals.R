# Rows and levels that came with the data and are no cases: totals and headings.

total_words <- c("Sum", "Total", "TOTAL", "total", "Totals", "Grand Total", "Grand total")

is_half <- function(part, whole, tolerance = 1e-9) {
  part != 0 & abs(2 * part - whole) <= tolerance * abs(part)
}

# The totals that `addmargins()` adds would count each case again.
check_totals <- function(table, levels) {
  if (all(is.na(match(total_words, unlist(levels, use.names = FALSE))))) {
    return()
  }
  for (j in which(lengths(levels) > 2L)) {
    sums <- as.vector(marginSums(array(table, lengths(levels)), j))
    total <- levels[[j]] %in% total_words & is_half(sums, sum(sums))
    if (any(total)) {
      bad_column(
        names(levels)[j], "has a level ", quote_values(levels[[j]][total]), " that is the total ",
        "of the others. Give the table without its margins, or wrap it in `I()`."
      )
    }
  }
}

# Every column is looked at, since such a row counts though the model does not name its label.
check_stray_rows <- function(source) {
  columns <- source$columns
  if (source$rows < 3L || any(lengths(columns, FALSE) != source$rows)) {
    return()
  }
  is_text <- vapply(columns, function(x) is.character(x) || is.factor(x), NA, USE.NAMES = FALSE)
  check_total_labels(columns[is_text], source)
  if (all(is_text)) {
    check_heading(columns, source$rows)
  } else {
    check_sums(columns[!is_text], source$rows)
  }
}

check_total_labels <- function(columns, source) {
  last_text <- function(x) {
    value <- .subset2(x, source$rows)
    if (is.character(value)) value else c(attr(x, "levels")[value], "")[1L]
  }
  last <- vapply(columns, last_text, "", USE.NAMES = FALSE)
  for (j in which(last %in% total_words)) {
    rows <- which(columns[[j]] == last[j])
    counts <- source$weights
    # A level may have one row, as in a table of one variable, but then lacks no other value.
    is_total <- length(rows) == 1L && (is.null(counts) || any(is_blank(last))) ||
      !is.null(counts) && is_half(sum(counts[rows]), sum(counts))
    if (is_total && !inherits(columns[[j]], "AsIs")) {
      bad_column(
        names(columns)[j], "ends in ", quote_values(last[j]), ", which looks like a total of the ",
        "other rows. Drop the totals, or wrap the column in `I()` if that is a category."
      )
    }
  }
}

# A last row of sums, where its label has been left out.
check_sums <- function(columns, rows) {
  sums <- 0L
  for (x in columns) {
    last <- if (is.numeric(x) && !is.object(x)) x[rows] else NA
    if (is.na(last)) {
      next
    }
    # The first rows settle it for nearly any other data. A sum may have been rounded for show.
    stands_out <- all(abs(x[seq_len(min(rows - 1L, 50L))]) < abs(last), na.rm = TRUE)
    if (!stands_out || !isTRUE(is_half(last, sum(as.double(x), na.rm = TRUE), 1e-4))) {
      return()
    }
    sums <- sums + 1L
  }
  if (sums > 1L && rows > 5L) {
    bad_input(
      "The last row holds the sum of the others in each numeric column. Drop it, or wrap the ",
      "columns in `I()` if it is a case."
    )
  }
}

# Under a title, the line of names is read as a case, whose values no other case has.
check_heading <- function(columns, rows) {
  for (row in 1:2) {
    is_alone <- function(x, among) sum(.subset(x, among) == .subset(x, row), na.rm = TRUE) == 1L
    repeats <- function(x) !is_alone(x, seq_len(min(rows, 200L))) || !is_alone(x, seq_len(rows))
    if (rows >= 20L && is.na(Position(repeats, columns)) && is_beyond_chance(columns, rows)) {
      values <- vapply(columns, function(x) as.character(x[row]), "")
      bad_input(
        "Row ", row, " looks like a heading: no other row has its values, ", quote_values(values),
        ". Read the file with `skip` to pass over the lines above the names, or wrap the columns ",
        "in `I()` if it is a case."
      )
    }
  }
}

# Whether a case would be alone in these columns only by a very rare chance.
is_beyond_chance <- function(columns, rows) {
  is_telling <- function(x) {
    among_numbers <- !looks_numeric(x[1L]) && looks_numeric(x)
    !inherits(x, "AsIs") && (among_numbers || length(unique(x)) <= rows / 4)
  }
  rows^sum(vapply(columns, is_telling, NA)) >= 1e5
}
