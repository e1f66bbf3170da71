# The checks that a data frame's columns get, for columns that stay in a database. Each gets
# aggregates from the engine, and hands the usual check a short column that has the same ones.

# The SQL of columns that must be numbers.
measurement_sql <- function(source, names) {
  sql <- sql_number(source, names)
  numbers <- holds_numbers(source, names)
  for (j in which(!numbers)) {
    filled <- paste(sql_values(source, names[j]), "IS NOT NULL")
    numeric_values(some_values(source, sql_column(source, names[j]), filled), names[j])
    sql[j] <- sql_double(source, "NULL")
  }
  if (!source$dialect$typed && any(numbers)) {
    check_stored_as_numbers(source, names[numbers])
  }
  sql
}

# SQLite lets a numeric column hold text, which its arithmetic would read as 0.
check_stored_as_numbers <- function(source, names) {
  columns <- sql_column(source, names)
  is_text <- sprintf("(TYPEOF(%1$s) IN ('text', 'blob') AND %1$s <> '')", columns)
  first <- which(profile_columns(source, is_text, c(any = "MAX(#)"))$any > 0)[1L]
  if (!is.na(first)) {
    values <- some_values(source, sql_text(source, names[first]), is_text[first])
    refuse_numbers_as_text(values, names[first])
  }
}

number_profile <- c(
  rows = "COUNT(*)", filled = "COUNT(#)", values = "COUNT(DISTINCT #)", least = "MIN(#)",
  greatest = "MAX(#)", fractional = "MAX(CASE WHEN # <> ROUND(#) THEN 1 ELSE 0 END)"
)

# Distinct numbers with the count and the range of a profile, and whole if its own are.
numbers_like <- function(profile) {
  if (profile$values == 0) {
    return(double())
  }
  c(profile$least + seq_len(profile$values - 1) - 1, profile$greatest + profile$fractional * pi)
}

check_database_identifiers <- function(source, names) {
  suspect <- grepl(identifier_names, names, perl = TRUE, useBytes = TRUE) | seq_along(names) == 1L
  names <- names[suspect & holds_numbers(source, names) & !source$literal]
  if (length(names)) {
    found <- profile_columns(source, sql_number(source, names), number_profile, limit = 1000L)
    for (j in which(found$values == found$filled & is.finite(found$greatest - found$least))) {
      check_numeric_identifiers(`names<-`(list(numbers_like(found[j, ])), names[j]))
    }
  }
}

# Stops a measurement or an identifier before the engine groups by it. `pilot` has the numbers of
# `values` and `rows` at the start of the table.
check_many_values <- function(source, variables, named, pilot) {
  most <- 1e6
  numbers <- holds_numbers(source, variables)
  for (name in variables[numbers & pilot$values > 10]) {
    profile <- function(limit) {
      profile_columns(source, sql_number(source, name), number_profile, limit = limit)
    }
    found <- profile(most)
    if (found$rows == most && found$fractional == 0) {
      found <- profile(NULL)
    }
    if (found$values > most) {
      refuse_identifier(name)
    }
    check_codes(numbers_like(found), name, if (is.null(source$weight)) found$rows else Inf)
  }
  unique <- pilot$rows == pilot_rows & pilot$values >= 0.9 * pilot$rows
  for (name in setdiff(variables[unique & length(variables) > 1L], named)) {
    found <- count_groups(source, sql_column(source, name))
    if (found$groups >= 0.9 * found$rows) {
      refuse_identifier(name)
    }
  }
}

check_database_counts <- function(source, named) {
  names <- names(source$types)
  for (name in names[names %in% count_names & !names %in% named & holds_numbers(source, names)]) {
    others <- setdiff(names[vapply(source$types, is.atomic, NA)], name)
    repeats <- function(limit) {
      filled <- paste(sql_number(source, name), "IS NOT NULL")
      found <- count_groups(source, sql_column(source, others), filled, limit)
      found$groups < found$rows
    }
    if (length(others) && !repeats(1000L) && !repeats(NULL)) {
      check_unused_counts(list(columns = `names<-`(list(1, 1), c(name, ""))), named)
    }
  }
}

# The rows have no order, so totals among the counts are sought as they are in a table.
check_counted_totals <- function(data) {
  for (j in which(vapply(data$levels, function(levels) any(levels %in% total_words), NA))) {
    margin <- rust(wrap__count_margins, data, list(j), variables = data$variables)[[1L]]
    check_totals(margin, data$levels[j])
  }
}

# A column of a lazy table cannot be wrapped on its own.
with_lazy_remedy <- function(value) {
  tryCatch(value, closedform_bad_input = function(error) {
    if (grepl("`I()`", error$message, fixed = TRUE)) {
      error$message <- paste(error$message, "For a lazy table, wrap the whole table: `I(data)`.")
    }
    stop(error)
  })
}
