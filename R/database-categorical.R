# Categorical data from a database: the distinct cells with their counts, or else margins. Both are
# marked as `aggregated` from some query, since the cells are not the user's rows.

# nolint start: object_name_linter.
#' @export
categorical_data.closedform_database <- function(source, variables, named = variables,
                                                 na.action = NULL, sets = NULL) {
  check_selection(source["variables"], variables)
  if (identical(source[["sampling"]]$kind, "database") && are_cells(source, variables)) {
    source$sampling$kind <- "undeclared"
  }
  source <- scale_in_database(source, variables, na.action)
  data <- with_lazy_remedy(count_in_database(source, variables, named, na.action, sets))
  with_sampling(c(data, list(aggregated = query_digest(source))), source)
}
# nolint end

count_in_database <- function(source, variables, named, na.action, sets) {
  columns <- sql_column(source, variables)
  aggregates <- c(rows = "COUNT(*)", values = "COUNT(DISTINCT #)")
  pilot <- profile_columns(source, columns, aggregates, limit = pilot_rows)
  check_selection(list(rows = as.integer(pilot$rows[1L])), variables)
  check_stored_as_numbers(source, variables)
  check_category_columns(source, variables, named)
  if (!source$literal) {
    check_many_values(source, variables, named, pilot)
  }
  cells <- function() database_cells(source, variables, named, na.action)
  if (is.null(sets) || source$is_random) {
    return(cells())
  }
  sizes <- `names<-`(pmax(pilot$values, 2), variables)
  # The cells answer every later question, so they are preferred where they are few.
  few <- prod(sizes) <= few_statistics ||
    pilot$rows[1L] < pilot_rows && pilot$rows[1L] * (length(variables) + 1) <= few_statistics ||
    count_groups(source, columns, limit = pilot_rows)$groups <= pilot$rows[1L] / 4
  data <- if (few) tryCatch(cells(), closedform_too_large = function(error) NULL)
  data %||% database_margins(source, sizes, named, na.action, sets) %||% cells()
}

# Stops a measurement or an identifier before the engine groups by it. `pilot` has the numbers of
# `values` and `rows` at the start of the table.
check_many_values <- function(source, variables, named, pilot) {
  for (name in variables[holds_numbers(source, variables) & pilot$values > 10]) {
    found <- profile_numbers(source, name, sheet_rows)
    if (source$size > sheet_rows && found$whole) {
      found <- profile_numbers(source, name)
    }
    if (found$values > sheet_rows) {
      refuse_identifier(name)
    }
    check_codes(found, name, if (is.null(source$weight)) max(source$size, found$filled) else Inf)
  }
  unique <- pilot$rows == pilot_rows & pilot$values >= 0.9 * pilot$rows
  for (name in setdiff(variables[unique & length(variables) > 1L], named)) {
    found <- count_groups(source, sql_column(source, name))
    if (found$groups >= 0.9 * found$rows) {
      refuse_identifier(name)
    }
  }
}

database_cells <- function(source, variables, named, na.action) {
  budget <- group_budget(
    length(variables) + 1, length(variables) + 1, "distinct cells",
    "Only a graph's fit to complete rows can do without them. Use fewer variables or `na.omit`"
  )
  groups <- query_cells(source, list(variables), budget)
  data <- encode_groups(source, groups, variables, named)[[1L]]
  if (is.null(na.action)) data else apply_na_action(data, code_columns(data), na.action)
}

# Each of `tables` has groups over some of the variables. It becomes categorical data, whose levels
# are those of all the tables together.
encode_groups <- function(source, tables, variables, named) {
  encode <- function(name) {
    parts <- lapply(tables, function(table) table$keys[[name]])
    values <- do.call(c, parts[lengths(parts) > 0L])
    columns <- `names<-`(list(if (source$literal) I(values) else values), name)
    data <- observed_categories(columns, counted = TRUE)
    list(
      levels = data$levels[[1L]], codes = split_by_lengths(level_codes(data, 1L), lengths(parts))
    )
  }
  coded <- sapply(variables, encode, simplify = FALSE)
  lapply(seq_along(tables), function(i) {
    table <- tables[[i]]
    own <- coded[names(table$keys)]
    data <- list(
      variables = names(own), levels = lapply(own, `[[`, "levels"),
      columns = lapply(own, function(variable) variable$codes[[i]]), weights = table$weights
    )
    check_categories(data, source, named, table$rows)
    data
  })
}
