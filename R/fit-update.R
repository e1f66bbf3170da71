# `update()`: another model for the data that a fit holds.

# The fit of another `model_graph` to the same data.
refit <- function(fit, model) UseMethod("refit")

#' @rdname closedform_anova
#' @export
update.closedform_fit <- function(object, model, ...) {
  object <- check_fit(object)
  changes <- match.call(expand.dots = FALSE)$...
  # A fit from `lci_fit()` that went on to a graph is still changed by its lattice.
  by_graph <- is_graph(object) && !is_relaxed(object)
  if (!missing(model)) {
    changes[[if (by_graph) "model" else "lattice"]] <- updated_model(object, model)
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
  changes <- lapply(changes, eval, parent.frame())
  fixed <- setdiff(names(changes), if (by_graph) "model" else c("lattice", "test", "ridge"))
  if (length(fixed)) {
    bad_input("To change ", format_names(fixed), ", give `update()` the `data` too.")
  }
  fit <- if (!by_graph) {
    refit_lattice(object, changes)
  } else {
    refit(object, as_model(changes$model %||% object$model, object$variables))
  }
  fit$call <- call
  fit
}

updated_model <- function(fit, model) {
  if (inherits(model, "formula") && !is.null(fit$data[["design"]])) {
    bad_input("To change the covariates, give `update()` both `covariates` and `data`.")
  }
  if (!inherits(model, "formula") || !is_graph(fit) || is_relaxed(fit)) {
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
