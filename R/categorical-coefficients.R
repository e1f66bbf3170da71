#' Coefficients of a categorical fit
#'
#' The log-linear coefficients and their covariance are those of a Poisson [glm()] with treatment
#' contrasts, under the same names. They are computed on the junction tree, without the full table.
#' The baseline of a variable is its first level that occurs; other levels that do not occur have
#' no coefficients.
#'
#' Where some cells have a fit of 0, some coefficients cannot be estimated. One is `Inf` or `-Inf`
#' if the likelihood can only be maximized by sending it there, and otherwise `NA`. Linear programs
#' decide which; where they would be too large, it is `NA`. Its variance is `NA` in either case.
#' So are coefficients that structural zeros make redundant, and those that incomplete rows leave
#' undetermined.
#'
#' With incomplete rows the covariance is the inverse of the observed information.
#'
#' A lattice model from [lci_fit()] is not log-linear. Its coefficients are the probabilities of
#' each block given its parents, but for the first outcome.
#'
#' @param object A fit of categorical data.
#' @param ... Not used.
#' @return A named vector, or a matrix.
#' @references Louis, T. A. (1982). Finding the observed information matrix when using the EM
#'   algorithm. *Journal of the Royal Statistical Society B*, 44, 226--233.
#' @name categorical_coefficients
#' @examples
#' fit <- hierarchical_mle(~ (Admit + Gender + Dept)^2, UCBAdmissions)
#' coef(fit)["AdmitRejected:GenderFemale"]
#' sqrt(diag(vcov(fit)))["AdmitRejected:GenderFemale"]
#'
#' # An empty cell makes the odds ratio 0.
#' counts <- as.table(matrix(c(10, 5, 7, 0), 2))
#' coef(decomposable_mle(~ Var1 * Var2, counts))
NULL

#' @rdname categorical_coefficients
#' @export
coef.closedform_categorical <- function(object, ...) {
  if (is.null(check_fit(object)[["model"]])) {
    parameters <- lattice_parameters(object)
    return(`names<-`(parameters$estimate, parameters$name))
  }
  values <- log_linear(wrap__table_coefficients, object)
  if (identical(object[["doubt"]], "not_identified")) {
    values[is.finite(values) & is.na(diag(log_linear(wrap__table_covariance, object)))] <- NA
  }
  `names<-`(values, coefficient_names(object))
}

#' @rdname categorical_coefficients
#' @export
vcov.closedform_categorical <- function(object, ...) {
  if (is.null(check_fit(object)[["model"]])) {
    return(lattice_covariance(object))
  }
  covariance <- log_linear(wrap__table_covariance, object)
  dimnames(covariance) <- rep(list(coefficient_names(object)), 2L)
  covariance
}

#' @export
standard_errors.closedform_categorical <- function(fit, ...) { # nolint: object_name_linter.
  if (is.null(fit[["model"]])) {
    return(sqrt(lattice_variances(fit)))
  }
  variances <- if (has_margin_formula(fit)) log_linear(wrap__decomposable_variances, fit)
  variances <- variances %||% diag(log_linear(wrap__table_covariance, fit))
  `names<-`(sqrt(variances), coefficient_names(fit))
}

log_linear <- function(routine, fit, ...) {
  generators <- position_sets(fit$model$generators, fit$variables)
  rust(routine, fit, generators, ..., variables = fit$variables)
}

coefficient_names <- function(fit) {
  quoted <- fit$variables
  odd <- make.names(quoted) != quoted
  quoted[odd] <- paste0("`", quoted[odd], "`")
  labels <- paste0(rep(quoted, lengths(fit$levels)), unlist(fit$levels, use.names = FALSE))
  before <- cumsum(c(0L, lengths(fit$levels, FALSE)))
  degrees <- log_linear(wrap__table_terms, fit)
  join <- function(degree) {
    parts <- matrix(labels[before[degrees[[degree]]$variables] + degrees[[degree]]$levels], degree)
    do.call(paste, c(lapply(seq_len(degree), function(i) parts[i, ]), sep = ":"))
  }
  c("(Intercept)", unlist(lapply(seq_along(degrees), join)))
}
