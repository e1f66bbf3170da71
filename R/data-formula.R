# Formulas that R itself evaluates: those of a regression, and of covariates.

# The formula with only the functions and the settings that it uses, such as the `k` of
# `poly(x, k)`, so that a saved fit holds no workspace. Whatever could be a column must be in the
# data.
portable_formula <- function(formula, source) {
  home <- environment(formula) %||% globalenv()
  called <- without(unique(all.names(formula)), formula_names(formula))
  functions <- sapply(called, get0, home, "function", simplify = FALSE)
  is_own <- function(f) {
    !is.null(environment(f)) && !environmentName(environment(f)) %in% c("base", "stats")
  }
  parts <- lapply(formula_parts(formula), formula_names)
  reads_data <- vapply(parts, function(names) any(names %in% source$variables), NA)
  outside <- without(unlist(parts[reads_data]), c(source$variables, unlist(parts[!reads_data])))
  is_setting <- function(value) {
    !is.null(value) && NROW(value) <= 100L && !identical(NROW(value), source[["rows"]])
  }
  own <- c(
    lapply(Filter(function(f) is.function(f) && is_own(f), functions), portable_function),
    Filter(is_setting, sapply(unique(outside), get0, home, simplify = FALSE))
  )
  environment(formula) <- if (length(own)) list2env(own, parent = globalenv()) else globalenv()
  formula
}

# A function that was made inside another, with only those of its surroundings that it names.
portable_function <- function(f, depth = 5L) {
  home <- if (is.function(f)) environment(f)
  if (is.null(home) || identical(home, topenv(home)) || depth == 0L) {
    return(f)
  }
  names <- without(unique(unlist(lapply(c(formals(f), body(f)), all.names))), names(formals(f)))
  find <- function(name, env) tryCatch(get0(name, env), error = function(error) NULL)
  values <- sapply(names, find, home, simplify = FALSE)
  is_local <- vapply(names, function(name) !identical(values[[name]], find(name, topenv(home))), NA)
  own <- lapply(values[is_local], portable_function, depth - 1L)
  `environment<-`(utils::removeSource(f), list2env(own, parent = topenv(home)))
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

# By name, the functions that the formulas apply to each column of which they compute something.
# `I()` of a column alone counts as "AsIs".
applied_functions <- function(...) {
  calls <- Filter(is.call, unlist(lapply(list(...), formula_parts), recursive = FALSE))
  functions <- lapply(calls, function(call) {
    if (operator_of(call) == "I" && length(all.names(call)) == 2L) "AsIs" else all.names(call)
  })
  columns <- lapply(calls, all.vars)
  lapply(split(rep(as.list(functions), lengths(columns)), as.character(unlist(columns))), unlist)
}

# The columns that a formula wraps in `I()`, among those with functions `applied`.
declared_columns <- function(applied) names(Filter(function(own) "AsIs" %in% own, applied))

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
