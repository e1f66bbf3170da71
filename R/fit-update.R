# `update()`: another model for the data that a fit holds.

# The fit of another `model_graph` to the same data.
refit <- function(fit, model) UseMethod("refit")

#' @rdname closedform_anova
#' @export
update.closedform_fit <- function(object, model, formula., ..., # nolint: object_name_linter.
                                  evaluate = TRUE) {
  object <- check_fit(object)
  check_flag(evaluate)
  changes <- match.call(expand.dots = FALSE)$...
  models <- c(if (!missing(model)) list(model), if (!missing(formula.)) list(formula.))
  check_changes(models, changes)
  for (model in models) {
    object <- if (edits_graph(object, model)) restated_as_graph(object) else object
    changes[[if (is_graph(object)) "model" else "lattice"]] <- updated_model(object, model)
  }
  call <- updated_call(object, changes)
  if (evaluate && !"data" %in% names(changes)) {
    fit <- refit_with(object, lapply(changes, eval, parent.frame()))
    fit$call <- plain_call(call)
    return(fit)
  }
  if (is_searched(object) && length(models)) {
    bad_input("A search takes no `model`. Fit that model to the data with `decomposable_mle()`.")
  }
  if (evaluate) eval(call, parent.frame()) else plain_call(call)
}

check_changes <- function(models, changes) {
  if (length(models) > 1L || sum(nzchar(names(changes))) < length(changes)) {
    bad_input("Give `update()` one model at most. Name each other argument that it is to change.")
  }
}

# The call that would give the changed fit, which may be that of a more general function.
updated_call <- function(fit, changes) {
  call <- fit$call
  call[names(changes)] <- as.list(changes)
  if (inherits(changes[["model"]], "model_graph")) {
    call$model <- model_in_call(changes$model, fit$call[["model"]])
    if (is_call_of(call, "decomposable_mle") && !is_decomposable(changes$model)) {
      call[[1L]] <- if (inherits(fit, "closedform_mixed")) call[[1L]] else quote(hierarchical_mle)
    }
  }
  if (!is.null(changes[["lattice"]]) && is_call_of(call, "mvn_mle") && is.null(call[["ridge"]])) {
    call <- call[names(call) != "start"]
    call[[1L]] <- quote(lci_fit)
    call$test <- call[["test"]] %||% FALSE
  }
  call
}

# `do.call()` can put the function itself in a call.
is_call_of <- function(call, name) {
  verb <- call[[1L]]
  if (is.function(verb)) identical(verb, get(name)) else name %in% all.names(verb)
}

# A formula where one can be read at a glance, or must name the counts as the `old` one did.
model_in_call <- function(model, old) {
  counts <- if (operator_of(old) == "~" && length(old) == 3L) old[[2L]]
  if (is.null(counts) && (sum(lengths(model$generators)) > 200L || "." %in% model$variables)) {
    return(model)
  }
  as.call(c(quote(`~`), counts, formula(model)[[2L]]))
}

refit_with <- function(fit, changes) {
  # A fit from `lci_fit()` that went on to a graph is still changed by its lattice.
  by_graph <- is_graph(fit) && !is_relaxed(fit)
  fixed <- setdiff(names(changes), if (by_graph) "model" else c("lattice", "test", "ridge"))
  if (length(fixed)) {
    bad_input("To change ", format_names(fixed), ", give `update()` the `data` too.")
  }
  if (!by_graph) {
    return(refit_lattice(fit, changes))
  }
  refit(fit, as_model(changes$model %||% fit$model, fit$variables))
}

# Whether `model` is meant as a graph, though the fit began as a lattice.
edits_graph <- function(fit, model) {
  is_edit <- inherits(model, "formula") && "." %in% all.vars(model) && !covariate_count(fit$data)
  if (is_graph(fit)) is_relaxed(fit) else is_edit
}

restated_as_graph <- function(fit) {
  call <- fit$call[names(fit$call) %in% c("", "data", "weights", "family")]
  call[[1L]] <- quote(hierarchical_mle)
  call$family <- if (is_table_fit(fit)) "categorical" else "gaussian"
  fit <- graph_fit(fit)
  fit[c("test", "call")] <- list(NULL, call)
  fit
}

updated_model <- function(fit, model) {
  if (inherits(model, "formula") && !is.null(fit$data[["design"]])) {
    bad_input("To change the covariates, give `update()` both `covariates` and `data`.")
  }
  if (!inherits(model, "formula") || !is_graph(fit)) {
    return(model)
  }
  terms <- model[[length(model)]]
  # `.^2` and the like speak of the variables, and any other `.` of the model.
  if (operator_of(terms) != "^") {
    terms <- do.call(substitute, list(terms, list(. = call("(", formula(fit$model)[[2L]]))))
  }
  formula <- structure(call("~", terms), class = "formula")
  match_names(setdiff(all.vars(formula), "."), fit$variables, "the data that the fit holds")
  as_model(formula, fit$variables)
}
