# The user's columns behind a fit. It holds only those that it uses, so others are sought in its
# data as they are now.

keep_source <- function(source, names) {
  source$columns <- source_columns(source, names)
  source$variables <- names
  source[c("matrix", "in_place", "reserved")] <- NULL
  source$as_is <- if (any(source[["as_is"]] %in% names)) intersect(source$as_is, names)
  source
}

# The data that the fit's call names, seen from `env`, if they have one of the columns `wanted`.
current_source <- function(fit, wanted, env) {
  data <- tryCatch(eval(fit$call$data, env), error = function(error) NULL)
  if (inherits(data, "tbl_lazy") || is.table(data)) {
    return(NULL)
  }
  source <- tryCatch(open_data(data, "gaussian"), error = function(error) NULL)
  if (!any(wanted %in% source$variables)) {
    return(NULL)
  }
  subset <- fit[["source"]][["subset"]]
  if (identical(source$rows, attr(subset, "among"))) {
    source$sampling <- NULL
    source <- subset_source(source, as.vector(subset), env)
  }
  if (!isTRUE(tryCatch(has_same_rows(fit, source), error = function(error) FALSE))) {
    bad_input(
      "The fit holds no column ", format_names(intersect(wanted, source$variables)), ", and the ",
      "data have changed since they were fitted. Fit them again, or give any `cluster` as a ",
      "vector in the order of the rows that were fitted."
    )
  }
  source
}

# The data may have been sorted or replaced since they were fitted.
has_same_rows <- function(fit, source) {
  if (!is.null(fit[["source"]])) {
    own <- fit$source$variables
    return(identical(source_columns(source, own), source_columns(fit$source, own)))
  }
  own <- mixed_frame(fit$data)[fit$variables]
  agrees <- function(name) {
    column <- conform_column(source_columns(source, name)[[1L]], name, own[[name]][0L])
    identical(as.double(column), as.double(own[[name]]))
  }
  all(vapply(fit$variables, agrees, NA))
}

# The source of a regression, with any more columns that are `wanted`, in which `.` is all.
widened_source <- function(fit, wanted, env) {
  source <- `[[<-`(fit$source, "size", fit$source$rows)
  lacking <- without(wanted, source$variables)
  sought <- if ("." %in% lacking) source$variables else lacking
  current <- if (length(sought)) current_source(fit, sought, env)
  if (!is.null(current)) {
    spent <- spent_columns(source[["sampling"]]$label, fit$call$weights, FALSE)
    current$variables <- without(current$variables, without(spent, source$variables))
    for (field in c("weights", "sampling", "subset")) {
      current[[field]] <- source[[field]]
    }
    return(current)
  }
  absent <- Filter(function(name) is.function(get0(name, env, ifnotfound = stop)), lacking)
  if (length(absent)) {
    bad_input(
      "The fit holds only the columns that it uses, and ", format_names(absent), " was not found ",
      "in the data that it was made from. Fit the larger model, or give `update()` the `data`.",
      variables = absent
    )
  }
  source
}
