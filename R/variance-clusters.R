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
    bad_input("Robust errors need the rows themselves, so ", rows_remedy(fit$data))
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
  held <- fit[["source"]]$columns[[name]] %||% data[["frame"]][[name]]
  if (!is.null(held)) {
    return(held)
  }
  if (!is.null(data[["columns"]]) && name %in% data$variables) {
    return(mixed_frame(data)[[name]])
  }
  source <- current_source(fit, name, env)
  if (!is.null(source)) source_columns(source, name)[[1L]]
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
