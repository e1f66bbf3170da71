# The levels and codes of a categorical column. Rust finds the distinct values, and R looks at
# those alone.

# `strict = FALSE` is for callers that only match labels, or ask which values are missing.
encode_categories <- function(columns, counted = FALSE, strict = TRUE) {
  levels <- lapply(columns, attr, "levels")
  recoded <- which(!are_clean_factors(columns, levels))
  if (length(recoded)) {
    for (j in recoded[vapply(columns[recoded], typeof, "") %in% c("complex", "raw")]) {
      bad_column(names(columns)[j], "is of type ", typeof(columns[[j]]), ". Make it a factor.")
    }
    found <- rust(wrap__encode_columns, columns[recoded])
    read <- function(column, name, first) {
      column_levels(column, name, first, if (counted) Inf else length(column), strict)
    }
    parts <- Map(read, columns[recoded], names(columns)[recoded], found$first)
    levels[recoded] <- lapply(parts, `[[`, "levels")
    columns[recoded] <- rust(wrap__recode_columns, found$codes, lapply(parts, `[[`, "codes"))
  }
  list(variables = names(columns), levels = levels, columns = columns)
}

# Whether each column is a factor whose codes can be used as they are.
are_clean_factors <- function(columns, levels) {
  clean <- vapply(columns, is.factor, NA, USE.NAMES = FALSE)
  if (any(clean) && any_suspect_labels(as.character(unlist(levels[clean], use.names = FALSE)))) {
    unchanged <- function(labels) {
      !any_suspect_labels(labels) || !anyNA(labels) &&
        identical(tryCatch(clean_labels(labels, ""), closedform_error = identity), labels)
    }
    distinct <- unique(levels[clean])
    for (labels in distinct[!vapply(distinct, unchanged, NA)]) {
      clean <- clean & !vapply(levels, identical, NA, labels)
    }
  }
  clean
}

# The `levels` of a column, and the `codes` of the values in rows `first`.
column_levels <- function(column, name, first, cases, strict) {
  strict <- strict && !inherits(column, "AsIs")
  values <- distinct_values(column, first)
  if (is.factor(column)) {
    labels <- text_labels(levels(column), name, strict, inherits(column, "AsIs"))
    levels <- unique(labels[!is.na(labels)])
    return(list(levels = levels, codes = match(labels, levels)[values]))
  }
  value_labels <- if (inherits(column, "haven_labelled")) attr(column, "labels")
  if (strict && is.numeric(values)) {
    check_codes(unique(values[!is.na(values) & !values %in% value_labels]), name, cases)
  }
  if (is.character(values)) {
    values <- text_labels(values, name, strict, inherits(column, "AsIs"))
    check_text_codes(values[!is.na(values)], name, strict && is.null(value_labels))
  }
  sorted <- sort(unique(values[!is.na(values)]))
  levels <- format_values(sorted)
  if (length(value_labels)) {
    labelled <- match(sorted, value_labels, nomatch = 0L)
    levels[labelled > 0L] <- names(value_labels)[labelled]
  }
  list(levels = make.unique(levels), codes = match(unclass(values), unclass(sorted)))
}

# The values in some rows, as plain numbers, text or dates, with NA for any that is missing.
distinct_values <- function(column, rows) {
  values <- .subset(column, rows)
  if (is.factor(column)) {
    values <- as.integer(values)
    return(replace(values, values < 1L, NA))
  }
  if (inherits(column, "integer64")) {
    text <- as.character(as_integer64(values))
    numbers <- as.double(text)
    return(if (all(abs(numbers) < 2^53, na.rm = TRUE)) numbers else text)
  }
  if (inherits(column, c("Date", "POSIXct"))) {
    class <- setdiff(class(column), "AsIs")
    return(structure(unname(values), class = class, tzone = attr(column, "tzone")))
  }
  blank_user_missing(as.vector(values), column)
}

format_values <- function(values) {
  if (is.numeric(values) && all(is.finite(values) & values == round(values))) {
    return(formatC(values + 0, format = "f", digits = 0))
  }
  as.character(values)
}

text_labels <- function(labels, name, strict, literal) {
  if (literal || !any_suspect_labels(labels)) {
    return(labels)
  }
  if (strict) {
    return(clean_labels(labels, name))
  }
  valid <- validEnc(labels)
  labels[valid] <- trim(labels[valid])
  replace(labels, !nzchar(labels), NA)
}

# Whole numbers are codes if they are few, or if they run 1, 2, 3, ... with many cases each.
check_codes <- function(values, name, cases) {
  count <- length(values)
  if (!count) {
    return()
  }
  whole <- all(is.finite(values) & values == round(values))
  numbered <- min(values) %in% 0:1 && max(values) <= 1.25 * count
  if (whole && numbered && count > 10L && count >= 0.9 * cases) {
    refuse_identifier(name)
  }
  if (!whole || count > 10L && count > cases / 2 || count > 20L && !numbered) {
    bad_column(
      name, "looks like a measurement: it has ", count_of(count, "distinct value"),
      if (!whole) ", not all whole numbers",
      ". Group it with `cut()`, make it a `factor()` if each value is a category, or use ",
      "`family = \"gaussian\"` or `\"mixed\"`."
    )
  }
}

# Text such as "1,5" or "2.25" is a measurement that was not read as one.
check_text_codes <- function(values, name, strict) {
  if (strict && length(values) > 10L && all(grepl(number_pattern, values)) &&
    any(grepl("[0-9][.,][0-9]", values))) {
    bad_column(
      name, "looks like a measurement that was read as text, with values such as ",
      quote_values(values[1:3]), ". Read it as numbers (`read.csv2()` takes a decimal comma), or ",
      "make it a `factor()` if each value is a category."
    )
  }
}
