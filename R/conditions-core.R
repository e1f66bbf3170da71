# The words for each failure of the core, which gives a cause and its evidence.

# `variables` are the names behind the positions in the evidence.
raise_failure <- function(failure, variables) {
  blamed <- if (length(failure[["variables"]])) as.character(variables)[failure$variables]
  refuse <- function(kind, ...) abort(kind, ..., variables = blamed)
  no_mle <- function(...) refuse("no_mle", "The estimate does not exist: ", ...)
  blame <- function(kind, ...) refuse(kind, format_names(blamed), ": ", ...)
  switch(failure$cause,
    Interrupted = call_routine(wrap__resume_jump),
    ChordlessCycle = refuse(
      "not_decomposable", "The model is not decomposable: its graph has the chordless cycle ",
      format_cycle(blamed), ". Add a chord, or fit the model with `hierarchical_mle()`."
    ),
    NotGraphical = refuse(
      "not_decomposable", "The model is not decomposable, as it is not graphical: ",
      format_set(blamed), " is a clique of its graph but not a generator. Add that term, or fit ",
      "the model with `hierarchical_mle()`."
    ),
    ForbiddenPath = refuse(
      "not_decomposable", "The model is not decomposable for mixed data: the path ",
      format_members(blamed, 30L, " - "), " links two discrete variables, which are not joined, ",
      "through continuous ones only. Join its ends, or cut the path."
    ),
    TooFewRows = no_mle(
      format_set(blamed), " is observed together in ", as.integer(failure$rows), " row(s), and ",
      "needs ", as.integer(failure$needed), ". Leave out one of these variables, assume more ",
      "independence, or set `ridge` in `mvn_mle()`."
    ),
    Constant = no_mle(
      format_names(blamed), " is constant in the ", sprintf("%.0f", failure$rows), " rows that ",
      "observe ", format_set(variables[failure$set]), ". Leave it out."
    ),
    Collinear = no_mle(
      format_names(blamed), " are collinear in the ", sprintf("%.0f", failure$rows), " rows used ",
      "for them, or too nearly so to be fitted. Leave one of them out."
    ),
    Unbounded = no_mle(
      "the likelihood grows without bound as the covariance matrix of ", format_set(blamed),
      " becomes singular, since too few rows observe them together. Set `ridge` in `mvn_mle()`, ",
      "assume more independence with `lci_fit()`, or use fewer variables."
    ),
    FlatLikelihood = refuse(
      "no_mle", "Standard errors do not exist: the likelihood is flat at the estimate, in a ",
      "direction that involves ", format_names(blamed), ". Use fewer variables, or assume more ",
      "independence."
    ),
    ConstantWithinCells = blame(
      "no_mle", "the continuous one is constant within each cell of the others, so the estimate ",
      "does not exist. Leave it out, or make it a factor."
    ),
    UnobservedCell = blame(
      "no_mle", "the first is never observed in some cell of the others, so its distribution ",
      "there is not identified. Merge rare levels, or pass `na.action = na.omit`."
    ),
    NeverObserved = blame("bad_input", "no value is observed. Leave out what is empty."),
    Infinite = blame(
      "bad_input", "some values are infinite, or too large to square. Correct them, or set them ",
      "to NA."
    ),
    NoRows = bad_input("The data have no rows with anything observed and a positive weight."),
    NoClosedForm = blame(
      c("bad_input", "no_closed_form"),
      "values are missing in a way that leaves the mixed model no closed form. ",
      "Pass `na.action = na.omit` to drop the incomplete rows."
    ),
    IncompleteMixedSearch = blame(
      "bad_input", "some values are missing, and a search of mixed data needs complete rows. ",
      "Pass `na.action = na.omit` to drop the others."
    ),
    IncompleteMargin = blame(
      "bad_input", "some values are missing, and only margins were counted. Bring the rows into ",
      "R, or pass `na.action = na.omit` to drop the incomplete ones."
    ),
    CountInStructuralZero = blame(
      "bad_input", "the data have a positive count in a structural zero. Correct the data, or ",
      "`structural_zeros`. To leave a cell out of the model, set its count to 0."
    ),
    ImpossibleEvidence = blame(
      "bad_input", "this evidence has probability zero under the fit, so nothing can be ",
      "conditioned on it. Give less evidence, or use a model with smaller generators."
    ),
    FractionalCounts = bad_input(
      format_names(variables), ": some counts are not whole numbers, so no tables can be drawn ",
      "with their margins. Round them, or leave out `method`.",
      variables = variables
    ),
    TooLarge = check_core_limit(failure$size, failure$most, failure$limit, blamed),
    OutOfMemory = refuse(
      "too_large", "There is not enough memory for ", format_count(failure$size), " more bytes. ",
      "Free some, or use a smaller model."
    ),
    Malformed = refuse_damaged(failure$text),
    refuse(
      "internal", "Internal error: ", failure[["text"]] %||% failure$cause, ". Unless an object ",
      "was edited by hand, this is a bug in closedform."
    )
  )
}

