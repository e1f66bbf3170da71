#' Methods for fits of mixed data
#'
#' In a homogeneous conditional Gaussian model, the continuous variables are normal within each
#' cell of the discrete ones, with one covariance matrix for all cells. The fit's `blocks` has one
#' element for each variable, with its `parents`. A discrete one has its `probabilities` given
#' them. A continuous one has `intercepts` for the cells of its discrete parents, `slopes` on the
#' others, and a residual `variance`: an analysis of covariance.
#'
#' @param x,object A fit of mixed data.
#' @param digits The number of significant digits to print.
#' @param ... Not used.
#' @return `deviance()` is the likelihood ratio against the saturated homogeneous model, and an
#'   error if that has no estimate. `fitted()` gives the mean of each continuous variable in each
#'   row's cell.
#' @references Frydenberg, M. and Lauritzen, S. L. (1989). Decomposition of maximum likelihood in
#'   mixed graphical interaction models. *Biometrika*, 76, 539--555.
#' @seealso [coef()][coef.closedform_fit], [predict()][predict.closedform_fit], [closedform_fit],
#'   [closedform_anova] and [closedform_tidiers].
#' @name closedform_mixed
#' @examples
#' model <- ~ Species * Petal.Length * Petal.Width + Species * Petal.Length * Sepal.Length
#' summary(decomposable_mle(model, iris, family = "mixed"))
NULL

fit_mixed <- function(model, data, call) {
  fields <- rust(wrap__mixed_fit, encode_model(model), data, variables = data$variables)
  discrete <- lengths(data$levels, FALSE) > 0L
  fields$blocks <- label_blocks(fields, data$variables, function(estimate, own, parents) {
    scope <- data$levels[discrete & tabulate(c(own, parents), length(discrete)) > 0L]
    if (length(scope)) {
      estimate[[1L]] <- array(estimate[[1L]], lengths(scope, FALSE), scope)
    }
    if (!discrete[own]) {
      names(estimate$slopes) <- data$variables[parents[!discrete[parents]]]
    }
    estimate
  })
  names(fields$blocks) <- data$variables[unlist(fields$factors$blocks)]
  fields <- c(list(model = model, levels = data$levels[discrete]), fields)
  new_fit(fields, c("closedform_mixed", "closedform_graph"), data, call)
}

#' @export
refit.closedform_mixed <- function(fit, model) { # nolint: object_name_linter.
  fit_mixed(model, keep_variables(fit$data, model$variables), fit$call)
}

#' @export
parameters.closedform_mixed <- function(fit, type) { # nolint: object_name_linter.
  check_one_type(type)
  parts <- lapply(unname(fit$blocks), block_parameters)
  field <- function(name) unlist(lapply(parts, `[[`, name), use.names = FALSE)
  new_parameters(field("term"), field("estimate"), field("scale"))
}

block_parameters <- function(block) {
  own <- block$variables
  table <- block[["probabilities"]]
  if (is.null(table)) {
    cells <- if (is.array(block$intercepts)) format_cells(dimnames(block$intercepts)) else "1"
    return(list(
      term = paste0(own, "~", c(cells, names(block$slopes), paste0("~", own))),
      estimate = c(block$intercepts, block$slopes, block$variance),
      scale = rep(c("coefficient", "variance"), c(length(cells) + length(block$slopes), 1L))
    ))
  }
  levels <- dimnames(table)
  given <- if (length(block$parents)) paste0("|", format_cells(levels, block$parents)) else ""
  list(
    term = paste0("P(", format_cells(levels, own), given, ")"),
    scale = rep("probability", length(table)),
    estimate = replace(c(table), ave(c(table), given, FUN = sum) == 0, NA)
  )
}

#' @export
covariance.closedform_mixed <- function(fit, parameters, adjusted, full) { # nolint
  model <- encode_model(fit$model)
  found <- rust(wrap__mixed_covariance, model, fit$data, adjusted, full, variables = fit$variables)
  found$cases <- found$support
  if (adjusted) {
    found$df <- replace(found$support, parameters$scale == "probability", Inf)
    found$correlation <- ifelse(parameters$scale == "variance", 1, NA)
  }
  found
}

#' @export
influence_of.closedform_mixed <- function(fit, parameters) { # nolint: object_name_linter.
  mixed_influence(list(fit))
}

mixed_influence <- function(fits) {
  data <- fits[[1L]]$data
  models <- lapply(fits, function(fit) encode_sets(fit$model$generators, data$variables))
  function(request) rust(wrap__mixed_influence, models, data, request, variables = data$variables)
}

