# The evidence for the rules of `R/validate.R`. `R/database-profile.R` has the same from SQL. A
# source's `size` is its number of rows, which a database counts only to just past `sheet_rows`.

# The columns themselves, or empty ones of their types.
typed_columns <- function(source) source[["types"]] %||% source[["columns"]]

# The variables that pass a `test`, and have one value in each row.
columns_that <- function(source, test) {
  columns <- typed_columns(source)
  is_plain <- lengths(columns, FALSE) == source[["rows"]] %||% 0L
  names <- as.character(names(columns))[is_plain & vapply(columns, test, NA, USE.NAMES = FALSE)]
  names[match(names, source$variables, 0L) > 0L]
}

number_columns <- function(source) {
  if (is.null(source[["matrix"]])) columns_that(source, is.numeric) else source$variables
}

text_columns <- function(source) {
  columns_that(source, function(x) is.character(x) || is.logical(x) || inherits(x, "factor"))
}

# The columns whose values are to be taken as they stand.
literal_columns <- function(source) {
  if (isTRUE(source[["literal"]])) source$variables else source[["as_is"]]
}

first_rows <- function(source, names, limit) {
  columns <- source[["columns"]][names] %||% source_columns(source, names)
  if (source$rows > limit) lapply(columns, `[`, seq_len(limit)) else columns
}

# For each column, in its first `limit` rows: how many are `filled`, the number of distinct
# `values`, the `least` and `greatest`, and whether all are `whole`.
profile_numbers <- function(source, names, limit = Inf) UseMethod("profile_numbers")

#' @export
profile_numbers.default <- function(source, names, limit = Inf) {
  profile <- function(column) {
    numbers <- if (is.object(column)) distinct_values(column, seq_along(column)) else column
    profile_values(as.double(numbers))
  }
  found <- vapply(first_rows(source, names, limit), profile, double(5L), USE.NAMES = FALSE)
  new_profile(found)
}

profile_values <- function(numbers) {
  values <- unique.default(numbers)
  values <- values[!is.na(values)]
  c(
    sum(!is.na(numbers)), length(values), min(values, Inf), max(values, -Inf),
    all(is.finite(values) & values == round(values))
  )
}

# From a matrix with a column for each of the data's.
new_profile <- function(found) {
  dim(found) <- c(5L, length(found) / 5L)
  list(
    filled = found[1L, ], values = found[2L, ], least = found[3L, ], greatest = found[4L, ],
    whole = found[5L, ] == 1
  )
}

# Whether each column is whole numbers with few values, and two `cases` or more for each.
are_codes <- function(source, names, cases) {
  few <- names
  # The first rows give most measurements away.
  for (limit in c(200, if (source$size > 200) Inf)) {
    found <- profile_numbers(source, few, limit)
    few <- few[found$whole & found$values <= min(10, cases / 2)]
  }
  names %in% few
}

# Among the first `limit` rows that hold anything in these columns: the `cells` of their table, the
# number of `groups` that occur, and the rows of the one with `least` and of the one with `most`.
count_cells <- function(source, names, limit = Inf) UseMethod("count_cells")

#' @export
count_cells.default <- function(source, names, limit = Inf) {
  rust(wrap__cell_rows, loose_categories(first_rows(source, names, limit)))
}

# Some columns as categorical data, whatever they hold.
category_cells <- function(source, names) UseMethod("category_cells")

#' @export
category_cells.default <- function(source, names) {
  c(loose_categories(first_rows(source, names, Inf)), list(weights = source$weights))
}

loose_categories <- function(columns) {
  levels <- lapply(columns, attr, "levels")
  if (all(lengths(levels) > 0L) && all(nzchar(unlist(levels, use.names = FALSE)))) {
    return(list(variables = names(columns), levels = levels, columns = columns))
  }
  data <- encode_categories(columns, strict = FALSE)
  data$levels[lengths(data$levels) == 0L] <- list("")
  data
}

# The rows at each level of variable `j` of some `cells`, and then those with none.
level_rows <- function(cells, j) {
  own <- list(levels = cells$levels[j], columns = cells$columns[j], weights = cells$weights)
  rust(wrap__level_rows, own, Inf)[[1L]]
}

# The sums of the columns, if one row is the total of the others in each that it fills.
total_row <- function(source, names) UseMethod("total_row")

#' @export
total_row.default <- function(source, names) {
  is_whole_matrix <- !is.null(source[["matrix"]]) && identical(names, source$variables)
  columns <- if (is_whole_matrix) source$matrix else first_rows(source, names, Inf)
  for (j in if (!is_whole_matrix) which(vapply(columns, inherits, NA, "integer64"))) {
    columns[[j]] <- numeric_values(columns[[j]], names[j])
  }
  rust(wrap__total_row, list(columns = columns))
}

# The numeric columns as a matrix, if it is square.
square_values <- function(source) UseMethod("square_values")

#' @export
square_values.default <- function(source) {
  names <- number_columns(source)
  if (length(names) == source$rows) {
    matrix(
      as.double(source[["matrix"]] %||% unlist(source$columns[names], FALSE, FALSE)), source$rows
    )
  }
}
