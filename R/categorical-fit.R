# Making a categorical fit, and making it again under another model.

# `fields` come from Rust, with the `model` or the `lattice`.
new_categorical_fit <- function(fields, data, call) {
  if (!fields$converged) {
    warn(
      "not_converged", "The fit has not converged after ", count_of(fields$iterations, "iteration"),
      ", so its estimates and degrees of freedom are approximate. The data may be too sparse for ",
      "the model: use smaller generators, or merge rare levels."
    )
  }
  if (!is.null(fields$doubt)) {
    warn_doubt(fields$doubt$kind, data$variables[fields$doubt$variables])
    fields$doubt <- fields$doubt$kind
  }
  fields$levels <- data$levels
  new_fit(fields, "closedform_categorical", data, call)
}

warn_doubt <- function(kind, variables) {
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

check_categorical <- function(fit) {
  check_fit(fit, "closedform_categorical", "a fit of categorical data")
}

# Whether the fit is a product of its generators' observed margins.
has_margin_formula <- function(fit) {
  !is.null(fit[["model"]]) && is.null(fit[["structural_zeros"]]) && fit$incomplete == 0 &&
    is_decomposable(fit$model)
}

#' @export
refit.closedform_categorical <- function(fit, model) { # nolint: object_name_linter.
  model <- as_model(model, fit$variables)
  require_margins(fit$data, model$generators)
  data <- keep_variables(fit$data, model$variables)
  fit_categorical_model(model, data, keep_allowed(fit, model$variables), fit$call)
}
