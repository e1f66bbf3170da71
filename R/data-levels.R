# The levels and codes of a categorical column. Rust finds the distinct values, and R looks at
# those alone.

# `strict = FALSE` is for callers that only match labels, or ask which values are missing.
encode_categories <- function(columns, counted = FALSE, strict = TRUE) {
  levels <- lapply(columns, attr, "levels")
  clean <- are_clean_factors(columns, levels)
  if (!all(clean)) {
    recoded <- which(!clean)
    for (j in recoded[vapply(columns[recoded], typeof, "") %in% c("complex", "raw")]) {
      bad_column(names(columns)[j], "is of type ", typeof(columns[[j]]), ". Make it a factor.")
    }
    found <- rust(wrap__encode_columns, columns[recoded])
    read <- function(column, name, first) {
      column_levels(column, name, first, if (counted) Inf else length(column), strict)
    }
    parts <- Map(read, columns[recoded], names(columns)[recoded], found$first)
    levels[recoded] <- lapply(parts, `[[`, "levels")
    columns[recoded] <- rust(wrap__finish_codes, found$codes, lapply(parts, `[[`, "codes"))
  }
  list(variables = names(columns), levels = levels, columns = columns)
}

# Whether each column is a factor whose codes can be used as they are.
are_clean_factors <- function(columns, levels) {
  clean <- vapply(columns, is.factor, NA, USE.NAMES = FALSE)
  if (any(clean) && any_suspect_labels(as.character(unlist(levels[clean], use.names = FALSE)))) {
    distinct <- unique(levels[clean])
    for (labels in distinct[!vapply(distinct, are_clean_labels, NA)]) {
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
    labels <- text_labels(levels(column), name, strict, inherits(column, "AsIs"), values)
    levels <- unique(labels[!is.na(labels)])
    return(list(levels = levels, codes = match(labels, levels)[values]))
  }
  value_labels <- if (inherits(column, "haven_labelled")) attr(column, "labels")
  if (strict && is.numeric(values)) {
    check_codes(new_profile(profile_values(values[!values %in% value_labels])), name, cases)
    marks <- value_labels[names(value_labels) %in% in_any_case("Missing")]
    if (length(marks)) {
      check_value_labels(values[values %in% marks], marks, name)
    }
  }
  if (is.character(values)) {
    values <- text_labels(values, name, strict, inherits(column, "AsIs"))
    check_text_codes(values[!is.na(values)], name, strict && is.null(value_labels))
  }
  sorted <- unique(values[!is.na(values)])
  sorted <- if (!is.character(sorted) || all(is_readable(sorted))) sort(sorted) else sorted
  levels <- label_values(sorted, value_labels)
  list(levels = levels, codes = match(unclass(values), unclass(sorted)))
}

# Values that share a label stay apart, under the same names whichever of them occur.
label_values <- function(values, value_labels) {
  levels <- format_values(values)
  value_labels <- value_labels[!is_blank(names(value_labels))]
  if (length(value_labels)) {
    labelled <- match(values, value_labels, nomatch = 0L)
    clashes <- labelled == 0L & levels %in% names(value_labels)
    levels[clashes] <- paste(levels[clashes], "(unlabelled)")
    levels[labelled > 0L] <- make.unique(names(value_labels))[labelled]
  }
  if (anyDuplicated(levels)) make.unique(levels) else levels
}

# The levels that some values would be in a column, for an argument that names levels.
value_levels <- function(values, name) {
  if (is.character(values) && !is.object(values)) {
    return(values)
  }
  data <- encode_categories(`names<-`(list(values), name), strict = FALSE)
  data$levels[[1L]][level_codes(data, 1L)]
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

# A value's label does not depend on the other values, so new data match a fit's levels.
format_values <- function(values) {
  if (inherits(values, "POSIXct")) {
    return(sub(" 00:00:00$", "", format(values, "%Y-%m-%d %H:%M:%S")))
  }
  labels <- as.character(values)
  if (is.numeric(values)) {
    whole <- is.finite(values) & values == round(values)
    labels[whole] <- sprintf("%.0f", values[whole] + 0)
  }
  labels
}

# `used` are the codes that occur, if the labels are a factor's.
text_labels <- function(labels, name, strict, literal, used = NULL) {
  if (literal || !any_suspect_labels(labels)) {
    return(labels)
  }
  if (strict) {
    check_labels(labels[used %||% TRUE], name, declared = !is.null(used))
  }
  bare_labels(labels)
}

# Whole numbers are codes if they are few, or if they run 1, 2, 3, ... with many cases each.
check_codes <- function(found, name, cases) {
  count <- found$values
  whole <- found$whole
  numbered <- found$least %in% 0:1 && found$greatest <= 1.25 * count
  if (!whole || count > max(10, min(cases / 2, if (!numbered) 20))) {
    bad_column(
      name, "looks like a measurement: it has ", count_of(count, "distinct value"),
      if (!whole) ", not all whole numbers",
      ". Group it with `cut()`, make it a `factor()` if each value is a category, or model it as ",
      "a number, as `decomposable_mle()` does with `family = \"gaussian\"` or `\"mixed\"`."
    )
  }
}

# Text such as "2.25" is a measurement that was not read as one.
check_text_codes <- function(values, name, strict) {
  many_numbers <- strict && length(values) > 10L && all(grepl(number_pattern, values))
  if (many_numbers && any(grepl("^[^.,]*[0-9][.,][0-9]+[^.,]*$", values))) {
    bad_column(
      name, "looks like a measurement that was read as text, with values such as ",
      quote_values(values[1:3]), ". Read it as numbers, or make it a `factor()` if each value is ",
      "a category."
    )
  }
}
