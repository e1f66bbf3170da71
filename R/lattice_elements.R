#' The elements of a lattice
#'
#' Lists every set of variables that the observed sets generate under union and intersection. Each
#' is a union of blocks that holds the parents of all of them.
#'
#' A lattice of \eqn{p} variables can have \eqn{2^p} elements. One with more than 100,000 is
#' refused, with an error of class `closedform_too_large`. Nothing else needs this list: the blocks
#' and their parents describe the lattice in full.
#'
#' @param lattice An [lci_lattice()], or anything from which that function makes one.
#' @return A list of character vectors, by increasing size, from the empty set to the set of all
#'   the variables.
#' @inherit lci_lattice references
#' @seealso [plot.lci_lattice()] draws them.
#' @examples
#' lattice_elements("[12][13][123]")
#' length(lattice_elements(lci_lattice(airquality)))
#' @export
lattice_elements <- function(lattice) {
  lattice <- lci_lattice(lattice)
  found <- rust(wrap__lattice_list, encode_lattice(lattice))
  split_by_lengths(lattice$variables[found$members], found$sizes)
}
