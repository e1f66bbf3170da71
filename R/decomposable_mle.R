#' Fit a decomposable model in closed form
#'
#' The maximum likelihood estimate of a decomposable model is the product of its cliques' margins
#' divided by the product of its separators' margins, with 0/0 = 0. The margins are counted in one
#' pass. The full table is never built, so the number of variables is no obstacle.
#'
#' The residual degrees of freedom are adjusted for zeros: they are the number of cells with a
#' positive fit, less the rank of the design on those cells.
#'
#' @inheritSection hierarchical_mle Incomplete rows
#' @inheritParams model_graph
#' @inheritParams closedform_data
#' @param data A table, or a data frame of cases or of counts: see [closedform_data].
#' @param family The kind of data.
#' @return A fit: see [closedform_categorical] and [closedform_fit] for its methods. Any model
#'   that is not decomposable is an error, which names a chordless cycle or a clique that is no
#'   generator. [hierarchical_mle()] fits those.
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
#' @export
decomposable_mle <- function(model, data, family = "categorical", weights = NULL,
                             na.action = NULL) {
  family <- match_choice(family, "categorical")
  source <- open_data(data, family, substitute(weights), parent.frame(), formula_counts(model))
  graph <- as_model(model, source$variables)
  fit_decomposable_table(graph, source, named_variables(model, graph), na.action, match.call())
}

# The variables that the user asked for one by one, and not as `.`.
named_variables <- function(model, graph) {
  names <- if (inherits(model, "formula")) all.vars(model)
  if (any(names == ".")) names else graph$variables
}

fit_decomposable_table <- function(model, source, named, na.action, call) {
  data <- categorical_data(source, model$variables, named, na.action, sets = model$generators)
  class <- encode_model(model)
  fields <- rust(wrap__fit_decomposable_table, class, data, variables = data$variables)
  new_categorical_fit(c(list(model = model), fields), data, call)
}