refuse_damaged <- function(fault) {
  bad_input("The object has been changed or damaged (", fault, "). Make it again.")
}

check_core_limit <- function(size, most, name, variables = NULL) {
  words <- core_limits[[name]]
  what <- paste0(words[1L], if (length(variables)) paste(" over", format_set(variables)))
  check_limit(size, most, what, words[2L], words[3L], variables)
}

# For each limit, what is past it, the unit, and a remedy.
core_limits <- list(
  graph_edges = c("The graph is too large", "edges", "Use a sparser model."),
  graph_cliques = c("The graph has too many cliques", "or more", "Use a sparser graph."),
  entangled_variables = c(
    "The graph is too entangled to triangulate", "variables with many neighbours each",
    "Use a sparser model."
  ),
  lattice_elements = c(
    "The lattice is too large to list", "elements or more",
    "Its `$blocks` and `$parents` describe it in full."
  ),
  element_names = c(
    "The lattice's elements are too long to list", "names or more",
    "Its `$blocks` and `$parents` describe it in full."
  ),
  statement_names = c(
    "The independence statements are too long", "names or more",
    "Ask about particular variables with `is_separated()`."
  ),
  search_variables = c("The search is too large", "variables", "Screen the variables first."),
  table_cells = c(
    "The table is too large", "cells", "Use fewer variables at a time, or merge rare levels."
  ),
  model_cells = c(
    "The model's tables are too large together", "cells",
    "Use smaller cliques, or merge rare levels."
  ),
  tree_cells = c(
    "The model's tree width is too great, as its junction tree needs a table", "cells",
    "Use a sparser model, or merge rare levels."
  ),
  incomplete_cliques = c(
    "The incomplete rows are too varied", "or more distinct incomplete cliques",
    "Use fewer rows or smaller generators, or pass `na.action = na.omit`."
  ),
  model_terms = c("The model's generators hold too many terms", "terms", "Use smaller generators."),
  design_work = c(
    "The model's design is too large to analyse for zeros", "cells times terms",
    "Use smaller generators, or merge rare levels."
  ),
  design_entries = c(
    "The model's design is too dense to analyse for zeros", "entries or more",
    "Use smaller generators, or merge rare levels."
  ),
  free_directions = c(
    "The search for cells with a zero fit is too large", "unknowns",
    "Use a smaller model, or merge rare levels."
  ),
  coefficients = c(
    "The model has too many coefficients to list", "coefficients",
    "See `$blocks`, or ask `probability()`."
  ),
  covariance_side = c(
    "The covariance matrix of the coefficients is too large", "coefficients",
    "Fit the margin that is of interest, or use a smaller model."
  ),
  replicates = c("There are too many replicates", "were asked for", "Lower `replicates`."),
  simulated_cases = c(
    "A stratum is too large to simulate", "cases", "Leave out `method`."
  ),
  matrix_entries = c("The covariance matrices are too large", "entries", "Use fewer variables."),
  coupled_parameters = c(
    "The information matrix is too large", "parameters",
    "Use at most 150 variables, or pool the estimates from `impute_missing()`."
  ),
  gradient_entries = c(
    "There are too many standard errors for so many parameters", "derivatives",
    "Use fewer variables."
  ),
  unknown_cells = c(
    "A row of mixed data lacks too many discrete values to be summed", "combinations",
    "Give more of them in `newdata`."
  ),
  influence_totals = c(
    "The influence values are too many", "totals",
    "Ask for fewer estimates, or use fewer variables."
  ),
  result_values = c("The result is too large", "values", "Ask for fewer rows at a time."),
  model_changes = c("There are too many changes to test", "terms", "Give a `scope`."),
  vcov_entries = c("The covariance matrix is too large", "entries", "Use `tidy()`.")
)
