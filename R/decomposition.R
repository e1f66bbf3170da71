#' The cliques and separators of a decomposable model
#'
#' An order of the cliques is an *SD ordering* if each clique meets the union of the earlier ones
#' inside one of them. These intersections are the separators. A model has such an order exactly
#' when it is decomposable, and its fitted counts are then the product of the cliques' margins
#' divided by the product of the separators' margins.
#'
#' @inheritParams model_graph
#' @param cliques Sets of variables, in any model notation, in the order to be checked.
#' @param x A decomposition.
#' @return `decomposition()` returns a list with:
#'   * `cliques`, in an SD ordering: the model's own order, if that is one;
#'   * `separators`, aligned with the cliques, the first of them empty;
#'   * `multiplicity`, the number of times that each distinct separator occurs after the first
#'     clique, named by its variables. The empty separator, whose margin is the sample size, is
#'     named `"{}"`;
#'   * `attachments`, the earlier clique that holds each separator, or 0 where that is empty.
#'     These are the edges of a junction tree.
#'
#'   Any other model is an error of class `closedform_not_decomposable`, which names a chordless
#'   cycle or a clique that is no generator.
#'
#'   `is_sd_ordering()` returns `TRUE` or `FALSE`.
#' @inherit model_graph references
#' @examples
#' decomposition("[12][26][235][345]")
#'
#' # A decomposable model, written in an order that is no SD ordering.
#' is_sd_ordering("[12][34][23]")
#' decomposition("[12][34][23]")$cliques
#' @export
decomposition <- function(model) {
  model <- as_model(model)
  tree <- junction_tree(model)
  cliques <- model$generators[tree$order]
  members <- unlist(cliques)
  seen <- duplicated(members)
  owner <- rep.int(seq_along(cliques), lengths(cliques))
  separators <- split_by_lengths(members[seen], tabulate(owner[seen], length(cliques)))
  structure(
    list(
      cliques = cliques,
      separators = separators,
      multiplicity = multiplicities(separators[-1L], model$variables)$count,
      attachments = tree$attachments,
      variables = model$variables
    ),
    class = "closedform_decomposition"
  )
}

# An SD `order` of the generators and their `attachments`, or the error that says why there is none.
junction_tree <- function(model) {
  rust(wrap__class_decompose, encode_model(model), variables = model$variables)
}

# The distinct `sets`, and the `count` of each.
multiplicities <- function(sets, variables) {
  members <- match(unlist(sets), variables)
  owners <- rep.int(seq_along(sets), lengths(sets))
  positions <- split_by_lengths(members[order(owners, members)], lengths(sets))
  keys <- as.character(positions)
  first <- !duplicated(keys)
  sets <- name_sets(positions[first], variables)
  count <- tabulate(match(keys, keys[first]), sum(first))
  names(count) <- ifelse(lengths(sets) > 0L, vapply(sets, paste, "", collapse = ","), "{}")
  list(sets = sets, count = count)
}

#' @rdname decomposition
#' @export
is_sd_ordering <- function(cliques) {
  terms <- model_terms(cliques)
  rust(wrap__class_is_sd_ordering, encode_sets(terms, unique(unlist(terms))))
}

# The MLE as a ratio of margins, in pieces for `cat_field()`.
format_mle <- function(decomposition, margin = "n", most = 12L) {
  margins <- function(sets, powers = rep(1L, length(sets))) {
    shown <- utils::head(seq_along(sets), most)
    members <- format_terms(sets[shown], decomposition$variables)
    words <- paste0(
      margin, ifelse(nzchar(members), paste0("(", members, ")"), ""),
      ifelse(powers[shown] > 1L, paste0("^", powers[shown]), "")
    )
    shorten(words, most, length(sets))
  }
  separators <- multiplicities(decomposition$separators[-1L], decomposition$variables)
  if (!length(separators$sets)) {
    return(margins(decomposition$cliques))
  }
  below <- margins(separators$sets, separators$count)
  if (length(below) > 1L) {
    below <- paste0(c("(", rep("", length(below) - 1L)), below, c(rep("", length(below) - 1L), ")"))
  }
  c(margins(decomposition$cliques), paste("/", below[1L]), below[-1L])
}

#' @rdname decomposition
#' @export
print.closedform_decomposition <- function(x, ...) {
  check_unused(..., accepts = print_arguments)
  count <- length(x$cliques)
  cat("Decomposition into ", count_of(count, "clique"), ", in SD order\n\n", sep = "")
  shown <- seq_len(min(count, 12L))
  separators <- format_terms(x$separators[shown], x$variables)
  separators[!nzchar(separators)] <- symbol("empty")
  cliques <- format(c("Clique", format_terms(x$cliques[shown], x$variables)))
  lines <- paste0(cliques, "  ", c("Separator", separators))
  writeLines(paste0("  ", shorten(lines, 13L, count + 1L)))
  cat("\n")
  cat_field("MLE: ", format_mle(x))
  invisible(x)
}
