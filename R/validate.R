# Every rule about suspect data, for memory and databases alike. Each prevents a result that would
# be wrong unseen. Its evidence is in `R/data-profile.R`, or in the codes of the categories. A name
# only decides what the structure leaves open, and no rule looks at a column within `I()`.

in_any_case <- function(words) unique(c(words, tolower(words), toupper(words)))

count_words <- in_any_case(c("N", "Count", "Counts", "Freq", "Frequency"))
total_words <- in_any_case(
  c("Sum", "Total", "Totals", "Grand Total", "Grand total", "Overall", "All")
)
identifier_names <- paste0(
  "(^|[._ ])(?i:id)$|[a-z]I[Dd]$|^(?i:id[._ ]|rowid$|seqn$)|",
  "^(?i:(subj(ect)?|patient|participant|respondent)(id)?)$"
)
serial_names <- "(^|[._ ])(?i:key|no|nr|num|row(name|num)?s?|line|index|obs|case|record|serial)$"
reader_names <- "^(X([.][0-9]+)?|[.]{3}[0-9]+|Unnamed.*)$"

# The most rows that a spreadsheet has, and the size up to which any data may be a table of counts.
sheet_rows <- 2^20
small_table <- 1e5

is_named_like <- function(names, pattern) grepl(pattern, names, perl = TRUE, useBytes = TRUE)

# Numbers ------------------------------------------------------------------------------------------

# The checks of columns that are read as measurements.
check_measurements <- function(source, variables, named) {
  check_symmetric(source)
  numbers <- without(variables[variables %in% number_columns(source)], literal_columns(source))
  check_row_numbers(source, without(numbers, named))
  check_total_row(source, numbers)
}

check_total_row <- function(source, names) {
  is_long <- source$size > if (length(names) > 1L) 5 else 10
  sums <- if (length(names) && is_long && source$size <= sheet_rows) total_row(source, names)
  # Small whole numbers, such as two rare dummies, agree by chance.
  if (length(sums) && (any(sums != round(sums)) || prod(pmax(abs(sums) / 2, 1)) >= 100)) {
    bad_input(
      "One row, most likely the last row, is the total of the others in ", format_names(names),
      ". Drop it, or wrap the columns in `I()` if it is a case.",
      variables = names
    )
  }
}

check_symmetric <- function(source) {
  values <- if (source$size > 1 && source$size <= length(source$variables)) square_values(source)
  if ((isTRUE(source[["is_crossed"]]) || length(values) && is_symmetric(values)) &&
    !all(number_columns(source) %in% literal_columns(source))) {
    bad_input(
      "The data are a symmetric matrix or part of one, and no cases. Give covariances or ",
      "correlations with their number of cases, as `list(cov = x, n.obs = 200)`, and counts with ",
      "`as.table()`."
    )
  }
}

# However its rows are sorted, such a matrix has the same sums by row as by column.
is_symmetric <- function(values) {
  values[is.na(values)] <- t(values)[is.na(values)]
  sums <- function(of) c(sort(of(values)), sort(of(values^2)))
  !anyNA(values) && isTRUE(all.equal(sums(rowSums), sums(colSums)))
}

# Columns that are only numbered, as in "1" and "2", may share those names with cases.
names_its_rows <- function(columns, rows) {
  shared <- if (length(rows) <= 1e4) columns[columns %in% rows]
  length(shared) > 1L && sum(!is_named_like(shared, "^[0-9]+$")) > length(columns) / 2
}

# Numbers that run from 1 to n may be a score or a time, so here the name must agree. `read.csv()`
# calls row numbers `X` and data.table `V1`, but those may be one of a series.
check_row_numbers <- function(source, names) {
  any_name <- paste(identifier_names, serial_names, reader_names, "^V1$", sep = "|")
  names <- without(names, c("X", "V1")[c("Y", "V2") %in% source$variables])
  for (name in if (length(names)) names[is_named_like(names, any_name)]) {
    found <- profile_numbers(source, name)
    is_serial <- is_named_like(name, serial_names) & is_run(found) |
      (name == "V1" | is_named_like(name, reader_names)) & found$values == found$filled
    if (all(found$whole, found$filled > 2, is_serial || identifies(name, found))) {
      refuse_identifier(name)
    }
  }
}

