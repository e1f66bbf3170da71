# Checks of arguments, and small helpers that base R lacks.

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

is_number <- function(x) is.numeric(x) && length(x) == 1L && is.finite(x)

is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    bad_input("`", name, "` must be TRUE or FALSE.")
  }
}

check_count <- function(x, least = 1, name = deparse(substitute(x))) {
  if (!is_number(x) || x != round(x) || x < least) {
    bad_input("`", name, "` must be a whole number, ", least, " or more.")
  }
}

check_level <- function(x, name = deparse(substitute(x))) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    bad_input("`", name, "` must be a number between 0 and 1.")
  }
}

# A method calls this with its `...`, so that no argument is swallowed. It `accepts` those that
# other packages give to every method of its generic. Those `implied` are accepted with
# the value that asks for what it does anyway.
check_unused <- function(..., accepts = NULL, implied = NULL) {
  names <- if (...length()) without(...names() %||% character(...length()), accepts)
  for (name in if (length(names)) intersect(names(implied), names)) {
    if (identical(...elt(match(name, ...names())), implied[[name]])) {
      names <- without(names, name)
    }
  }
  if (!length(names)) {
    return()
  }
  known <- without(names(formals(sys.function(sys.parent())))[-1L], "...")
  named <- names[nzchar(names)]
  bad_input(
    "This method has no use for ",
    if (length(named)) format_names(named, "or") else "an argument that has no name", ". ",
    if ("data" %in% names && "newdata" %in% known) {
      "The rows are given as `newdata`, not as `data`."
    } else {
      paste0("It takes ", if (length(known)) format_names(known) else "no other argument", ".")
    }
  )
}

# What `print()` of a list passes on to the method of each element.
print_arguments <- c(names(formals(print.default)), "useS4", "row.names")

# What `data.frame()` passes to the method of each of its parts.
frame_arguments <- c("row.names", "optional", "stringsAsFactors")

# As `match.arg()`: the whole of `choices` stands for its first, and a choice may be abbreviated.
match_choice <- function(x, choices, name = deparse(substitute(x))) {
  if (identical(x, choices[1L]) || identical(x, choices)) {
    return(choices[1L])
  }
  chosen <- if (is_string(x)) pmatch(x, choices) else NA
  if (is.na(chosen)) {
    bad_input("`", name, "` must be ", join_words(dQuote(choices, FALSE), "or"), ".")
  }
  choices[chosen]
}

# The positions of `wanted` among `known`, or an error that suggests the nearest name.
match_names <- function(wanted, known, where = "the data", what = "variable") {
  positions <- match(wanted, known)
  if (anyNA(positions)) {
    unknown <- unique(wanted[is.na(positions)])
    nearest <- nearest_name(as.character(unknown[1L]), as.character(known))
    bad_input(
      "There is no ", what, " ", format_names(unknown, "or"), " in ", where, ". ",
      if (what == "variable" && identical(unknown, "Freq")) {
        "A column `Freq` is taken for the counts, unless you pass `weights = 1`."
      } else if (length(nearest)) {
        paste0("Did you mean ", format_names(nearest), "?")
      } else if (length(known)) {
        paste0("Choose from ", format_names(known), ".")
      },
      variables = unknown
    )
  }
  positions
}

nearest_name <- function(name, known) {
  known <- known[!is.na(known) & is_readable(known)]
  if (is.na(name) || !is_readable(name) || !length(known)) {
    return(NULL)
  }
  # The distance costs the product of the lengths, and a name's start is enough to know it by.
  name <- substr(fold_case(name), 1L, 100L)
  folded <- substr(fold_case(known), 1L, 100L)
  distance <- utils::adist(name, folded)[1L, ]
  near <- distance <= nchar(name) / 2 | nchar(name) > 2L & grepl(name, folded, fixed = TRUE)
  known[near][which.min(distance[near])]
}

most_values <- 1e9

check_limit <- function(size, limit, what, unit, remedy, variables = NULL) {
  if (!isTRUE(size <= limit)) {
    abort(
      "too_large", what, ": ", format_count(size), " ", unit, ", and the limit is ",
      format_count(limit), ". ", remedy, " See `?closedform_limits`.",
      variables = variables
    )
  }
}
