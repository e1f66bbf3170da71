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
  if (is_sparse(fit, fit$df_residual)) {
    abort(
      "too_large", "The test would have ", format_count(fit$df_residual), " df from ",
      count_of(fit$nobs, "case"), ": ", sparse_fault, " Use fewer variables."
    )
  }
  statistic <- if (fit$df_residual > 0) deviance(fit) else 0
  if (is.na(statistic)) {
    abort(
      "too_large", "The unrestricted model has too many cells (", format_count(fit$cells),
      ") to be fitted to incomplete rows, so the lattice cannot be tested. Use fewer variables."
    )
  }
  list(statistic = statistic, df = fit$df_residual)
}
