#' Compare nested fits, or change a fit's model
#'
#' `anova()` gives the likelihood ratio test of each fit against the one before it, and of a single
#' fit against the saturated model. There is no p-value for fits that are not nested, or are not of
#' the same data.
#'
#' `update()` fits another model to the data that the fit holds, which are the variables of its
#' model. It evaluates the call again only if it is given new `data`.
#'
#' @param object A fit.
#' @param ... For `anova()`, more fits. For `update()`, other arguments to change: `lattice`, `test`
#'   or `ridge`, or any along with `data`.
#' @param model A model in any notation. In a formula, `.` is the fit's model, as in `~ . - A:B`.
#' @return A table of class `anova`, or a fit.
#' @inherit decomposable_mle references
#' @name closedform_anova
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' anova(update(fit, ~ . - Admit:Dept), fit)
#'
#' air <- airquality[1:4]
#' anova(lci_fit(air, test = FALSE), mvn_mle(air))
NULL

#' @rdname closedform_anova
#' @export
anova.closedform_fit <- function(object, ...) {
  fits <- list(object, ...)
  fits <- lapply(fits[!(names(fits) %||% "") %in% "test"], check_fit)
  if (length(fits) == 1L) {
    return(anova_against_saturated(fits[[1L]]))
  }
  steps <- Map(compare_fits, fits[-length(fits)], fits[-1L])
  column <- function(name) c(NA, vapply(steps, function(step) step[[name]] %||% NA_real_, 0))
  labels <- vapply(fits, describe_fit, "")
  faults <- unlist(lapply(seq_along(steps), function(i) {
    if (!is.null(steps[[i]]$fault)) {
      paste0("No test of ", i, " and ", i + 1L, ": ", steps[[i]]$fault)
    }
  }))
  likelihood_table(
    vapply(fits, `[[`, 0, "df"), vapply(fits, `[[`, 0, "loglik"), column("df"),
    column("statistic"), column("p_value"), labels, faults
  )
}

anova_against_saturated <- function(fit) {
  statistic <- deviance(fit)
  df <- df.residual(fit)
  if (is.null(statistic)) {
    bad_input("This fit has no saturated model to be compared with. Give two or more fits.")
  }
  is_table <- inherits(fit, "closedform_categorical")
  p_value <- if (is_table && has_sparse_table(fit)) NA else chi_squared_p(statistic, df)
  likelihood_table(
    c(fit$df, NA), fit$loglik + c(0, statistic / 2), c(NA, df), c(NA, statistic), c(NA, p_value),
    c(describe_fit(fit), "saturated"), if (is.na(p_value)) paste("No test:", sparse_fault)
  )
}

likelihood_table <- function(parameters, loglik, df, statistic, p_value, labels, notes) {
  table <- data.frame(parameters, loglik, df, statistic, p_value)
  names(table) <- c("Parameters", "logLik", "Df", "Deviance", "Pr(>Chi)")
  models <- paste0("Model ", seq_along(labels), ": ", labels)
  heading <- c("Likelihood ratio tests\n", paste(c(models, notes), collapse = "\n"))
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

describe_fit <- function(fit) {
  if (is_graph(fit)) {
    return(paste(format_generators(fit$model, 8L), collapse = ""))
  }
  lattice <- lci_lattice(fit)
  factors <- if (is_chain(lattice)) "unrestricted" else format_factors(lattice, 4L)
  covariates <- rownames(fit[["coefficients"]])[-1L]
  paste(
    c(factors, if (length(covariates)) c("given", format_members(covariates, 6L))), collapse = " "
  )
}

sparse_fault <- "the table is too sparse for the chi-squared approximation."

# Between two models the cells of the full table do not matter, but the df of their test do.
is_sparse <- function(fit, df) inherits(fit, "closedform_categorical") && df > fit$nobs

compare_fits <- function(first, second) {
  if (!same_data(first, second)) {
    return(list(fault = "they are not fitted to the same data."))
  }
  if (any(c(first[["joint"]]$ridge, second[["joint"]]$ridge) > 0)) {
    return(list(fault = "a fit with a ridge does not maximize the likelihood."))
  }
  step <- list(df = df_between(first, second), statistic = 2 * (second$loglik - first$loglik))
  if (!any(is_nested(first, second), is_nested(second, first))) {
    return(c(step, fault = "they are not known to be nested."))
  }
  if (is_sparse(first, abs(step$df))) {
    return(c(step, fault = sparse_fault))
  }
  if (step$df == 0 && abs(step$statistic) > 1e-4) {
    return(c(step, fault = "the missing values leave its degrees of freedom in doubt."))
  }
  c(step, p_value = chi_squared_p(abs(step$statistic), abs(step$df)))
}

# Between tables, these are adjusted for zeros as in `drop1()`: one edge between closed forms has
# the df of its clique's table.
df_between <- function(first, second) {
  if (!inherits(first, "closedform_categorical")) {
    return((second[["rank"]] %||% second$df) - (first[["rank"]] %||% first$df))
  }
  if (first$df > second$df) {
    return(-df_between(second, first))
  }
  if (has_margin_formula(first) && has_margin_formula(second)) {
    keys <- function(model) {
      edges <- model_edges(new_model_graph(second$variables, model$generators))
      (edges[, 1L] - 1) * length(second$variables) + edges[, 2L]
    }
    added <- which(!keys(second$model) %in% keys(first$model))
    if (length(added) == 1L && is_nested(first, second)) {
      edge <- second$variables[model_edges(second$model)[added, ]]
      return(edge_tests(second, list(edge), as_edge = TRUE)[, 2L])
    }
  }
  compare_nested(first, second)[2L]
}

# Whether each distribution of the first model is one of the second.
is_nested <- function(small, large) {
  variables <- large$variables
  all(setdiff(small$data$variables, small$variables) %in% large$data$variables) &&
    identical(small[["structural_zeros"]], large[["structural_zeros"]]) &&
    rust(wrap__model_lies_within, encode_structure(small, variables), encode_structure(large))
}
