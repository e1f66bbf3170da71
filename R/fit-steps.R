#' Test single terms or edges of a categorical fit
#'
#' `drop1()` and `add1()` give the likelihood ratio test of each change to the model, on the fit's
#' own data. To drop a term is to drop all that hold it, so dropping `A:B` deletes that edge.
#'
#' When two decomposable models of complete data differ by one edge, that edge lies in one clique
#' of the larger. The test is then one of conditional independence in that clique's margin, with
#' degrees of freedom adjusted for the zeros of that margin, and nothing is refitted. Any other
#' change refits the model, and takes the difference of the residual degrees of freedom.
#'
#' @param object A fit of a graph or generating class to categorical data.
#' @param scope The terms to try, in any notation of [model_graph()], or `"edges"`. By default
#'   `drop1()` tries each generator of two or more variables, and `add1()` each missing edge. An
#'   edge is added to a graphical model with the terms that keep it graphical. Given a larger model,
#'   `add1()` tries each of its terms whose lower terms are all in the fit.
#' @param test `"Chisq"` or `"LRT"` to give p-values, or `"none"`.
#' @param k The penalty for each parameter in the column `AIC`; `log(nobs(object))` gives BIC.
#' @param ... Not used.
#' @return A table of class `anova`, with a row for the fit and one for each change.
#' @references Frydenberg, M. and Lauritzen, S. L. (1989). Decomposition of maximum likelihood in
#'   mixed graphical interaction models. *Biometrika*, 76, 539--555.
#' @name categorical_steps
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' drop1(fit)
#' add1(fit)
#' add1(fit, ~ .^2)
NULL

#' @rdname categorical_steps
#' @export
drop1.closedform_categorical <- function(object, scope = NULL, test = "Chisq", k = 2, ...) {
  fit <- check_fit(object)
  model <- as_model(fit)
  terms <- if (is.null(scope)) {
    model$generators[lengths(model$generators) > 1L]
  } else if (identical(scope, "edges")) {
    pair_terms(model_edges(model), model$variables)
  } else {
    check_droppable(scope_terms(scope, model), model)
  }
  lacking <- function(term) remove_term(model$generators, term)
  test_changes(fit, terms, lacking, as_edge = TRUE, adding = FALSE, test, k)
}

#' @rdname categorical_steps
#' @export
add1.closedform_categorical <- function(object, scope = NULL, test = "Chisq", k = 2, ...) {
  fit <- check_fit(object)
  model <- as_model(fit)
  by_edges <- is.null(scope) || identical(scope, "edges")
  terms <- if (by_edges) {
    ask_sets(wrap__class_missing_edges, model)
  } else {
    ask_sets(wrap__class_next_terms, model, position_sets(scope_terms(scope, model), fit$variables))
  }
  as_edge <- by_edges && is_graphical(model)
  with <- function(term) {
    edge <- match(term, model$variables)
    if (as_edge) ask_sets(wrap__class_with_edge, model, edge) else c(model$generators, list(term))
  }
  test_changes(fit, terms, with, as_edge, adding = TRUE, test, k)
}

#' @export
drop1.closedform_fit <- function(object, scope, ...) {
  bad_input("Single terms are tested for tables only. Compare fits with `update()` and `anova()`.")
}

#' @export
add1.closedform_fit <- drop1.closedform_fit

# `step()` asks for these first.
#' @export
terms.closedform_fit <- function(x, ...) {
  bad_input(
    "This fit has no `terms()`, so `step()` cannot change it. Search with ",
    "`decomposable_search()`, or take single steps with `drop1()`, `add1()` and `update()`."
  )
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

check_droppable <- function(terms, model) {
  for (term in terms) {
    lacking <- ask_sets(wrap__class_next_terms, model, list(match(term, model$variables)))
    if (length(term) < 2L || length(lacking)) {
      bad_input(
        "`scope` has the term ", format_set(term), ", which is not an interaction in the model.",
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
test_changes <- function(fit, terms, change, as_edge, adding, test, k) {
  test <- match_choice(test, c("Chisq", "LRT", "none"))
  if (!is_number(k) || k < 0) {
    bad_input("`k` must be a number, 0 or more.")
  }
  check_core_limit(length(terms), 1e5, "model_changes")
  require_margins(fit$data, terms)
  tests <- matrix(NA_real_, length(terms), 3L)
  pairs <- which(lengths(terms) == 2L)
  if (length(pairs) && has_margin_formula(fit)) {
    tests[pairs, ] <- edge_tests(fit, terms[pairs], as_edge)
  }
  each_warning_once(for (i in which(is.na(tests[, 1L]))) {
    other <- refit(fit, change(terms[[i]]))
    tests[i, ] <- if (adding) compare_nested(fit, other) else compare_nested(other, fit)
  })
  gain <- (k * tests[, 3L] - tests[, 1L]) * (if (adding) 1 else -1)
  table <- data.frame(
    Df = c(NA, tests[, 2L]), AIC = AIC(fit, k = k) + c(0, gain), LRT = c(NA, tests[, 1L]),
    row.names = make.unique(c("<none>", vapply(terms, paste, "", collapse = ":")))
  )
  if (test != "none") {
    table[["Pr(>Chi)"]] <- c(NA, chi_squared_p(tests[, 1L], tests[, 2L]))
  }
  heading <- c(
    paste0("Single term ", if (adding) "additions" else "deletions", "\n"),
    paste("Model:", paste(format_generators(fit$model), collapse = ""))
  )
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

# The statistic, its degrees of freedom and the parameters of each edge, or NA if it needs a refit.
edge_tests <- function(fit, pairs, as_edge) {
  found <- rust(
    wrap__table_edge_tests, encode_model(fit$model), fit$data, position_sets(pairs, fit$variables),
    as_edge,
    variables = fit$variables
  )
  matrix(found, ncol = 3L, byrow = TRUE)
}

compare_nested <- function(small, large) {
  exact <- small$df_residual < 2^53
  df <- if (exact) small$df_residual - large$df_residual else large$rank - small$rank
  # Cells that only the larger model fits by 0 lower its residual df, but add no parameter to test.
  added <- large$df - small$df
  c(max(0, 2 * (large$loglik - small$loglik)), max(0, min(df, added)), added)
}
