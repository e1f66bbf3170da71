#' Fit a decomposable model in closed form
#'
#' A decomposable model's likelihood factors into a saturated model for each clique, given its
#' separator, and so its estimate is explicit.
#'
#' For categorical data, it is the product of the cliques' margins divided by the product of the
#' separators' margins, with 0/0 = 0. The margins are counted in one pass. The full table is never
#' built, so the number of variables is no obstacle. The residual degrees of freedom are adjusted
#' for zeros: they are the cells with a positive fit, less the rank of the design on those cells.
#'
#' For normal data, the model says that the concentration matrix is 0 wherever the graph has no
#' edge, and only the graph matters.
#'
#' For mixed data, factors, strings and logicals are discrete, and numbers are continuous. No path
#' may link two discrete variables that are not joined through continuous ones alone. Incomplete
#' rows count if they leave a closed form; otherwise they are an error.
#'
#' @inheritSection hierarchical_mle Incomplete rows
#' @inheritParams model_graph
#' @inheritParams closedform_data
#' @param data A table, or a data frame of cases or of counts: see [closedform_data].
#' @param family `"categorical"`, `"gaussian"` or `"mixed"`. It is never guessed.
#' @return A fit: see [closedform_categorical], [closedform_gaussian] or [closedform_mixed] for its
#'   methods. Any model that is not decomposable is an error, which names a chordless cycle, a
#'   clique that is no generator, or a forbidden path. [hierarchical_mle()] fits the first two.
#' @references Lauritzen, S. L. (1996). *Graphical Models*. Oxford University Press.
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' fit
#' fitted(fit)[, , "A"]
#'
#' # The crew had no children, which costs two degrees of freedom.
#' summary(decomposable_mle(~ Class * Sex * Age + Class * Sex * Survived, Titanic))
#'
#' # Rows with missing values count.
#' decomposable_mle(~ Month * High, transform(airquality, High = Ozone > 60))
#'
#' decomposable_mle(~ mpg * wt * hp + hp * qsec * wt, mtcars, family = "gaussian")
#' decomposable_mle(~ supp * len + len * dose, ToothGrowth, family = "mixed")
#' @export
decomposable_mle <- function(model, data, family = "categorical", weights = NULL,
                             na.action = NULL) {
  family <- match_choice(family, families)
  counts <- formula_counts(model, family)
  source <- open_data(data, family, substitute(weights), parent.frame(), counts)
  graph <- as_model(model, model_variables(source, model))
  if (family == "gaussian") {
    graph <- graphical_closure(graph)
    junction_tree(graph)
  }
  named <- named_variables(model, graph$variables)
  data <- family_data(family, source, graph$variables, named, na.action, graph$generators)
  if (family == "categorical") {
    check_recoded(data, graph$generators, literal_columns(source))
  }
  fit_decomposable(family, graph, data, match.call())
}

families <- c("categorical", "gaussian", "mixed")

family_data <- function(family, source, variables, named, na.action, sets = NULL) {
  switch(family,
    categorical = categorical_data(source, variables, named, na.action, sets),
    gaussian = numeric_data(source, variables, named, na.action),
    mixed = mixed_data(source, variables, named, na.action)
  )
}

fit_decomposable <- function(family, model, data, call) {
  switch(family,
    categorical = fit_categorical_graph(model, data, call, decomposable = TRUE),
    gaussian = fit_gaussian_graph(model, data, call),
    mixed = fit_mixed(model, data, call)
  )
}
