#' Fit a lattice conditional independence model to incomplete data
#'
#' Follows Andersson and Perlman's recipe. It first fits the model that the pattern of missing
#' values generates (see [lci_lattice()]), whose estimate is explicit: each block is a saturated
#' model given its parents, fitted to the rows that observe them all. It then tests that model with
#' [lci_test()]. If the data reject it at the 5% level, the fit goes on by EM to the model that
#' assumes only what the data cannot test, and says so with a warning of class
#' `closedform_lci_rejected`.
#'
#' The closed form costs nothing for pure dropout, where it assumes nothing, and is needed where
#' variables are never observed together, as in linked files. Elsewhere it is often far too strong:
#' one missed visit, a three-form design or a few stray `NA`s generate independences that are
#' seldom true. A small sample may fail to reject them, so where every pair of variables is observed
#' together, [mvn_mle()] is the safer choice.
#'
#' @section After a rejection:
#' For normal data, the model keeps only the independence of each pair that no row observes
#' together, given all other variables. With no such pair it is that of [mvn_mle()]. For categorical
#' data, it is the log-linear model whose generators are the sets that rows observe, which is
#' saturated if any row is complete. The fit has a `lattice` or a `model` accordingly, and the
#' rejected lattice is in `test$lattice`. If that model has no estimate, this is an error.
#'
#' @section Existence:
#' For normal data, the estimate exists when each join-irreducible set \eqn{K} is observed in at
#' least \eqn{|K| + q} rows, for \eqn{q} mean parameters per variable (Andersson and Perlman's
#' Theorem 3). A lattice that does not hold the pattern is fitted by EM, as in [mvn_mle()], using
#' every observed value. All this assumes that values are missing at random.
#'
#' @param data A data frame, a matrix, or a covariance matrix with its number of cases: see
#'   [closedform_data].
#' @param lattice `NULL`, an [lci_lattice()], or sets of variables that generate one. Variables that
#'   it does not name are left out. It is fitted as it stands, with a warning if it is rejected.
#' @param family `"gaussian"` or `"categorical"`.
#' @param covariates A one-sided formula in fully observed columns of `data`, such as
#'   `~ arm + age`, that gives the mean of normal data.
#' @param test Whether to run [lci_test()]. If not, the lattice is fitted as it stands.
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
#' lci_fit(airquality, variables = c("Ozone", "Wind", "Temp"))
#'
#' # Two files share only `wt`, so the data cannot test what the fit assumes.
#' cars <- mtcars[c("wt", "mpg", "hp")]
#' cars$mpg[1:16] <- NA
#' cars$hp[17:32] <- NA
#' lci_fit(cars)
#'
#' # A few stray NAs generate an independence that the data reject.
#' lci_fit(airquality[1:4])
#' @export
lci_fit <- function(data, lattice = NULL, family = "gaussian", covariates = NULL, weights = NULL,
                    test = TRUE, variables = NULL) {
  family <- match_choice(family, c("gaussian", "categorical"))
  check_flag(test)
  source <- open_data(data, family, substitute(weights), parent.frame())
  source <- choose_variables(source, variables)
  if (!is.null(lattice)) {
    available <- source[["chosen"]] %||% source$variables
    lattice <- lattice_among(lattice, setdiff(available, all.vars(covariates)))
  }
  fit <- if (family == "gaussian") {
    data <- gaussian_data(source, lattice$variables, covariates)
    fit_gaussian_lattice(data, lattice %||% "generated", call = match.call())
  } else if (is.null(covariates)) {
    named <- lattice$variables %||% source[["named"]]
    data <- categorical_data(source, lattice$variables %||% offered_variables(source), named)
    fit_categorical_lattice(lattice, data, match.call())
  } else {
    bad_input("`covariates` are for normal data. Keep them among the categorical variables.")
  }
  if (test) act_on_verdict(with_verdict(fit), is.null(lattice)) else fit
}

