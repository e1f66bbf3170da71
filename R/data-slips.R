# The marks that reading a file leaves on data. None may change a fit unseen.

bad_column <- function(name, ...) bad_input(format_names(name), " ", ..., variables = name)

quote_values <- function(values) join_words(shorten(encodeString(values, quote = "\""), 4L))

trim <- function(text) trimws(text, whitespace = "[\\h\\v]")

is_blank <- function(x) {
  if (is.character(x) || is.factor(x)) {
    text <- as.character(x)
    return(is.na(text) | !grepl("\\S", text, useBytes = TRUE))
  }
  if (is.atomic(x)) is.na(x) else logical(length(x))
}

are_empty_rows <- function(columns, rows) {
  Reduce(`&`, lapply(columns, function(column) is_blank(column[rows])))
}

# A separator at the end of each line reads as one more column, with a made-up name.
drop_empty_tail <- function(columns) {
  last <- length(columns)
  is_empty <- function(j) {
    is.logical(columns[[j]]) && all(is.na(columns[[j]])) &&
      grepl("^(|X|X[.][0-9]+|[XV][0-9]+|[.]{3}[0-9]+)$", names(columns)[j] %||% "")
  }
  while (last > 1L && is_empty(last)) {
    last <- last - 1L
  }
  if (last < length(columns)) columns[seq_len(last)] else columns
}

number_pattern <- "^[-+]?([0-9][0-9.,' ]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?$"

looks_numeric <- function(column) {
  if (is.character(column) || is.factor(column)) {
    text <- as.character(utils::head(column, 1000L))
    text <- trim(text[!is_blank(text) & validEnc(text)])
    return(length(text) > 0L && mean(grepl(number_pattern, text)) >= 0.5)
  }
  is.numeric(column)
}

refuse_numbers_as_text <- function(column, name) {
  text <- unique(as.character(column))
  text <- trim(text[!is_blank(text) & validEnc(text)])
  odd <- text[is.na(suppressWarnings(as.double(text)))]
  bad_column(
    name, "holds numbers that were read as text",
    if (length(odd)) paste0(", because of values such as ", quote_values(utils::head(odd, 3L))),
    ". ",
    if (any(grepl("[0-9],[0-9]", odd))) {
      "For a decimal comma, read the file with `read.csv2()` or `dec = \",\"`."
    } else if (length(odd)) {
      "If these mark missing values, give them as `na.strings` when you read the file."
    } else {
      "Convert it with `as.numeric(as.character())`."
    }
  )
}

# Whether any label needs `clean_labels()`. It looks at those of all the columns at once.
any_suspect_labels <- function(labels) {
  labels <- unique.default(labels)
  anyNA(labels) || !all(validEnc(labels)) ||
    any(grepl("^\\W|\\W$|^$|^(NA|N/A|NaN|NULL)$|;|\t|\\d[.,]\\d", labels, perl = TRUE)) ||
    anyDuplicated.default(tolower(labels)) > 0L
}

# The labels without their surrounding spaces, and NA for those that stand for no value.
clean_labels <- function(labels, name) {
  if (!all(validEnc(labels))) {
    bad_column(
      name, "holds text that is not valid in its encoding, such as ",
      quote_values(labels[!validEnc(labels)][1L]), ". Name the file's encoding when you read it."
    )
  }
  clean <- trim(labels)
  blank <- !is.na(clean) & !nzchar(clean)
  clean[blank | clean == "NA" & labels != "NA"] <- NA
  levels <- unique(clean[!is.na(clean)])
  if (any(blank) && length(levels) == 1L) {
    bad_column(
      name, "is either blank or ", quote_values(levels), ", so a blank could be an answer or a ",
      "missing value. Replace the blanks with a word, or with NA."
    )
  }
  check_missing_marks(levels, name)
  folded <- tolower(levels)
  if (anyDuplicated(folded)) {
    bad_column(
      name, "has levels that differ only by case: ",
      quote_values(levels[folded == folded[anyDuplicated(folded)]]),
      ". Merge them with `tolower()`, or wrap it in `I()` if they are different."
    )
  }
  clean
}

