# Arguments that name variables of a model or of the data.

# The distinct names among `known` that `x` stands for: names, positions or a one-sided formula.
# Numbers are names if they can be, as in "[12][24]".
pick_variables <- function(x, known, where = "the data", least = 1L, most = Inf,
                           name = deparse(substitute(x))) {
  given <- check_quoted(x, name)
  if (inherits(given, "formula")) {
    given <- all.vars(given)
  } else if (is.numeric(given)) {
    given <- numbered_variables(given, known, where, name)
  } else if (!is.null(given) && !is.character(given) && !is.factor(given)) {
    bad_input("`", name, "` must be names or positions of variables, not ", describe_class(x), ".")
  }
  picked <- known[match_names(unique(as.character(given)), known, where)]
  if (length(picked) < least || length(picked) > most) {
    bad_input("`", name, "` must name ", if (most > 1L) "at least ", "one variable.")
  }
  picked
}

# The value of an argument in which users are apt to leave a name unquoted.
check_quoted <- function(x, name = deparse(substitute(x))) {
  withCallingHandlers(x, error = function(error) {
    bad_input(
      "`", name, "` cannot be evaluated (", conditionMessage(error), "). Give the names of ",
      "variables, in quotes."
    )
  })
}

numbered_variables <- function(numbers, known, where, name) {
  whole <- isTRUE(all(numbers >= 0 & numbers < 2^31 & numbers %% 1 == 0))
  if (whole && (all(as.integer(numbers) %in% known) || all(grepl("^[0-9]+$", known)))) {
    return(as.integer(numbers))
  }
  if (!whole || any(numbers < 1 | numbers > length(known))) {
    bad_input(
      "Positions in `", name, "` must be whole numbers from 1 to ", length(known), ", the number ",
      "of variables in ", where, "."
    )
  }
  known[numbers]
}

# `roles` is a list of variable sets, named by the arguments that gave them.
check_disjoint <- function(roles) {
  all <- unlist(roles, use.names = FALSE)
  if (anyDuplicated.default(all)) {
    shared <- all[anyDuplicated.default(all)]
    holders <- names(roles)[vapply(roles, is.element, NA, el = shared)]
    bad_input(
      format_names(shared), " is in ", format_names(holders), ". Give each variable one role.",
      variables = shared
    )
  }
  roles
}

# The source, with the variables that the argument `variables` has `chosen`, and those it `named`.
choose_variables <- function(source, variables) {
  if (is.null(check_quoted(variables, "variables"))) {
    return(source)
  }
  chosen <- variables
  if (inherits(variables, "formula")) {
    if (length(variables) != 2L) {
      bad_input("`variables` must be one-sided, as in `~ a + b`. Predictors are `covariates`.")
    }
    chosen <- unlist(model_terms(variables, model_variables(source, variables)))
  }
  source$chosen <- pick_variables(chosen, source$variables, name = "variables")
  source$named <- named_variables(variables, source$chosen)
  source
}

# The variables that the user asked for one by one, and not as `.`.
named_variables <- function(model, variables) {
  names <- if (inherits(model, "formula")) all.vars(model)
  if (any(names == ".")) names else variables
}