is_run <- function(found) {
  found$values == found$filled & found$least %in% 0:1 & found$greatest - found$least < found$values
}

# A subject may have several rows, but a party or a state has many.
identifies <- function(name, found) {
  is_named_like(name, identifier_names) &&
    (found$values == found$filled || found$values > max(20, found$filled / 10))
}

refuse_identifier <- function(name) {
  bad_column(
    name, "looks like an identifier or a row number. Leave it out of the data, or wrap it in ",
    "`I()` if it is a variable."
  )
}

warn_of_coded_categories <- function(source, names) {
  names <- without(intersect(names, number_columns(source)), literal_columns(source))
  names <- names[are_codes(source, names, Inf)]
  names <- names[profile_numbers(source, names)$values %in% 2:3]
  if (length(names)) {
    warn(
      "suspect_data", format_names(names), ": only two or three values, but modelled as normal. ",
      "Make a `factor()` of each that is a category, and wrap any other in `I()`.",
      variables = names
    )
  }
}

# By custom, the code for no value is negative, or is such as 9 or 98, and lies beyond the scale.
check_value_labels <- function(values, labels, name) {
  values <- sort(unique(values[is.finite(values)]))
  is_code <- values %in% labels & (values < 0 | is_named_like(values, "^(9+[6-9]?|8+|77+)$"))
  scale <- range(if (all(is_code)) c(0, values) else values[!is_code])
  beyond <- c(
    values[values < scale[1L] & scale[1L] >= 0 & values[1L] != -scale[2L]],
    values[values > scale[2L] & c(0, diff(values)) > min(diff(values), Inf)]
  )
  says <- is_named_like(names(labels), "(?i)missing|refus|n.t know|not applicable|no answer")
  suspect <- labels[labels %in% values & (says | labels %in% beyond)]
  if (length(suspect)) {
    bad_column(
      name, "has the value ", suspect[[1L]], ", labelled ", quote_values(names(suspect)[1L]),
      ", which may stand for no value. Set it to NA, or wrap the column in `I()` if it is one."
    )
  }
}

# Counts -------------------------------------------------------------------------------------------

# The checks of columns that are about to be read as categories.
check_category_columns <- function(source, variables, named) {
  numbers <- without(number_columns(source), literal_columns(source))
  used <- variables[variables %in% numbers]
  if (!isTRUE(source$counted)) {
    check_cross_table(source, used)
    check_total_row(source, used)
    check_spare_columns(source, variables, without(numbers, named))
  }
  if (length(used)) {
    check_row_numbers(source, intersect(used, unnamed_categories(source, variables, named)))
  }
  if (is_counted(source) && source$size * length(source$variables) <= small_table) {
    # The totals of a column count the cases twice, though the model sums it out.
    others <- without(text_columns(source), c(variables, literal_columns(source)))
    if (length(others)) {
      check_total_levels(category_cells(source, c(variables, others)), literal_columns(source))
    }
  }
}

# The one variable of a table of counts has a level in each row, and is no identifier.
unnamed_categories <- function(source, variables, named) {
  if (length(variables) > 1L || !is_counted(source)) without(variables, named)
}

is_counted <- function(source) any(source[["sampling"]]$kind == c("frequencies", "undeclared"))

# Codes are few and small, and counts are not. Two of three signs are enough.
check_cross_table <- function(source, names) {
  if (length(names) > 1L && source$size %in% 2:30) {
    found <- profile_numbers(source, names)
    rows <- max(found$filled)
    signs <- c(
      stats::median(found$values) > rows / 2, max(found$greatest) > max(rows, 10),
      source[["labelled"]]
    )
    if (rows > 1 && all(found$whole & found$least >= 0) && sum(signs) > 1L) {
      bad_input(
        format_names(names), " look like the columns of a cross-table. If so, read it with ",
        "`row.names = 1` and give `as.table(as.matrix(data))`. If each row is a case, make ",
        "factors of them, or give `family = \"gaussian\"`.",
        variables = names
      )
    }
  }
}

check_spare_columns <- function(source, variables, numbers) {
  for (name in source$variables[source$variables %in% count_words]) {
    if (name %in% numbers || !name %in% variables && is.character(typed_columns(source)[[name]])) {
      check_named_counts(source, variables, name)
    }
  }
  if (length(numbers) && source$size <= small_table) {
    check_unused_counts(source, variables, numbers)
  }
}

