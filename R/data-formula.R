# Formulas that R itself evaluates: those of a regression, and of covariates.

# The formula with only the functions and the settings that it uses, such as the `k` of
# `poly(x, k)`, so that a saved fit holds no workspace. Whatever could be a column must be in the
# data.
portable_formula <- function(formula, source) {
  home <- environment(formula) %||% globalenv()
  used <- formula_names(formula)
  functions <- sapply(without(unique(all.names(formula)), used), get0, home, "function",
    simplify = FALSE
  )
  is_own <- function(f) {
    !is.null(environment(f)) && !environmentName(environment(f)) %in% c("base", "stats")
  }
  terms <- formula_parts(formula)
  outside <- without(used, c(source$variables, as.character(Filter(is.name, terms))))
  is_setting <- function(value) {
    !is.null(value) && NROW(value) <= 100L && !identical(NROW(value), source[["rows"]])
  }
  own <- c(
    Filter(function(f) is.function(f) && is_own(f), functions),
    Filter(is_setting, sapply(outside, get0, home, simplify = FALSE))
  )
  environment(formula) <- if (length(own)) list2env(own, parent = globalenv()) else globalenv()
  formula
}

# As `all.vars()`, but what follows a `$` or stands around a `::` is no variable.
formula_names <- function(expr) {
  if (!any(all.names(expr) %in% c("$", "::"))) {
    return(all.vars(expr))
  }
  inner <- switch(operator_of(expr), "$" = list(expr[[2L]]), "::" = list(), as.list(expr)[-1L])
  unique(as.character(unlist(lapply(inner, formula_names))))
}

# The columns of the data that a portable formula reads.
formula_columns <- function(formula) {
  home <- environment(formula) %||% globalenv()
  without(formula_names(formula), if (!identical(home, globalenv())) names(home))
}

# The names and calls that a formula's operators join.
formula_parts <- function(expr) {
  operators <- c("~", "+", "-", "*", ":", "/", "^", "(", "%in%")
  parts <- list()
  pending <- list(expr)
  while (length(pending)) {
    joins <- vapply(pending, operator_of, "") %in% operators
    parts <- c(parts, pending[!joins])
    pending <- unlist(lapply(pending[joins], function(call) as.list(call)[-1L]), recursive = FALSE)
  }
  parts
}

# The columns of which the formulas compute something. Those need their own values.
computed_columns <- function(...) {
  parts <- unlist(lapply(list(...), formula_parts), recursive = FALSE)
  unique(unlist(lapply(Filter(is.call, parts), all.vars)))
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