check_missing_marks <- function(levels, name) {
  marks <- toupper(levels) %in% c(".", "?", "-", "NA", "N/A", "#N/A", "NAN", "NULL")
  among_numbers <- any(marks) && !all(marks) && all(grepl(number_pattern, levels[!marks]))
  if (among_numbers || any(levels == ".")) {
    bad_column(
      name, "has the value ", quote_values(if (among_numbers) levels[marks] else "."),
      ", which looks like a mark for missing values. Give it as `na.strings` when you read the ",
      "file, or wrap the column in `I()` if it is a category."
    )
  }
}

refuse_identifier <- function(name) {
  bad_column(
    name, "looks like an identifier or a row number. Leave it out of the data, or wrap it in ",
    "`I()` if it is a variable."
  )
}

identifier_names <- paste0(
  "(^|[._ ])(?i:id|key|no|nr|num)$|[a-z]I[Dd]$|^(?i:id)[._ ]|^(X|X[.]1|[.]{3}1|Unnamed.*)$|",
  "^(?i:row.*|index|obs|case|record|serial|seqn|subj(ect)?|patient|participant|respondent)(?i:id)?$"
)

# Numbers are identifiers if no two are equal and the name says so, or if they count many rows.
check_numeric_identifiers <- function(columns) {
  named <- grepl(identifier_names, names(columns), perl = TRUE, useBytes = TRUE)
  for (j in union(which(named), 1L)) {
    column <- columns[[j]]
    start <- .subset(column, seq_len(min(length(column), 1000L)))
    start <- start[!is.na(start)]
    if (inherits(column, "AsIs") || length(start) < 3L || any(start != round(start))) {
      next
    }
    counts_rows <- length(start) >= 30L && start[1L] %in% 0:1 && all(diff(start) == 1) &&
      !grepl("^.$|time|day|week|month|year|dose|age", tolower(names(columns)[j]))
    if (counts_rows || named[j] && !anyDuplicated(start)) {
      refuse_identifier(names(columns)[j])
    }
  }
}

# Checks the categorical variables that the model does not name, but takes in with the rest.
check_unnamed_categories <- function(data, columns, unnamed, rows) {
  sizes <- lengths(data$levels, FALSE)
  for (name in intersect(data$variables[sizes >= max(4L, 0.9 * rows)], unnamed)) {
    distinct <- length(unique(level_codes(data, name))) >= 0.9 * rows
    is_only <- length(columns) == 1L && !is.null(data$weights)
    telling <- rows >= 12L || grepl(identifier_names, name, perl = TRUE)
    if (distinct && telling && !is_only && !inherits(columns[[name]], "AsIs")) {
      refuse_identifier(name)
    }
  }
  if (length(columns) == 1L && all(grepl("[;\t]", data$levels[[1L]]))) {
    bad_column(
      unnamed, "holds whole lines, such as ", quote_values(data$levels[[1L]][1L]),
      ". Read the file with its own separator, as `read.csv2()` does for semicolons."
    )
  }
  check_copies(columns, unnamed)
}

# `read.csv()` calls a second column `a` `a.1`, and readr calls the two `a...1` and `a...2`.
check_copies <- function(columns, unnamed) {
  stems <- sub("([.]|[.]{3})[0-9]+$", "", names(columns))
  for (j in which(duplicated(stems) & names(columns) %in% unnamed)) {
    first <- match(stems[j], stems)
    if (identical(columns[[j]], columns[[first]])) {
      bad_column(
        names(columns)[j], "is a second copy of ", format_names(names(columns)[first]),
        ". Leave it out."
      )
    }
  }
}

# With a row for each cell, a column `n` is most likely the counts, but only the user knows.
check_unused_counts <- function(source, named) {
  names <- names(source$columns)
  suspects <- which(names %in% count_names & !names %in% named)
  for (j in suspects[vapply(source$columns[suspects], is.numeric, NA)]) {
    others <- Filter(is.atomic, source$columns[-j])
    filled <- which(!is.na(source$columns[[j]]))
    repeats <- function(rows) anyDuplicated(list2DF(lapply(others, .subset, rows))) > 0L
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
