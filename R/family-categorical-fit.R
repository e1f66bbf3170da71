# Making a categorical fit, and making it again under another model.

fit_categorical_graph <- function(model, data, call, allowed = NULL, decomposable = FALSE) {
  class <- encode_model(model)
  fields <- rust(wrap__table_fit, class, data, allowed, decomposable, variables = data$variables)
  own <- list(model = model)
  own$structural_zeros <- allowed
  new_categorical_fit(fields, own, "closedform_graph", data, call)
}

fit_categorical_lattice <- function(lattice, data, call) {
  blocks <- if (!is.null(lattice)) encode_lattice(lattice, data$variables)
  fields <- rust(wrap__table_fit, blocks, data, NULL, FALSE, variables = data$variables)
  own <- list(lattice = new_lattice(fields$factors, data$variables))
  new_categorical_fit(fields, own, "closedform_lattice", data, call)
}

new_categorical_fit <- function(fields, own, class, data, call) {
  if (!fields$converged) {
    warn(
      "not_converged", "The fit has not converged after ", count_of(fields$iterations, "iteration"),
      ", so its estimates and degrees of freedom are approximate. The data may be too sparse for ",
      "the model: use smaller generators, or merge rare levels."
    )
  }
  if (!is.null(fields$diagnostic)) {
    warn_diagnostic(fields$diagnostic$kind, data$variables[fields$diagnostic$variables])
  }
  labels <- list(levels = data$levels, blocks = table_blocks(fields, data$levels))
  new_fit(c(own, fields, labels), c("closedform_categorical", class), data, call)
}

# As `label_blocks()`, in half the time, since a fit of many variables is little more than this.
table_blocks <- function(found, levels) {
  sizes <- lengths(levels, FALSE)
  variables <- names(levels)
  blocks <- found$estimates
  factors <- found$factors
  block <- list(variables = NA, parents = NA, probabilities = NA, n = NA)
  for (i in seq_along(blocks)) {
    own <- factors$blocks[[i]]
    parents <- factors$parents[[i]]
    scope <- c(own, parents)
    cells <- blocks[[i]]
    dim(cells) <- sizes[scope]
    dimnames(cells) <- levels[scope]
    oldClass(cells) <- "table"
    block[[1L]] <- variables[own]
    block[[2L]] <- variables[parents]
    block[[3L]] <- cells
    block[[4L]] <- found$block_cases[[i]]
    blocks[[i]] <- block
  }
  blocks
}

warn_diagnostic <- function(kind, variables) {
  cause <- switch(kind,
    not_identified = c(
      "The data do not determine the joint distribution of ", format_names(variables),
      ", as too few rows observe them together. The fit is one of many that are as likely."
    ),
    multiple_maxima = c(
      "The likelihood has more than one maximum, and they differ in the distribution of ",
      format_names(variables), ". The fit is the highest that was found."
    )
  )
  remedy <- " Assume more independence, or merge rare levels."
  warn(kind, paste(cause, collapse = ""), remedy, variables = variables)
}

# Whether the fit is a product of its generators' observed margins.
has_margin_formula <- function(fit) {
  is_graph(fit) && is.null(fit[["structural_zeros"]]) && fit$incomplete == 0 &&
    is_decomposable(fit$model)
}

#' @export
refit.closedform_categorical <- function(fit, model) { # nolint: object_name_linter.
  model <- as_model(model, fit$variables)
  require_margins(fit$data, model$generators)
  data <- keep_variables(fit$data, model$variables)
  fit_categorical_graph(model, data, fit$call, keep_allowed(fit, model$variables))
}

#' @export
unrestricted_comparison.closedform_categorical <- function(fit) { # nolint
  statistic <- if (fit$df_residual > 0 || is_graph(fit)) deviance(fit) else 0
  if (is.na(statistic)) {
    abort(
      "too_large", "The saturated model has too many cells (", format_count(fit$cells),
      ") to be fitted to these data. Use fewer variables."
    )
  }
  list(statistic = statistic, df = fit$df_residual)
}

#' @export
null_reference.closedform_categorical <- function(small, large, request) { # nolint
  # Where no two cases share a cell, and hardly could, every table has the same G-squared.
  if (is.null(large) && small$df_residual > small$nobs^2) {
    shared <- request$statistic / 2 + small$loglik + small$nobs * log(small$nobs)
    if (small$incomplete > 0 || abs(shared) < 0.1) {
      return(list(kind = "too sparse"))
    }
  }
  larger <- if (!is.null(large)) encode_structure(large, small$variables)
  rust(
    wrap__table_reference, small, encode_structure(small), larger, request,
    variables = small$variables
  )
}

# With incomplete rows, the saturated model of so sparse a table is slow to fit, and tests little.
is_too_sparse <- function(fit) fit$incomplete > 0 && fit$df_residual > 10 * fit$nobs

#' @export
routine_test.closedform_categorical <- function(fit) { # nolint: object_name_linter.
  if (!is_too_sparse(fit)) {
    tryCatch(test_of_fit(fit, unasked = TRUE), closedform_too_large = function(error) NULL)
  }
}

# In a vast and nearly empty table, it would measure only the rarest case.
pearson_statistic <- function(fit) {
  if (fit$incomplete > 0 || fit$df_residual > max(fit$nobs, 1e5)) {
    return(NA_real_)
  }
  rust(wrap__table_pearson, fit, fit$data, variables = fit$variables)
}
