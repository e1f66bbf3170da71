#' Separation in a model's graph
#'
#' A model makes `a` and `b` independent given `given` exactly when every path between them in its
#' graph passes through `given`. This is the global Markov property. It holds for every
#' hierarchical model, graphical or not.
#'
#' The relation of `response` to `given` is *collapsible over* the variables in `over` if
#' P(`response` | `given`, `over`) = P(`response` | `given`), so that nothing is lost by summing
#' over them. That is so exactly when `given` separates `response` from `over`. Variables with no
#' role are summed out.
#'
#' @inheritParams model_graph
#' @param a,b,response,over,given Sets of the model's variables, no two of which overlap: as names,
#'   as positions or as a formula such as `~ A + B`. `given` may be empty.
#' @return `TRUE` or `FALSE`.
#' @references Lauritzen, S. L. (1996). *Graphical Models*. Oxford University Press.
#' @seealso [independences()] lists what a model asserts, [is_collapsible()] asks whether a whole
#'   margin keeps its model, and [simpson()] looks at the data.
#' @examples
#' is_separated(~ Admit * Dept + Gender * Dept, "Admit", "Gender", given = "Dept")
#' is_separated("[126][234][45][56]", c(1, 2, 6), c(3, 5), given = 4)
#' is_collapsible_over("[123][145]", over = 4:5, response = 2:3, given = 1)
#' @export
is_separated <- function(model, a, b, given = NULL) {
  model <- as_model(model)
  separates(model, list(
    a = pick_variables(a, model$variables, "the model"),
    b = pick_variables(b, model$variables, "the model"),
    given = pick_variables(given, model$variables, "the model", least = 0L)
  ))
}

#' @rdname is_separated
#' @export
is_collapsible_over <- function(model, over, response, given = NULL) {
  model <- as_model(model)
  separates(model, list(
    over = pick_variables(over, model$variables, "the model"),
    response = pick_variables(response, model$variables, "the model"),
    given = pick_variables(given, model$variables, "the model", least = 0L)
  ))
}

separates <- function(model, roles) {
  sets <- position_sets(check_disjoint(roles), model$variables)
  rust(wrap__class_separates, encode_model(model), sets$given, sets[[1L]], sets[[2L]])
}
