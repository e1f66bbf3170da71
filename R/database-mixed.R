# Mixed data from a database: the moments of each cell and missingness pattern. A mixed fit pools
# rows by each block's own cells, so each group becomes a few weighted rows with the same moments.

# nolint start: object_name_linter.
#' @export
mixed_data.closedform_database <- function(source, variables, named, na.action) {
  check_selection(source["variables"], variables)
  discrete <- holds_text(source, variables) | vapply(source$types[variables], is.logical, NA)
  data <- with_lazy_remedy(if (all(discrete)) {
    database_cells(source, variables, named, NULL)
  } else {
    stand_in_rows(source, variables, discrete, named)
  })
  data$aggregated <- query_digest(source)
  if (is.null(na.action)) data else apply_na_action(data, mixed_frame(data), na.action)
}
# nolint end

stand_in_rows <- function(source, variables, discrete, named) {
  values <- response_sql(source, variables[!discrete], named)
  patterns <- sql_pattern(values)
  groups <- query_moments(
    source, values, c(patterns, sql_column(source, variables[discrete])),
    "combinations of cells and missingness patterns", "Use fewer variables"
  )
  observed <- read_patterns(groups$keys, length(values))
  points <- lapply(seq_along(groups$weights), function(g) {
    points_with_moments(groups$products(g), observed[g, ])
  })
  group <- rep(seq_along(points), vapply(points, nrow, 0L))
  points <- do.call(rbind, points)
  levels <- columns <- `names<-`(vector("list", length(variables)), variables)
  columns[!discrete] <- lapply(seq_along(values), function(j) points[, j + 1L] + groups$shift[j])
  if (any(discrete)) {
    groups$keys <- `names<-`(groups$keys[-seq_along(patterns)], variables[discrete])
    are_categories(if (source$literal) lapply(groups$keys, I) else groups$keys)
    cells <- encode_groups(source, list(groups), variables[discrete], named)[[1L]]
    columns[discrete] <- lapply(cells$columns, `[`, group)
    levels[discrete] <- cells$levels
  }
  list(variables = variables, levels = levels, columns = columns, weights = points[, 1L])
}

# Rows of a weight and values: the mean, and a step either way along each axis of the covariance.
# The weight is cut by a power of two, so that its parts add up exactly.
points_with_moments <- function(products, observed) {
  size <- sum(observed)
  weight <- products[1L]
  parts <- 2^ceiling(log2(2 * size + 1))
  points <- matrix(NA_real_, 2L * size + 1L, length(observed) + 1L)
  points[, 1L] <- c(parts - 2 * size, rep(1, 2L * size)) * weight / parts
  own <- which(observed) + 1L
  mean <- products[1L, own] / weight
  cov <- products[own, own, drop = FALSE] / weight - outer(mean, mean)
  steps <- matrix(0, size, size)
  if (size > 0L && all(is.finite(cov))) {
    scale <- sqrt(products[cbind(own, own)] / weight)
    scale[scale == 0] <- 1
    axes <- eigen(cov / outer(scale, scale), symmetric = TRUE)
    # What rounding leaves of a variance of 0 must not pass for one.
    variances <- axes$values * (axes$values > 1e-14 * size)
    steps <- t(scale * axes$vectors) * sqrt(variances * parts / 2)
  }
  points[, own] <- rep(mean, each = nrow(points)) + rbind(numeric(size), steps, -steps)
  points
}

# An error must not give the number of these rows as that of the user's.
hiding_stand_ins <- function(data, value) {
  if (!holds_statistics(data)) {
    return(value)
  }
  tryCatch(value, closedform_no_mle = function(error) {
    error$message <- sub(" in the [0-9]+ rows ", " in the rows ", error$message)
    stop(error)
  })
}
