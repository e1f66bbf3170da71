# Mixed data from a database. The cases of one cell and missingness pattern are a group, which is a
# row of its means and its total weight, with its moments in `groups`.

# nolint start: object_name_linter.
#' @export
mixed_data.closedform_database <- function(source, variables, named, na.action) {
  check_selection(source["variables"], variables)
  source <- scale_in_database(source, variables, na.action)
  discrete <- holds_text(source, variables) | vapply(source$types[variables], is.logical, NA)
  data <- with_lazy_remedy(if (all(discrete)) {
    database_cells(source, variables, named, NULL)
  } else {
    mixed_groups(source, variables, discrete, named)
  })
  data$aggregated <- query_digest(source)
  if (!is.null(na.action)) {
    data <- apply_na_action(data, mixed_frame(data), na.action)
  }
  with_sampling(data, source)
}
# nolint end

mixed_groups <- function(source, variables, discrete, named) {
  values <- response_sql(source, variables[!discrete], named)
  warn_of_coded_categories(source, variables[!discrete])
  patterns <- sql_pattern(values)
  groups <- query_moments(
    source, values, c(patterns, sql_column(source, variables[discrete])),
    "combinations of cells and missingness patterns", "Use fewer variables"
  )
  observed <- read_patterns(groups$keys, length(values))
  products <- lapply(seq_along(groups$weights), groups$products)
  means <- function(j) {
    centres <- vapply(products, function(own) own[1L, j + 1L] / own[1L], 0)
    replace(groups$shift[j] + centres, !observed[, j], NA)
  }
  levels <- columns <- `names<-`(vector("list", length(variables)), variables)
  columns[!discrete] <- lapply(seq_along(values), means)
  if (any(discrete)) {
    groups$keys <- `names<-`(groups$keys[-seq_along(patterns)], variables[discrete])
    are_categories(if (source$literal) lapply(groups$keys, I) else groups$keys)
    cells <- encode_groups(source, list(groups), variables[discrete], named)[[1L]]
    columns[discrete] <- cells$columns
    levels[discrete] <- cells$levels
  }
  moments <- function(g) {
    own <- pattern_moments(products[[g]], observed[g, ], groups$rows[g])
    `[[<-`(own, "variables", seq_along(variables)[!discrete][own$variables])
  }
  list(
    variables = variables, levels = levels, columns = columns, weights = groups$weights,
    groups = lapply(seq_along(products), moments)
  )
}
