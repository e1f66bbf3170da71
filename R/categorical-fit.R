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

# `variables` are in the data's order.
keep_variables <- function(data, variables) {
  if (identical(variables, data$variables)) {
    return(data)
  }
  positions <- match(variables, data$variables)
  if (!is.null(data$table)) {
    data$table <- rust(wrap__count_margins, data, list(positions))[[1L]]
  }
  if (!is.null(data$margins)) {
    data$margins <- lapply(data$margins, sum_out, data$levels, positions)
  }
  data$saturated <- NULL
  data$columns <- data$columns[positions]
  data$levels <- data$levels[positions]
  data$variables <- variables
  data
}

# A table's margin over those of its `variables` that are among `kept`, numbered as in `kept`.
sum_out <- function(table, levels, kept) {
  own <- which(table$variables %in% kept)
  counts <- list(levels = levels[table$variables], table = table$cells)
  list(
    variables = match(table$variables[own], kept),
    cells = rust(wrap__count_margins, counts, list(own))[[1L]]
  )
}

attributes_of_table <- function(levels) {
  list(dim = lengths(levels, FALSE), dimnames = levels, class = "table")
}

label_table <- function(cells, levels) `attributes<-`(cells, attributes_of_table(levels))

# A data frame of factors, from columns of codes.
factor_frame <- function(columns, levels) {
  as_factor <- function(codes, levels) {
    `attributes<-`(codes, list(levels = levels, class = "factor"))
  }
  list2DF(`names<-`(Map(as_factor, columns, levels), names(levels)))
}

#' @export
draw_imputations.closedform_categorical <- function(fit, m) { # nolint: object_name_linter.
  require_own_rows(fit, "impute")
  data <- if (is.null(fit$data$table)) fit$data else table_as_cases(fit$data)
  rows <- case_rows(data$weights, length(data$columns[[1L]]))
  request <- list(rows = as.integer(rows), copies = m, seed = draw_seed())
  model <- if (!is.null(fit[["model"]])) encode_model(fit$model)
  columns <- rust(wrap__impute_table, fit, model, data, request, variables = fit$variables)
  factor_frame(columns, fit$levels)
}
