#' Collapsibility of a model onto a margin
#'
#' A model is *collapsible onto* a set of variables if fitting it and then summing over the others
#' gives the same as summing first and then fitting the model with the others struck out. The
#' margin can then be studied on its own. An association within a boundary, such as an odds ratio,
#' may still differ between the margin and the full table.
#'
#' Take the set out of the model's graph. What is left falls into connected components, and the
#' *boundary* of each is its neighbours in the set. The model is collapsible exactly when every
#' boundary lies inside a generator (Asmussen and Edwards 1983). For a graphical model that means
#' that every boundary is complete, but for other models a complete boundary is not enough. A fit
#' of mixed data has one more condition: a component that holds a discrete variable has no
#' continuous one in its boundary (Frydenberg 1990).
#'
#' Every set has one smallest superset onto which the model is collapsible, its *hull* (Madigan and
#' Mosurski 1990). It is found by splitting the model at the separators that lie inside a
#' generator, and then paring away the pieces that the set does not need.
#'
#' @inheritParams model_graph
#' @param onto,vars Variables of the model: names, positions or a formula such as `~ A + B`.
#' @param x An explanation.
#' @param most The number of components to print.
#' @return `is_collapsible()` returns `TRUE` or `FALSE`, and `collapsible_hull()` the names of the
#'   hull, in the model's order. `explain_collapsibility()` returns a list, which prints and
#'   [plots][plot.model_graph], with:
#'   * `collapsible`, `TRUE` or `FALSE`;
#'   * `components` and `boundaries`, aligned lists of names;
#'   * `passes`, whether each boundary lies inside a generator;
#'   * `failing`, the number of the first component that fails, and the `reason` in words, or
#'     `NULL` for both;
#'   * `gap`, two variables of that boundary that are not joined, if there are any;
#'   * the `model` and `onto`.
#' @references Asmussen, S. and Edwards, D. (1983). Collapsibility and response variables in
#'   contingency tables. *Biometrika*, 70, 567--578.
#'
#'   Frydenberg, M. (1990). Marginalization and collapsibility in graphical interaction models.
#'   *The Annals of Statistics*, 18, 790--805.
#'
#'   Madigan, D. and Mosurski, K. (1990). An extension of the results of Asmussen and Edwards on
#'   collapsibility in contingency tables. *Biometrika*, 77, 315--319.
#' @seealso [is_collapsible_over()] for one conditional distribution.
#' @examples
#' is_collapsible("[12][23]", onto = c(1, 2))
#' explain_collapsibility(~ Admit * Dept + Gender * Dept, onto = c("Admit", "Gender"))
#' collapsible_hull("[12][23][34][45]", c(1, 4))
#'
#' # The boundary is complete, but is in no generator.
#' explain_collapsibility("[12][13][23][14][24][34]", onto = 1:3)
#' @export
is_collapsible <- function(model, onto) {
  graph <- as_model(model)
  onto <- pick_variables(onto, graph$variables, "the model", least = 0L)
  ask_collapsibility(wrap__class_is_collapsible, graph, onto, discrete_if_mixed(model))
}

#' @rdname is_collapsible
#' @export
collapsible_hull <- function(model, vars) {
  graph <- as_model(model)
  vars <- pick_variables(vars, graph$variables, "the model", least = 0L)
  hull <- ask_collapsibility(wrap__class_hull, graph, vars, discrete_if_mixed(model))
  graph$variables[hull[hull <= length(graph$variables)]]
}

#' @rdname is_collapsible
#' @export
explain_collapsibility <- function(model, onto) {
  graph <- as_model(model)
  variables <- graph$variables
  onto <- pick_variables(onto, variables, "the model", least = 0L)
  found <- ask_collapsibility(wrap__class_components, graph, onto, discrete_if_mixed(model))
  named <- function(set) variables[set[set <= length(variables)]]
  explanation <- list(
    collapsible = all(found$passes),
    components = name_sets(found$components, variables),
    boundaries = lapply(found$boundaries, named),
    passes = found$passes,
    failing = if (!all(found$passes)) which.min(found$passes),
    reason = NULL,
    gap = if (length(named(found$missing_edge)) == 2L) named(found$missing_edge),
    model = graph,
    onto = variables[variables %in% onto]
  )
  if (!explanation$collapsible) {
    explanation$reason <- failure_reason(explanation, named(found$missing_edge))
  }
  `class<-`(explanation, "closedform_collapsibility")
}

# The discrete variables of a fit that also has continuous ones.
discrete_if_mixed <- function(model) {
  if (inherits(model, "closedform_fit")) {
    discrete <- names(model[["levels"]])
    if (!all(model$model$variables %in% discrete)) discrete
  }
}

ask_collapsibility <- function(routine, model, kept, discrete) {
  rust(routine, encode_model(model), match(kept, model$variables), match(discrete, model$variables))
}

format_few <- function(set) paste0("{", format_members(set, 6L), "}")

# A missing edge with one of its `ends` has the vertex that stands for being discrete at the other.
failure_reason <- function(explanation, ends) {
  few <- function(sets) format_few(sets[[explanation$failing]])
  paste0(
    "The boundary ", few(explanation$boundaries), " of ", few(explanation$components), " ",
    switch(length(ends) + 1L,
      "is complete, but lies in no generator.",
      paste0("holds the continuous ", ends, ", while the component holds a discrete variable."),
      paste0("lies in no generator: ", ends[1L], " and ", ends[2L], " are not joined.")
    )
  )
}

#' @rdname is_collapsible
#' @export
print.closedform_collapsibility <- function(x, most = 10, ...) {
  check_unused(..., accepts = print_arguments)
  check_count(most)
  cat_text(if (x$collapsible) "Collapsible" else "Not collapsible", " onto ", format_few(x$onto))
  cat("\n")
  shown <- utils::head(order(x$passes), most)
  for (i in shown) {
    cat_text(
      "Component ", format_few(x$components[[i]]), " has boundary ", format_few(x$boundaries[[i]]),
      label = if (x$passes[i]) "  ok     " else "  FAILS  "
    )
  }
  if (!length(shown)) {
    cat("No variable is summed out.\n")
  } else if (length(x$passes) > most) {
    cat_text(
      "... ", format_count(length(x$passes) - most), " more, with ",
      count_of(sum(!x$passes), "failure"), " in all",
      label = "  "
    )
  }
  shifting <- Filter(function(boundary) length(boundary) > 1L, x$boundaries)
  if (x$collapsible && length(shifting)) {
    cat("\n")
    cat_text(
      "The fitted margin is the same either way. But the association within ",
      format_few(shifting[[1L]]), ", such as an odds ratio, may change when the other variables ",
      "are summed out: see `is_collapsible_over()` and `simpson()`."
    )
  }
  if (!x$collapsible) {
    cat("\n")
    cat_text(x$reason, " `collapsible_hull()` gives the variables to keep.")
  }
  invisible(x)
}
