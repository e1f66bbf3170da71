# How much each row counts: its weight, which is 0 if `na.action` drops it.

check_counts_once <- function(counts, weights) {
  if (!is.null(counts) && !is.null(weights)) {
    bad_input("Give the counts once: on the left of the formula, or as `weights`.")
  }
}

# The `column` of the weights is no variable. Nor are counts from which the `weights` are computed,
# or which they replace.
spent_columns <- function(column, weights, replaces_freq) {
  computed_from <- if (is.call(weights)) Filter(names_counts, all.vars(weights))
  c(column, computed_from, if (replaces_freq) "Freq")
}

counts_column <- function(columns, name) {
  column <- columns[[match_names(name, names(columns), what = "column")]]
  check_unique_names(names(columns), name)
  if (!is.numeric(column) && !looks_numeric(column)) {
    bad_column(name, "cannot be the counts, as it does not hold numbers.")
  }
  numeric_values(column, name)
}

eval_weights <- function(weights, columns, env) {
  if (!is.language(weights)) {
    return(weights)
  }
  tryCatch(eval(weights, columns, env), error = function(error) {
    if (is.name(weights) && !exists(as.character(weights), env)) {
      match_names(as.character(weights), names(columns), what = "column")
    }
    bad_input("`weights` cannot be evaluated: ", conditionMessage(error))
  })
}

# Whether a column `Freq` holds counts. Beside measurements it is one of them. Where the family is
# open, numbers beside it must be codes that tell the rows apart.
counts_by_freq <- function(source, family) {
  if (any(family == c("gaussian", "mixed")) || !looks_numeric(typed_columns(source)[["Freq"]])) {
    return(FALSE)
  }
  numbers <- if (family == "any") without(number_columns(source), "Freq")
  !length(numbers) || all(are_codes(source, numbers, Inf)) &&
    count_cells(source, c(numbers, without(text_columns(source), "Freq")))$most <= 1
}

# The name of the column that holds the weights, which is then no variable.
weights_column <- function(weights, value, columns, has_freq) {
  if (is.null(value)) {
    return(if (has_freq) "Freq")
  }
  if (is.name(weights) && as.character(weights) %in% names(columns)) {
    return(as.character(weights))
  }
  if (is_string(value)) {
    return(value)
  }
  if (operator_of(weights) %in% c("$", "[[")) {
    Find(function(name) identical(columns[[name]], value), rev(names(columns)))
  }
}

row_weights <- function(weights, column, source) {
  what <- function() {
    if (is.null(column)) "`weights`" else paste("The counts in", format_names(column))
  }
  if (!is.numeric(weights) || !length(weights) %in% c(1L, source$rows)) {
    bad_input(what(), " must be numbers, one for each of the ", source$rows, " rows.")
  }
  weights <- numeric_values(weights, "weights")
  if (length(weights) == 1L) {
    if (identical(as.double(weights), 1)) {
      return(NULL)
    }
    weights <- rep(weights, source$rows)
  }
  if (anyNA(weights)) {
    unknown <- which(is.na(weights))
    weights[unknown[are_empty_rows(source$columns, unknown)]] <- 0
  }
  check_weights(weights, what())
}

row_sampling <- function(weights, value, declared, expr, column, counts) {
  if (!is.null(weights)) {
    is_whole <- declared || is.integer(value) || are_whole(weights)
    sampling <- new_sampling(is_whole, expr, column, counts, "weights")
    large <- is_whole && look_sampled(declared, counts, column, length(weights), mean(weights))
    rows <- if (sampling$kind == "weights") length(weights)
    c(sampling, rows = rows, large = if (large) TRUE)
  }
}

# Surveys publish whole weights too, and those are seldom small.
look_sampled <- function(declared, counts, column, rows, mean) {
  !any(declared, !is.null(counts), names_counts(column)) && rows > 100L && isTRUE(mean >= 20)
}

check_weights <- function(weights, what) {
  if (!is.numeric(weights)) {
    bad_input(what, " must be numbers.")
  }
  # Integers need no sum, and their least is found in a fraction of the time.
  are_counts <- is.integer(weights) && isTRUE(min(weights, 0L) == 0L)
  weights <- as.double(weights)
  if (!are_counts && !(is.finite(sum(weights)) && min(weights, 0) == 0)) {
    first <- which(!is.finite(weights) | weights < 0 | weights == max(weights))
    first <- first[order(is.finite(weights[first]) & weights[first] >= 0)][1L]
    bad_input(
      what, " must be finite and not negative, but number ", first, " is ", weights[first],
      ". Correct it, or use 0 for what was not seen."
    )
  }
  weights
}

# The rows that `na.action` drops from columns in which every missing value is NA.
omitted_rows <- function(columns, na.action) {
  frame <- structure(columns, class = "data.frame", row.names = seq_along(columns[[1L]]))
  if (is_string(na.action)) {
    na.action <- get0(na.action, asNamespace("stats"), mode = "function")
  }
  if (!is.function(na.action)) {
    bad_input("`na.action` must be NULL, or a function such as `na.omit`.")
  }
  kept <- tryCatch(na.action(frame), error = function(error) {
    incomplete <- names(columns)[vapply(columns, anyNA, NA)]
    bad_input(
      "`na.action` refused the data, in which ", format_names(incomplete), " have missing values.",
      variables = incomplete
    )
  })
  setdiff(attr(frame, "row.names"), attr(kept, "row.names"))
}

# Omitted rows get weight 0, so that row numbers keep their meaning.
apply_na_action <- function(data, columns, na.action) {
  rows <- omitted_rows(columns, na.action)
  if (length(rows)) {
    data$weights <- data$weights %||% rep(1, length(columns[[1L]]))
    data$omitted <- sum(data$weights[rows[!are_empty_rows(columns, rows)]])
    data$weights[rows] <- 0
  }
  data
}
