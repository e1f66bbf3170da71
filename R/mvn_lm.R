#' Linear regression from every row of incomplete data
#'
#' Fits a regression by maximum likelihood when the response and numeric predictors have missing
#' values. The incomplete variables are taken to be jointly normal given the complete ones, and
#' missing at random. The coefficients are those of the joint estimate from [mvn_mle()], and their
#' standard errors come from its observed information. With complete predictors, its estimates,
#' errors, tests and intervals are those of [lm()]. Otherwise they are
#' [adjusted for small samples][coef.closedform_fit] and for the missing values. A coefficient that
#' the data do not identify, as of a group in which the response is never observed, is `NA`. So
#' is that of a complete predictor which follows from those before it, as in [lm()].
#'
#' Factors must be fully observed. An incomplete variable may be transformed, but can be in only one
#' term: a square or an interaction of it could not be normal along with it.
#'
#' The fit holds only the columns that it uses. `update()`, `add1()` and `cluster` seek any other in
#' the data that its call names, if those are unchanged.
#'
#' Variables come from `data` alone. Settings, such as the `k` of `poly(x, k)`, may come from the
#' workspace, and the fit keeps a copy. A column with a label for each of its values is a factor,
#' unless it is the response or the formula computes with it.
#'
#' @param formula A formula, as for [lm()], with an intercept.
#' @param data A data frame, or a covariance matrix with its number of cases: see
#'   [closedform_data].
#' @param auxiliary Variables that are not predictors, but that help to predict the missing values
#'   or their missingness: their names, or a one-sided formula, in which `.` is all the others.
#' @param subset The rows to use, as a condition or by number. They are chosen before a term such
#'   as `scale(x)` is computed. Of a survey design, they are a domain.
#' @inheritParams closedform_data
#' @inheritParams mvn_mle
#' @return A fit, with the methods of [mvn_lm_methods].
#' @references Graham, J. W. (2003). Adding missing-data-relevant variables to FIML-based structural
#'   equation models. *Structural Equation Modeling*, 10, 80--100.
#' @examples
#' summary(mvn_lm(Ozone ~ Solar.R + Wind + Temp, airquality))
#' mvn_lm(log(Ozone) ~ Solar.R + factor(Month), airquality, auxiliary = ~ Wind + Temp)
#' @export
mvn_lm <- function(formula, data, auxiliary = NULL, weights = NULL, ridge = 0, subset = NULL) {
  source <- open_data(data, "gaussian", substitute(weights), parent.frame())
  source <- subset_source(source, substitute(subset), parent.frame())
  fit_regression(formula, source, auxiliary, check_ridge(ridge), match.call())
}

fit_regression <- function(formula, source, auxiliary, ridge, call) {
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    bad_input("`formula` must have a response and predictors, as in `y ~ x + z`.")
  }
  if (inherits(auxiliary, "formula")) {
    auxiliary <- portable_formula(auxiliary, source)
  }
  data <- regression_data(portable_formula(formula, source), source, auxiliary_formula(auxiliary))
  source <- keep_source(source, data$read)
  data$read <- NULL
  fit_without_redundant(data, "regression", function(data) {
    new_regression(data, ridge, list(auxiliary = auxiliary, source = source), call)
  })
}

# `kept` is what `update()` needs.
new_regression <- function(data, ridge, kept, call) {
  found <- solve_gaussian(data, "unrestricted", ridge)
  predictors <- seq_along(data$regression$names)
  response <- length(predictors) + 1L
  # Only the regression's own variables need be identified.
  pairs <- found$unidentified
  found$unidentified <- pairs[pairs[, 2L] <= response, , drop = FALSE]
  if (length(found$unidentified)) {
    pair <- data$variables[found$unidentified[1L, ]]
    abort(
      "no_mle", "The regression is not identified: ", format_names(pair), " are never observed ",
      "together. Leave one of them out.",
      variables = pair
    )
  }
  warn_of_maximum(found, data$variables)
  aliased <- vapply(found$aliases, `[[`, 0L, "variable")
  blocks <- regression_blocks(found$joint, response, predictors, found$nobs)
  coefficients <- c(blocks[[1L]]$intercept, blocks[[1L]]$coefficients)
  names(coefficients) <- c("(Intercept)", data$regression$names)
  terms <- design_terms(data$regression)
  fields <- c(
    list(
      coefficients = `names<-`(coefficients[terms], terms), sigma = sqrt(c(blocks[[1L]]$cov)),
      loglik = NA_real_, blocks = blocks,
      df = response + 1 - if (anyNA(coefficients)) sum(aliased == response) else 0
    ),
    kept,
    found[c("nobs", "incomplete", "converged", "iterations", "joint", "unidentified")]
  )
  fit <- new_fit(fields, "mvn_lm", data, call)
  guess <- suppressWarnings(predict_response(fit, data$columns))
  densities <- dnorm(data$columns[[response]], guess$fit, guess$sd, log = TRUE)
  fit$loglik <- sum(densities * (data$weights %||% 1), na.rm = TRUE)
  if (anyNA(coefficients)) {
    warn_unidentified(fit, "The coefficients that this leaves unidentified are NA.")
  }
  fit
}

response_position <- function(fit) length(fit$data$regression$names) + 1L

auxiliary_formula <- function(auxiliary) {
  if (!length(auxiliary)) {
    return(NULL)
  }
  if (is.character(auxiliary) && isTRUE(all(nzchar(auxiliary, keepNA = TRUE)))) {
    return(formula(new_model_graph(auxiliary, as.list(auxiliary))))
  }
  if (!inherits(auxiliary, "formula") || length(auxiliary) != 2L) {
    bad_input("`auxiliary` must be names of variables, or a one-sided formula.")
  }
  auxiliary
}

