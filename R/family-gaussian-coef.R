# The parameters of a fit of normal data. Each is part of a *target*: the regression of some
# variables on others under the fitted distribution.

#' @export
parameters.closedform_gaussian <- function(fit, type) { # nolint: object_name_linter.
  given <- seq_len(fit$joint$covariates)
  own <- setdiff(seq_along(fit$data$variables), given)
  mean_label <- function(y, x) {
    if (length(given)) paste0(y, ":", ifelse(is.na(x), "(Intercept)", x)) else y
  }
  pair_label <- function(type) {
    function(a, b) ifelse(a == b, paste0("var(", a, ")"), paste0(type, "(", a, ",", b, ")"))
  }
  of_type <- function(type) {
    switch(type <- match_choice(type, c("mean", "cov", "cor", "pcor", "blocks")),
      mean = list(regression_target(fit, own, given, mean_label)),
      pcor = edge_targets(fit, pair_label(type)),
      blocks = block_targets(fit),
      list(covariance_target(fit, own, given, pair_label(type), type))
    )
  }
  targets <- unlist(lapply(if (length(type)) type else NA, of_type), recursive = FALSE)
  estimates <- rust(
    wrap__gaussian_estimates, fit$joint, targets, fit$unidentified, variables = fit$data$variables
  )
  field <- function(name) unlist(lapply(targets, `[[`, name))
  table <- structure(new_parameters(field("names"), estimates, field("scale")), targets = targets)
  design <- fit$data[["design"]]
  if (is.null(design[["redundant"]])) {
    return(table)
  }
  means <- regression_target(fit, own, given, mean_label)
  terms <- design_terms(design)
  all <- mean_label(rep(fit$variables, each = length(terms)), terms)
  shown <- function(target) if (identical(target, means)) all else target$names
  with_redundant(table, unlist(lapply(targets, shown)))
}

# A table of parameters with a row for each of `terms`, which is NA if it was not estimated.
with_redundant <- function(table, terms) {
  rows <- match(terms, table$term)
  scale <- replace(table$scale[rows], is.na(rows), "coefficient")
  padded <- new_parameters(terms, table$estimate[rows], scale)
  structure(padded, targets = attr(table, "targets"), rows = rows)
}

#' @export
covariance.closedform_gaussian <- function(fit, parameters, adjusted, full) { # nolint
  rust(
    wrap__gaussian_covariance, fit$joint, fit$data, attr(parameters, "targets"), adjusted, full,
    variables = fit$data$variables
  )
}

block_targets <- function(fit) {
  slope_label <- function(y, x) paste0(y, "~", ifelse(is.na(x), 1, x))
  of_block <- function(variables, parents) {
    list(
      regression_target(fit, variables, parents, slope_label),
      covariance_target(fit, variables, parents, function(a, b) paste0(a, "~~", b), "cov")
    )
  }
  targets <- Map(of_block, fit$joint$factors$blocks, fit$joint$factors$parents)
  unlist(if (fit$joint$covariates > 0L) targets[-1L] else targets, recursive = FALSE)
}

# The partial correlation of each edge, given the neighbours of its ends.
edge_targets <- function(fit, label) {
  positions <- fit$joint$covariates + seq_along(fit$variables)
  edges <- if (is_graph(fit)) pair_terms(model_edges(fit$model), positions)
  if (!length(edges)) {
    bad_input(
      "Partial correlations are for the edges of a graph",
      if (is_graph(fit)) ", and this one has none", "."
    )
  }
  given <- rust(wrap__class_boundaries, fit$joint$graph, edges)
  Map(covariance_target, list(fit), edges, given, list(label), "cor")
}

# `label` takes the names of the response and of the predictor, which is NA for the intercept.
regression_target <- function(fit, variables, parents, label) {
  names <- fit$data$variables
  responses <- rep(variables, each = length(parents) + 1L)
  list(
    variables = variables, parents = parents, part = "coefficients",
    names = label(names[responses], rep_len(c(NA, names[parents]), length(responses))),
    scale = rep("coefficient", length(responses))
  )
}

covariance_target <- function(fit, variables, parents, label, part) {
  check_limit(
    length(variables)^2 / 2, 1e7, "There are too many covariances", "estimates", "Read `$cov`."
  )
  pairs <- which(lower.tri(diag(length(variables)), diag = part == "cov"), arr.ind = TRUE)
  names <- fit$data$variables[variables]
  scale <- if (part == "cor") "correlation" else "covariance"
  list(
    variables = variables, parents = parents, part = part,
    names = as.character(label(names[pairs[, 2L]], names[pairs[, 1L]])),
    scale = ifelse(pairs[, 1L] == pairs[, 2L], "variance", scale)
  )
}

# For the coefficients of a regression or of covariates: what `covariance()` gives, their
# `estimates` at one maximum and, as columns, the directions in which they are `free` to move
# without changing the likelihood.
coefficient_covariance <- function(fit, adjusted) {
  predictors <- seq_along(linear_design(fit)$names)
  responses <- length(predictors) + if (inherits(fit, "mvn_lm")) 1L else seq_along(fit$variables)
  direction <- function(alias) {
    owner <- if (length(responses) == 1L) 1 else responses == alias$variable
    kronecker(owner, c(-alias$level, alias$slopes[predictors]))
  }
  aliases <- Filter(function(alias) alias$variable <= max(responses), fit$joint[["aliases"]])
  one_maximum <- fit$joint[names(fit$joint) != "aliases"]
  block <- regression_blocks(one_maximum, responses, predictors, fit$nobs)[[1L]]
  estimates <- c(rbind(block$intercept, t(block$coefficients)))
  target <- list(variables = responses, parents = predictors, part = "coefficients")
  table <- structure(list(), targets = list(target))
  free <- vapply(aliases, direction, estimates)
  c(
    estimate_covariance(fit, table, adjusted, full = TRUE),
    list(estimates = estimates, free = matrix(free, length(estimates)))
  )
}