# Rows whose cells all occur equally often are a table, if one of the columns `numbers` can count.
check_unused_counts <- function(source, variables, numbers) {
  # The counts may have been taken in by `.`, and are then most likely last.
  last <- utils::tail(numbers[numbers %in% variables], 1L)
  if (length(last) && is_tabulated(source, without(variables, last))) {
    ask_about_counts(source, last)
  }
  unused <- without(numbers, variables)
  # A sample of this size could fill a sparser table without repeating itself.
  cells <- source$size * max(2, source$size / 6)
  if (length(unused) &&
    (is_tabulated(source, variables, 20, cells) || lists_cells(source, variables, unused))) {
    ask_about_counts(source, unused)
  }
}

# Whether the rows are cells of a larger table, of the `variables` and the other categories. The
# visits of subjects differ too, so with a column of many levels the table must be half full.
lists_cells <- function(source, variables, numbers) {
  texts <- without(text_columns(source), variables)
  if (length(numbers) + length(texts) > 30L) {
    return(FALSE)
  }
  codes <- if (length(numbers) > 1L) numbers[are_codes(source, numbers, source$size)]
  has_few <- function(name) count_cells(source, name)$groups <= 10
  lists <- function(others) {
    all <- c(variables, others)
    length(others) > 0L && is_tabulated(source, all, 1, source$size * max(2, source$size / 12)) &&
      (is_tabulated(source, all) || all(vapply(all, has_few, NA)))
  }
  lists(texts) || length(codes) > 0L && lists(c(texts, codes))
}

# A column with a name such as `n` needs less evidence: the table may be sparse, or lack a variable.
check_named_counts <- function(source, variables, name) {
  others <- without(c(text_columns(source), number_columns(source)), c(variables, name))
  most <- min(source$size, small_table) / 2
  is_category <- function(name) count_cells(source, name, small_table)$groups <= most
  variables <- without(variables, name)
  all <- c(variables, Filter(is_category, others))
  found <- if (all(length(all) > 1L, source$size <= 1e4)) count_cells(source, all)
  is_thin <- isTRUE(found$most <= 4 & found$cells < 2 * found$groups)
  if (is_thin || is_tabulated(source, variables, 20, Inf) || is_tabulated(source, all, 1, Inf)) {
    ask_about_counts(source, name)
  }
}

# Whether each cell that occurs does so equally often, up to `times`, in a table of under `cells`.
is_tabulated <- function(source, names, times = 1, cells = 2 * source$size) {
  if (!length(names)) {
    return(FALSE)
  }
  times <- if (all(length(names) > 1L, source$size <= 1e4)) times else 1
  # The first rows mostly settle it.
  for (limit in c(10^(3:5)[10^(3:5) < source$size], Inf)) {
    found <- count_cells(source, names, limit)
    if (any(found$most > times, found$cells >= cells)) {
      return(FALSE)
    }
  }
  all(found$groups > 1, found$least == found$most)
}

# Whole numbers are no counts if they are a factor of the design, or are among many measurements.
# A few fractional columns may be the table's shares, and text such as "<5" may hide small counts.
ask_about_counts <- function(source, names) {
  numbers <- intersect(names, number_columns(source))
  found <- profile_numbers(source, numbers)
  counts <- found$whole & found$least >= 0 & found$greatest > 1 & found$values > 1
  counts <- c(
    numbers[counts & (!is_run(found) | numbers %in% count_words)], without(names, numbers)
  )
  is_design <- function(name) {
    rows <- count_cells(source, name)
    rows$least == rows$most && rows$most > 2
  }
  counts <- counts[!vapply(counts, is_design, NA)]
  if (length(counts) && length(counts) + 3L >= sum(!found$whole)) {
    bad_column(
      counts[length(counts)],
      "looks like counts, as the rows seem to be the cells of a table. If it ",
      "is, pass `weights = ", deparse(as.name(counts[length(counts)]), backtick = TRUE), "`. If ",
      "each row is one case, pass `weights = 1`."
    )
  }
}

