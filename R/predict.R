#' Predict and simulate from a fit
#'
#' Predictions are exact. Each uses whatever its row observes, and sums or integrates over the rest:
#' for categorical data on the junction tree, without underflow however many variables there are,
#' and for mixed data cell by cell. They take the estimates as known; [impute_missing()] carries
#' their uncertainty too. For a regression, see [mvn_lm_methods].
#'
#' @param object,x A fit.
#' @param newdata A data frame, by default the fit's own rows or the cells of its table. It needs
#'   the covariates, if there are any. Any other variable that it lacks is missing in every row, and
#'   other columns are ignored.
#' @param response The variable to predict, whose own column is not used as evidence. By default,
#'   the one that `newdata` lacks. It may be several for a log density or for normal data, where
#'   by default every missing value is predicted.
#' @param type For a discrete response, `"prob"` (the default) for the probability of each level, or
#'   `"class"` for the likeliest. For a continuous one, `"mean"`. `"logdensity"` is the log density
#'   of what each row observes or, with a `response`, of that given the rest.
#' @param se.fit `TRUE` adds the conditional *standard deviation* of a continuous response: the
#'   spread of a new value about its prediction, which more data would not shrink. For normal data,
#'   `"mean"` adds instead the *standard error* of the predicted mean, as [predict.lm()] does.
#' @param data The data frame that was fitted, with any other columns, to which to add the results.
#' @param nsim The number of cases to draw. They take the covariates of the rows of `newdata` in
#'   turn.
#' @param seed `NULL`, or a seed for this call alone, as in [simulate()].
#' @param ... Not used.
#' @return `predict()` gives a matrix, a factor or a vector, with the rows of `newdata` in order.
#'   Several normal means come as a data frame. With `se.fit`, it is a list of `fit` and `se.fit`.
#'   A row whose evidence has probability zero under the fit gets `NA`, with a warning; its log
#'   density is `-Inf`. What the data do not identify, such as a prediction across variables that
#'   are never observed together, is `NA` too. `simulate()` gives a data frame of `nsim` cases,
#'   with the attribute `"seed"` that [simulate()] describes. An ordered factor stays ordered.
#'
#'   `augment()` gives the rows with their `.logdensity`, and:
#'   * for categorical data `.fitted`, the expected number of cases that agree with the row; for a
#'     table, the deviance residual `.resid` and the adjusted one, `.std.resid`; and for a
#'     `response` its likeliest level, `.class`, with its `.probability`;
#'   * for normal data, `.fitted_x` and `.se_x` for each incomplete variable `x`;
#'   * for mixed data, the prediction of a `response` as `.fitted`.
#' @references Lauritzen, S. L. and Spiegelhalter, D. J. (1988). Local computations with
#'   probabilities on graphical structures and their application to expert systems. *Journal of the
#'   Royal Statistical Society B*, 50, 157--224.
#' @seealso [probability()]
#' @aliases categorical_predictions predict.closedform_gaussian predict.closedform_mixed
#'   predict.closedform_categorical
#' @examples
#' fit <- decomposable_mle(~ Class * Survived + Sex * Survived + Age * Survived, Titanic)
#' predict(fit, data.frame(Class = c("1st", NA), Sex = c("Female", "Male")), "Survived")
#' simulate(fit, 5, seed = 1)
#'
#' predict(mvn_mle(airquality[1:4]), airquality[4:6, ], se.fit = TRUE)
#'
#' fit <- decomposable_search(iris, family = "mixed")
#' predict(fit, data.frame(Petal.Length = c(1.5, 4.9)), "Species", type = "class")
#' @export
predict.closedform_fit <- function(object, newdata = NULL, response = NULL, type = NULL,
                                   se.fit = FALSE, ...) {
  check_unused(..., implied = list(na.action = na.pass))
  fit <- check_fit(object)
  if (!identical(se.fit, "mean") || !inherits(fit, "closedform_gaussian")) {
    check_flag(se.fit)
  }
  check_quoted(response)
  discrete <- length(fit[["levels"]])
  types <- c(if (discrete) c("prob", "class"), if (discrete < length(fit$variables)) "mean")
  type <- if (!is.null(type)) match_choice(type, c(types, "logdensity"))
  rows <- given_rows(fit, newdata)
  match_names(response, fit$variables, "the model")
  if (!identical(type, "logdensity")) {
    return(conditional_prediction(fit, rows, response, type, se.fit))
  }
  if (!isFALSE(se.fit)) {
    bad_input("A log density has no `se.fit`. Leave it out.")
  }
  identified(fit, function(fit) conditional_densities(fit, rows, response), 1e-6)
}

conditional_densities <- function(fit, rows, response) {
  whole <- log_densities(fit, rows, NULL)
  hidden <- response %||% if (covariate_count(fit$data)) fit$variables
  if (!length(hidden)) {
    return(whole)
  }
  given <- log_densities(fit, rows, hidden)
  warn_impossible(given == -Inf)
  replace(whole - given, given == -Inf, NA)
}

#' @rdname predict.closedform_fit
#' @export
simulate.closedform_fit <- function(object, nsim = 1, seed = NULL, newdata = NULL, ...) {
  check_unused(...)
  fit <- check_fit(object)
  check_simulation(nsim, length(fit$data$variables))
  if (!is.null(newdata) && !covariate_count(fit$data) && !inherits(fit, "mvn_lm")) {
    bad_input("`newdata` gives the covariates of the draws, and this fit has none. Leave it out.")
  }
  warn_unidentified(fit, "The draws are arbitrary in that respect.")
  state <- seed_attribute(seed)
  `attr<-`(with_order(draw_cases(fit, nsim, seed, newdata), fit$data), "seed", state)
}

