#' Predict and simulate from a fit of mixed data
#'
#' Predictions are exact. A row's missing continuous values are integrated out, and the missing
#' discrete ones on which its evidence depends are summed over, cell by cell.
#'
#' @param object,x A fit of mixed data.
#' @param type `"prob"` or `"class"` for a discrete response, and `"mean"` for a continuous one;
#'   the default suits the response. `"logdensity"` is the log density of what each row observes
#'   or, with a `response`, of that given the rest.
#' @param se.fit Whether to add the conditional standard deviations of a continuous response.
#' @inheritParams categorical_predictions
#' @return `predict()` gives a matrix, a factor or a vector, with the rows of `newdata` in order.
#'   `simulate()` gives a data frame of `nsim` cases. `augment()` gives the data with `.logdensity`
#'   and, for a `response`, its prediction as `.fitted`.
#' @inherit decomposable_mle references
#' @examples
#' fit <- decomposable_search(iris, family = "mixed")
#' flowers <- data.frame(Petal.Length = c(1.5, 4.9), Sepal.Width = c(NA, 2.8))
#' predict(fit, flowers, "Species")
#' predict(fit, flowers, "Petal.Width", se.fit = TRUE)
#' simulate(fit, 3, seed = 1)
#' @export
predict.closedform_mixed <- function(object, newdata = NULL, response = NULL, type = NULL,
                                     se.fit = FALSE, ...) {
  check_flag(se.fit)
  check_no_data(...)
  check_quoted(response)
  rows <- if (!is.null(newdata)) as_rows(newdata)
  type <- if (!is.null(type)) match_choice(type, c("prob", "class", "mean", "logdensity"))
  if (identical(type, "logdensity")) {
    return(mixed_log_densities(check_fit(object), rows, response))
  }
  response <- check_fit(object)$variables[response_position(object, response, names(rows))]
  levels <- object$levels[[response]]
  if (isTRUE((type == "mean") != is.null(levels))) {
    bad_column(response, "has no \"", type, "\", as it is of the other kind. Leave out `type`.")
  }
  answers <- mixed_answers(object, mixed_rows(object, rows, response), response)
  answers <- answers[, -1L, drop = FALSE]
  if (anyNA(answers)) {
    warn_impossible(which(is.na(answers[, 1L])))
    answers[is.na(answers)] <- NA
  }
  if (is.null(levels)) {
    return(if (se.fit) list(fit = answers[, 1L], se.fit = answers[, 2L]) else answers[, 1L])
  }
  colnames(answers) <- levels
  if (identical(type, "class")) likeliest(answers) else answers
}

mixed_log_densities <- function(fit, rows, response) {
  match_names(response, fit$variables, "the model")
  density <- function(hidden) mixed_answers(fit, mixed_rows(fit, rows, hidden), NULL)[, 1L]
  if (length(response)) conditional_density(density(NULL), density(response)) else density(NULL)
}

# A row for each case: its log density, and then what is known of the response.
mixed_answers <- function(fit, cases, response) {
  rust(wrap__mixed_predict, fit, cases, match(response, fit$variables), variables = fit$variables)
}

# The fit's own rows or new ones, with the variables `hidden` missing throughout.
mixed_rows <- function(fit, rows, hidden = NULL) {
  cases <- fit$data[c("levels", "columns")]
  discrete <- names(fit$levels)
  if (is.null(rows)) {
    require_own_rows(fit, "predict")
  } else {
    require_some(fit$variables, names(rows))
    continuous <- without(fit$variables, discrete)
    cases$columns[continuous] <- new_numbers(rows_source(rows), continuous)
    cases$columns[discrete] <- new_codes(rows_source(rows), fit$levels, hidden)
  }
  cases$columns <- hide(cases$columns, hidden)
  cases
}

#' @rdname predict.closedform_mixed
#' @export
simulate.closedform_mixed <- function(object, nsim = 1, seed = NULL, ...) {
  check_simulation(nsim, length(check_fit(object)$variables))
  data <- object$data
  data$columns <- rust(wrap__mixed_simulate, object, nsim, with_seed(seed, draw_seed()))
  discrete <- lengths(data$levels) > 0L
  data$columns[discrete] <- lapply(data$columns[discrete], `+`, 1)
  mixed_frame(data)
}

#' @rdname predict.closedform_mixed
#' @export
augment.closedform_mixed <- function(x, newdata = NULL, response = NULL, ...) { # nolint
  rows <- if (is.null(newdata)) mixed_frame(check_fit(x)$data) else as_rows(newdata)
  rows$.logdensity <- predict(x, newdata, type = "logdensity")
  if (!is.null(response)) {
    rows$.fitted <- predict(x, newdata, response, if (any(response %in% names(x$levels))) "class")
  }
  rows
}
