# Predictions and draws from a fit of mixed data.

#' @export
conditional_prediction.closedform_mixed <- function(fit, rows, response, type, se.fit) { # nolint
  response <- single_response(fit, rows, response)
  levels <- fit$levels[[response]]
  if (isTRUE((type == "mean") != is.null(levels))) {
    bad_column(response, "has no \"", type, "\", as it is of the other kind. Leave out `type`.")
  }
  if (se.fit && !is.null(levels)) {
    refuse_discrete_errors()
  }
  answers <- mixed_answers(fit, mixed_columns(fit, rows, response), response)[, -1L, drop = FALSE]
  warn_impossible(is.na(answers[, 1L]))
  if (is.null(levels)) {
    both <- list(fit = answers[, 1L], se.fit = answers[, 2L])
    return(if (se.fit) both else both$fit)
  }
  colnames(answers) <- levels
  if (identical(type, "class")) likeliest(answers, fit, response) else answers
}

#' @export
log_densities.closedform_mixed <- function(fit, rows, hidden) { # nolint: object_name_linter.
  mixed_answers(fit, mixed_columns(fit, rows, hidden), NULL)[, 1L]
}

# A row for each case: its log density, and then what is known of the response.
mixed_answers <- function(fit, cases, response) {
  rust(wrap__mixed_predict, fit, cases, match(response, fit$variables), variables = fit$variables)
}

# The fit's own rows or new ones, with the variables `hidden` missing throughout.
mixed_columns <- function(fit, rows, hidden = NULL) {
  cases <- fit$data[c("levels", "columns")]
  if (!is.null(rows)) {
    require_some(fit$variables, names(rows))
    continuous <- without(fit$variables, names(fit$levels))
    cases$columns[continuous] <- new_numbers(rows_source(rows), continuous)
    cases$columns[names(fit$levels)] <- new_codes(rows_source(rows), fit$levels, hidden)
  }
  cases$columns <- hide(cases$columns, hidden)
  cases
}

#' @export
draw_cases.closedform_mixed <- function(fit, nsim, seed, newdata) { # nolint: object_name_linter.
  columns <- rust(wrap__mixed_simulate, fit, nsim, with_seed(seed, draw_seed()))
  mixed_frame(list(variables = fit$variables, levels = fit$data$levels, columns = columns))
}

#' @export
augment_rows.closedform_mixed <- function(fit, rows, response) { # nolint: object_name_linter.
  result <- rows %||% with_order(mixed_frame(fit$data), fit$data)
  result$.logdensity <- log_densities(fit, rows, NULL)
  if (!is.null(response)) {
    type <- if (any(response %in% names(fit$levels))) "class"
    result$.fitted <- predict(fit, rows, response, type)
  }
  result
}
