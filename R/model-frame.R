#' The terms, frame and model matrix of a fit
#'
#' A regression, and a normal fit with covariates, have those of [lm()], but incomplete rows stay.
#' A log-linear model has those of a Poisson [glm()] of its table: a row for each cell, with the
#' count of complete rows in `Freq`, and the columns of [coef()][coef.closedform_fit]. Other fits
#' have their variables as the frame.
#'
#' @param x,formula,object A fit.
#' @param data Other rows, for which to make the model matrix.
#' @param ... Not used.
#' @return A `terms` object, a data frame, or a matrix.
#' @name closedform_frames
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' head(model.frame(fit))
#' dim(model.matrix(fit))
#' @export
terms.closedform_fit <- function(x, ...) {
  check_unused(..., accepts = "data")
  linear_design(check_fit(x))$terms %||% terms(formula(x))
}

# The design of a regression or of covariates, or NULL.
linear_design <- function(fit) fit$data[["regression"]] %||% fit$data[["design"]]

is_log_linear <- function(fit) is_table_fit(fit) && is_graph(fit)

#' @rdname closedform_frames
#' @export
model.frame.closedform_fit <- function(formula, ...) {
  check_unused(..., implied = list(na.action = na.pass))
  fit <- check_fit(formula)
  if (is_log_linear(fit)) {
    require_rows(fit, "put in a frame")
    counts <- rust(wrap__count_margins, fit$data, list(seq_along(fit$variables)))[[1L]]
    return(`attr<-`(table_cells(fit, counts), "terms", terms(fit)))
  }
  require_own_rows(fit, "put in a frame")
  design <- linear_design(fit)
  if (is.null(design)) {
    return(with_order(mixed_frame(as_cases(fit$data)), fit$data))
  }
  rows <- predictor_frame(fit)
  frame <- model.frame(
    delete.response(design$terms), rows, na.action = na.pass, xlev = design$xlevels
  )
  responses <- if (inherits(fit, "mvn_lm")) response_position(fit) else fit$variables
  structure(new_frame(c(mixed_frame(fit$data)[responses], frame)), terms = design$terms)
}

# A row for each cell whose levels occur, with its entry of `counts` in a last column.
table_cells <- function(fit, counts) {
  check_limit(
    length(counts) * length(fit$variables), 1e8, "The table is too large for a frame", "values",
    "Take the margin of fewer variables with `update()`."
  )
  cells <- expand.grid(fit$levels, KEEP.OUT.ATTRS = FALSE)
  margins <- rust(wrap__count_margins, fit$data, as.list(seq_along(fit$variables)))
  occurs <- Reduce(`&`, Map(function(cell, margin) margin[cell] > 0, cells, margins))
  cells[[make.unique(c(fit$variables, "Freq"))[length(cells) + 1L]]] <- as.vector(counts)
  `row.names<-`(droplevels(cells[occurs, , drop = FALSE]), NULL)
}

# The columns from which a fit's design is made.
predictor_frame <- function(fit) {
  require_own_rows(fit, "put in a frame")
  prototypes <- linear_design(fit)$prototypes
  source <- fit[["source"]] %||% rows_source(fit$data$frame)
  names <- names(prototypes)
  new_frame(Map(conform_column, source_columns(source, names), names, prototypes), source$rows)
}

#' @rdname closedform_frames
#' @export
model.matrix.closedform_fit <- function(object, data = NULL, ...) {
  check_unused(...)
  fit <- check_fit(object)
  if (is_log_linear(fit)) {
    return(log_linear_matrix(fit, if (is.null(data)) model.frame(fit) else as_rows(data)))
  }
  design <- linear_design(fit)
  if (is.null(design)) {
    bad_input(
      "Only a regression, a fit with covariates and a log-linear model have a model matrix."
    )
  }
  rows <- rows_source(if (is.null(data)) predictor_frame(fit) else as_rows(data))
  columns <- apply_design(`[[<-`(design, "redundant", NULL), rows)
  matrix <- do.call(cbind, c(list(`(Intercept)` = rep(1, rows$rows)), columns))
  structure(
    matrix, assign = c(0L, design$redundant$assign %||% design$assign), contrasts = design$contrasts
  )
}

log_linear_matrix <- function(fit, rows) {
  match_names(fit$variables, names(rows), "`data`")
  codes <- code_columns(encode_rows(fit, rows, NULL))
  degrees <- log_linear(wrap__loglinear_coefficients, fit, NULL)$degrees
  names <- coefficient_names(fit, degrees)
  check_limit(
    length(names) * nrow(rows), 1e8, "The model matrix is too large", "values", "Use fewer rows."
  )
  of_degree <- function(degree) {
    is_at <- function(variable, level) codes[[variable]] == level
    indicators <- Map(is_at, degrees[[degree]]$variables, degrees[[degree]]$levels)
    lapply(split(indicators, (seq_along(indicators) - 1L) %/% degree), Reduce, f = `&`)
  }
  columns <- c(
    list(rep(1, nrow(rows))), unlist(lapply(seq_along(degrees), of_degree), recursive = FALSE)
  )
  matrix(unlist(columns, use.names = FALSE), nrow(rows), dimnames = list(NULL, names))
}

# The `rows` that count, with their `(weights)`. Other packages take plain means of such rows, so
# frequencies `expand` to a row for each case.
weighted_cases <- function(rows, weights, fit, expand = TRUE) {
  times <- weights > 0
  if (expand && !is_sampled(fit$data) && are_whole(weights)) {
    remedy <- "Give the rows to average over, as `newdata` or to emmeans as `data`."
    check_limit(sum(weights), 2e7, "The frequencies are too large to list", "cases", remedy)
    times <- round(weights)
  }
  rows[["(weights)"]] <- weights / pmax(times, 1)
  rows <- rows[rep.int(seq_along(times), times), , drop = FALSE]
  `row.names<-`(rows, NULL)
}
