# `update()`: another model for the data that a fit holds.

# The fit of another `model_graph` to the same data.
refit <- function(fit, model) UseMethod("refit")

#' @rdname closedform_anova
#' @export
update.closedform_fit <- function(object, model, ...) {
  object <- check_fit(object)
  changes <- match.call(expand.dots = FALSE)$...
  if (!missing(model)) {
    object <- if (edits_graph(object, model)) restated_as_graph(object) else object
    changes[[if (is_graph(object)) "model" else "lattice"]] <- updated_model(object, model)
  }
  if (length(changes) && !all(nzchar(names(changes) %||% ""))) {
    bad_input("Name each argument that `update()` is to change.")
  }
  call <- object$call
  call[names(changes)] <- as.list(changes)
  if ("data" %in% names(changes)) {
    if (is_searched(object) && !missing(model)) {
      bad_input("A search takes no `model`. Fit that model to the data with `decomposable_mle()`.")
    }
    return(eval(call, parent.frame()))
  }
  fit <- refit_with(object, lapply(changes, eval, parent.frame()))
  fit$call <- call
  fit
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
