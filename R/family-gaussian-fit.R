# Fits of normal data. Covariates are the first variables of the data and of `joint`, the
# distribution from which every method works; `mean`, `cov` and `blocks` are its public face.

# `variables` are the responses, or NULL for all that are not covariates.
gaussian_data <- function(source, variables, covariates) {
  if (!is.null(covariates) && (!inherits(covariates, "formula") || length(covariates) != 2L)) {
    bad_input("`covariates` must be a one-sided formula, such as `~ arm + age`.")
  }
  used <- if (!is.null(covariates)) {
    covariates <- portable_formula(covariates, source)
    formula_columns(covariates)
  }
  match_names(used, source$variables)
  responses <- variables %||% without(offered_variables(source), used)
  named <- as.character(variables %||% source[["named"]])
  if (!length(used)) {
    return(numeric_data(source, responses, named))
  }
  covariate_data(source, responses, named, covariates)
}

covariate_count <- function(data) length(data[["design"]]$names)

# `structure` is an `lci_lattice`, "generated" or "unrestricted".
fit_gaussian_lattice <- function(data, structure, ridge = 0, start = NULL, call = NULL) {
  fit_without_redundant(data, "design", function(data) {
    new_lattice_fit(solve_gaussian(data, structure, ridge, start), structure, data, call)
  })
}

new_lattice_fit <- function(found, structure, data, call) {
  given <- seq_len(covariate_count(data))
  factors <- found$factors
  if (length(given)) {
    factors <- lapply(factors, function(sets) lapply(sets[-1L], setdiff, given))
  }
  found$lattice <- new_lattice(factors, data$variables)
  found$lattice$variables <- data$variables[without(seq_along(data$variables), given)]
  found$unrestricted <- identical(structure, "unrestricted")
  new_gaussian_fit(found, "closedform_lattice", data, call)
}

fit_gaussian_graph <- function(model, data, call) {
  found <- solve_gaussian(data, model)
  new_gaussian_fit(c(list(model = model), found), "closedform_graph", data, call)
}

# A normal model has no interactions beyond pairs, so it is the model of its graph.
graphical_closure <- function(model) {
  if (is_graphical(model)) {
    return(model)
  }
  new_model_graph(model$variables, ask_sets(wrap__class_cliques, model))
}

#' @export
refit.closedform_gaussian <- function(fit, model) { # nolint: object_name_linter.
  data <- keep_variables(fit$data, c(fit$data$design$names, model$variables))
  fit_gaussian_graph(graphical_closure(model), data, fit$call)
}

# A model as the core takes it, in which each variable depends on the covariates that are `used`.
encode_gaussian <- function(structure, data, ridge = 0, used = seq_len(covariate_count(data))) {
  given <- seq_len(covariate_count(data))
  settings <- list(covariates = length(given), ridge = ridge)
  if (inherits(structure, "model_graph")) {
    settings$graph <- encode_sets(structure$generators, data$variables)
    if (length(given)) {
      settings$graph$sets <- lapply(settings$graph$sets, c, given)
    }
    return(settings)
  }
  if (inherits(structure, "lci_lattice")) {
    structure <- encode_lattice(structure, data$variables)
    if (length(given)) {
      structure$blocks <- c(list(given), structure$blocks)
      structure$parents <- c(list(integer()), lapply(structure$parents, c, used))
    }
  }
  c(settings, list(factors = structure))
}

# `...` is for `encode_gaussian()`.
solve_gaussian <- function(data, structure, ridge = 0, start = NULL, steps = NULL, ...) {
  settings <- encode_gaussian(structure, data, ridge, ...)
  request <- c(settings, list(steps = steps))
  found <- rust(wrap__gaussian_fit, data, request, start, variables = data$variables)
  names(found$mean) <- data$variables
  dimnames(found$cov) <- list(data$variables, data$variables)
  found$joint <- c(found[c("mean", "cov", "factors")], settings[names(settings) != "factors"])
  if (length(found$aliases)) {
    found$joint$aliases <- found$aliases
  }
  # A covariance that is nearly singular comes with a root, which keeps the digits that it loses.
  if (!is.null(found[["root"]])) {
    check_no_redundant(data)
    found$joint$root <- found$root
  }
  found$root <- NULL
  found
}

# The core can tell apart predictors that `lm()` takes to be redundant.
check_no_redundant <- function(data) {
  field <- if (is.null(data[["regression"]])) "design" else "regression"
  is_whole <- !is.null(data[[field]]) && is.null(data[[field]][["redundant"]])
  terms <- if (is_whole) drop_redundant(data, field)[[field]]$redundant$terms
  if (length(terms)) {
    abort(
      "no_mle", "The estimate does not exist: ", format_redundant(terms), " is collinear with ",
      "the terms before it. Leave it out.",
      variables = unique(terms)
    )
  }
}

