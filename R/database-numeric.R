# Numeric data from a database: the `moments` of each missingness pattern about a `shift`.

# nolint start: object_name_linter.
#' @export
numeric_data.closedform_database <- function(source, variables, named = character(),
                                             na.action = NULL) {
  values <- response_sql(source, variables, named)
  source <- scale_in_database(source, variables, na.action)
  omitting <- omits_incomplete(na.action)
  keys <- if (omitting) sql_completeness(values) else sql_pattern(values)
  moments <- function(apart) {
    query_moments(source, values, keys, "missingness patterns", "Use fewer variables", apart)
  }
  apart <- complete_rows_apart(source, variables, values)
  groups <- moments(apart)
  # The keys of complete rows are 0. Without such a group, a NaN was among the rows set apart.
  if (!is.null(apart) && !any(Reduce(`+`, groups$keys) == 0)) {
    groups <- moments(NULL)
  }
  data <- list(variables = variables, shift = groups$shift)
  if (omitting) {
    kind <- groups$keys[[1L]]
    observed <- matrix(kind == 0, length(kind), length(variables))
    kept <- which(kind == 0)
    data$omitted <- if (any(kind > 0)) sum(groups$weights[kind == 1])
  } else {
    observed <- read_patterns(groups$keys, length(variables))
    left <- groups["weights"]
    if (!is.null(na.action)) {
      left <- apply_na_action(left, pattern_columns(observed, variables), na.action)
    }
    kept <- which(left$weights > 0)
    data$omitted <- left$omitted
  }
  data$moments <- lapply(kept, function(g) {
    pattern_moments(groups$products(g), observed[g, ], groups$rows[g])
  })
  with_sampling(data, source)
}
# nolint end

# nolint start: object_name_linter.
#' @export
pattern_data.closedform_database <- function(source) {
  variables <- offered_variables(source)
  check_selection(source["variables"], variables)
  for (name in variables[holds_text(source, variables) & !source$literal]) {
    labels <- some_values(source, sql_column(source, name), most = pilot_rows)
    with_lazy_remedy(
      check_missing_marks(na.omit(bare_labels(as.character(labels))), name, is.factor(labels))
    )
  }
  check_stored_as_numbers(source, variables)
  size <- length(variables)
  budget <- group_budget(size + 1, size + 1, "missingness patterns", "Use fewer variables")
  groups <- query_groups(source, sql_pattern(sql_values(source, variables)), budget)
  columns <- pattern_columns(read_patterns(groups$keys, size), variables)
  list(variables = variables, columns = columns, weights = groups$weights)
}
# nolint end

response_sql <- function(source, variables, named) {
  check_selection(source["variables"], variables)
  values <- measurement_sql(source, variables)
  with_lazy_remedy(check_measurements(source, variables, named))
  values
}

# The condition of a row with no NULL, if such rows are worth a scan of their own. It pays where
# the products cost more than the reading, and the engine sums much faster without groups.
complete_rows_apart <- function(source, variables, values) {
  if (length(variables) < 12L || source$is_random || !is_stored_by_column(source)) {
    return(NULL)
  }
  filled <- sql_complete(sql_column(source, variables))
  flags <- sprintf("CASE WHEN %s THEN 1 ELSE 0 END", c(filled, sql_complete(values)))
  rows <- profile_columns(source, flags, c(rows = "SUM(#)"), limit = pilot_rows)$rows
  if (isTRUE(rows[1L] == rows[2L] && rows[1L] > pilot_rows / 3)) filled
}

# A row for each pattern, with NA where it observes nothing.
pattern_columns <- function(observed, variables) {
  `names<-`(lapply(seq_along(variables), function(j) ifelse(observed[, j], 1, NA_real_)), variables)
}

pattern_moments <- function(products, observed, rows) {
  kept <- c(TRUE, observed)
  list(variables = which(observed), rows = rows, products = products[kept, kept, drop = FALSE])
}

# The `moments` pooled by the variables that they observe, in an order that depends only on those.
pool_moments <- function(moments) {
  moments <- Filter(function(part) length(part$variables) > 0L, moments)
  patterns <- vapply(moments, function(part) toString(part$variables), "")
  add <- function(a, b) {
    list(variables = a$variables, rows = a$rows + b$rows, products = a$products + b$products)
  }
  unname(lapply(split(moments, patterns), Reduce, f = add))
}

# A pattern's moments over those of its variables that are at `positions`, numbered as there.
keep_positions <- function(part, positions) {
  places <- c(1L, match(positions, part$variables) + 1L)
  pattern_moments(part$products[places, places, drop = FALSE], !is.na(places[-1L]), part$rows)
}

# The data of some of the variables.
keep_moments <- function(data, variables) {
  positions <- match(variables, data$variables)
  data$moments <- pool_moments(lapply(data$moments, keep_positions, positions))
  data$shift <- data$shift[positions]
  data$variables <- variables
  data
}

# The groups of `keys`, the `shift` of `values`, and a function for the `products` of a group.
query_moments <- function(source, values, keys, what, remedy, apart = NULL) {
  size <- length(values)
  pairs <- which(upper.tri(diag(size + 1L), diag = TRUE), arr.ind = TRUE)[-1L, , drop = FALSE] - 1L
  weighted <- !is.null(source$weight)
  sums <- paste0(
    "SUM(", if (weighted) "w * ", ifelse(pairs[, 1L] > 0L, sprintf("x%d * ", pairs[, 1L]), ""),
    "x", pairs[, 2L], ")"
  )
  budget <- group_budget(length(sums) + 1, size, what, remedy)
  where <- if (weighted) sprintf("COALESCE(%s, -1) <> 0", source$weight)
  scan <- function(shift) {
    shifted <- numbered(paste(values, "-", sql_constant(source, shift)), "x")
    c(query_sums(source, keys, budget, shifted, sums, where, apart), list(shift = shift))
  }
  groups <- scan(typical_values(source, values, where))
  # If the first rows were far from the rest, the sums themselves tell of a better shift.
  first <- groups$sums[, pairs[, 1L] == 0L, drop = FALSE]
  weight <- colSums(groups$weights * !is.na(first))
  centre <- colSums(first, na.rm = TRUE) / weight
  square <- colSums(groups$sums[, pairs[, 1L] == pairs[, 2L], drop = FALSE], na.rm = TRUE) / weight
  far <- which(is.finite(square) & centre^2 > 0.999 * square)
  if (length(far)) {
    groups <- scan(replace(groups$shift, far, groups$shift[far] + centre[far]))
  }
  places <- matrix(1L, size + 1L, size + 1L)
  places[rbind(pairs, pairs[, 2:1]) + 1L] <- seq_len(nrow(pairs)) + 1L
  groups$products <- function(g) matrix(c(groups$weights[g], groups$sums[g, ])[places], size + 1L)
  groups
}

# The mean of the first rows, or of all if the first have no value. It is held within the range, so
# that a constant column is shifted to exactly 0.
typical_values <- function(source, values, where) {
  typical <- function(values, limit) {
    aggregates <- c(mean = "AVG(#)", least = "MIN(#)", greatest = "MAX(#)")
    found <- profile_columns(source, values, aggregates, where, limit)
    pmin(pmax(found$mean, found$least), found$greatest)
  }
  shift <- typical(values, pilot_rows)
  if (anyNA(shift)) {
    shift[is.na(shift)] <- typical(values[is.na(shift)], NULL)
  }
  replace(shift, !is.finite(shift), 0)
}
