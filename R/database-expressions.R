# R's expressions as SQL that has R's meaning. An engine's own would differ: it may divide integers
# without a remainder, round halves up, or ignore case. Where R has no finite value, this has NULL.

# By an R function's name and its number of arguments.
sql_operators <- c(
  `I 1` = "(%s)", `( 1` = "(%s)", `- 1` = "(- %s)", `+ 2` = "(%s + %s)", `- 2` = "(%s - %s)",
  `* 2` = "(%s * %s)", `/ 2` = "(%s / NULLIF(%s, 0))", `^ 2` = "POWER(%s, %s)", `exp 1` = "EXP(%s)",
  `log 1` = "LN(CASE WHEN %1$s > 0 THEN %1$s END)", `abs 1` = "ABS(%s)",
  `sqrt 1` = "SQRT(CASE WHEN %1$s >= 0 THEN %1$s END)"
)

# Weights may also choose between numbers. A condition is 0 or 1.
sql_choices <- local({
  signs <- c(`<` = "<", `<=` = "<=", `>` = ">", `>=` = ">=", `==` = "=", `!=` = "<>")
  conditions <- c(
    `names<-`(paste("%s", signs, "%s"), paste(names(signs), 2L)),
    `! 1` = "%s = 0", `& 2` = "%s <> 0 AND %s <> 0", `| 2` = "%s <> 0 OR %s <> 0"
  )
  choice <- "(CASE WHEN %1$s <> 0 THEN %2$s WHEN %1$s = 0 THEN %3$s END)"
  c(
    vapply(conditions, function(sql) paste0("(CAST((", sql, ") AS INTEGER) * 1e0)"), ""),
    `ifelse 3` = choice, `if_else 3` = choice, `as.numeric 1` = "%s", `as.double 1` = "%s",
    `pmin 2` = "(CASE WHEN %1$s < %2$s THEN %1$s WHEN %1$s >= %2$s THEN %2$s END)",
    `pmax 2` = "(CASE WHEN %1$s > %2$s THEN %1$s WHEN %1$s <= %2$s THEN %2$s END)"
  )
})

# The SQL of arithmetic in numeric `columns`. Any other part is what `otherwise` makes of it, and
# the whole is NA if a part is.
arithmetic_sql <- function(expression, source, columns, operators = sql_operators,
                           otherwise = function(part) NA_character_) {
  sql <- if (is.name(expression)) {
    unname(columns[as.character(expression)])
  } else if (is_number(expression)) {
    sql_constant(source, expression)
  } else {
    form <- operators[paste(operator_of(expression), length(expression) - 1L)]
    is_known <- !is.na(form) && is.null(names(expression))
    parts <- if (is_known) as.list(expression)[-1L]
    arguments <- vapply(parts, arithmetic_sql, "", source, columns, operators, otherwise)
    if (is_known && !anyNA(arguments)) call_sql(expression, form, arguments, source) else NA
  }
  if (is.na(sql)) otherwise(expression) else sql
}

call_sql <- function(call, form, arguments, source) {
  if (operator_of(call) == "^" && is_number(call[[3L]]) && call[[3L]] %in% 1:8) {
    return(sql_join(rep(arguments[1L], call[[3L]]), "*"))
  }
  if (any(operator_of(call) == c("^", "log", "exp", "sqrt"))) {
    form <- sub("^LN", source$dialect$logarithm(source), form)
  }
  do.call(sprintf, unname(c(list(form), as.list(arguments))))
}

weights_sql <- function(weights, source, env) {
  names <- intersect(all.vars(weights), names(source$types))
  numbers <- names[holds_numbers(source, names)]
  columns <- `names<-`(measurement_sql(source, numbers), numbers)
  otherwise <- function(part) {
    used <- intersect(formula_names(part), names)
    if (!length(used)) {
      value <- eval_weights(part, NULL, env)
      return(if (is_number(value)) sql_constant(source, value) else NA_character_)
    }
    summary_sql(part, source, columns) %||% lookup_sql(part, source, used, env)
  }
  sql <- arithmetic_sql(weights, source, columns, c(sql_operators, sql_choices), otherwise)
  if (is.na(sql)) {
    bad_input(
      "`weights` cannot be computed in the database as R would compute them. Make them a column ",
      "with `mutate()`, or `collect()` the data."
    )
  }
  if (operator_of(weights) %in% condition_functions) {
    bad_input("`weights` must be numbers. Choose rows with `filter()`.")
  }
  sql
}

