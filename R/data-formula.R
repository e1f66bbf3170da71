# Formulas that R itself evaluates: those of a regression, and of covariates.

# Writes into the formula each setting that its functions take from the workspace, as the `k` of
# `poly(x, k)`. Whatever could be a column must be in the data.
with_settings <- function(formula, source) {
  if (!inherits(formula, "formula")) {
    return(formula)
  }
  names <- without(all.vars(formula), c(".", source$variables))
  values <- sapply(names, get0, environment(formula) %||% globalenv(), simplify = FALSE)
  sizes <- without(1:100, source[["rows"]])
  values <- Filter(function(value) is.atomic(value) && length(value) %in% sizes, values)
  for (side in if (length(values)) seq_along(formula)[-1L]) {
    formula[[side]] <- fill_settings(formula[[side]], values)
  }
  formula
}

fill_settings <- function(expr, values) {
  if (!operator_of(expr) %in% c("+", "-", "*", ":", "/", "^", "(", "%in%")) {
    return(if (is.call(expr)) do.call(substitute, list(expr, values)) else expr)
  }
  as.call(c(expr[[1L]], lapply(as.list(expr)[-1L], fill_settings, values)))
}

# The formula with only the functions that it calls, so that a saved fit holds no workspace.
portable_formula <- function(formula) {
  if (is.null(formula)) {
    return(NULL)
  }
  home <- environment(formula) %||% globalenv()
  functions <- sapply(unique(all.names(formula)), get0, home, "function", simplify = FALSE)
  is_own <- function(f) {
    !is.null(environment(f)) && !environmentName(environment(f)) %in% c("base", "stats")
  }
  called <- !names(functions) %in% all.vars(formula)
  own <- Filter(function(f) is.function(f) && is_own(f), functions[called])
  environment(formula) <- if (length(own)) list2env(own, parent = globalenv()) else globalenv()
  formula
}

# Errors from R's own formula code become ours.
in_formula <- function(value) {
  tryCatch(value, error = function(error) {
    bad_input("The formula cannot be applied to the data: ", conditionMessage(error))
  })
}

# At least as many terms as `terms()` will make, which it does without a limit.
expanded_terms <- function(expr, variables) {
  count <- function(expr) expanded_terms(expr, variables)
  counts <- function(operators) vapply(unroll(expr, operators)$operands, count, 0)
  switch(paste0(operator_of(expr), length(expr)),
    "+3" = ,
    "-3" = ,
    "/3" = sum(counts(c("+", "-", "/"))),
    "*3" = prod(counts("*") + 1) - 1,
    ":3" = prod(counts(":")),
    "(2" = count(expr[[2L]]),
    "^3" = {
      base <- min(count(expr[[2L]]), 2 * most_operands)
      sum(choose(base, seq_len(if (is_number(expr[[3L]])) max(0, min(base, expr[[3L]])) else 1)))
    },
    if (identical(expr, quote(.))) variables else 1
  )
}
