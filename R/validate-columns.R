# Columns that came with the data and are no variables: identifiers, copies and counts.

refuse_identifier <- function(name) {
  bad_column(
    name, "looks like an identifier or a row number. Leave it out of the data, or wrap it in ",
    "`I()` if it is a variable."
  )
}

# The first say so outright. The others may be measurements, as `NO` and `index` can be.
plain_identifier_names <- paste0(
  "(^|[._ ])(?i:id)$|[a-z]I[Dd]$|^(?i:id)[._ ]|^(?i:seqn|(subj(ect)?|patient|participant|",
  "respondent)(id)?)$"
)
identifier_names <- paste0(
  plain_identifier_names, "|(^|[._ ])(?i:key|no|nr|num)$|^(X|X[.]1|[.]{3}1|Unnamed.*)$|",
  "^(?i:(row[._ ]?(names?|num|number)?|index|obs|case|record|serial)(id)?)$"
)

is_named_like <- function(names, pattern) grepl(pattern, names, perl = TRUE, useBytes = TRUE)

# Whole numbers are identifiers if the name says so, or if they count many rows.
check_numeric_identifiers <- function(columns) {
  firsts <- vapply(columns, .subset, 0, 1L, USE.NAMES = FALSE)
  if (!anyNA(firsts) && all(firsts != round(firsts))) {
    return()
  }
  names <- names(columns)
  # `read.csv()` calls row numbers `X`, and data.table `V1`, but these may have companions.
  named <- is_named_like(names, identifier_names) & !(names == "X" & "Y" %in% names)
  made_up <- names == "V1" & sum(is_named_like(names, "^V[0-9]+$")) == 1L
  from_one <- vapply(columns, function(x) .subset(x, 1L) %in% 0:1 && .subset(x, 2L) %in% 1:2, NA)
  for (j in which(named | from_one | made_up)) {
    start <- .subset(columns[[j]], seq_len(min(length(columns[[j]]), 1000L)))
    start <- start[!is.na(start)]
    name <- if (made_up[j]) "" else names[j]
    if (!inherits(columns[[j]], "AsIs") && are_identifiers(start, name, named[j])) {
      refuse_identifier(names[j])
    }
  }
}

are_identifiers <- function(numbers, name, named) {
  if (length(numbers) < 3L || any(numbers != round(numbers))) {
    return(FALSE)
  }
  if (named) {
    return(!anyDuplicated(numbers) || is_named_like(name, plain_identifier_names))
  }
  # Row numbers skip where rows were dropped.
  steps <- diff(numbers)
  length(numbers) >= 30L && isTRUE(all(if (nzchar(name)) steps == 1 else steps > 0)) &&
    !is_named_like(name, "(?i)^[a-z][0-9]*$|time|trend|day|week|month|year|period|dose|age")
}

# Checks the categorical variables that the model does not name, but takes in with the rest.
check_unnamed_categories <- function(data, columns, unnamed, rows) {
  if (length(columns) == 1L) {
    check_whole_lines(data$levels[[1L]], unnamed)
  }
  # The one variable of a table of counts has a level in each row.
  if (length(columns) > 1L || is.null(data$weights)) {
    check_category_identifiers(data, columns, unnamed, rows)
  }
  check_copies(columns, unnamed)
}

# Categories are identifiers if nearly every row has its own, or if they are many and named so.
check_category_identifiers <- function(data, columns, unnamed, rows) {
  sizes <- lengths(data$levels, FALSE)
  outright <- sizes > 20L
  if (any(outright)) {
    outright[outright] <- is_named_like(data$variables[outright], plain_identifier_names)
  }
  for (j in which((outright | sizes >= max(4L, rows / 20)) & data$variables %in% unnamed)) {
    name <- data$variables[j]
    codes <- level_codes(data, j)
    distinct <- sum(tabulate(codes, sizes[j]) > 0L)
    least <- if (is_named_like(name, identifier_names)) 4L else 12L
    enough <- min(max(least, 0.9 * (rows - sum(is.na(codes)))), if (outright[j]) 21L)
    if (distinct >= enough && !inherits(columns[[name]], "AsIs")) {
      refuse_identifier(name)
    }
  }
}

# `read.csv()` calls a second column `a` `a.1`, and readr calls the two `a...1` and `a...2`.
check_copies <- function(columns, unnamed) {
  if (!any(grepl(".", names(columns), fixed = TRUE, useBytes = TRUE))) {
    return()
  }
  names <- sub("[.]{3}[0-9]+$", "", names(columns))
  firsts <- pmin(match(names, names), match(sub("[.][0-9]+$", "", names), names), na.rm = TRUE)
  for (j in which(firsts < seq_along(names) & names(columns) %in% unnamed)) {
    if (identical(columns[[j]], columns[[firsts[j]]])) {
      bad_column(
        names(columns)[j], "is a second copy of ", format_names(names(columns)[firsts[j]]),
        ". Leave it out."
      )
    }
  }
}

# With a row for each cell, a column `n` is most likely the counts, but only the user knows.
check_unused_counts <- function(source, named) {
  names <- names(source$columns)
  for (j in without(which(names %in% count_names), match(named, names))) {
    if (!is.numeric(source$columns[[j]])) {
      next
    }
    others <- Filter(is.atomic, source$columns[-j])
    filled <- which(!is.na(source$columns[[j]]))
    repeats <- function(rows) anyDuplicated(new_frame(lapply(others, .subset, rows))) > 0L
    if (length(others) && !repeats(utils::head(filled, 1000L)) && !repeats(filled)) {
      bad_column(
        names[j], "looks like counts, as each row is a different cell. If it is, pass `weights = ",
        deparse(as.name(names[j]), backtick = TRUE), "`. If each row is one case, pass ",
        "`weights = 1`."
      )
    }
  }
}

count_names <- local({
  words <- c("n", "count", "counts", "freq", "frequency")
  c(words, toupper(words), "Count", "Counts", "Frequency")
})
