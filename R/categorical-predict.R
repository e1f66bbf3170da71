#' Predict and simulate from a categorical fit
#'
#' Predictions are exact. Each uses whatever its row observes, and sums over the rest on the
#' junction tree, without underflow however many variables there are.
#'
#' @param object A fit of categorical data.
#' @param newdata A data frame. A variable of the fit that it lacks is missing in every row, and
#'   other columns are ignored. By default, the fit's own rows, or the cells of its table.
#' @param response The variable to predict. Its own column in `newdata` is not used as evidence. By
#'   default, the one variable that `newdata` lacks.
#' @param type `"prob"` for the probability of each level of the response, `"class"` for the
#'   likeliest level, or `"logdensity"` for the log probability of what the row observes. With a
#'   `response`, that is the log probability of its level given the rest of the row.
#' @param nsim The number of cases to draw.
#' @param seed `NULL`, or a seed for this call alone, as in [simulate()].
#' @param ... Not used.
#' @return `predict()` gives a matrix, a factor or a vector, with the rows of `newdata` in order. A
#'   row whose evidence has probability zero under the fit gets `NA`, with a warning; its log
#'   density is `-Inf`. `simulate()` gives a data frame of factors with `nsim` rows.
#' @references Lauritzen, S. L. and Spiegelhalter, D. J. (1988). Local computations with
#'   probabilities on graphical structures and their application to expert systems. *Journal of the
#'   Royal Statistical Society B*, 50, 157--224.
#' @seealso [probability()]
#' @name categorical_predictions
#' @examples
#' fit <- decomposable_mle(~ Class * Survived + Sex * Survived + Age * Survived, Titanic)
#' people <- data.frame(Class = c("1st", "3rd", NA), Sex = c("Female", "Male", "Male"))
#' predict(fit, people, "Survived")
#' predict(fit, people, "Survived", type = "class")
#'
#' simulate(fit, 5, seed = 1)
NULL

#' @rdname categorical_predictions
#' @export
predict.closedform_categorical <- function(object, newdata = NULL, response = NULL,
                                           type = c("prob", "class", "logdensity"), ...) {
  type <- match_choice(type, c("prob", "class", "logdensity"))
  check_no_data(...)
  check_quoted(response)
  rows <- if (is.null(newdata)) own_rows(check_fit(object)) else as_rows(newdata)
  if (type == "logdensity") {
    return(log_densities(check_fit(object), rows, response))
  }
  position <- response_position(check_fit(object), response, names(rows))
  data <- encode_rows(object, rows, ignored = object$variables[position])
  found <- rust(
    wrap__table_response, object, data, position, type == "class", variables = object$variables
  )
  count <- length(data$columns[[1L]])
  if (anyNA(found)) {
    warn_impossible(which(is.na(found[seq_len(count)])))
  }
  levels <- object$levels[[position]]
  if (type == "class") {
    return(new_factor(found, levels))
  }
  attributes(found) <- list(dim = c(count, length(levels)), dimnames = list(NULL, levels))
  found
}

log_densities <- function(fit, rows, response) {
  density <- function(ignored) {
    rust(wrap__table_log_densities, fit, encode_rows(fit, rows, ignored), variables = fit$variables)
  }
  if (is.null(response)) {
    return(density(NULL))
  }
  given <- density(fit$variables[response_position(fit, response, names(rows))])
  match_names(response, names(rows), "`newdata`")
  conditional_density(density(NULL), given)
}

# From the log densities of whole rows, and of what is `given` in them.
conditional_density <- function(whole, given) {
  if (any(given == -Inf)) {
    warn_impossible(which(given == -Inf))
  }
  replace(whole - given, given == -Inf, NA)
}

warn_impossible <- function(rows) {
  warn(
    "not_identified", "The prediction is NA for ", count_of(length(rows), "row"), " (",
    format_members(rows, 6L), ") whose evidence has probability zero under the fit. Use a model ",
    "with smaller generators, or merge rare levels."
  )
}

likeliest <- function(probabilities) {
  new_factor(max.col(probabilities, "first"), colnames(probabilities))
}

response_position <- function(fit, response, columns) {
  response <- response %||% setdiff(fit$variables, columns)
  if (!is_string(response)) {
    bad_input(
      "`response` must name the one variable to predict: ", format_names(fit$variables, "or"),
      ". For the probability of whole rows, use `type = \"logdensity\"`."
    )
  }
  match_names(response, fit$variables, "the model")
}

# The fit's data as a data frame of factors, with any counts in `Freq`.
own_rows <- function(fit) {
  require_own_rows(fit, "predict")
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
encode_rows <- function(fit, rows, ignored = NULL) {
  source <- rows_source(rows)
  if (source$rows && length(source$variables)) {
    require_some(fit$variables, source$variables)
  }
  list(levels = fit$levels, columns = new_codes(source, fit$levels, ignored))
}

#' @rdname categorical_predictions
#' @export
simulate.closedform_categorical <- function(object, nsim = 1, seed = NULL, ...) {
  check_fit(object)
  check_count(nsim, least = 0)
  seed <- with_seed(seed, draw_seed())
  factor_frame(rust(wrap__simulate_table, object, nsim, seed), object$levels)
}
