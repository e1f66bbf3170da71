# Fits of normal data. Covariates are the first variables of the data and of `joint`, the
# distribution from which every method works; `mean`, `cov` and `blocks` are its public face.

# `variables` are the responses, or NULL for all that are not covariates.
normal_data <- function(source, variables, covariates) {
  if (!is.null(covariates) && (!inherits(covariates, "formula") || length(covariates) != 2L)) {
    bad_input("`covariates` must be a one-sided formula, such as `~ arm + age`.")
  }
  used <- if (!is.null(covariates)) {
    covariates <- portable_formula(covariates, source)
    formula_columns(covariates)
  }
  match_names(used, source$variables)
  responses <- variables %||% source$variables[!source$variables %in% used]
  if (!length(used)) {
    return(numeric_data(source, responses, as.character(variables)))
  }
  covariate_data(source, responses, as.character(variables), covariates)
}

covariate_count <- function(data) length(data[["design"]]$names)

# `structure` is an `lci_lattice`, "generated" or "chain".
fit_normal <- function(data, structure, ridge = 0, start = NULL, call = NULL) {
  found <- solve_normal(data, structure, ridge, start)
  warn_of_maximum(found, data$variables)
  new_gaussian_fit(found, data, list(unrestricted = identical(structure, "chain")), call)
}

solve_normal <- function(data, structure, ridge = 0, start = NULL, steps = NULL) {
  count <- covariate_count(data)
  if (inherits(structure, "lci_lattice")) {
    structure <- encode_lattice(structure, data$variables)
    if (count > 0L) {
      structure$blocks <- c(list(seq_len(count)), structure$blocks)
      structure$parents <- c(list(integer()), lapply(structure$parents, c, seq_len(count)))
    }
  }
  settings <- list(factors = structure, covariates = count, ridge = ridge, steps = steps)
  found <- rust(wrap__normal_fit, data, settings, start, variables = data$variables)
  with_joint(found, data, ridge)
}

with_joint <- function(found, data, ridge = 0) {
  names(found$mean) <- data$variables
  dimnames(found$cov) <- list(data$variables, data$variables)
  settings <- list(covariates = covariate_count(data), ridge = ridge)
  found$joint <- c(found[c("mean", "cov", "factors")], settings)
  found$unidentified <- do.call(cbind, found$unidentified)
  found
}

warn_of_maximum <- function(found, variables) {
  if (!found$converged) {
    warn(
      "not_converged", "The fit had not converged after ", count_of(found$iterations, "iteration"),
      ". The data say very little about some covariances: set `ridge` in `mvn_mle()`, or use ",
      "fewer variables."
    )
  }
  if (length(found$rivals)) {
    warn(
      "multiple_maxima", "The likelihood has ", length(found$rivals) + 1L, " maxima or more, with ",
      "log-likelihoods ", join_words(format_number(c(found$loglik, found$rivals), 4L)),
      ". This fit is the first. Too few rows observe ", format_names(variables), " together to ",
      "settle their correlations: set `ridge` in `mvn_mle()`, or assume more with `lci_fit()`.",
      variables = variables
    )
  }
  warn_unidentified(found$unidentified, variables, "Their covariance is not identified, and is NA.")
}

warn_unidentified <- function(pairs, variables, consequence) {
  if (length(pairs)) {
    first <- variables[pairs[1L, ]]
    warn(
      "not_identified", format_names(first), " are never observed together",
      if (nrow(pairs) > 1L) paste0(", nor are ", count_of(nrow(pairs) - 1L, "other pair")), ". ",
      consequence, " `lci_fit()` settles it by assuming an independence.",
      variables = variables[unique(c(t(pairs)))]
    )
  }
}

new_gaussian_fit <- function(found, data, fields, call) {
  variables <- data$variables
  given <- seq_len(covariate_count(data))
  own <- without(seq_along(variables), given)
  factors <- found$factors
  blocks <- Map(
    label_regression, found$regressions, factors$blocks, factors$parents, list(variables)
  )
  if (length(given)) {
    factors <- lapply(factors, function(sets) lapply(sets[-1L], setdiff, given))
    blocks <- blocks[-1L]
    fields <- c(fields, moments_given(found$joint, own, given))
  } else {
    fields <- c(fields, found[c("mean", "cov")])
  }
  if (is.null(fields[["model"]])) {
    fields$lattice <- new_lattice(factors, variables)
    fields$lattice$variables <- variables[own]
  }
  pairs <- found$unidentified
  if (length(pairs)) {
    fields$cov[rbind(pairs, pairs[, 2:1]) - length(given)] <- NA
    blocks <- lapply(blocks, blank_unidentified, matrix(variables[pairs], ncol = 2L))
  }
  kept <- c(
    "loglik", "df", "df_unrestricted", "nobs", "incomplete", "converged", "iterations", "joint",
    "unidentified"
  )
  fields <- c(fields, list(blocks = blocks, variables = variables[own]), found[kept])
  new_fit(fields, "closedform_gaussian", data, call)
}

# The "coefficients" or the residual "cov" of some variables given others.
regression_part <- function(joint, variables, parents, part) {
  target <- list(variables = variables, parents = parents, part = part)
  rust(wrap__normal_estimates, joint, list(target), variables = names(joint$mean))
}

# The regression of some variables on the covariates, and their means over all the rows.
moments_given <- function(joint, own, given) {
  estimates <- function(part) regression_part(joint, own, given, part)
  names <- names(joint$mean)
  cov <- joint$cov[own, own, drop = FALSE]
  cov[lower.tri(cov, diag = TRUE)] <- estimates("cov")
  cov[upper.tri(cov)] <- t(cov)[upper.tri(cov)]
  labels <- list(c("(Intercept)", names[given]), names[own])
  coefficients <- matrix(estimates("coefficients"), ncol = length(own), dimnames = labels)
  list(mean = joint$mean[own], cov = cov, coefficients = coefficients)
}

label_regression <- function(regression, own, parents, variables) {
  own <- variables[own]
  parents <- variables[parents]
  slopes <- t(regression$coefficients[-1L, , drop = FALSE])
  list(
    variables = own,
    parents = parents,
    intercept = `names<-`(regression$coefficients[1L, ], own),
    coefficients = `dimnames<-`(slopes, list(own, parents)),
    cov = `dimnames<-`(regression$cov, list(own, own)),
    n = regression$n
  )
}

blank_unidentified <- function(block, pairs) {
  if (holds_a_pair(c(block$variables, block$parents), pairs)) {
    block$intercept[] <- block$coefficients[] <- block$cov[] <- NA
  }
  block
}

holds_a_pair <- function(set, pairs) any(pairs[, 1L] %in% set & pairs[, 2L] %in% set)

#' @export
unrestricted_comparison.closedform_gaussian <- function(fit) { # nolint
  df <- df.residual(fit)
  if (df == 0) {
    return(list(statistic = 0, df = 0))
  }
  # A test runs unasked, and data that need more steps say too little for it to be valid.
  unrestricted <- solve_normal(fit$data, "chain", start = fit$joint, steps = 1000)
  if (!unrestricted$converged) {
    abort("no_mle", "EM for the unrestricted model did not converge. Try `ridge` in `mvn_mle()`.")
  }
  list(statistic = max(0, 2 * (unrestricted$loglik - fit$loglik)), df = df)
}