# Where no level is named as one, a total shows already along the first line of cells.
may_have_totals <- function(table, levels) {
  sizes <- lengths(levels, FALSE)
  strides <- cumprod(sizes) / sizes
  for (j in which(sizes > 2L & length(table) > 0L)) {
    line <- table[1 + strides[j] * (seq_len(sizes[j]) - 1)]
    if (abs(2 * max(line) - sum(line)) <= 1e-9 * sum(line) || any(levels[[j]] %in% total_words)) {
      return(TRUE)
    }
  }
  FALSE
}

# A level that is the sum of the others in every cell, as from `addmargins()`.
check_total_levels <- function(data, literal = NULL) {
  size <- length(data[["table"]]) + length(data[["weights"]]) * length(data$levels)
  if (size > small_table && !any(total_words %in% unlist(data$levels, use.names = FALSE))) {
    return()
  }
  halves <- rust(wrap__half_levels, data)
  for (i in seq_len(nrow(halves))) {
    name <- data$variables[halves[i, 1L]]
    if (!name %in% literal && is_total_level(as_cases(data), halves[i, 1L], halves[i, 2L])) {
      bad_column(
        name, "has a level ", quote_values(data$levels[[name]][halves[i, 2L]]), " that is the ",
        "total of the others. Give the counts without their totals, or wrap it in `I()`."
      )
    }
  }
}

is_total_level <- function(cases, j, level) {
  columns <- lapply(code_columns(cases), `[`, cases$weights > 0 & !is.na(level_codes(cases, j)))
  weights <- cases$weights[cases$weights > 0 & !is.na(level_codes(cases, j))]
  own <- columns[[j]] == level
  # A total may be over other variables too, and is then blank in them or has its own label.
  shared <- Filter(function(codes) any(codes[own] %in% codes[!own]), columns[-j])
  cells <- rep_len(group_numbers(shared), length(own))
  counts <- tapply(weights, list(cells, columns[[j]]), sum, default = 0)
  totals <- counts[, as.character(level)]
  label <- cases$levels[[j]][level]
  is_named <- label %in% total_words && (length(columns) > 1L || tolower(label) != "all")
  # Without a name, it must be beyond chance, and no table that was made up or is proportional.
  is_evident <- all(prod(pmax(totals, 1)) > 1e5, any(totals %% 5 != 0), qr(counts)$rank > 1L) ||
    length(columns) > 1L && all(is.na(unlist(lapply(columns[-j], `[`, own))))
  all(abs(2 * totals - rowSums(counts)) <= 1e-9 * totals) && (is_named || is_evident)
}

# Categories ---------------------------------------------------------------------------------------

# The checks of coded `data`, each row of which stands for some `repeats` of the source's.
check_categories <- function(data, source, named, repeats = NULL) {
  literal <- literal_columns(source)
  if (is_counted(source)) {
    check_total_levels(data, literal)
  }
  cells <- list(levels = data$levels, columns = data$columns, weights = repeats)
  total <- sum(repeats %||% length(data$columns[[1L]]))
  in_full <- any(data$variables[1L] %in% data$levels[[1L]], is_counted(source) & total <= 1e4)
  rows <- rust(wrap__level_rows, cells, if (in_full) Inf else 2)
  suspect <- lengths(rows) > 0L | lengths(data$levels, FALSE) > max(20, total / 20)
  unnamed <- without(unnamed_categories(source, data$variables, named), literal)
  for (j in which(suspect & !data$variables %in% literal)) {
    own <- rows[[j]] %||% level_rows(cells, j)
    blanks <- own[length(own)]
    own <- own[-length(own)]
    if (blanks >= sum(own)) {
      check_merged_cells(data, j, own[own > 0], repeats, source)
    }
    if (data$variables[j] %in% unnamed) {
      check_unique_levels(data$variables[j], data$levels[[j]], own)
    }
  }
  check_copies(data, unnamed)
  if (all(suspect[1L], length(rows) > 1L, !is_counted(source), !data$variables %in% literal)) {
    check_stray_rows(data, cells, total)
  }
}

# `read.csv()` calls a second column `a` `a.1`, and readr calls the two `a...1` and `a...2`.
check_copies <- function(data, names) {
  for (name in names[grepl(".", names, fixed = TRUE, useBytes = TRUE)]) {
    first <- match(sub("[.]+[0-9]+$", "", name), sub("[.]{3}[0-9]+$", "", data$variables))
    if (!data$variables[first] %in% c(NA, name) &&
      identical(level_codes(data, first), level_codes(data, name))) {
      bad_column(
        name, "is a second copy of ", format_names(data$variables[first]), ". Leave it out."
      )
    }
  }
}

