# Rows and levels that came with the data and are no cases: totals and headings.

total_words <- c("Sum", "Total", "TOTAL", "total", "Totals", "Grand Total", "Grand total", "All")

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
check_non_case_rows <- function(source) {
  columns <- source$columns
  if (source$rows < 3L || any(lengths(columns, FALSE) != source$rows)) {
    return()
  }
  text <- vapply(columns, is_text, NA, USE.NAMES = FALSE)
  if (any(text)) {
    check_total_labels(columns[text], source)
  }
  if (all(text)) {
    check_repeated_names(columns)
    check_heading(columns, source$rows)
  } else {
    check_sums(columns[!text], last_filled_row(source))
  }
}

last_filled_row <- function(source) {
  last <- source$rows
  while (last > max(1L, source$rows - 100L) && is_blank(.subset(source$columns[[1L]], last)) &&
    are_empty_rows(source$columns, last)) {
    last <- last - 1L
  }
  last
}

check_total_labels <- function(columns, source) {
  # Text is sought near the ends, which in a table typed as counts is all of it.
  reach <- min(source$rows, if (is.null(source$weights)) 20L else 2000L)
  labels <- lapply(columns, function(x) {
    attr(x, "levels") %||% .subset(x, c(seq_len(reach), source$rows + 1L - seq_len(reach)))
  })
  if (all(is.na(match(unlist(labels, use.names = FALSE), total_words)))) {
    return()
  }
  for (j in which(!vapply(columns, inherits, NA, "AsIs"))) {
    for (word in intersect(total_words, labels[[j]])) {
      if (is_total(which(columns[[j]] == word), columns[[j]], columns, source)) {
        bad_column(
          names(columns)[j], "has the value ", quote_values(word), ", which looks like a total of ",
          "the other rows. Drop the totals, or wrap the column in `I()` if that is a category."
        )
      }
    }
  }
}

# Whether the `rows` that have one value of `column` are a last line of totals, or count as much as
# two or more other values do together.
is_total <- function(rows, column, columns, source) {
  counts <- source$weights
  if (identical(rows, last_filled_row(source))) {
    # A last level may have one row of counts, but then lacks no other value.
    if (is.null(counts) || any(vapply(columns, function(x) is_blank(x[rows]), NA))) {
      return(TRUE)
    }
  }
  !is.null(counts) && is_half(sum(counts[rows]), sum(counts)) &&
    length(unique(column[!is_blank(column)])) > 2L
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

# Files that were stacked bring their lines of names along.
check_repeated_names <- function(columns) {
  first <- columns[[1L]]
  name <- names(columns)[1L]
  if (length(columns) < 2L || is.factor(first) && !name %in% attr(first, "levels")) {
    return()
  }
  rows <- if (!inherits(first, "AsIs")) which(first == name)
  has_name <- function(x, name) all(make.names(as.character(x[rows])) == make.names(name))
  # A value such as "smoker" may be its column's name in many cases.
  few <- length(rows) > 0L && length(rows) <= length(first) / 10
  if (few && all(mapply(has_name, columns, names(columns)))) {
    refuse_heading(columns, rows[1L], "it repeats the names")
  }
}

refuse_heading <- function(columns, row, reason) {
  values <- vapply(columns, function(x) as.character(x[row]), "")
  bad_input(
    "Row ", row, " looks like a heading: ", reason, ", ", quote_values(values), ". Drop it, read ",
    "the file with `skip` to pass over a title, or wrap the columns in `I()` if it is a case."
  )
}

# Under a title, the line of names is read as a case, whose values no other case has.
check_heading <- function(columns, rows) {
  for (row in 1:2) {
    is_alone <- function(x, among) sum(.subset(x, among) == .subset(x, row), na.rm = TRUE) == 1L
    repeats <- function(x) !is_alone(x, seq_len(min(rows, 200L))) || !is_alone(x, seq_len(rows))
    if (rows >= 20L && is.na(Position(repeats, columns)) && is_beyond_chance(columns, rows)) {
      refuse_heading(columns, row, "no other row has its values")
    }
  }
}

# Whether a case would be alone in these columns only by a very rare chance.
is_beyond_chance <- function(columns, rows) {
  is_telling <- function(x) {
    among_numbers <- !looks_numeric(x[1L]) && looks_numeric(x)
    !inherits(x, "AsIs") && (among_numbers || length(unique(x)) <= rows / 4)
  }
  # Beside a title, the other columns get made-up names.
  untitled <- is_named_like(rev(names(columns))[1L], "^(X|X[.][0-9]+|[.]{3}[0-9]+)$")
  rows^sum(vapply(columns, is_telling, NA)) >= if (untitled) 400 else 1e5
}
