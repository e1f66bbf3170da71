#' Limits on size
#'
#' A request past one of these limits is refused before its memory is allocated, with an error of
#' class `closedform_too_large` that gives the size, the limit and a way out. Below the limits, a
#' large allocation that the system will not grant is the same kind of error.
#'
#' There is no limit on the number of cases, and none on the size of a full table that is never
#' asked for.
#'
#' @section Formulas:
#' | What | Limit |
#' |---|--:|
#' | Terms written in a row; a list of sets may be longer | 50,000 |
#' | Levels of nesting | 100 |
#' | Terms after expansion | 2,000,000 |
#' | Names in those terms | 20,000,000 |
#'
#' @section Graphs and lattices:
#' | What | Limit |
#' |---|--:|
#' | Edges of a graph | 50,000,000 |
#' | Cliques of a graph | 1,000,000 |
#' | Entries of an adjacency matrix | 400,000,000 |
#' | Variables with many neighbours each, in a triangulation | 30,000 |
#' | Elements in [lattice_elements()]; a fit never lists them | 100,000 |
#' | Names in those elements | 60,000,000 |
#' | Names in [independences()] | 60,000,000 |
#' | Variables in a search | 40,000 |
#'
#' @section Categorical data:
#' | What | Limit |
#' |---|--:|
#' | Cells in a clique or a fitted table | 200,000,000 |
#' | Cells in all of a model's cliques | 200,000,000 |
#' | Cells in a junction tree's table, for a query | 50,000,000 |
#' | Cells in a table of structural zeros | 50,000,000 |
#' | Distinct incomplete cliques among the rows | 50,000,000 |
#' | Terms that the generators hold, where they must be listed | 5,000,000 |
#' | Cells times terms, in finding the degrees of freedom with zeros | 20,000,000,000 |
#' | Entries of the design, in the same | 50,000,000 |
#' | Unknowns, in the same | 3,000 |
#' | Coefficients in [coef()] | 5,000,000 |
#' | Log-linear coefficients in [vcov()] | 6,000 |
#' | Terms that [add1()] or [drop1()] tests | 100,000 |
#' | Cells in the table to which [lci_fit()] goes on after a rejection | 300,000 |
#' | Cells in the strata of [simpson()] | 20,000,000 |
#' | Replicates of a simulated test | 100,000,000 |
#' | Cases in a stratum of that test | 1,000,000,000 |
#'
#' @section Normal and mixed data:
#' | What | Limit |
#' |---|--:|
#' | Entries of the covariance matrices, or of [vcov()] | 400,000,000 |
#' | Covariances or correlations in [coef()] | 10,000,000 |
#' | Parameters that missing values couple, for standard errors | 12,000 |
#' | Estimates times parameters, for standard errors | 400,000,000 |
#' | Combinations of the discrete values that one row lacks | 1,000,000 |
#' | Terms of a regression, or of covariates, after expansion | 50,000 |
#' | Values in their model matrix, or in its cross-products | 1,000,000,000 |
#'
#' A normal variable is collinear with others if they leave it less than \eqn{10^{-9}} of its
#' standard deviation, or only the rounding of its values. That takes a closed form, and the rows.
#' The share is \eqn{10^{-6}} for EM, graphs that do not decompose, mixed data and databases, and
#' where some effect or covariance is not identified.
#'
#' @section Surveys and robust errors:
#' | What | Limit |
#' |---|--:|
#' | Estimates times clusters, or times rows in a calibrated design | 200,000,000 |
#' | Squared estimates times strata, in a design's [vcov()] | 200,000,000 |
#' | Parameters of the larger model, in a test | 6,000 |
#' | Values in `sandwich::estfun()` of frequencies | 200,000,000 |
#' | Cases that frequencies stand for, in emmeans or marginaleffects | 20,000,000 |
#' | Values in the [model.frame()] or [model.matrix()] of a table | 100,000,000 |
#'
#' @section Results and plots:
#' | What | Limit |
#' |---|--:|
#' | Values predicted, simulated or imputed in one call | 1,000,000,000 |
#' | Values in the statistics fetched from a database | 50,000,000 |
#' | Tiles of a mosaic | 5,000 |
#' | Items that a plot shows (`most`) | 300 |
#'
#' @name closedform_limits
#' @examples
#' # Forty variables fit at once, but their full table has 2^40 cells.
#' coins <- as.data.frame(matrix(c(TRUE, FALSE), 10, 40))
#' fit <- decomposable_mle(~., coins)
#' tryCatch(fitted(fit), closedform_too_large = conditionMessage)
NULL
