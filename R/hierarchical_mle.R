#' Fit any hierarchical model
#'
#' Fits the log-linear model with the given generators. The model is first split at separators
#' that lie inside a generator. A piece that is saturated has a closed form. Each other piece takes
#' iterative proportional fitting on the junction tree of a chordal cover, so the cost follows the
#' model's tree width and not the size of the table: a cycle of hundreds of variables is quick. A
#' model whose junction tree would be too large is refused at once.
#'
#' For normal data, it fits any graph: the concentration matrix is 0 where there is no edge. The
#' graph is split in the same way, and each piece that is not complete takes repeated regressions
#' of each variable on its neighbours. The estimate can exist with fewer rows than variables.
#'
#' @section Zeros:
#' The result is the *extended* maximum likelihood estimate, which always exists. A cell has a fit
#' of 0 if it is a structural zero, if it lies in an empty margin, or if the estimate is on the
#' boundary although every margin is positive. Proportional fitting does not settle in the last
#' case, and those cells are then found from the design alone, as the ones where a function in the
#' model can be positive while it is 0 on the occupied cells and nowhere negative.
#'
#' The residual degrees of freedom are the number of cells with a positive fit, less the rank of
#' the design on those cells. [coef()][coef.closedform_fit] marks what cannot be estimated.
#'
#' @section Incomplete rows:
#' The likelihood of what was observed is maximized, which is valid when values are missing at
#' random. For a decomposable model this has a closed form if the variables can be so ordered that
#' a row which observes one also observes its earlier neighbours, as with dropout along a chain.
#' Otherwise EM runs on the junction tree or, for normal data, as in [mvn_mle()].
#'
#' A table's likelihood can have saddles, several maxima and flat ridges, so EM runs from two
#' starts, and from more if they disagree or the table is sparse. That of the saturated model is
#' concave, and takes Newton's method where EM is slow. The best result is returned, with a warning
#' of class `closedform_multiple_maxima` if another maximum was found, or
#' `closedform_not_identified` if the data leave some probabilities undetermined. The starts do not
#' use R's random numbers.
#'
#' @inheritParams decomposable_mle
#' @param family `"categorical"` or `"gaussian"`. It is never guessed.
#' @param structural_zeros The cells that are impossible. Either a logical array like the table,
#'   `TRUE` at those cells, or a data frame with a row for each impossible combination of levels.
#'   Either may have only some of the variables, and `NA` in a data frame stands for every level.
#'   A positive count in such a cell is an error.
#' @return A fit: see [closedform_categorical] or [closedform_gaussian] for its methods.
#'   `iterations` counts the sweeps of the slowest piece, or the steps of EM, and is 0 for a
#'   closed form.
#' @references Jirousek, R. and Preucil, S. (1995). On the effective implementation of the
#'   iterative proportional fitting procedure. *Computational Statistics & Data Analysis*, 19,
#'   177--189.
#'
#'   Fienberg, S. E. and Rinaldo, A. (2012). Maximum likelihood estimation in log-linear models.
#'   *Annals of Statistics*, 40, 996--1023.
#'
#'   Lauritzen, S. L. (1995). The EM algorithm for graphical association models with missing data.
#'   *Computational Statistics & Data Analysis*, 19, 191--201.
#' @examples
#' hierarchical_mle(~ .^2, UCBAdmissions)
#'
#' # There could be no children in the crew.
#' hierarchical_mle(~ .^2, Titanic, structural_zeros = data.frame(Class = "Crew", Age = "Child"))
#'
#' # Quasi-independence: leave out the sons who kept their fathers' status.
#' movers <- occupationalStatus
#' diag(movers) <- 0
#' hierarchical_mle(~ origin + destination, movers, structural_zeros = diag(8) == 1)
#'
#' hierarchical_mle(~ mpg:wt + wt:disp + disp:hp + hp:mpg, mtcars, family = "gaussian")
#' @export
hierarchical_mle <- function(model, data, family = "categorical", weights = NULL, na.action = NULL,
                             structural_zeros = NULL) {
  family <- match_choice(family, families)
  if (family == "mixed" || family == "gaussian" && !is.null(structural_zeros)) {
    bad_input(
      "`hierarchical_mle()` fits categorical data, or normal data with no `structural_zeros`. ",
      "For mixed data, use `decomposable_mle()`."
    )
  }
  counts <- formula_counts(model, family)
  source <- open_data(data, family, substitute(weights), parent.frame(), counts)
  graph <- as_model(model, model_variables(source, model))
  named <- named_variables(model, graph$variables)
  if (family == "gaussian") {
    data <- numeric_data(source, graph$variables, named, na.action)
    return(fit_gaussian_graph(graphical_closure(graph), data, match.call()))
  }
  zeros <- zero_frames(structural_zeros, source, graph$variables)
  sets <- c(graph$generators, lapply(zeros, names))
  data <- categorical_data(source, graph$variables, named, na.action, sets = sets)
  check_recoded(data, sets, literal_columns(source))
  fit_categorical_graph(graph, data, match.call(), allowed_tables(zeros, data$levels))
}