# The columns are the predictors, the response and then the auxiliary variables, which are made of
# the columns of the source that were `read`.
regression_data <- function(formula, source, auxiliary) {
  require_columns(source, "`mvn_lm()`")
  helpers <- without(formula_columns(auxiliary), ".")
  named <- without(formula_columns(formula), ".")
  match_names(c(named, helpers), source$variables)
  used <- union(if ("." %in% all.vars(formula)) setdiff(offered_variables(source), helpers), named)
  others <- if ("." %in% all.vars(auxiliary)) setdiff(offered_variables(source), c(used, helpers))
  helpers <- c(helpers, others)
  # A labelled response is a number.
  applied <- applied_functions(formula, auxiliary, call("identity", formula[[2L]]))
  frame <- design_frame(source, union(used, helpers), applied)
  source$as_is <- c(source[["as_is"]], declared_columns(applied))
  check_predictors(source, frame, c(setdiff(used, named), others))
  main <- build_design(formula, frame[used], source$weights)
  name <- deparse1(formula[[2L]])
  if (NCOL(main$response) != 1L) {
    bad_column(name, "is more than one response. Use `mvn_mle()` with `covariates`.")
  }
  columns <- c(main$columns, `names<-`(list(plain_numbers(main$response, name)), name))
  check_plain_terms(source, main$design$terms)
  check_incomplete_terms(main$design, frame, source$weights)
  if (length(helpers)) {
    extra <- build_design(auxiliary, frame[helpers], source$weights)
    check_plain_terms(source, extra$design$terms)
    check_incomplete_terms(extra$design, frame, source$weights)
    helpers <- all.vars(extra$design$terms)
    columns <- c(columns, extra$columns[!names(extra$columns) %in% names(columns)])
  }
  data <- list(
    variables = names(columns), columns = columns, weights = source$weights,
    regression = main$design,
    read = intersect(names(frame), c(all.vars(main$design$terms), helpers))
  )
  with_sampling(data, source)
}

# `unnamed` are the columns of `frame` for which `.` stands.
check_predictors <- function(source, frame, unnamed) {
  check_measurements(source, names(frame), without(names(frame), unnamed))
  for (name in without(unnamed, literal_columns(source))) {
    if (is.factor(frame[[name]])) {
      check_unique_levels(name, levels(frame[[name]]), tabulate(frame[[name]]))
    }
  }
}

# An incomplete variable must be a number, and give one column.
check_incomplete_terms <- function(design, frame, weights) {
  labels <- attr(design$terms, "term.labels")
  in_terms <- lapply(labels, function(label) all.vars(str2lang(label)))
  for (name in intersect(unlist(in_terms), names(Filter(anyNA, frame)))) {
    lacking <- which(is.na(frame[[name]]) & (weights %||% 1) > 0)
    if (all(are_empty_rows(frame, lacking))) {
      next
    }
    terms <- which(vapply(in_terms, function(names) name %in% names, NA))
    parts <- as.list(attr(design$terms, "variables"))[-1L]
    holds <- vapply(parts, function(part) name %in% all.vars(part), NA)
    if (any(holds & are_category_parts(design))) {
      bad_column(
        name, "is a category with missing values, and only numbers can be missing here. Make ",
        "its NAs a level with a name, or drop those rows."
      )
    }
    if (sum(design$assign %in% terms) > 1L || any(attr(design$terms, "order")[terms] > 1L)) {
      bad_column(
        name, "has missing values and is in ", format_names(labels[terms]), ", which cannot ",
        "all be normal. Keep one plain term of it, or fit each group on its own."
      )
    }
  }
}

are_category_parts <- function(design) {
  attr(design$terms, "dataClasses") %in% c("factor", "ordered", "character", "logical")
}

# The numbers of the terms that hold a factor or a logical.
category_terms <- function(design) {
  uses <- attr(design$terms, "factors")
  if (length(uses)) {
    which(colSums(uses[are_category_parts(design), , drop = FALSE]) > 0)
  }
}

# The response given whichever predictors each row observes and, if `in_full`, those predictors
# filled in.
predict_response <- function(fit, predictors, in_full = FALSE) {
  variables <- fit$data$variables
  count <- response_position(fit) - 1L
  rows <- length(predictors[[1L]])
  kept <- seq_len(count + 1L)
  order <- list(blocks = list(kept), parents = list(integer()))
  part <- function(joint) {
    list(mean = joint$mean[kept], cov = joint$cov[kept, kept, drop = FALSE], factors = order)
  }
  columns <- c(predictors[seq_len(count)], list(rep(NA_real_, rows)))
  wanted <- if (in_full) kept else count + 1L
  filled <- conditional_normal(fit, `names<-`(columns, variables[kept]), wanted, TRUE, part)
  last <- length(wanted)
  # A missing category has no normal distribution.
  categories <- fit$data$regression$assign %in% category_terms(fit$data$regression)
  filled$fit[[last]][incomplete_rows(columns[which(categories)])] <- NA
  unlike <- attr(predictors, "unlike")
  if (length(unlike)) {
    warn("not_identified", describe_unlike(unlike, fit$data$regression), " The prediction is NA.")
    filled$fit[[last]][unlike] <- NA
  }
  list(fit = filled$fit[[last]], sd = filled$se.fit[[last]], predictors = filled$fit[-last])
}
