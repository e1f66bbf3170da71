#' The lattice that a pattern of missing values generates
#'
#' The sets of variables that rows observe generate a lattice under union and intersection. Its
#' lattice conditional independence (LCI) model says that any two elements are independent given
#' their intersection. That is just what makes the likelihood factor, into one block for each
#' join-irreducible element \eqn{K}: the variables \eqn{[K]} that first appear in it, given the
#' rest, \eqn{\langle K \rangle}{<K>}.
#'
#' The join-irreducible element of a variable is the set of all that are observed whenever it is.
#' So the blocks are found without listing the lattice, which can have \eqn{2^p} elements.
#'
#' @param x Data (see [closedform_data]), the result of [missing_patterns()], a fit, or the
#'   observed sets themselves: as a list, in brackets such as `"[12][13]"`, or as a formula.
#' @param ... Not used.
#' @return A list with the `variables`, and the aligned lists `blocks` and `parents`, in which
#'   parents come first.
#' @references Andersson, S. A. and Perlman, M. D. (1991). Lattice-ordered conditional
#'   independence models for missing data. *Statistics & Probability Letters*, 12, 465--486.
#' @examples
#' lci_lattice(airquality[1:4])
#' lci_lattice(list(c(1, 3), c(1, 2, 4), c(1, 2, 5)))
#' @export
lci_lattice <- function(x) {
  if (inherits(x, "closedform_fit")) {
    x <- x[["lattice"]] %||% bad_input("This fit has a graph and no lattice. See `model_graph()`.")
  }
  if (inherits(x, "lci_lattice")) {
    return(x)
  }
  if (inherits(x, "missing_patterns")) {
    variables <- colnames(x$patterns)
    sets <- lapply(seq_along(x$counts), function(i) variables[x$patterns[i, ]])
    return(lattice_of_sets(sets, variables))
  }
  if (is_set_notation(x)) {
    sets <- model_terms(x)
    return(lattice_of_sets(sets, own_order(NULL, unique(unlist(sets)))))
  }
  data <- pattern_data(open_data(x, "any"))
  new_lattice(rust(wrap__lattice_of_data, data, variables = data$variables), data$variables)
}

is_set_notation <- function(x) is_string(x) || inherits(x, "formula") || is.list(x) && !is.object(x)

lattice_of_sets <- function(sets, variables) {
  blocks <- rust(wrap__lattice_of_sets, encode_sets(sets, variables), variables = variables)
  new_lattice(blocks, variables)
}

# `factors` has the positions of the `blocks` and their `parents`.
new_lattice <- function(factors, variables) {
  lattice <- list(
    variables = variables,
    blocks = name_sets(factors$blocks, variables),
    parents = name_sets(factors$parents, variables)
  )
  `class<-`(lattice, "lci_lattice")
}

encode_lattice <- function(lattice, variables = lattice$variables) {
  lapply(unclass(lattice)[c("blocks", "parents")], position_sets, variables)
}

# A chain asserts no independence.
is_chain <- function(lattice) {
  sizes <- lengths(lattice$blocks)
  all(lengths(lattice$parents) == cumsum(sizes) - sizes)
}

format_factor <- function(block, parents) {
  paste0(
    "f(", format_members(block, 6L), if (length(parents)) " | ", format_members(parents, 6L), ")"
  )
}

format_factors <- function(lattice, most) {
  shown <- utils::head(seq_along(lattice$blocks), most)
  factors <- unlist(Map(format_factor, lattice$blocks[shown], lattice$parents[shown]))
  shorten(factors, most, length(lattice$blocks))
}

cat_lattice <- function(lattice) {
  cat_field("Factors: ", format_factors(lattice, 10L))
  statements <- independences(lattice)
  if (length(statements)) {
    cat_statements(statements, "Assumes: ")
  } else {
    cat("Assumes: no independence\n")
  }
}

#' @rdname lci_lattice
#' @export
print.lci_lattice <- function(x, ...) {
  check_unused(..., accepts = print_arguments)
  cat_text(
    "Lattice of ", count_of(length(x$variables), "variable"), ", with ",
    count_of(length(x$blocks), "join-irreducible element")
  )
  cat_lattice(x)
  invisible(x)
}
