# The terms of a model formula. A term stands for itself and all that it holds, so `A*B` and `A:B`
# are one term, and nothing expands into its lower orders.

most_terms <- 2e6
deepest_nesting <- 100L
# R's own functions recurse down a formula, and overflow its stack not far past this.
most_operands <- 5e4

formula_terms <- function(formula, available) {
  if (length(formula) < 2L) {
    refuse_empty_operand()
  }
  terms <- sum_terms(formula[[length(formula)]], available, depth = 0L)
  if (!all(nzchar(unlist(terms)))) {
    refuse_empty_operand()
  }
  terms
}

refuse_empty_operand <- function() {
  bad_input("An operator in the model formula lacks an operand. Give it one, or leave it out.")
}

# R lets a call such as `f(, B)` leave an operand empty, but no variable can hold that.
left_operand <- function(call) {
  if (is.name(call[[2L]]) && !nzchar(call[[2L]])) refuse_empty_operand() else call[[2L]]
}

# The column of counts that `Freq ~ ...` names.
formula_counts <- function(model, family = "categorical") {
  if (missing(model)) {
    bad_input("`model` is missing. Give a formula such as `~ A*B + B*C`, and then the data.")
  }
  if (!inherits(model, "formula") || length(model) < 3L) {
    return(NULL)
  }
  left <- undeclared_expression(model[[2L]])
  if (!is.name(left)) {
    bad_input("The left side of a model formula must be the name of the column of counts.")
  }
  name <- as.character(left)
  if (family != "categorical" && !names_counts(name)) {
    refuse_response(name)
  }
  if (is.name(model[[2L]])) name else I(name)
}

refuse_response <- function(name) {
  bad_column(
    name, "is on the left of the formula, which names the counts, but it looks like a response. ",
    "Put it on the right with the other variables, or give it as `weights` if it is the counts."
  )
}

operator_of <- function(expr) {
  if (is.call(expr) && is.name(expr[[1L]])) as.character(expr[[1L]]) else ""
}

# R nests `a + b + c` to the left. A loop unrolls that, as recursion would fail on long formulas.
unroll <- function(expr, operators) {
  operands <- list()
  joins <- character()
  count <- 0L
  while (is.call(expr) && length(expr) == 3L && is.name(expr[[1L]])) {
    operator <- as.character(expr[[1L]])
    if (!any(operator == operators)) {
      break
    }
    count <- count + 1L
    operands[count] <- list(expr[[3L]])
    joins[count] <- operator
    expr <- left_operand(expr)
  }
  if (count >= most_operands) {
    check_operands(count + 1)
  }
  backwards <- count + 1L - seq_len(count)
  list(operands = c(list(expr), operands[backwards]), joins = c("+", joins[backwards]))
}

check_operands <- function(count) {
  check_limit(
    count, most_operands, "The formula is too long", "terms in a row",
    "A list of variable sets can be longer."
  )
}

# The names in `A*B*C`, or NULL for anything but a product of names, which most terms are.
product_names <- function(expr) {
  names <- character()
  while (is.call(expr) && length(names) < 100L && multiplies_by_name(expr)) {
    names <- c(as.character(expr[[3L]]), names)
    expr <- left_operand(expr)
  }
  names <- if (is.name(expr)) c(as.character(expr), names)
  if (all(names != ".")) names
}

multiplies_by_name <- function(call) {
  length(call) == 3L && is.name(call[[1L]]) && is.name(call[[3L]]) &&
    any(as.character(call[[1L]]) == c("*", ":"))
}

sum_terms <- function(expr, available, depth) {
  if (depth > deepest_nesting) {
    check_limit(depth, deepest_nesting, "The formula is too deep", "levels or more", "Flatten it.")
  }
  sum <- unroll(expr, c("+", "-"))
  parts <- vector("list", length(sum$operands))
  count <- 0
  for (i in seq_along(parts)) {
    if (sum$joins[i] == "+") {
      parts[[i]] <- operand_terms(sum$operands[[i]], available, depth + 1L)
      count <- check_terms(count + length(parts[[i]]))
    } else {
      removed <- removed_terms(sum$operands[[i]], available, depth + 1L)
      terms <- as.list(unlist(parts, recursive = FALSE))
      match_names(unlist(removed), c(available, unlist(terms)), "the model")
      parts[[i]] <- Reduce(remove_term, removed, terms)
      parts[seq_len(i - 1L)] <- list(NULL)
    }
  }
  unlist(parts, recursive = FALSE) %||% list()
}

