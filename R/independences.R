#' The conditional independences that a model asserts
#'
#' Lists a short set of statements that together imply the model.
#'
#' For a lattice or a decomposable model, blocks with the same parents are independent of each
#' other, and of the other earlier variables, given those parents. A large junction tree is
#' instead cut in halves at its separators, which takes far fewer names. For any other model, each
#' variable is independent of the earlier ones to which it is not joined, given its neighbours;
#' that implies the graph's Markov property for positive distributions. A model that is not
#' graphical also leaves out interactions, which no independence expresses.
#'
#' @param x A model in any notation (see [model_graph()]), an [lci_lattice()], the result of
#'   [missing_patterns()] or a fit.
#' @param most The number of statements to print.
#' @param ... Not used.
#' @return A list of statements. In each, the sets of variables in `parts` are mutually
#'   independent given those in `given`. [format()] gives them as text.
#' @references Lauritzen, S. L. (1996). *Graphical Models*. Oxford University Press.
#' @examples
#' independences(~ Admit * Dept + Gender * Dept)
#' independences(lci_lattice("[13][124][125]"))
#' @export
independences <- function(x) {
  if (inherits(x, "closedform_fit")) {
    x <- if (is_graph(check_fit(x))) x$model else x[["lattice"]]
  }
  is_lattice <- inherits(x, c("lci_lattice", "missing_patterns"))
  x <- if (is_lattice) lci_lattice(x) else as_model(x)
  statements <- rust(wrap__model_statements, if (is_lattice) encode_lattice(x) else encode_model(x))
  with_names <- function(statement) {
    list(parts = name_sets(statement$parts, x$variables), given = x$variables[statement$given])
  }
  structure(lapply(statements, with_names), class = "closedform_independences")
}

format_statement <- function(statement, most = Inf) {
  group <- function(set) {
    members <- format_members(set, most)
    if (length(set) > 1L) paste0("{", members, "}") else members
  }
  parts <- vapply(utils::head(statement$parts, most), group, "")
  joined <- paste(
    shorten(parts, most, length(statement$parts)),
    collapse = paste0(" ", symbol("independent"), " ")
  )
  if (length(statement$given)) paste(joined, "|", format_members(statement$given, most)) else joined
}

#' @rdname independences
#' @export
format.closedform_independences <- function(x, ...) {
  # A data frame formats its columns with these.
  check_unused(..., accepts = names(formals(format.default)))
  vapply(x, format_statement, "")
}

#' @export
as.character.closedform_independences <- function(x, ...) {
  check_unused(...)
  format(x)
}

#' @export
`[.closedform_independences` <- function(x, i) `class<-`(unclass(x)[i], class(x))

cat_statements <- function(statements, label = "", most = 6L) {
  lines <- vapply(utils::head(unclass(statements), most), format_statement, "", most = 10L)
  lines <- shorten(lines, most, length(statements))
  for (i in seq_along(lines)) {
    cat_text(lines[i], label = if (i == 1L) label else strrep(" ", nchar(label)))
  }
}

#' @rdname independences
#' @export
print.closedform_independences <- function(x, most = 20, ...) {
  check_unused(..., accepts = print_arguments)
  check_count(most)
  if (length(x)) cat_statements(x, most = most) else cat("No independence is assumed.\n")
  invisible(x)
}
