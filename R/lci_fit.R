#' Fit a lattice conditional independence model to incomplete data
#'
#' By default, fits the model that the pattern of missing values generates (see [lci_lattice()]).
#' Its estimate is explicit. Each block is a saturated model given its parents, fitted to the rows
#' that observe them all, and the joint distribution follows from the blocks.
#'
#' This suits designed patterns, such as dropout, linked files and planned missingness. A few stray
#' `NA`s generate nearly total independence, which is then badly wrong: use [mvn_mle()] for those.
#' So the fit tests its assumption and prints the verdict. Rejection at the 5% level is also a
#' warning, of class `closedform_lci_rejected`.
#'
#' For normal data, the estimate exists when each join-irreducible set \eqn{K} is observed in at
#' least \eqn{|K| + q} rows, for \eqn{q} mean parameters per variable (Andersson and Perlman's
#' Theorem 3). A lattice that does not hold the pattern is fitted by EM, as in [mvn_mle()], using
#' every observed value. All this assumes that values are missing at random.
#'
#' @param data A data frame or matrix: see [closedform_data].
#' @param lattice `NULL`, an [lci_lattice()], or sets of variables that generate one. Variables that
#'   it does not name are left out.
#' @param family `"gaussian"` or `"categorical"`.
#' @param covariates A one-sided formula in fully observed columns of `data`, such as
#'   `~ arm + age`, that gives the mean of normal data.
#' @param test Whether to run [lci_test()].
#' @inheritParams closedform_data
#' @return A fit, with the methods of [closedform_gaussian] or [closedform_categorical]. It has the
#'   `lattice`, the `test` with its `verdict`, and the K-parameters in [`blocks`][closedform_fit].
#' @references Andersson, S. A. and Perlman, M. D. (1991). Lattice-ordered conditional
#'   independence models for missing data. *Statistics & Probability Letters*, 12, 465--486.
#'
#'   Perlman, M. D. and Wu, L. (1999). Lattice conditional independence models for contingency
#'   tables with non-monotone missing data patterns. *Journal of Statistical Planning and
#'   Inference*, 79, 259--287.
#' @examples
#' # Monotone data need no assumption.
#' lci_fit(airquality[c("Ozone", "Wind", "Temp")])
#'
#' # Two files share only `wt`, so the data cannot test what the fit assumes.
#' cars <- mtcars[c("wt", "mpg", "hp")]
#' cars$mpg[1:16] <- NA
#' cars$hp[17:32] <- NA
#' lci_fit(cars)
#' @export
lci_fit <- function(data, lattice = NULL, family = "gaussian", covariates = NULL, weights = NULL,
                    test = TRUE) {
  family <- match_choice(family, c("gaussian", "categorical"))
  check_flag(test)
  source <- open_data(data, family, substitute(weights), parent.frame())
  if (!is.null(lattice)) {
    lattice <- lattice_among(lattice, setdiff(source$variables, all.vars(covariates)))
  }
  fit <- if (family == "gaussian") {
    data <- gaussian_data(source, lattice$variables, covariates)
    fit_gaussian_lattice(data, lattice %||% "generated", call = match.call())
  } else if (is.null(covariates)) {
    data <- categorical_data(source, lattice$variables %||% source$variables, lattice$variables)
    fit_categorical_lattice(lattice, data, match.call())
  } else {
    bad_input("`covariates` are for normal data. Keep them among the categorical variables.")
  }
  if (test) with_verdict(fit) else fit
}

# The lattice over some of the data's variables, in their order, with positions resolved.
lattice_among <- function(lattice, available) {
  sets <- if (is_set_notation(lattice)) {
    model_terms(lattice, available)
  } else {
    lattice <- lci_lattice(lattice)
    Map(c, lattice$parents, lattice$blocks)
  }
  named <- unique(unlist(sets))
  if (!all(named %in% available)) {
    sets <- resolve_positions(sets, named, available)
  }
  lattice_of_sets(sets, available[available %in% unlist(sets)])
}

# What `update()` does for a fit with a lattice.
refit_lattice <- function(fit, changes) {
  lattice <- if ("lattice" %in% names(changes)) changes$lattice else fit$lattice
  if (!is.null(lattice)) {
    lattice <- lattice_among(lattice, fit$variables)
    if (!identical(lattice$variables, fit$variables)) {
      bad_input("To change the variables, give `update()` the `data` too.")
    }
  }
  test <- changes$test %||% !is.null(fit[["test"]])
  check_flag(test)
  fit <- if (inherits(fit, "closedform_gaussian")) {
    structure <- if (fit$unrestricted && is.null(changes$lattice)) "unrestricted" else lattice
    ridge <- check_ridge(changes$ridge %||% fit$joint$ridge)
    fit_gaussian_lattice(fit$data, structure %||% "generated", ridge, call = fit$call)
  } else {
    fit_categorical_lattice(lattice, fit$data, fit$call)
  }
  if (test) with_verdict(fit) else fit
}
