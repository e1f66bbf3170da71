# Marginal means, for the emmeans package.

# nolint start: object_name_linter.
#' @exportS3Method emmeans::recover_data
recover_data.closedform_fit <- function(object, data = NULL, ...) {
  # emmeans shows a string as the error, and hides a condition.
  fit <- tryCatch(check_linear(object), closedform_error = conditionMessage)
  if (is.character(fit)) {
    return(fit)
  }
  terms <- delete.response(terms(fit))
  predictors <- if (is_table_fit(fit)) fit$variables else names(linear_design(fit)$prototypes)
  rows <- if (is.null(data)) reference_rows(fit) else na.omit(as.data.frame(data)[predictors])
  structure(
    rows,
    call = call("fit", formula(terms(fit))), terms = terms, predictors = predictors,
    responses = character()
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.closedform_fit <- function(object, trms, xlev, grid, vcov. = NULL, errors = "adjusted",
                                     cluster = NULL, ...) {
  fit <- with_errors(object, errors, cluster)
  basis <- linear_basis(fit, is_adjusted(errors))
  known <- !is.na(basis$estimates)
  if (!is.null(vcov.)) {
    given <- as.matrix(if (is.function(vcov.)) vcov.(object) else vcov.)
    basis$covariance <- if (nrow(given) == length(known)) {
      given[known, known, drop = FALSE]
    } else {
      given
    }
  }
  misc <- if (is_table_fit(fit)) {
    list(tran = "log", inv.lbl = "count")
  } else if (!inherits(fit, "mvn_lm")) {
    list(ylevs = list(rep.meas = fit$variables))
  }
  design <- model.matrix(fit, grid)
  list(
    X = kronecker(diag(length(known) / ncol(design)), design), bhat = basis$estimates,
    nbasis = if (length(basis$free)) qr.Q(qr(basis$free)) else matrix(NA), V = basis$covariance,
    dffun = contrast_df, dfargs = list(variances = diag(basis$covariance), df = basis$df),
    misc = as.list(misc)
  )
}
# nolint end

# emmeans runs this without the package's other functions.
contrast_df <- function(k, dfargs) {
  shares <- k^2 * dfargs$variances
  sum(shares) / sum(shares / dfargs$df)
}

check_linear <- function(fit) {
  fit <- check_fit(fit)
  if (is.null(linear_design(fit)) && !is_log_linear(fit)) {
    bad_input("This needs a regression, a fit with `covariates`, or a log-linear model.")
  }
  fit
}

# The rows from which a reference grid takes its levels, means and `(weights)`.
reference_rows <- function(fit) {
  if (is_table_fit(fit)) {
    return(`names<-`(table_cells(fit, fitted(fit)), c(fit$variables, "(weights)")))
  }
  rows <- predictor_frame(fit)
  weights <- fit$data$weights %||% rep(1, nrow(rows))
  for (name in names(Filter(function(x) is.numeric(x) && anyNA(x), rows))) {
    # Conditional means average to the maximum likelihood mean.
    rows[[name]] <- if (name %in% fit$data$variables && inherits(fit, "mvn_lm")) {
      conditional_normal(fit, fit$data$columns, name, FALSE)$fit[[1L]]
    } else {
      replace(rows[[name]], is.na(rows[[name]]), mean(rows[[name]], na.rm = TRUE))
    }
  }
  expand <- any(vapply(rows, is.numeric, NA))
  droplevels(weighted_cases(rows, weights * complete.cases(rows), fit, expand))
}

# The `estimates` at one maximum, of which those that are NA count as 0, with the `covariance` and
# `df` of the others, and as columns the directions in which all are `free` to move.
linear_basis <- function(fit, adjusted) {
  if (is_table_fit(fit)) {
    table <- parameters(fit, "mean")
    found <- estimate_covariance(fit, table, adjusted, full = TRUE)
    found$estimates <- table$estimate
    found$free <- matrix(0, nrow(table), 0L)
  } else {
    found <- with_redundant_terms(coefficient_covariance(fit, adjusted), linear_design(fit))
  }
  known <- is.finite(found$estimates) & is.finite(diag(found$covariance))
  lost <- !known & !found[["redundant"]] %||% FALSE
  list(
    estimates = replace(found$estimates, !known, NA),
    covariance = found$covariance[known, known, drop = FALSE],
    df = rep_len(found[["df"]] %||% Inf, length(known))[known],
    free = cbind(found$free, diag(length(known))[, lost, drop = FALSE])
  )
}

# What `coefficient_covariance()` has `found`, with a place for each of a design's terms.
with_redundant_terms <- function(found, design) {
  redundant <- design[["redundant"]]
  if (is.null(redundant)) {
    return(found)
  }
  terms <- design_terms(design)
  own <- match(terms, c("(Intercept)", design$names))
  responses <- length(found$estimates) / (length(design$names) + 1L)
  rows <- c(outer(own, (seq_len(responses) - 1L) * (length(design$names) + 1L), `+`))
  constant <- matrix(0, length(terms), ncol(redundant$combinations))
  constant[1L, ] <- -redundant$centres %*% redundant$combinations
  constant[redundant$complete + 1L, ] <- redundant$combinations
  free <- found$free[rows, , drop = FALSE]
  list(
    estimates = found$estimates[rows], covariance = found$covariance[rows, rows],
    df = found[["df"]][rows],
    free = cbind(replace(free, is.na(free), 0), kronecker(diag(responses), constant)),
    redundant = is.na(rows)
  )
}