# Those of all the larger fit's estimates, less those of the smaller's (Satorra and Bentler 2001).
#' @export
design_effects.closedform_mixed <- function(small, large, df, unasked) { # nolint
  large <- large %||% saturated_mixed(small)
  check_test_size(large$df + small$df, row_count(small$data), small$data, unasked)
  parts <- lapply(list(large, small), function(fit) assumed_covariance(fit, NULL))
  own <- seq_len(nrow(parts[[1L]]))
  assumed <- diag(0, length(own) + nrow(parts[[2L]]))
  assumed[own, own] <- parts[[1L]]
  assumed[-own, -own] <- parts[[2L]]
  influence <- mixed_influence(list(large, small))
  effects <- sum_design_effects(influence, small$data, assumed, nrow(parts[[2L]]))
  # The same rows without their weights show how far small samples move the statistic's mean.
  if (is_sampled(small$data)) {
    small$data$weights <- as.double(small$data$weights > 0)
  }
  request <- list(statistic = df, df = df, iterations = 0, tests = 1)
  c(effects, inflated = (null_reference(small, large, request)[["cumulants"]][1L] %||% df) / df)
}

saturated_mixed <- function(fit) {
  as_saturated(refit(fit, new_model_graph(fit$variables, list(fit$variables))))
}

#' @export
unrestricted_comparison.closedform_mixed <- function(fit) { # nolint
  saturated <- saturated_mixed(check_fit(fit))
  list(
    statistic = max(0, 2 * (saturated$loglik - fit$loglik)), df = max(0, saturated$rank - fit$rank)
  )
}

#' @export
null_reference.closedform_mixed <- function(small, large, request) { # nolint: object_name_linter.
  larger <- encode_sets(large$model$generators %||% list(small$variables), small$variables)
  rust(
    wrap__mixed_reference, encode_model(small$model), larger, small$data, request,
    variables = small$variables
  )
}

#' @rdname closedform_mixed
#' @export
deviance.closedform_mixed <- function(object, ...) {
  check_unused(...)
  unrestricted_comparison(object)$statistic
}

#' @rdname closedform_mixed
#' @export
df.residual.closedform_mixed <- function(object, ...) {
  check_unused(...)
  unrestricted_comparison(object)$df
}

#' @rdname closedform_mixed
#' @export
formula.closedform_mixed <- function(x, ...) {
  check_unused(..., accepts = "env")
  formula(x$model)
}

#' @rdname closedform_mixed
#' @export
fitted.closedform_mixed <- function(object, ...) {
  check_unused(...)
  continuous <- without(check_fit(object)$variables, names(object$levels))
  cases <- mixed_columns(object, given_rows(object, NULL))
  # The rows of one cell share their means, so the first of them stands for all.
  first <- rep(1L, length(cases$columns[[1L]]))
  for (name in names(object$levels)) {
    keys <- first + length(first) * as.double(level_codes(cases, name))
    keys[is.na(keys)] <- first[is.na(keys)]
    first <- match(keys, keys)
  }
  leaders <- unique(first)
  cases$columns <- hide(lapply(cases$columns, .subset, leaders), continuous)
  means <- lapply(continuous, function(name) mixed_answers(object, cases, name)[, 2L])
  means <- matrix(as.double(unlist(means)), length(leaders), dimnames = list(NULL, continuous))
  means[match(first, leaders), , drop = FALSE]
}

#' @rdname closedform_mixed
#' @export
print.closedform_mixed <- function(x, ...) {
  check_unused(..., accepts = print_arguments)
  discrete <- length(check_fit(x)$levels)
  cat_text(
    "Decomposable model of ", format_count(discrete), " discrete and ",
    count_of(length(x$variables) - discrete, "continuous variable")
  )
  cat_cases(x)
  cat_field("Model:   ", format_generators(x$model), separator = "")
  cat_field("Factors: ", format_factors(new_lattice(x$factors, x$variables), 10L))
  cat("\n")
  cat_test(routine_test(x))
  cat_criteria(x)
  invisible(x)
}

#' @export
summary_parts.closedform_mixed <- function(fit, errors) { # nolint: object_name_linter.
  table <- inference_table(fit, "mean", errors)
  list(coefficients = coefficient_matrix(table, c("estimate", "std.error")))
}

#' @rdname closedform_mixed
#' @export
print.summary.closedform_mixed <- function(x, digits = 4, ...) {
  check_unused(..., accepts = print_arguments)
  print(x$fit)
  cat("\n")
  print_corner(x$coefficients, digits, most = 40L, where = "$coefficients")
  if (is_searched(x$fit)) cat_searched()
  invisible(x)
}
