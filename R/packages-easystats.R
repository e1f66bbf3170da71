# For marginaleffects and modelsummary, which read a model through insight, parameters and
# performance. Those pass each method many arguments that are meant for other models.

# marginaleffects takes other packages' models if this option names their class.
.onLoad <- function(libname, pkgname) {
  classes <- union(getOption("marginaleffects_model_classes"), "closedform_fit")
  options(marginaleffects_model_classes = classes)
}

# What modelsummary passes to `tidy()` and `glance()` when the user has asked for nothing.
modelsummary_defaults <- list(vcov = NULL, coef_rename = FALSE, gof_map = NULL)

# nolint start: object_name_linter, object_length_linter.
#' @exportS3Method marginaleffects::get_coef
get_coef.closedform_fit <- function(model, ...) {
  model[["perturbed"]] %||% coef(model, complete = FALSE)
}

#' @exportS3Method marginaleffects::set_coef
set_coef.closedform_fit <- function(model, coefs, ...) `[[<-`(model, "perturbed", coefs)

#' @exportS3Method marginaleffects::get_vcov
get_vcov.closedform_fit <- function(model, vcov = NULL, ...) {
  if (is.null(vcov) || isTRUE(vcov)) {
    stats::vcov(model, complete = FALSE)
  } else if (inherits(vcov, "formula")) {
    stats::vcov(model, complete = FALSE, cluster = (vcov))
  } else if (is_string(vcov) && vcov %in% kinds_of_error) {
    stats::vcov(model, complete = FALSE, errors = vcov)
  } else if (is.character(vcov)) {
    vcovHC.closedform_fit(model, if (identical(vcov, "stata")) "HC1" else toupper(vcov))
  } else if (!isFALSE(vcov)) {
    as.matrix(if (is.function(vcov)) vcov(model) else vcov)
  }
}

#' @exportS3Method marginaleffects::get_predict
get_predict.closedform_fit <- function(model, newdata = NULL, type = "response", ...) {
  fit <- check_linear(model)
  rows <- as.data.frame(newdata %||% get_data.closedform_fit(fit))
  means <- linear_predictions(fit, model.matrix(fit, rows), fit[["perturbed"]])
  type <- match_choice(type %||% "response", c("response", "link"), "type")
  if (type == "response" && is_table_fit(fit)) {
    means <- exp(means)
  }
  result <- list(
    rowid = rep(rows[["rowid"]] %||% seq_len(nrow(rows)), ncol(means)), estimate = c(means)
  )
  if (ncol(means) > 1L) {
    result$group <- factor(rep(fit$variables, each = nrow(rows)), fit$variables)
  }
  new_frame(result)
}

#' @exportS3Method insight::get_parameters
get_parameters.closedform_fit <- function(x, ...) {
  estimates <- get_coef.closedform_fit(x)
  new_frame(list(Parameter = names(estimates), Estimate = unname(estimates)))
}

#' @exportS3Method insight::get_varcov
get_varcov.closedform_fit <- function(x, vcov = NULL, vcov_args = NULL, ...) {
  get_vcov.closedform_fit(x, vcov_args[["cluster"]] %||% vcov)
}

#' @exportS3Method insight::find_formula
find_formula.closedform_fit <- function(x, ...) {
  formula <- formula(terms(x))
  if (length(formula) == 2L && (is_log_linear(x) || !is.null(linear_design(x)))) {
    responses <- if (is_log_linear(x)) "Freq" else without(x$variables, all.vars(formula))
    responses <- lapply(responses, as.name)
    left <- if (length(responses) == 1L) responses[[1L]] else as.call(c(quote(cbind), responses))
    formula[2:3] <- list(left, formula[[2L]])
  }
  structure(list(conditional = formula), class = c("insight_formula", "list"))
}

#' @exportS3Method insight::get_data
get_data.closedform_fit <- function(x, ...) {
  fit <- check_fit(x)
  if (is.null(linear_design(fit))) {
    return(model.frame(fit))
  }
  rows <- predictor_frame(fit)
  responses <- if (inherits(fit, "mvn_lm")) {
    source_columns(
      fit$source, without(intersect(all.vars(formula(fit)), fit$source$variables), names(rows))
    )
  } else {
    mixed_frame(fit$data)[fit$variables]
  }
  weights <- fit$data$weights %||% 1
  weighted_cases(new_frame(c(responses, rows)), weights * complete.cases(rows), fit)
}

#' @exportS3Method insight::find_weights
find_weights.closedform_fit <- function(x, ...) if (!is.null(linear_design(x))) "(weights)"

#' @exportS3Method parameters::model_parameters
model_parameters.closedform_fit <- function(model, ci = 0.95, exponentiate = FALSE,
                                            errors = "adjusted", cluster = NULL, type = "mean",
                                            vcov = NULL, ...) {
  fit <- with_errors(model, errors, cluster)
  table <- if (is.null(vcov)) {
    inference_table(fit, type, errors)
  } else {
    given_inference(model, get_vcov.closedform_fit(model, vcov), NULL)
  }
  level <- if (is_number(ci)) ci else 0.95
  limits <- unname(confidence_limits(table, level))
  # Its other methods move the error to the scale of the exponential.
  scaled <- if (isTRUE(exponentiate)) exp else identity
  errors <- table$std.error * if (isTRUE(exponentiate)) exp(table$estimate) else 1
  columns <- list(
    Parameter = table$term, Coefficient = scaled(table$estimate), SE = errors,
    CI = rep(level, nrow(table)), CI_low = scaled(limits[, 1L]), CI_high = scaled(limits[, 2L]),
    t = table$statistic, df_error = table$df, p = table$p.value
  )
  names(columns)[7L] <- if (has_t(table)) "t" else "z"
  structure(new_frame(columns), class = c("parameters_model", "data.frame"), ci = level)
}

#' @exportS3Method performance::model_performance
model_performance.closedform_fit <- function(model, ...) {
  names <- c(
    AIC = "AIC", BIC = "BIC", R2 = "r.squared", R2_adjusted = "adj.r.squared", RMSE = "sigma",
    Sigma = "sigma"
  )
  found <- as.list(glance(model))
  found <- lapply(names[names %in% names(found)], function(name) found[[name]])
  `class<-`(new_frame(found), c("performance_model", "data.frame"))
}
# nolint end

# A column for each response, with the `changed` coefficients if there are any. A row that needs one
# that is not estimated has NA.
linear_predictions <- function(fit, design, changed = NULL) {
  estimates <- coef(fit)
  estimates[!is.na(estimates)] <- changed %||% estimates[!is.na(estimates)]
  estimates <- matrix(estimates, ncol(design))
  unknown <- (design != 0) %*% !is.finite(estimates) > 0
  replace(design %*% replace(estimates, !is.finite(estimates), 0), unknown, NA)
}
