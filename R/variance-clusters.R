# The arguments `errors` and `cluster`.

kinds_of_error <- c("adjusted", "ml", "robust")

is_adjusted <- function(errors) match_choice(errors, kinds_of_error) != "ml"

# The fit, with a sampling that says what these arguments of the calling method ask for.
with_errors <- function(fit, errors, cluster) {
  fit <- check_fit(fit)
  errors <- match_choice(errors, kinds_of_error)
  expr <- eval.parent(quote(substitute(cluster)))
  clusters <- if (!is.null(expr)) find_clusters(fit, cluster, expr, parent.frame(2L))
  if (is.null(clusters) && errors != "robust") {
    if (errors == "ml" && is_sampled(fit$data)) {
      fit$data$sampling$ignored <- TRUE
    }
    return(fit)
  }
  if (errors == "ml") {
    bad_input("`cluster` gives robust errors, so leave out `errors = \"ml\"`.")
  }
  require_inference(fit$data)
  if (holds_statistics(fit$data)) {
    bad_input("Robust errors need the rows themselves. `collect()` the data and fit them again.")
  }
  kind <- fit$data[["sampling"]]$kind %||% "frequencies"
  if (kind != "design") {
    fit$data$sampling <- c(fit$data[["sampling"]] %||% list(kind = kind), robust = TRUE)
    fit$data$sampling$clusters <- clusters
  } else if (!is.null(clusters)) {
    bad_input("A survey design has its own clusters. Leave out `cluster`, or declare it as `ids`.")
  }
  fit
}

describe_errors <- function(sampling) {
  if (!is.null(sampling[["clusters"]])) {
    paste("Robust errors, for", count_of(max(sampling$clusters), "cluster"))
  } else if (!is.null(sampling[["robust"]])) {
    "Robust errors"
  } else if (!is.null(sampling[["ignored"]])) {
    "These standard errors ignore the sampling, as `errors = \"ml\"` asks"
  }
}

# The number of each row's cluster. `expr` is the user's expression for `value`, written in `env`.
find_clusters <- function(fit, value, expr, env) {
  column <- if (is.name(expr)) cluster_column(fit, as.character(expr), env)
  if (is.null(column)) {
    value <- tryCatch(value, error = function(error) {
      if (is.name(expr)) {
        return(as.character(expr))
      }
      bad_input("`cluster` cannot be evaluated: ", conditionMessage(error))
    })
    name <- cluster_name(value)
    column <- if (is.null(name)) value else cluster_column(fit, name, env) %||% refuse_cluster(name)
  }
  if (!is.null(column)) number_clusters(column, fit)
}

cluster_name <- function(value) {
  if (!inherits(value, "formula")) {
    return(if (is_string(value)) value)
  }
  if (length(value) != 2L || !is.name(value[[2L]])) {
    bad_input(
      "`cluster` must be one column, as in `~ school`. Give the outermost if they are nested."
    )
  }
  as.character(value[[2L]])
}

refuse_cluster <- function(name) {
  bad_input(
    "The fit holds no column ", format_names(name), ", and none was found in the data that it was ",
    "made from. Give `cluster` as a vector, with a value for each row.",
    variables = name
  )
}

# A column that the fit holds or, failing that, one of its data as they are now.
cluster_column <- function(fit, name, env) {
  data <- fit$data
  if (!is.null(fit[["source"]]) || !is.null(data[["frame"]][[name]])) {
    return(fit[["source"]]$columns[[name]] %||% data[["frame"]][[name]])
  }
  if (!is.null(data[["columns"]]) && name %in% data$variables) {
    return(mixed_frame(data)[[name]])
  }
  rows <- tryCatch(eval(fit$call$data, env), error = function(error) NULL)
  if (is.data.frame(rows) && name %in% names(rows)) {
    check_same_rows(fit, rows)
    rows[[name]]
  }
}

# The data may have been sorted or replaced since they were fitted.
check_same_rows <- function(fit, rows) {
  own <- mixed_frame(fit$data)[fit$variables]
  source <- rows_source(rows)
  agrees <- function(name) {
    column <- conform_column(source_columns(source, name)[[1L]], name, own[[name]][0L])
    identical(as.double(column), as.double(own[[name]]))
  }
  is_same <- tryCatch(all(vapply(fit$variables, agrees, NA)), error = function(error) FALSE)
  if (!is_same) {
    bad_input(
      "The data have changed since they were fitted. Fit them again, or give `cluster` as a ",
      "vector in the order of the rows that were fitted."
    )
  }
}

number_clusters <- function(column, fit) {
  data <- fit$data
  if (is.null(data[["columns"]])) {
    bad_input(
      "`cluster` needs a row for each case, or for each cell of each cluster. Fit a data frame."
    )
  }
  column <- if (is.data.frame(column) && length(column) == 1L) column[[1L]] else column
  subset <- fit[["source"]][["subset"]]
  column <- if (identical(length(column), attr(subset, "among"))) column[subset] else column
  rows <- row_count(data)
  if (!is.atomic(column) || length(column) != rows) {
    bad_input("`cluster` must be a column's name, or one value for each of the ", rows, " rows.")
  }
  data$weights <- data$weights %||% rep(1, rows)
  counted <- data$weights > 0 & observed_counts(data) > 0L
  keys <- if (is_text(column)) plain_text(column) else column
  lacking <- sum(counted & is.na(keys))
  if (lacking) {
    bad_input(
      "`cluster` is missing in ", count_of(lacking, "row"),
      ". Give each a cluster, if only its own."
    )
  }
  numbers <- replace(integer(rows), counted, match(keys[counted], unique(keys[counted])))
  if (max(numbers) < 2L) {
    bad_input("`cluster` has only one value, and a variance needs two clusters or more.")
  }
  numbers
}