# `rows` are those at each level.
check_unique_levels <- function(name, levels, rows) {
  found <- list(values = sum(rows > 0), filled = sum(rows))
  if (found$values >= max(12, 0.9 * found$filled) || found$values > 3 && identifies(name, found)) {
    if (looks_numeric(levels) && !all(grepl("^[0-9]+$", levels, useBytes = TRUE))) {
      refuse_numbers_as_text(levels, name)
    }
    refuse_identifier(name)
  }
}

# An inner stratum of a table of counts is named once within each outer one, and its blank rows then
# repeat a cell, whatever other columns there are.
check_merged_cells <- function(data, j, rows, repeats, source) {
  is_inner <- function() {
    is_counted(source) && count_cells(source, union(data$variables, text_columns(source)))$most > 1
  }
  if (length(rows) > 1L && all(rows == rows[1L]) && (rows[1L] == 1 || is_inner())) {
    observed <- Reduce(`|`, lapply(code_columns(data)[-j], Negate(is.na)), FALSE)
    blank <- which(observed & is.na(level_codes(data, j)))
    blanks <- sum(repeats[blank] %||% length(blank))
    # A small table of incomplete cases has each cell once.
    kinds <- if (length(blank)) max(group_numbers(lapply(code_columns(data), `[`, blank)))
    if (blanks >= sum(rows) && blanks > kinds) {
      bad_column(
        data$variables[j],
        "has each of its values equally often and is otherwise blank, as merged cells ",
        "are. Fill them down, as `tidyr::fill()` does, or wrap it in `I()` if the rest are missing."
      )
    }
  }
}

# A title, a line of names or a note is a row that shares none of its values with any case.
check_stray_rows <- function(data, cells, total) {
  first <- utils::head(level_rows(cells, 1L), -1L)
  is_heading <- data$levels[[1L]] == data$variables[1L] & first <= total / 10
  rows <- which((first == 1 | is_heading)[level_codes(data, 1L)])
  found <- list(row = rows, level = level_codes(data, 1L)[rows], chance = rep(total, length(rows)))
  found$filled <- 0 * rows
  for (j in seq_along(data$variables)) {
    if (!length(found$row)) {
      return()
    }
    counts <- level_rows(cells, j)
    codes <- level_codes(data, j)[found$row]
    alike <- ifelse(is.na(codes), counts[length(counts)], max(1, sum(counts[-length(counts)] == 1)))
    found[c("chance", "filled")] <- list(found$chance * alike / total, found$filled + !is.na(codes))
    found <- lapply(found, `[`, is.na(codes) | counts[codes] == first[found$level])
  }
  is_unnamed <- any(is_named_like(data$variables, paste0(reader_names, "|^V[0-9]+$")))
  is_untitled <- is_heading[found$level] | is_unnamed
  # Two rare answers may go together.
  most <- ifelse(is_untitled, 0.2, 0.02 * (found$filled < 2 | length(data$variables) > 2L))
  for (row in utils::tail(found$row[found$chance <= most], 1L)) {
    values <- mapply(function(levels, codes) levels[codes[row]], data$levels, code_columns(data))
    bad_input(
      if (is.null(cells$weights)) paste("Row", row) else "One row", " has ",
      quote_values(values[!is.na(values)]), " in ", format_names(data$variables[!is.na(values)]),
      ". It shares no value with the cases, and looks like a heading, a total or a note. Drop it, ",
      "read the file with `skip` to pass over a title, or wrap the data in `I()` if it is a case."
    )
  }
}

# If the other variables fill their table, a recoded one adds only cells that cannot occur. A model
# that does not join it to its source would count those against itself.
check_recoded <- function(data, sets, literal) {
  table <- data[["table"]]
  # A function leaves half of the cells empty, or more.
  if (length(table) > 2e4 || 2 * sum(table == 0) < length(table)) {
    return()
  }
  cells <- as_cases(data)
  is_open <- all(!is.null(cells[["columns"]]), length(data$levels) %in% 3:50)
  pairs <- if (is_open) rust(wrap__function_pairs, cells)
  if (length(pairs)) {
    check_functions(cells, pairs, sets, literal)
  }
}