# A rejected lattice is kept only if it was asked for, and was not `generated`.
act_on_verdict <- function(fit, generated) {
  test <- fit$test
  if (test$verdict != "rejected") {
    return(fit)
  }
  rejection <- paste0(
    "The data reject the independences that the lattice assumes (", format_lr_test(test), ")"
  )
  if (!generated) {
    consequence <- paste(", so these estimates may be biased.", assumption_free(fit))
    warn("lci_rejected", rejection, consequence, variables = fit$variables)
    return(fit)
  }
  refuse <- function(error) {
    abort(
      c("lci_rejected", sub("closedform_", "", class(error)[1L])), rejection,
      ", and the model without them cannot be fitted. ",
      sub(" assume more independence with `lci_fit()`,", "", conditionMessage(error), fixed = TRUE),
      " `test = FALSE` gives the rejected fit.",
      variables = error$variables
    )
  }
  relaxed <- tryCatch(
    fit_untestable(fit),
    closedform_no_mle = refuse, closedform_too_large = refuse
  )
  relaxed$test <- c(test, list(lattice = fit$lattice))
  warn("lci_rejected", rejection, ". ", relaxation, variables = fit$variables)
  relaxed
}

relaxation <- "So this fit assumes only what the data cannot test."

is_relaxed <- function(fit) !is.null(fit[["test"]][["lattice"]])

cat_relaxation <- function(fit) {
  if (is_relaxed(fit)) {
    words <- paste0("the pattern's lattice was rejected (", format_lr_test(fit$test), "). ")
    cat_text(words, relaxation, label = if (is_graph(fit)) "Test:  " else "Test:    ")
  }
}

assumption_free <- function(fit) {
  call <- if (inherits(fit, "closedform_gaussian")) "mvn_mle()" else "decomposable_mle(~ .^., data)"
  paste0("`", call, "` assumes none.")
}

# The fit of the same data that is as likely as the unrestricted one, and is identified.
fit_untestable <- function(fit) {
  data <- fit$data
  sets <- name_sets(rust(wrap__observed_sets, data, !is_table_fit(fit)), data$variables)
  model <- new_model_graph(fit$variables, lapply(sets, intersect, fit$variables))
  if (is_table_fit(fit)) {
    cells <- max(vapply(sets, function(set) prod(lengths(fit$levels[set])), 0))
    check_limit(
      cells, 3e5, "Its table is too large to fit unasked", "cells",
      "Find a smaller model with `decomposable_search()`."
    )
    return(fit_categorical_graph(model, data, fit$call))
  }
  if (length(sets) == 1L) {
    return(fit_gaussian_lattice(data, "unrestricted", fit$joint$ridge, call = fit$call))
  }
  lattice <- lattice_of_sets(model$generators, fit$variables)
  if (rust(wrap__model_lies_within, encode_model(model), encode_lattice(lattice))) {
    return(fit_gaussian_lattice(data, lattice, fit$joint$ridge, call = fit$call))
  }
  fit_gaussian_graph(model, data, fit$call)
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
  is_free <- isTRUE(fit[["unrestricted"]]) && !is_relaxed(fit)
  is_given <- is_free || !is.null(fit$call$lattice) && !is_relaxed(fit)
  lattice <- if ("lattice" %in% names(changes)) changes$lattice else if (is_given) fit$lattice
  if (!is.null(lattice)) {
    lattice <- lattice_among(lattice, fit$variables)
    if (!identical(lattice$variables, fit$variables)) {
      bad_input("To change the variables, give `update()` the `data` too.")
    }
  }
  test <- changes$test %||% !is.null(fit[["test"]])
  check_flag(test)
  fit <- if (inherits(fit, "closedform_gaussian")) {
    structure <- if (is_free && is.null(changes$lattice)) "unrestricted" else lattice
    ridge <- check_ridge(changes$ridge %||% fit$joint$ridge)
    fit_gaussian_lattice(fit$data, structure %||% "generated", ridge, call = fit$call)
  } else {
    fit_categorical_lattice(lattice, fit$data, fit$call)
  }
  if (test) act_on_verdict(with_verdict(fit), is.null(lattice)) else fit
}
