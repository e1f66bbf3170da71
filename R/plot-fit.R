#' Plot a fit
#'
#' A fit with a graph shows it, as [plot.model_graph()] does. Edges that a search found are wider
#' the stronger they are, and for mixed data the discrete variables are boxes and the continuous
#' ones ovals. A fit with only a lattice shows that, as [plot.lci_lattice()] does.
#'
#' A mosaic has a tile for each cell of a margin, with an area in proportion to its observed count.
#' Tiles are shaded by the Pearson residual, (observed - fitted) / sqrt(fitted), where that passes 2
#' or 4 in size. An empty cell is a small circle. Rows that do not observe the whole margin are not
#' counted, and the fitted counts are scaled to those that do.
#'
#' @param x A fit.
#' @param type `"graph"`, `"tree"` for the junction tree, `"hasse"`, `"dag"`, or `"mosaic"` for
#'   categorical data.
#' @param vars The variables of a mosaic, at most four, in the order in which they split it. The
#'   default is the first four, or fewer if they have many levels.
#' @param main A title.
#' @param ... `most`, the most vertices to show.
#' @return Invisibly, a data frame of the vertices, or of the tiles with their `observed` and
#'   `fitted` counts and `residual`.
#' @references Friendly, M. (1994). Mosaic displays for multi-way contingency tables. *Journal of
#'   the American Statistical Association*, 89, 190--200.
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' plot(fit)
#' plot(fit, type = "mosaic", vars = c("Dept", "Gender", "Admit"))
#' plot(lci_fit(airquality[1:4], test = FALSE))
#' @export
plot.closedform_fit <- function(x, type = NULL, vars = NULL, main = NULL, ...) {
  x <- check_fit(x)
  types <- c(
    if (is_graph(x)) c("graph", "tree"),
    if (inherits(x, "closedform_lattice")) c("hasse", "dag"),
    if (inherits(x, "closedform_categorical")) "mosaic"
  )
  if (!length(types)) {
    bad_input("This fit has neither a graph nor a lattice to draw. Plot `missing_patterns(data)`.")
  }
  if (is.null(type) && !is.null(vars)) {
    type <- "mosaic"
  }
  if (!is.null(vars) && !isTRUE(pmatch(type, "mosaic") == 1L)) {
    bad_input("`vars` chooses the variables of a mosaic. Leave it out of any other plot.")
  }
  if (is.null(type) && types[1L] == "hasse") {
    return(plot(x$lattice, main = main, ...))
  }
  switch(type <- match_choice(type %||% types, types, "type"),
    graph = draw_fitted_graph(x, main, ...),
    tree = plot(decomposition(x), main = main, ...),
    mosaic = draw_mosaic(x, vars, main, ...),
    plot(x$lattice, type = type, main = main, ...)
  )
}

draw_fitted_graph <- function(fit, main, most = 60, ...) {
  check_unused(...)
  draw_model(fit$model, most, main, fit[["strength"]], discrete_if_mixed(fit))
}
