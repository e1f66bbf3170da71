#' Exact probabilities from a categorical fit
#'
#' Gives the joint distribution of some variables, given evidence on others. The evidence is
#' propagated on the junction tree, so the full table is never built, and any amount of it can be
#' given without underflow.
#'
#' @param fit A fit of categorical data.
#' @param of The names of the variables whose distribution is wanted.
#' @param given A list or vector. A named element is evidence: the level of that variable, or
#'   several levels of which it has one. An element without a name is a variable to condition on at
#'   each of its levels. Evidence of probability zero is an error.
#' @return A table whose dimensions are `of`, and then any variables in `given` that have no level.
#'   It sums to 1 over `of`, or is `NA` where the condition has probability zero. It is also `NA`,
#'   with a warning, where the data do not identify it, as across variables that no row observes
#'   together.
#' @inherit predict.closedform_fit references
#' @seealso [predict()][predict.closedform_fit] for many rows of evidence at once.
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' probability(fit, "Admit", list(Dept = "A"))
#' probability(fit, "Admit", "Gender")
#' probability(fit, c("Gender", "Admit"), list(Dept = c("A", "B")))
#' @export
probability <- function(fit, of, given = NULL) {
  fit <- check_fit(fit, "closedform_categorical", "a fit of categorical data")
  check_quoted(given)
  if (missing(of) || !is.character(check_quoted(of)) || !length(of)) {
    bad_input("`of` must name one or more of ", format_names(fit$variables), ".")
  }
  given <- read_conditions(given, fit$levels)
  positions <- match_names(c(of, given$strata), fit$variables, "the model")
  if (anyDuplicated(positions)) {
    twice <- fit$variables[positions[anyDuplicated(positions)]]
    bad_input(format_names(twice), " is asked for twice in `of` and `given`.", variables = twice)
  }
  identified(fit, function(fit) conditional_table(fit, positions, length(of), given$evidence))
}

# The table over `positions`, which sums to 1 over the first `count` of them.
conditional_table <- function(fit, positions, count, evidence) {
  cells <- rust(wrap__table_probability, fit, positions, evidence, variables = fit$variables)
  table <- new_table(cells, fit$levels[positions])
  if (length(positions) > count) {
    outcomes <- prod(dim(table)[seq_len(count)])
    totals <- colSums(matrix(table, outcomes))
    table <- table / rep(replace(totals, totals == 0, NA), each = outcomes)
  }
  table
}

# The `strata`, which are names, and the `evidence`, as a table of 0 and 1 for each variable.
read_conditions <- function(given, levels) {
  if (!is.null(given) && !is.list(given) && !is.atomic(given)) {
    bad_input("`given` must be a list of levels by variable, not ", describe_class(given), ".")
  }
  given <- as.list(given)
  named <- nzchar(names(given) %||% character(length(given)))
  if (!all(vapply(given[!named], is.character, NA))) {
    bad_input("Each element of `given` must be a variable's name, or be named for its variable.")
  }
  positions <- match_names(names(given)[named], names(levels), "the model")
  evidence <- function(position, values) {
    name <- names(levels)[position]
    if (!is.atomic(values) || !length(values) || anyNA(values)) {
      bad_input(
        "The evidence on ", format_names(name), " must be one or more of its levels, and not NA. ",
        "Leave out what is unknown.",
        variables = name
      )
    }
    chosen <- match_levels(value_levels(values, name), levels[[position]], name)
    list(variables = position, cells = replace(numeric(length(levels[[position]])), chosen, 1))
  }
  list(
    strata = unlist(given[!named], use.names = FALSE),
    evidence = Map(evidence, positions, given[named])
  )
}