warn_of_maximum <- function(found, variables) {
  if (!found$converged) {
    warn(
      "not_converged", "The fit had not converged after ", count_of(found$iterations, "iteration"),
      ". The data say very little about some covariances: set `ridge` in `mvn_mle()`, or use ",
      "fewer variables."
    )
  }
  maxima <- c(found$loglik, found$diagnostic$other_maxima)
  if (length(maxima) > 1L) {
    warn(
      "multiple_maxima", "The likelihood has ", length(maxima), " maxima or more, with ",
      "log-likelihoods ", join_words(format_number(maxima, 4L)),
      ". This fit is the first. Too few rows observe ", format_names(variables), " together to ",
      "settle their correlations: set `ridge` in `mvn_mle()`, or assume more with `lci_fit()`.",
      variables = variables
    )
  }
}

new_gaussian_fit <- function(found, class, data, call) {
  warn_of_maximum(found, data$variables)
  found$blocks <- label_regressions(found, data$variables)
  given <- seq_len(covariate_count(data))
  own <- without(seq_along(data$variables), given)
  if (length(found$aliases)) {
    block <- regression_blocks(found$joint, seq_along(found$mean), integer(), found$nobs)[[1L]]
    found[c("mean", "cov")] <- block[c("intercept", "cov")]
  }
  if (length(given)) {
    block <- regression_blocks(found$joint, own, given, found$nobs)[[1L]]
    found[c("variables", "mean", "cov", "coefficients", "blocks")] <- list(
      block$variables, found$mean[own], block$cov,
      rbind(`(Intercept)` = block$intercept, t(block$coefficients)), found$blocks[-1L]
    )
    if (!is.null(data$design[["redundant"]])) {
      terms <- design_terms(data$design)
      rows <- match(terms, rownames(found$coefficients))
      found$coefficients <- `rownames<-`(found$coefficients[rows, , drop = FALSE], terms)
    }
  }
  pairs <- found$unidentified
  if (length(pairs)) {
    found$cov[rbind(pairs, pairs[, 2:1]) - length(given)] <- NA
  }
  found$factors <- NULL
  fit <- new_fit(found, c("closedform_gaussian", class), data, call)
  warn_unidentified(fit, "The estimates that this leaves unidentified are NA.")
  fit
}

label_regressions <- function(found, variables) {
  label_blocks(found, variables, function(regression, own, parents) {
    own <- variables[own]
    slopes <- t(regression$coefficients[-1L, , drop = FALSE])
    list(
      intercept = `names<-`(regression$coefficients[1L, ], own),
      coefficients = `dimnames<-`(slopes, list(own, variables[parents])),
      cov = `dimnames<-`(regression$cov, list(own, own))
    )
  })
}

# A list of one block: the regression of some variables on others under `joint`, from `n` cases.
regression_blocks <- function(joint, own, parents, n) {
  variables <- names(joint$mean)
  block <- list(variables = own, parents = parents)
  estimate <- rust(wrap__gaussian_regression, joint, block, NULL, variables = variables)
  factors <- list(blocks = list(own), parents = list(parents))
  label_regressions(list(estimates = list(estimate), factors = factors, block_cases = n), variables)
}

# A test runs unasked, and data that need more steps say too little for it to be valid.
unrestricted_maximum <- function(fit) {
  as_saturated(solve_gaussian(fit$data, "unrestricted", start = fit$joint, steps = 1000))
}

#' @export
unrestricted_comparison.closedform_gaussian <- function(fit) { # nolint
  df <- df.residual(fit)
  if (df == 0) {
    return(list(statistic = 0, df = 0))
  }
  unrestricted <- unrestricted_maximum(fit)
  if (!unrestricted$converged) {
    abort("no_mle", "EM for the unrestricted model did not converge. Try `ridge` in `mvn_mle()`.")
  }
  statistic <- max(0, 2 * (unrestricted$loglik - fit$loglik))
  list(statistic = statistic, df = df, iterations = unrestricted$iterations)
}

#' @export
null_reference.closedform_gaussian <- function(small, large, request) { # nolint
  data <- small$data
  joint <- small$joint
  if (!is.null(large) && covariate_count(large$data) > covariate_count(data)) {
    # The smaller model, as one of the larger's data in which some covariates have no effect.
    used <- match(data$design$names, large$data$variables)
    if (is_graph(small)) {
      return(list(kind = "no fits"))
    }
    data <- large$data
    joint <- solve_gaussian(data, small$lattice, used = used)$joint
  }
  is_free <- is.null(large) || isTRUE(large$unrestricted)
  larger <- encode_gaussian(if (is_free) "unrestricted" else large$model %||% large$lattice, data)
  rust(wrap__gaussian_reference, joint, data, larger, request, variables = data$variables)
}
