# The rows that a fit is asked about. A variable that they lack is missing in each of them.

as_rows <- function(newdata) {
  if (is.data.frame(newdata)) {
    return(newdata)
  }
  if (inherits(newdata, c("table", "ftable")) || is.matrix(newdata)) {
    return(as.data.frame(newdata))
  }
  if (inherits(newdata, "tbl_lazy")) {
    require_columns(NULL, "A prediction")
  }
  if (!is_column_list(newdata)) {
    bad_input(
      "`newdata` must be a data frame, or a named list of columns of one length, not ",
      describe_class(newdata), "."
    )
  }
  new_frame(lapply(newdata, rep, length.out = max(lengths(newdata))))
}

is_column_list <- function(x) {
  is.list(x) && !is.object(x) && length(names(x)) > 0L &&
    all(lengths(x) %in% c(1L, max(lengths(x))))
}

rows_source <- function(rows) {
  list(variables = names(rows), columns = unclass(rows), rows = .row_names_info(rows, 2L))
}

# The columns of `source` for those of `variables` that it has.
present_columns <- function(source, variables, ignored = NULL) {
  absent <- without(variables, c(source$variables, ignored))
  if (length(absent)) {
    check_near_misses(absent, without(source$variables, variables))
  }
  source_columns(source, without(variables, c(absent, ignored)))
}

# A variable that new data lack is missing, unless it seems to be there under another spelling.
check_near_misses <- function(absent, unused) {
  unused <- unused[is_readable(unused)]
  if (!length(unused)) {
    return()
  }
  folded <- function(names) gsub("[^[:alnum:]]", "", tolower(names))
  wanted <- folded(absent)
  found <- folded(unused)
  twin <- match(wanted, found, incomparables = "")
  if (all(is.na(twin)) && as.double(length(wanted)) * length(found) <= 1e5) {
    # One letter more or less is a typo. One letter for another often makes another name.
    digits <- function(names) gsub("[^0-9]", "", names)
    near <- utils::adist(wanted, found, list(substitutions = 2)) == 1 &
      outer(digits(wanted), digits(found), "==") & outer(nchar(wanted), nchar(found), pmin) >= 3L
    twin <- replace(max.col(near, "first"), rowSums(near) == 0, NA)
  }
  first <- which(!is.na(twin))[1L]
  if (!is.na(first)) {
    bad_column(
      absent[first], "is not in `newdata`, which has ", format_names(unused[twin[first]]),
      ". Rename that column, or drop it."
    )
  }
}

# `predict(fit, data = rows)` would answer for the fit's own rows.
# A column of codes for each variable of `levels`. Those `ignored` are missing throughout.
new_codes <- function(source, levels, ignored = NULL) {
  columns <- `names<-`(rep(list(raw(source$rows)), length(levels)), names(levels))
  present <- present_columns(source, names(levels), ignored)
  if (length(present) && source$rows) {
    columns[names(present)] <- recode_to_levels(present, levels[names(present)])$columns
  }
  columns
}

# The `columns` as codes of a fit's `levels`. A factor that has those is not copied.
recode_to_levels <- function(columns, levels) {
  if (identical(lapply(columns, attr, "levels"), levels) && all(vapply(columns, is.factor, NA))) {
    return(list(levels = levels, columns = columns))
  }
  # Levels that the fit took as they stood are matched as they stand.
  labels <- unlist(levels, use.names = FALSE)
  bare <- bare_labels(labels)
  literal <- unique(rep(names(levels), lengths(levels))[is.na(bare) | bare != labels])
  columns[literal] <- lapply(columns[literal], I)
  data <- encode_categories(columns, strict = FALSE)
  for (j in which(!mapply(identical, data$levels, levels))) {
    codes <- level_codes(data, j)
    labels <- data$levels[[j]]
    match_levels(labels[tabulate(codes, length(labels)) > 0L], levels[[j]], names(levels)[j])
    data$columns[[j]] <- match(labels, levels[[j]])[codes]
  }
  list(levels = levels, columns = data$columns)
}

# A column of numbers for each of `variables`.
new_numbers <- function(source, variables) {
  columns <- `names<-`(rep(list(rep(NA_real_, source$rows)), length(variables)), variables)
  present <- present_columns(source, variables)
  for (name in names(present)) {
    columns[[name]] <- plain_numbers(present[[name]], name)
    if (any(is.infinite(columns[[name]]))) {
      bad_column(name, "has infinite values. Correct them, or set them to NA.")
    }
  }
  columns
}

# Makes some columns missing throughout.
hide <- function(columns, names) {
  columns[names] <- list(rep(NA_integer_, length(columns[[1L]])))
  columns
}

require_some <- function(variables, columns) {
  if (all(is.na(match(variables, columns)))) {
    match_names(variables, columns, "`newdata`, which has none of the model's variables")
  }
}
