#' Fit a lattice conditional independence model to incomplete data
#'
#' Fits the model of [lci_lattice()] in closed form. Each block is a regression on its parents, by
#' least squares on the rows that observe them all, and the mean and covariance follow from these.
#'
#' The estimate exists when each join-irreducible set \eqn{K} is observed in at least
#' \eqn{|K| + 1} rows (Andersson and Perlman's Theorem 3). It is valid when values are missing at
#' random.
#'
#' @param data A data frame or matrix of numbers: see [closedform_data].
#' @inheritParams closedform_data
#' @param x,object A fit.
#' @param digits The number of significant digits to print.
#' @param ... Not used.
#' @return A fit (see [closedform_fit]) with the `mean`, the covariance `cov` (with divisor
#'   \eqn{n}) and the `lattice`. `blocks` holds the K-parameters: for each block its `variables`,
#'   `parents`, `intercept`, regression `coefficients`, residual `cov` and number of cases `n`.
#' @inherit lci_lattice references
#' @examples
#' lci_fit(airquality[1:4])
#' @export
lci_fit <- function(data, weights = NULL) {
  source <- open_data(data, "gaussian", substitute(weights), parent.frame())
  data <- numeric_data(source, source$variables)
  variables <- data$variables
  found <- rust(wrap__fit_lattice, data, variables = variables)
  lattice <- new_lattice(found$factors, variables)
  fields <- list(
    mean = `names<-`(found$mean, variables),
    cov = `dimnames<-`(found$cov, list(variables, variables)),
    lattice = lattice,
    blocks = Map(label_regression, found$regressions, lattice$blocks, lattice$parents)
  )
  fields <- c(fields, found[c("loglik", "df", "nobs", "incomplete")])
  new_fit(fields, "closedform_gaussian", data, match.call())
}

label_regression <- function(regression, variables, parents) {
  slopes <- t(regression$coefficients[-1L, , drop = FALSE])
  list(
    variables = variables,
    parents = parents,
    intercept = `names<-`(regression$coefficients[1L, ], variables),
    coefficients = `dimnames<-`(slopes, list(variables, parents)),
    cov = `dimnames<-`(regression$cov, list(variables, variables)),
    n = regression$n
  )
}

#' @rdname lci_fit
#' @export
print.closedform_gaussian <- function(x, digits = 4, ...) {
  cat_heading(check_fit(x), "LCI model", "normal")
  cat_lattice(x$lattice)
  cat("\nMean:\n")
  print_corner(x$mean, digits, where = "$mean")
  cat("\nCovariance:\n")
  print_corner(x$cov, digits, where = "$cov")
  cat("\n")
  cat_criteria(x)
  invisible(x)
}
