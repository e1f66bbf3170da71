#' Test single terms or edges of a fit
#'
#' `drop1()` and `add1()` give the likelihood ratio test of each change to the model, on the fit's
#' own data. To drop a term is to drop all that hold it, so dropping `A:B` deletes that edge. The
#' p-values are [calibrated][closedform_tests].
#'
#' When two decomposable models of complete data differ by one edge, that edge lies in one clique
#' of the larger. The test is then one of conditional independence in that clique's margin, with
#' degrees of freedom adjusted for the zeros of that margin, and nothing is refitted. Any other
#' change refits the model, and takes the difference of the residual degrees of freedom.
#'
#' The terms of a normal or mixed model are its edges. A mixed model must stay decomposable, so a
#' change that would not keep it so has `NA` for its test, as has one that leaves no estimate.
#'
#' @param object A fit of a graph or generating class, or of the unrestricted normal model.
#' @param scope The terms to try, in any notation of [model_graph()], or `"edges"`. By default
#'   `drop1()` tries each generator of two or more variables, and `add1()` each missing edge. An
#'   edge is added to a graphical model with the terms that keep it graphical. Given a larger model,
#'   `add1()` tries each of its terms whose lower terms are all in the fit.
#' @param test `"Chisq"` or `"LRT"` to give p-values, or `"none"`.
#' @param k The penalty for each parameter in the column `AIC`; `log(nobs(object))` gives BIC.
#' @inheritParams closedform_anova
#' @param ... Not used.
#' @return A table of class `anova`, with a row for the fit and one for each change.
#' @references Frydenberg, M. and Lauritzen, S. L. (1989). Decomposition of maximum likelihood in
#'   mixed graphical interaction models. *Biometrika*, 76, 539--555.
#' @name closedform_steps
#' @aliases categorical_steps
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' drop1(fit)
#' add1(fit)
#' add1(fit, ~ .^2)
#'
#' drop1(decomposable_mle(~ mpg * wt * hp + wt * disp, mtcars, family = "gaussian"))
NULL

#' @rdname closedform_steps
#' @export
drop1.closedform_fit <- function(object, scope = NULL, test = "Chisq", k = 2, replicates = NULL,
                                 errors = "adjusted", cluster = NULL, ...) {
  check_unused(..., implied = list(trace = FALSE, scale = 0))
  fit <- with_errors(object, errors, cluster)
  fit <- graph_fit(fit)
  model <- fit$model
  terms <- if (identical(scope, "edges") || is.null(scope) && !is_table_fit(fit)) {
    pair_terms(model_edges(model), model$variables)
  } else if (is.null(scope)) {
    model$generators[lengths(model$generators) > 1L]
  } else {
    check_droppable(scope_terms(scope, model), fit)
  }
  lacking <- function(term) remove_term(model$generators, term)
  tests <- test_changes(fit, terms, lacking, as_edge = TRUE, adding = FALSE, test, replicates)
  changes_table(fit, terms, tests, adding = FALSE, test, k)
}

#' @rdname closedform_steps
#' @export
add1.closedform_fit <- function(object, scope = NULL, test = "Chisq", k = 2, replicates = NULL,
                                errors = "adjusted", cluster = NULL, ...) {
  check_unused(..., implied = list(trace = FALSE, scale = 0))
  fit <- with_errors(object, errors, cluster)
  fit <- graph_fit(fit)
  model <- fit$model
  by_edges <- is.null(scope) || identical(scope, "edges")
  terms <- if (by_edges) {
    ask_sets(wrap__class_missing_edges, model)
  } else {
    ask_sets(wrap__class_next_terms, model, position_sets(scope_terms(scope, model), fit$variables))
  }
  as_edge <- !is_table_fit(fit) || by_edges && is_graphical(model)
  with <- function(term) {
    edge <- match(term, model$variables)
    if (as_edge) ask_sets(wrap__class_with_edge, model, edge) else c(model$generators, list(term))
  }
  tests <- test_changes(fit, terms, with, as_edge, adding = TRUE, test, replicates)
  changes_table(fit, terms, tests, adding = TRUE, test, k)
}

is_table_fit <- function(fit) inherits(fit, "closedform_categorical")

