# Text as files leave it: blanks, spaces, letter forms, and numbers that were not read as such.

quote_values <- function(values) join_words(shorten(encodeString(values, quote = "\""), 4L))

# Outside UTF-8, the bytes of the wider spaces are also parts of letters.
trim <- function(text) {
  ends <- if (l10n_info()[["UTF-8"]]) "^[\\h\\v]+|[\\h\\v]+$" else "^\\s+|\\s+$"
  gsub(ends, "", text, perl = TRUE)
}

is_readable <- function(text) validEnc(text) & Encoding(text) != "bytes"

fold_case <- function(text) tolower(enc2utf8(text))

is_text <- function(x) is.character(x) || is.factor(x)

is_blank <- function(x) {
  if (is_text(x)) {
    text <- as.character(x)
    return(is.na(text) | !grepl("\\S", text, useBytes = TRUE))
  }
  if (is.atomic(x)) is.na(x) else logical(length(x))
}

# The first rows settle it for nearly every column.
is_all_blank <- function(x) all(is_blank(x[seq_len(min(length(x), 50L))])) && all(is_blank(x))

are_empty_rows <- function(columns, rows) {
  Reduce(`&`, lapply(columns, function(column) is_blank(column[rows])))
}

number_pattern <- "^[-+]?([0-9][0-9.,' ]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?$"

looks_numeric <- function(column) {
  if (is_text(column)) {
    text <- as.character(utils::head(column, 1000L))
    text <- trim(text[!is_blank(text) & is_readable(text)])
    return(length(text) > 0L && mean(grepl(number_pattern, text)) >= 0.5)
  }
  is.numeric(column)
}

refuse_numbers_as_text <- function(column, name) {
  text <- unique(as.character(column))
  text <- trim(text[!is_blank(text) & is_readable(text)])
  odd <- text[is.na(suppressWarnings(as.double(enc2native(text))))]
  bad_column(
    name, "holds numbers that were read as text",
    if (length(odd)) paste0(", because of values such as ", quote_values(utils::head(odd, 3L))),
    ". ",
    if (any(grepl("[0-9][,' ][0-9]{3}[.,][0-9]", odd))) {
      "Take out the marks between thousands, as with `gsub()`, and convert it with `as.numeric()`."
    } else if (any(grepl("[0-9],[0-9]", odd))) {
      "For a decimal comma, read the file with `read.csv2()` or `dec = \",\"`."
    } else if (length(odd)) {
      paste(
        "If these mark missing values, give them as `na.strings` when you read the file. If one is",
        "a heading, pass over the title above it with `skip`."
      )
    } else {
      "Convert it with `as.numeric(as.character())`, or with `factor()` if they are codes."
    }
  )
}

have_decimal_commas <- function(text) {
  all(grepl("^[-+]?[0-9.]+(,[0-9]+)?([eE][-+]?[0-9]+)?$", text, useBytes = TRUE)) &&
    any(grepl(",", text, fixed = TRUE, useBytes = TRUE))
}

# Whether any label needs a closer look. It looks at those of all the columns at once.
any_suspect_labels <- function(labels) {
  labels <- unique.default(labels)
  if (anyNA(labels) || !all(is_readable(labels))) {
    return(TRUE)
  }
  # Plain labels are ASCII with single spaces and no comma, and a letter or digit at each end.
  plain <- "^(?!.*(  |,))[0-9A-Za-z]([ -~]*[0-9A-Za-z])?\\z"
  # Most are also names in R, which is quicker to find out.
  are_names <- all(Encoding(labels) == "unknown", nchar(labels, "bytes") == nchar(labels)) &&
    all(make.names(labels) == labels, !endsWith(labels, "."))
  if (!are_names && !all(grepl(plain, labels, perl = TRUE, useBytes = TRUE))) {
    return(TRUE)
  }
  folded <- tolower(labels)
  anyDuplicated.default(folded) > 0L || !all(is.na(match(folded, c("na", "n/a", "nan", "null"))))
}

# Unicode can write one letter in several ways. `...` goes to `utf8_normalize()`.
normalize <- function(text, ...) {
  wide <- grepl("[^ -~]", text, useBytes = TRUE) & is_readable(text)
  if (any(wide)) {
    wide[wide] <- utf8::utf8_valid(text[wide])
    text[wide] <- utf8::utf8_normalize(text[wide], map_quote = FALSE, ...)
  }
  text
}

# Labels that are alike in this form are most likely one label, typed in two ways.
fold_typing <- function(labels) {
  labels <- normalize(labels, map_compat = TRUE, remove_ignorable = TRUE)
  fold_case(gsub("\\s+", " ", sub("(?<=\\w)[.]$", "", labels, perl = TRUE), perl = TRUE))
}

# The labels in one form without surrounding spaces, and NA for those that stand for no value.
bare_labels <- function(labels) {
  readable <- is_readable(labels)
  bare <- replace(labels, readable, normalize(trim(labels[readable])))
  # `read.csv()` misses an NA that has a space before it.
  replace(bare, bare %in% "" | bare %in% "NA" & !labels %in% "NA", NA)
}

# Whether the `labels` of one variable can be its levels as they are.
are_clean_labels <- function(labels) {
  !any_suspect_labels(labels) || !anyNA(labels) && identical(bare_labels(labels), labels) &&
    is.null(tryCatch(check_labels(labels, ""), condition = identity))
}
