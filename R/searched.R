# Tests of a model that a search chose on the same data ignore that choice, and must say so.

is_searched <- function(fit) !is.null(fit[["path"]])

cat_searched <- function() {
  cat_text(
    "The model was chosen by a search of these data, which the tests and errors ignore: they ",
    "overstate the evidence for its edges."
  )
}

# A table of results from `fits`, which prints with that caution if it needs it.
mark_searched <- function(table, fits) {
  if (any(vapply(fits, is_searched, NA))) {
    class(table) <- c("closedform_searched", class(table))
  }
  table
}

#' @export
print.closedform_searched <- function(x, ...) {
  saved <- options(show.signif.stars = FALSE)
  on.exit(options(saved))
  NextMethod()
  cat_searched()
  invisible(x)
}