check_functions <- function(data, pairs, sets, literal) {
  # Of two that are functions of each other, the first is the source.
  is_mutual <- paste(pairs[, 2L], pairs[, 1L]) %in% paste(pairs[, 1L], pairs[, 2L])
  pairs <- matrix(data$variables[pairs[!is_mutual | pairs[, 1L] < pairs[, 2L], ]], ncol = 2L)
  is_joined <- function(pair) any(vapply(sets, function(set) all(pair %in% set), NA))
  excused <- c(pairs[apply(pairs, 1L, is_joined), 2L], literal)
  pair <- pairs[match(FALSE, pairs[, 2L] %in% excused), ]
  free <- which(!data$variables %in% pairs[, 2L])
  is_small <- prod(lengths(data$levels)[free]) <= min(2500, effective_cases(data) / 5)
  if (all(!anyNA(pair), length(free) > 1L, is_small) &&
    mean(rust(wrap__count_margins, data, list(free))[[1L]] > 0) > 0.8) {
    bad_input(
      format_names(pair[2L]), " is a function of ", format_names(pair[1L]), ", so most of their ",
      "cells cannot occur, but the model takes them to be possible. Leave one of them out, or ",
      "put both in one term.",
      variables = pair
    )
  }
}

# Labels -------------------------------------------------------------------------------------------

# The first are no answers. The others may be, as they are if a factor has them.
missing_marks <- c(
  ".", "NULL", "NaN", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"
)
doubtful_marks <- c("?", "N/A", "n/a", "NA")

# `labels` are those that occur. A factor's are `declared`, and stand with a warning.
check_labels <- function(labels, name, declared = FALSE) {
  if (!all(is_readable(labels))) {
    bad_column(
      name, "holds text that is not valid in its encoding, such as ",
      quote_values(labels[!is_readable(labels)][1L]), ". Name the file's encoding when you read it."
    )
  }
  levels <- without(unique(bare_labels(labels)), NA)
  if (length(levels) == 1L && !all(nzchar(trim(labels)))) {
    bad_column(
      name, "is either blank or ", quote_values(levels), ", so a blank could be an answer or a ",
      "missing value. Replace the blanks with a word, or with NA."
    )
  }
  check_missing_marks(levels, name, declared)
  if (length(levels) > 10L && have_decimal_commas(levels)) {
    refuse_numbers_as_text(levels, name)
  }
  folded <- fold_typing(levels)
  if (anyDuplicated(folded)) {
    doubt_column(
      name, declared,
      "has levels that differ only by case, spacing, letter forms or a final stop: ",
      quote_values(levels[folded == folded[anyDuplicated(folded)]]),
      ". Merge them, as `tolower()` does for case, or wrap it in `I()` if they are different."
    )
  }
  NULL
}

check_missing_marks <- function(levels, name, declared = FALSE) {
  # Among other codes, such as those of countries, "NA" is one too.
  levels <- without(levels[is_readable(levels)], if (all(is_named_like(levels, "^[A-Z]+$"))) "NA")
  marks <- fold_case(levels) %in% c(fold_case(c(missing_marks, doubtful_marks)), "-")
  among_numbers <- any(marks) && !all(marks) && all(grepl(number_pattern, levels[!marks]))
  marks <- levels[marks & among_numbers | levels %in% c(missing_marks, doubtful_marks)]
  if (length(marks)) {
    doubt_column(
      name, declared && !among_numbers && all(marks %in% doubtful_marks), "has the value ",
      quote_values(marks), ", which looks like a mark for missing values. Give it as `na.strings` ",
      "when you read the file, or wrap the column in `I()` if it is a category."
    )
  }
}

# The only column of a file that was read with the wrong separator. A title may have none.
check_whole_lines <- function(text, name) {
  text <- without(as.character(unique(text)), NA)
  lines <- text[grepl("[;\t]|,\\S.*,", text, useBytes = TRUE)]
  if (length(lines) > 0.75 * length(text)) {
    bad_column(
      name, "holds whole lines, such as ", quote_values(lines[1L]), ". Read the file with its own ",
      "separator, as `read.csv2()` does for semicolons, and pass over any title with `skip`."
    )
  }
}

doubt_column <- function(name, stands, ...) {
  if (!stands) {
    bad_column(name, ...)
  }
  warn("suspect_data", format_names(name), " ", ..., variables = name)
}
