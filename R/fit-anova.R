#' Compare nested fits, or change a fit's model
#'
#' `anova()` gives the likelihood ratio test of each fit against the one before it, and of a single
#' fit against the saturated model. There is no p-value for fits that are not nested, or are not of
#' the same data and family; a mixed fit with one kind of variable counts as a fit of that kind. The
#' p-values are [calibrated][closedform_tests], whatever their column's name.
#'
#' `update()` fits another model to the data that the fit holds, which are the variables of its
#' model. It evaluates the call again only if it is given new `data`.
#'
#' @param object A fit.
#' @param ... For `anova()`, more fits. For `update()`, other arguments to change: `lattice`, `test`
#'   or `ridge`, or any along with `data`.
#' @param test `"Chisq"` or `"LRT"`, which are the same, or `"none"`, `NULL` or `FALSE` for no
#'   p-values.
#' @param replicates The number of data sets to simulate, however long that takes. By default it is
#'   chosen to suit their cost, and is 0 where \eqn{\chi^2} is accurate. Normal models with closed
#'   forms need none.
#' @param errors,cluster With `errors = "robust"` or a [`cluster`][coef.closedform_fit], the tests
#'   are [Rao and Scott's][closedform_surveys].
#' @param model,formula. A model in any notation, under either name. In a formula, `.` is the fit's
#'   model, as in `~ . - A:B`. For a fit with a lattice it gives the lattice's sets, but a formula
#'   with `.` edits the complete graph of an unrestricted normal fit.
#' @param evaluate If `FALSE`, `update()` gives the call, and fits nothing.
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
anova.closedform_fit <- function(object, ..., test = "Chisq", replicates = NULL,
                                 errors = "adjusted", cluster = NULL) {
  fits <- with_same_errors(check_fits(list(object, ...)), with_errors(object, errors, cluster))
  with_p <- wants_p_values(test)
  check_replicates(replicates, fits[[1L]]$data)
  labels <- vapply(fits, describe_fit, "")
  parameters <- vapply(fits, `[[`, 0, "df")
  loglik <- vapply(fits, `[[`, 0, "loglik")
  if (length(fits) == 1L) {
    tests <- list(test_of_fit(fits[[1L]], replicates))
    labels <- c(labels, "saturated")
    parameters <- c(parameters, NA)
    loglik <- loglik + c(0, tests[[1L]]$statistic / 2)
  } else {
    steps <- seq_along(fits[-1L])
    tests <- Map(compare_fits, fits[steps], fits[-1L], steps, list(replicates))
  }
  column <- function(name) c(NA, vapply(tests, `[[`, 0, name))
  table <- data.frame(parameters, loglik, column("df"), column("statistic"), column("p_value"))
  names(table) <- c("Parameters", "logLik", "Df", "Deviance", "Pr(>Chi)")
  notes <- c(paste0("Model ", seq_along(labels), ": ", labels), describe_references(tests))
  heading <- c("Likelihood ratio tests\n", paste(notes, collapse = "\n"))
  new_anova(table[seq_len(4L + with_p)], heading, fits)
}

# The `...` of `anova()`, in which a name that is given to no fit is a mistaken argument.
check_fits <- function(fits, ...) {
  check_no_strays(fits, "anova")
  lapply(unname(fits), check_fit, ...)
}

# A named argument among the `models` that is no model.
check_no_strays <- function(models, verb) {
  stray <- names(models)[nzchar(names(models)) & !vapply(models, is.object, NA)]
  if (length(stray)) {
    bad_input("`", verb, "()` has no use for ", format_names(stray), ". Leave it out.")
  }
}

# The `fits`, with the errors that were asked of the `first`.
with_same_errors <- function(fits, first) {
  asked <- first$data[["sampling"]]
  lapply(fits, function(fit) {
    if (!is.null(asked[["robust"]])) {
      fit$data$sampling <- c(fit$data[["sampling"]] %||% asked["kind"], robust = TRUE)
      fit$data$sampling$clusters <- asked[["clusters"]]
    }
    fit
  })
}

wants_p_values <- function(test) {
  if (is_string(test) && test %in% c("F", "Rao", "Cp")) {
    bad_input(
      "`test` cannot be \"", test, "\", as these fits are tested by their likelihood ratio. ",
      "Leave it out: the p-value is calibrated for small samples."
    )
  }
  !is.null(test) && !isFALSE(test) && match_choice(test, c("Chisq", "LRT", "none")) != "none"
}