# The unrestricted normal model is that of the complete graph.
graph_fit <- function(object) {
  fit <- check_fit(object)
  if (isTRUE(fit[["unrestricted"]]) && fit$joint$ridge == 0) {
    return(refit(fit, new_model_graph(fit$variables, list(fit$variables))))
  }
  if (!is_graph(fit)) {
    bad_input(
      "This fit has a lattice, and no edges to add or drop. Give `update()` another `lattice`, ",
      "and compare the fits with `anova()`."
    )
  }
  fit
}

# `step()` gives a fit the field `formula` before it asks for the AIC.
refuse_step <- function(fit) {
  if (!is.null(fit[["formula"]]) && !inherits(fit, "mvn_lm")) {
    bad_input(
      "`step()` cannot change this fit. Search with `decomposable_search()`, or take single steps ",
      "with `drop1()`, `add1()` and `update()`."
    )
  }
}

scope_terms <- function(scope, model) {
  terms <- if (is.character(scope) && !any(grepl("[[~]", scope))) {
    strsplit(scope, "[:*]")
  } else {
    model_terms(scope, model$variables)
  }
  match_names(unlist(terms), model$variables, "the model")
  unique(lapply(terms, unique))
}

check_droppable <- function(terms, fit) {
  model <- fit$model
  kind <- if (is_table_fit(fit)) "an interaction" else "an edge"
  sizes <- if (is_table_fit(fit)) seq_along(model$variables)[-1L] else 2L
  for (term in terms) {
    lacking <- ask_sets(wrap__class_next_terms, model, list(match(term, model$variables)))
    if (!length(term) %in% sizes || length(lacking)) {
      bad_input(
        "`scope` has the term ", format_set(term), ", which is not ", kind, " in the model.",
        variables = term
      )
    }
  }
  terms
}

pair_terms <- function(pairs, variables) {
  split_by_lengths(variables[t(pairs)], rep.int(2L, nrow(pairs)))
}

# `change` gives the generators after a term's change. With `as_edge`, a pair stands for its edge.
test_changes <- function(fit, terms, change, as_edge, adding, test, replicates) {
  calibrate <- wants_p_values(test)
  check_replicates(replicates, fit$data)
  check_core_limit(length(terms), 1e5, "model_changes")
  if (is_table_fit(fit)) {
    require_margins(fit$data, terms)
  }
  tests <- vector("list", length(terms))
  pairs <- which(lengths(terms) == 2L)
  if (length(pairs) && has_local_tests(fit)) {
    effort <- if (calibrate) list(replicates = replicates, tests = length(terms))
    tests[pairs] <- edge_tests(fit, terms[pairs], as_edge, effort)
  }
  by_refitting <- function(term) {
    fits <- list(fit, refit(fit, as_model(change(term), fit$variables)))[if (adding) 1:2 else 2:1]
    nested_test(fits[[1L]], fits[[2L]], replicates, length(terms), calibrate)
  }
  untested <- function(reason) {
    numbers <- list(statistic = NA_real_, df = NA_real_, p_value = NA_real_, parameters = NA_real_)
    function(error) c(numbers, reference = paste("A change has no test if", reason))
  }
  each_warning_once(for (i in which(lengths(tests) == 0L)) {
    tests[[i]] <- tryCatch(
      by_refitting(terms[[i]]),
      closedform_not_decomposable = untested("the mixed model would not be decomposable."),
      closedform_no_closed_form = untested("the missing values would leave it no closed form."),
      closedform_no_mle = untested("its estimate does not exist.")
    )
  })
  tests
}

changes_table <- function(fit, terms, tests, adding, test, k) {
  if (!is_number(k) || k < 0) {
    bad_input("`k` must be a number, 0 or more.")
  }
  column <- function(name) c(NA, vapply(tests, `[[`, 0, name))
  gain <- (k * column("parameters") - column("statistic")) * (if (adding) 1 else -1)
  table <- data.frame(
    Df = column("df"), AIC = AIC(fit, k = k) + c(0, gain[-1L]), LRT = column("statistic"),
    row.names = make.unique(c("<none>", vapply(terms, paste, "", collapse = ":")))
  )
  heading <- c(
    paste0("Single term ", if (adding) "additions" else "deletions", "\n"),
    paste("Model:", paste(format_generators(fit$model), collapse = ""))
  )
  if (wants_p_values(test)) {
    table[["Pr(>Chi)"]] <- column("p_value")
    heading <- c(heading, describe_references(tests))
  }
  new_anova(table, heading, list(fit))
}