#' @rdname predict.closedform_fit
#' @export
augment.closedform_fit <- function(x, newdata = NULL, response = NULL, data = NULL, ...) {
  check_unused(...)
  fit <- check_fit(x)
  added <- c(".fitted", ".logdensity", ".resid", ".std.resid", ".class", ".probability")
  check_added_names(fit$variables, added, "augment")
  result <- augment_rows(fit, given_rows(fit, newdata), response)
  if (is.null(data)) {
    return(result)
  }
  if (!is.data.frame(data) || nrow(data) != nrow(result) || !is.null(newdata)) {
    bad_input("`data` must be the rows that were fitted. Give any others as `newdata`.")
  }
  added <- without(names(result)[startsWith(names(result), ".")], names(data))
  `[<-`(data, added, value = result[added])
}

# What each family supplies. `rows` is a data frame, or NULL for the fit's own.
conditional_prediction <- function(fit, rows, response, type, se.fit) {
  UseMethod("conditional_prediction")
}
log_densities <- function(fit, rows, hidden) UseMethod("log_densities")
draw_cases <- function(fit, nsim, seed, newdata) UseMethod("draw_cases")
augment_rows <- function(fit, rows, response) UseMethod("augment_rows")

given_rows <- function(fit, newdata) {
  if (is.null(newdata)) require_own_rows(fit, "predict") else as_rows(newdata)
}

# The one variable to predict.
single_response <- function(fit, rows, response) {
  response <- response %||% setdiff(fit$variables, names(rows))
  if (!is_string(response)) {
    bad_input(
      "`response` must name the one variable to predict: ", format_names(fit$variables, "or"),
      ". For the probability of whole rows, use `type = \"logdensity\"`."
    )
  }
  response
}

refuse_discrete_errors <- function() {
  bad_input("`se.fit` is for a continuous response. Leave it out: see `tidy()` for errors.")
}

check_no_response <- function(response) {
  if (!is.null(response)) {
    bad_input("`augment()` of this fit takes no `response`. Give it to `predict()`.")
  }
}

# A list of `fit` and `se.fit`, whose print says what the second is.
new_prediction <- function(parts, se.fit) {
  of_mean <- if (!isTRUE(se.fit)) "closedform_mean_prediction"
  `class<-`(parts, c(of_mean, "closedform_prediction", "list"))
}

#' @export
print.closedform_prediction <- function(x, ...) {
  print(unclass(x), ...)
  cat_text(if (inherits(x, "closedform_mean_prediction")) {
    "`se.fit` is the standard error of each predicted mean."
  } else {
    paste(
      "`se.fit` is the standard deviation of a new value about its prediction. For the standard",
      "error of a normal fit's predicted mean, use `se.fit = \"mean\"`."
    )
  })
  invisible(x)
}

likeliest <- function(probabilities, fit, response) {
  response_factor(max.col(probabilities, "first"), fit, response)
}

response_factor <- function(codes, fit, response) {
  is_ordered <- response %in% ordered_variables(fit$data)
  new_factor(codes, fit$levels[[response]], if (is_ordered) "ordered")
}

# The variables that were ordered factors. Earlier versions kept only the factors themselves.
ordered_variables <- function(data) {
  columns <- if (!is.null(data[["levels"]])) data[["columns"]]
  c(data[["ordered"]], data$variables[which(vapply(columns, is.ordered, NA))])
}

# A frame of the variables of `data`, in which those are ordered again.
with_order <- function(frame, data) {
  for (name in ordered_variables(data)) {
    if (is.factor(frame[[name]])) {
      class(frame[[name]]) <- c("ordered", "factor")
    }
  }
  frame
}

# The result of `verb` has the columns `added` beside the `variables`.
check_added_names <- function(variables, added, verb) {
  for (name in added[added %in% variables]) {
    bad_column(
      name, "is a variable of the fit, and `", verb, "()` adds a column of that name. Rename the ",
      "variable, and fit again."
    )
  }
}

warn_impossible <- function(is_impossible) {
  rows <- which(is_impossible)
  if (length(rows)) {
    warn(
      "not_identified", "The prediction is NA for ", count_of(length(rows), "row"), " (",
      format_members(rows, 6L), ") whose evidence has probability zero under the fit. Use a ",
      "model with smaller generators, or merge rare levels."
    )
  }
}

# `size` is the number of values in each of the `nsim` draws.
check_simulation <- function(nsim, size, least = 0) {
  check_count(nsim, least)
  values <- as.double(nsim) * size
  check_limit(values, most_values, "The simulation is too large", "values", "Lower `nsim`.")
}

# As the methods of `simulate()` do, a `seed` leaves the user's own stream as it was.
with_seed <- function(seed, value) {
  if (is.null(seed)) {
    return(value)
  }
  saved <- random_state()
  on.exit(list2env(list(.Random.seed = saved), globalenv()))
  set.seed(seed)
  value
}

# What reproduces the draws, in the form that `stats::simulate()` documents.
seed_attribute <- function(seed) {
  if (is.null(seed)) {
    return(random_state())
  }
  if (!is_number(seed) || abs(seed) > .Machine$integer.max) {
    bad_input("`seed` must be NULL or a number that fits in an integer.")
  }
  `attr<-`(seed, "kind", as.list(RNGkind()))
}

random_state <- function() {
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) {
    runif(1L)
  }
  get(".Random.seed", globalenv())
}
