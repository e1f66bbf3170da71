# Predictions and draws from a fit of categorical data.

#' @export
conditional_prediction.closedform_categorical <- function(fit, rows, response, type, se.fit) { # nolint
  if (se.fit) {
    refuse_discrete_errors()
  }
  response <- single_response(fit, rows, response)
  data <- encode_rows(fit, rows, response)
  # Only the probabilities show whether the data identify the likeliest level.
  as_class <- identical(type, "class") && !identical(fit[["diagnostic"]], "not_identified")
  position <- match(response, fit$variables)
  count <- length(data$columns[[1L]])
  found <- identified(fit, function(fit) {
    found <- rust(wrap__table_predict, fit, data, position, as_class, variables = fit$variables)
    if (anyNA(found)) {
      warn_impossible(is.na(found[seq_len(count)]))
    }
    found
  })
  if (as_class) {
    return(response_factor(found, fit, response))
  }
  levels <- fit$levels[[position]]
  attributes(found) <- list(dim = c(count, length(levels)), dimnames = list(NULL, levels))
  if (identical(type, "class")) likeliest(found, fit, response) else found
}

#' @export
log_densities.closedform_categorical <- function(fit, rows, hidden) { # nolint: object_name_linter.
  match_names(hidden, names(rows) %||% fit$variables, "`newdata`")
  rust(wrap__table_log_densities, fit, encode_rows(fit, rows, hidden), variables = fit$variables)
}

#' @export
draw_cases.closedform_categorical <- function(fit, nsim, seed, newdata) { # nolint
  factor_frame(rust(wrap__table_simulate, fit, nsim, with_seed(seed, draw_seed())), fit$levels)
}

#' @export
draw_missing.closedform_categorical <- function(fit, data, request) { # nolint: object_name_linter.
  rust(wrap__table_impute, fit, encode_structure(fit), data, request, variables = fit$variables)
}

#' @export
augment_rows.closedform_categorical <- function(fit, rows, response) { # nolint: object_name_linter.
  is_table <- is.null(rows) && !is.null(fit$data$table)
  rows <- rows %||% with_order(own_rows(fit), fit$data)
  density <- identified(fit, function(fit) log_densities(fit, rows, NULL))
  rows$.fitted <- fit$nobs * exp(density)
  rows$.logdensity <- density
  if (is_table) {
    rows$.resid <- as.vector(residuals(fit))
    rows$.std.resid <- if (has_leverages(fit)) as.vector(residuals(fit, "adjusted"))
  }
  if (!is.null(response)) {
    probabilities <- predict(fit, rows, response)
    rows$.class <- likeliest(probabilities, fit, response)
    rows$.probability <- probabilities[cbind(seq_len(nrow(rows)), as.integer(rows$.class))]
  }
  rows
}

# The fit's data as a data frame of factors, with any counts in `Freq`.
own_rows <- function(fit) {
  data <- fit$data
  if (is.null(data$table)) {
    rows <- factor_frame(code_columns(data), data$levels)
  } else {
    cells <- arrayInd(seq_along(data$table), lengths(data$levels))
    rows <- factor_frame(lapply(asplit(cells, 2L), as.integer), data$levels)
  }
  rows[[make.unique(c(fit$variables, "Freq"))[ncol(rows) + 1L]]] <- data$table %||% data$weights
  rows
}

# The rows' codes under the fit's levels.
encode_rows <- function(fit, rows, hidden) {
  source <- rows_source(rows %||% own_rows(fit))
  if (source$rows && length(source$variables)) {
    require_some(fit$variables, source$variables)
  }
  list(levels = fit$levels, columns = new_codes(source, fit$levels, hidden))
}