operand_terms <- function(expr, available, depth) {
  names <- product_names(expr)
  if (!is.null(names)) {
    return(list(names))
  }
  if (is.name(expr)) {
    return(dot_terms(available))
  }
  if (is_intercept(expr)) {
    return(list())
  }
  inner <- function(i) sum_terms(expr[[i]], available, depth)
  switch(paste0(operator_of(expr), length(expr)),
    "*3" = ,
    ":3" = ,
    "%in%3" = product_terms(expr, available, depth),
    "(2" = ,
    "+2" = inner(2L),
    "/3" = {
      outer <- sum_terms(expr[[2L]], available, depth)
      cross_terms(list(unique(unlist(outer))), inner(3L))
    },
    "^3" = power_terms(inner(2L), expr[[3L]]),
    bad_input(
      "The model cannot hold `", deparse_top(expr), "`. Join names ",
      "with `+`, `*`, `:`, `^` and `-`, put odd names in backticks, and make any derived ",
      "variable a column of the data."
    )
  )
}

# Without its inner calls, which may be too deep for `deparse()`.
deparse_top <- function(expr) {
  if (is.call(expr)) {
    expr <- as.call(lapply(expr, function(part) if (is.call(part)) quote(...) else part))
  }
  # A name that is not valid text cannot be deparsed.
  text <- tryCatch(deparse(expr, nlines = 1L), error = function(error) toString(all.names(expr)))
  substr(if (is_readable(text)) text else encodeString(text), 1L, 60L)
}

dot_terms <- function(available) {
  if (is.null(available)) {
    bad_input("A `.` in a model stands for the data's variables. Name them, or give `data`.")
  }
  as.list(available)
}

is_intercept <- function(expr) {
  if (is.call(expr)) identical(expr, quote(-1)) else is_number(expr) && expr %in% 0:1
}

product_terms <- function(expr, available, depth) {
  factors <- unroll(expr, c("*", ":", "%in%"))$operands
  if (all(vapply(factors, is.name, NA))) {
    names <- vapply(factors, as.character, "")
    if (!any(names == ".")) {
      return(list(names))
    }
  }
  Reduce(cross_terms, lapply(factors, sum_terms, available, depth))
}

cross_terms <- function(left, right) {
  if (!length(left) || !length(right)) {
    return(c(left, right))
  }
  count <- check_terms(as.double(length(left)) * length(right))
  check_term_names(count * (mean(lengths(left)) + mean(lengths(right))))
  unique(.mapply(union, list(rep(left, each = length(right)), right), NULL))
}

power_terms <- function(terms, power) {
  terms <- unique(terms)
  if (identical(power, quote(.))) {
    power <- max(1L, length(terms))
  }
  if (!is_number(power) || power < 1 || power != round(power)) {
    bad_input("A power in a model formula must be a whole number, 1 or more, or `.`.")
  }
  if (power >= length(terms)) {
    return(list(unique(unlist(terms))))
  }
  count <- check_terms(choose(length(terms), power))
  check_term_names(count * power * mean(lengths(terms)))
  if (all(lengths(terms) == 1L)) {
    return(utils::combn(unlist(terms), power, simplify = FALSE))
  }
  utils::combn(terms, power, function(chosen) unique(unlist(chosen)), simplify = FALSE)
}

# To take away `A*B` is to take away `A` and `B`, as in any R formula.
removed_terms <- function(expr, available, depth) {
  form <- paste0(operator_of(expr), length(expr))
  if (form == "(2" && depth <= deepest_nesting) {
    operands <- unroll(expr[[2L]], "+")$operands
    return(unlist(lapply(operands, removed_terms, available, depth + 1L), recursive = FALSE))
  }
  if (form == "^3" && depth <= deepest_nesting) {
    return(removed_terms(expr[[2L]], available, depth + 1L))
  }
  unlist(lapply(unroll(expr, "*")$operands, sum_terms, available, depth), recursive = FALSE)
}

# A term goes with all that hold it, so that the model stays hierarchical.
remove_term <- function(terms, removed) {
  removed <- unique(removed)
  terms <- lapply(terms, unique)
  owner <- rep.int(seq_along(terms), lengths(terms))
  holds <- tabulate(owner[unlist(terms) %in% removed], length(terms)) == length(removed)
  check_terms(sum(!holds) + as.double(sum(holds)) * length(removed))
  check_term_names(as.double(sum(lengths(terms)[holds])) * length(removed))
  pieces <- lapply(terms, list)
  pieces[holds] <- lapply(terms[holds], function(term) lapply(rev(removed), without, x = term))
  terms <- as.list(unlist(pieces, recursive = FALSE))
  terms <- terms[lengths(terms) > 0L]
  if (length(terms)) maximal_sets(terms, unique(unlist(terms))) else terms
}

check_term_names <- function(count) {
  check_limit(count, 10 * most_terms, "The formula is too large", "names", "Use a sparser model.")
}

check_terms <- function(count) {
  if (count > most_terms) {
    check_limit(count, most_terms, "The formula is too large", "terms", "Use a sparser model.")
  }
  count
}