# The value of a call such as `mean(w)`, or whether a column `is.na()`. NULL for any other.
summary_sql <- function(call, source, columns) {
  verbs <- c(mean = "AVG", sum = "SUM", min = "MIN", max = "MAX", is.na = "")
  drops <- identical(names(call), c("", "", "na.rm")) && isTRUE(call[[3L]])
  is_known <- operator_of(call) %in% names(verbs) && length(call) == 2L + drops
  column <- if (is_known && is.name(call[[2L]])) columns[as.character(call[[2L]])] else NA
  if (is.na(column) || operator_of(call) == "is.na") {
    return(if (!is.na(column)) sql_double(source, sprintf("CAST((%s IS NULL) AS INTEGER)", column)))
  }
  check_unchanged(!source$is_random)
  aggregates <- c(value = paste0(verbs[[operator_of(call)]], "(#)"), lost = "COUNT(*) - COUNT(#)")
  found <- profile_columns(source, unname(column), aggregates)
  is_known <- is.finite(found$value) && (drops || found$lost == 0)
  if (is_known) sql_constant(source, found$value) else sql_double(source, "NULL")
}

# R evaluates other functions of a row at each value of the columns that it has `used`.
lookup_sql <- function(part, source, used, env) {
  keys <- numbered(sql_column(source, used), "k")
  is_plain <- vapply(source$types[used], function(x) is_text(x) || !is.object(x), NA)
  if (!all(is_plain, is_row_wise(part, used)) || count_groups(source, keys)$groups > 1000) {
    return(NA_character_)
  }
  rows <- run_query(source, paste("SELECT DISTINCT * FROM", sql_rows(source, keys)))
  names(rows) <- used
  values <- row_wise_numbers(part, rows, env)
  if (is.null(values)) {
    return(NA_character_)
  }
  equals <- function(name) {
    own <- rows[[name]]
    test <- if (is_text(own)) {
      paste(sql_text(source, name), "=", source$dialect$quote(as.character(own)))
    } else {
      paste(measurement_sql(source, name), "=", sql_constant(source, own))
    }
    ifelse(is.na(own), paste(sql_column(source, name), "IS NULL"), test)
  }
  tests <- do.call(paste, c(lapply(used, equals), sep = " AND "))
  results <- ifelse(is.finite(values), sql_constant(source, values), sql_double(source, "NULL"))
  paste("(CASE", sql_list(paste("WHEN", tests, "THEN", results), " "), "END)")
}

condition_functions <- c("<", "<=", ">", ">=", "==", "!=", "!", "&", "|", "xor", "%in%", "is.na")

row_wise_functions <- c(
  condition_functions, "(", "+", "-", "*", "/", "^", "%%", "%/%",
  "abs", "sign", "round", "signif", "floor", "ceiling", "trunc", "sqrt", "exp", "log", "log2",
  "log10", "log1p", "pmin", "pmax", "as.integer", "as.numeric", "as.double", "as.character",
  "ifelse", "if_else", "case_when", "~", "coalesce", "between", "match", "[",
  "nchar", "tolower", "toupper", "trimws", "substr", "grepl", "startsWith", "endsWith"
)

# Whether each call that reads the `columns` works on a row at a time.
is_row_wise <- function(part, columns) {
  if (!is.call(part) || !any(all.vars(part) %in% columns)) {
    return(TRUE)
  }
  sub("^\\w+::", "", deparse1(part[[1L]])) %in% row_wise_functions &&
    all(vapply(as.list(part)[-1L], is_row_wise, NA, columns))
}

# Indexing and recycling give themselves away when the rows come in another order, or one alone.
row_wise_numbers <- function(part, rows, env) {
  values <- eval_weights(part, rows, env)
  agrees <- function(pick) {
    identical(eval_weights(part, rows[pick, , drop = FALSE], env), values[pick])
  }
  picks <- list(c(rev(seq_len(nrow(rows))), 1L), 1L, nrow(rows))
  is_usable <- nrow(rows) > 0L && (is.numeric(values) || is.logical(values))
  if (is_usable && all(vapply(picks, agrees, NA))) values
}