new_anova <- function(table, heading, fits) {
  mark_searched(structure(table, heading = heading, class = c("anova", "data.frame")), fits)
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

# The test of the fit with this `number` against the next. Its sign says which is the larger.
compare_fits <- function(first, second, number, replicates) {
  untested <- function(reason, found = list(statistic = NA_real_, df = NA_real_)) {
    reason <- paste0("No test of ", number, " and ", number + 1L, ": ", reason)
    c(found, p_value = NA_real_, reference = reason)
  }
  first <- in_family_of(first, second)
  second <- in_family_of(second, first)
  if (class(first)[1L] != class(second)[1L]) {
    return(untested(describe_families(first, second)))
  }
  if (!same_data(first, second)) {
    return(untested("they are not fitted to the same data."))
  }
  if (any(c(first[["joint"]]$ridge, second[["joint"]]$ridge) > 0)) {
    return(untested("a fit with a ridge does not maximize the likelihood."))
  }
  rising <- is_nested(first, second)
  if (!rising && !is_nested(second, first)) {
    df <- if (first$df > second$df) -df_between(second, first) else df_between(first, second)
    found <- list(statistic = 2 * (second$loglik - first$loglik), df = df)
    return(untested("they are not known to be nested.", found))
  }
  fits <- if (rising) list(first, second) else list(second, first)
  test <- added_edge_test(fits[[1L]], fits[[2L]], replicates) %||%
    nested_test(fits[[1L]], fits[[2L]], replicates)
  test[c("statistic", "df")] <- lapply(test[c("statistic", "df")], `*`, if (rising) 1 else -1)
  test
}

# A mixed fit whose variables are all of the `other` fit's kind is a fit of that family too.
in_family_of <- function(fit, other) {
  if (!inherits(fit, "closedform_mixed") || holds_statistics(fit$data)) {
    return(fit)
  }
  if (inherits(other, "closedform_gaussian") && !length(fit$levels)) {
    fit$data$levels <- NULL
  } else if (!is_table_fit(other) || length(fit$levels) < length(fit$variables)) {
    return(fit)
  }
  class(fit)[1L] <- class(other)[1L]
  refit(fit, fit$model)
}

describe_families <- function(first, second) {
  words <- c(
    closedform_categorical = "a categorical fit", closedform_gaussian = "a normal fit",
    closedform_mixed = "a mixed fit", mvn_lm = "a regression"
  )
  paste(
    join_words(words[c(class(first)[1L], class(second)[1L])]),
    "have likelihoods of different kinds. Fit both with one function and one `family`."
  )
}

# With the `parameters` that the larger fit adds. Without `calibrate`, the p-value is of no use.
nested_test <- function(small, large, replicates = NULL, tests = 1, calibrate = TRUE) {
  found <- list(
    statistic = max(0, 2 * (large$loglik - small$loglik)), df = max(0, df_between(small, large))
  )
  is_doubtful <- found$df == 0 && found$statistic > 1e-4 && small$incomplete > 0
  test <- if (is_doubtful) {
    reason <- "No test: the missing values leave its degrees of freedom in doubt."
    c(found, p_value = NA_real_, reference = reason)
  } else if (calibrate || is_sampled(small$data)) {
    likelihood_ratio_test(small, large, found, replicates, tests)
  } else {
    new_test(found$statistic, found$df)
  }
  test$parameters <- (if (is_sampled(small$data)) test[["parameters"]]) %||% (large$df - small$df)
  test
}

# Between tables, these are adjusted for zeros.
df_between <- function(small, large) {
  if (!inherits(small, "closedform_categorical")) {
    return((large[["rank"]] %||% large$df) - (small[["rank"]] %||% small$df))
  }
  exact <- small$df_residual < 2^53
  df <- if (exact) small$df_residual - large$df_residual else large$rank - small$rank
  # Cells that only the larger model fits by 0 lower its residual df, but add no parameter to test.
  max(0, min(df, large$df - small$df))
}

# As in `drop1()`, one edge between closed forms is tested in its clique. Otherwise this is NULL.
added_edge_test <- function(small, large, replicates) {
  if (has_local_tests(small) && has_local_tests(large)) {
    keys <- function(model) {
      edges <- model_edges(new_model_graph(large$variables, model$generators))
      (edges[, 1L] - 1) * length(large$variables) + edges[, 2L]
    }
    added <- which(!keys(large$model) %in% keys(small$model))
    if (length(added) == 1L) {
      edge <- large$variables[model_edges(large$model)[added, ]]
      edge_tests(large, list(edge), TRUE, list(replicates = replicates, tests = 1))[[1L]]
    }
  }
}

# Whether each distribution of the first model is one of the second.
is_nested <- function(small, large) {
  variables <- large$variables
  all(setdiff(small$data$variables, small$variables) %in% large$data$variables) &&
    identical(small[["structural_zeros"]], large[["structural_zeros"]]) &&
    rust(wrap__model_lies_within, encode_structure(small, variables), encode_structure(large))
}
