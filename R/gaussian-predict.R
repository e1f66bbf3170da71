#' Predict and simulate from a fit of normal data
#'
#' `predict()` gives the normal distribution of what a row lacks, given whatever it observes. It
#' takes the estimates as known; [impute_missing()] carries their uncertainty too.
#'
#' @param object,x A fit of normal data.
#' @param newdata A data frame, by default the fit's own data. It needs the covariates, if there
#'   are any. Any other variable that it lacks is missing.
#' @param response Variables to predict from the others, whether or not they are observed.
#' @param type `"mean"` for conditional means. `"logdensity"` for the log density of what each row
#'   observes or, with `response`, of its response given the rest.
#' @param se.fit Whether to add the standard errors of prediction, which are the conditional
#'   standard deviations.
#' @param nsim The number of cases to draw. They take the covariates of the rows of `newdata` in
#'   turn.
#' @param seed `NULL`, or a seed for this call alone.
#' @param ... Not used.
#' @return `predict()` has one row for each row of `newdata`. Means come as a data frame with the
#'   gaps filled in, or as a vector for one `response`. With `se.fit`, it is a list of `fit` and
#'   `se.fit`.
#'
#'   `simulate()` returns a data frame of cases. `augment()` returns the data with the columns
#'   `.fitted_x` and `.se_x` for each incomplete variable `x`, and `.logdensity`.
#' @inherit impute_missing references
#' @examples
#' fit <- mvn_mle(airquality[1:4])
#' predict(fit, airquality[4:6, ], se.fit = TRUE)
#' predict(fit, data.frame(Temp = c(60, 90)), response = "Ozone")
#' simulate(fit, 3, seed = 1)
#' @export
predict.closedform_gaussian <- function(object, newdata = NULL, response = NULL, type = "mean",
                                        se.fit = FALSE, ...) {
  type <- match_choice(type, c("mean", "logdensity"))
  check_flag(se.fit)
  check_no_data(...)
  check_quoted(response)
  columns <- gaussian_rows(check_fit(object), newdata)
  match_names(response, object$variables, "the fit")
  warn_unidentified(
    object$unidentified, object$data$variables, "Predictions across them are arbitrary."
  )
  given <- object$data$variables[seq_len(object$joint$covariates)]
  if (type == "logdensity") {
    density <- function(hidden) normal_answers(object$joint, hide(columns, hidden), TRUE)$logdensity
    hidden <- response %||% object$variables
    return(density(NULL) - if (length(given) || length(response)) density(hidden) else 0)
  }
  wanted <- response %||% object$variables
  result <- conditional_normal(object$joint, hide(columns, response), wanted, se.fit)
  result <- lapply(result, if (length(response) == 1L) function(one) one[[1L]] else new_frame)
  if (se.fit) result else result$fit
}

normal_answers <- function(joint, columns, densities) {
  rust(wrap__normal_predict, joint, list(columns = columns), densities, variables = names(columns))
}

# The `wanted` columns with their gaps filled, as `fit`, and their standard errors if `se.fit`.
conditional_normal <- function(joint, columns, wanted, se.fit) {
  found <- normal_answers(joint, columns, densities = FALSE)
  gaps <- lapply(columns, function(column) if (anyNA(column)) which(is.na(column)))
  before <- cumsum(lengths(gaps)) - lengths(gaps)
  fill <- function(j, column, values) {
    own <- before[[j]] + seq_along(gaps[[j]])
    if (length(own)) replace(column, gaps[[j]], values[own]) else column
  }
  result <- list(fit = Map(fill, wanted, columns[wanted], list(found$mean)))
  if (se.fit) {
    result$se.fit <- Map(fill, wanted, list(double(length(columns[[1L]]))), list(found$se))
  }
  result
}

# The fit's own columns, or those of `newdata` to match.
gaussian_rows <- function(fit, newdata) {
  data <- fit$data
  if (is.null(newdata)) {
    require_rows(fit, "predict")
    return(`names<-`(
      lapply(seq_along(data$variables), numeric_column, data = data), data$variables
    ))
  }
  source <- rows_source(as_rows(newdata))
  given <- if (!is.null(data[["design"]])) apply_design(data$design, source)
  if (length(incomplete_rows(given))) {
    refuse_missing_covariates(names(Filter(anyNA, given)), length(incomplete_rows(given)))
  }
  if (is.null(given)) {
    require_some(fit$variables, source$variables)
  }
  c(given, new_numbers(source, fit$variables))
}

#' @rdname predict.closedform_gaussian
#' @export
simulate.closedform_gaussian <- function(object, nsim = 1, seed = NULL, newdata = NULL, ...) {
  variables <- check_fit(object)$data$variables
  check_simulation(nsim, length(variables))
  warn_unidentified(object$unidentified, variables, "Their simulated covariance is arbitrary.")
  given <- matrix(0, nsim, 0L)
  frame <- NULL
  if (object$joint$covariates > 0L) {
    given <- do.call(cbind, gaussian_rows(object, newdata)[seq_len(object$joint$covariates)])
    rows <- if (is.null(newdata)) which(complete.cases(given)) else seq_len(nrow(given))
    if (is.null(newdata) && !is.null(object$data$weights)) {
      rows <- with_seed(seed, sample.int(nrow(given), nsim, TRUE, object$data$weights))
    }
    rows <- rep_len(rows, nsim)
    given <- given[rows, , drop = FALSE]
    frame <- lapply(
      as.data.frame(newdata %||% object$data$frame)[names(object$data$design$prototypes)], `[`, rows
    )
  }
  seed <- with_seed(seed, draw_seed())
  columns <- rust(wrap__normal_simulate, object$joint, given, seed, variables = variables)
  new_frame(c(frame, `names<-`(columns, variables)[object$variables]), nsim)
}

#' @rdname predict.closedform_gaussian
#' @export
augment.closedform_gaussian <- function(x, newdata = NULL, ...) {
  columns <- gaussian_rows(check_fit(x), newdata)[x$variables]
  incomplete <- x$variables[vapply(columns, anyNA, NA)]
  predicted <- predict(x, newdata, se.fit = TRUE)
  prefixed <- function(frame, prefix) {
    `names<-`(frame[incomplete], sprintf("%s%s", prefix, incomplete))
  }
  new_frame(c(
    if (is.null(newdata)) c(x$data[["frame"]], columns) else as.data.frame(newdata),
    prefixed(predicted$fit, ".fitted_"), prefixed(predicted$se.fit, ".se_"),
    list(.logdensity = suppressWarnings(predict(x, newdata, type = "logdensity")))
  ))
}
