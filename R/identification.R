# What the data do not identify: the warning that names it, and NA for whatever depends on it.

# A fit that is as likely but differs in all that is not identified, or NULL if there is none.
other_maximum <- function(fit) UseMethod("other_maximum")

#' @export
other_maximum.closedform_fit <- function(fit) { # nolint: object_name_linter.
  joint <- fit[["joint"]]
  if (length(fit[["unidentified"]]) || length(joint[["aliases"]])) {
    other <- rust(wrap__gaussian_other_maximum, joint, fit$unidentified)
    fit$joint$mean[] <- other$mean
    fit$joint$cov[] <- other$cov
    fit$joint$factors <- list(blocks = list(seq_along(other$mean)), parents = list(integer()))
    fit
  }
}

#' @export
other_maximum.closedform_categorical <- function(fit) { # nolint: object_name_linter.
  if (identical(fit[["diagnostic"]], "not_identified")) {
    found <- rust(wrap__table_other_maximum, fit, encode_structure(fit), variables = fit$variables)
    if (!is.null(found)) {
      fit[c("factors", "blocks")] <- list(found$factors, table_blocks(found, fit$levels))
      fit
    }
  }
}

# What `answer` gives for the fit, with NA where another maximum gives something else.
identified <- function(fit, answer, tolerance = 1e-5) {
  values <- answer(fit)
  other <- other_maximum(fit)
  if (is.null(other)) {
    return(values)
  }
  others <- suppressWarnings(answer(other))
  moved <- which(abs(values - others) > tolerance | is.na(others) & !is.na(values))
  if (length(moved)) {
    warn(
      "not_identified", "The answer is NA where the data do not identify it. ",
      describe_unidentified(fit),
      " ", identification_remedy(fit)
    )
  }
  replace(values, moved, NA)
}

warn_unidentified <- function(fit, consequence) {
  causes <- describe_unidentified(fit)
  if (!is.null(causes)) {
    warn(
      "not_identified", causes, " ", consequence, " ", identification_remedy(fit),
      variables = attr(causes, "variables")
    )
  }
}

identification_remedy <- function(fit) {
  if (!is.null(fit[["joint"]][["aliases"]])) {
    paste(
      "To assume that there is no such effect, merge the groups or leave the term out. If a",
      "reference level is at fault, `relevel()` gives the other contrasts."
    )
  } else if (is_table_fit(fit) && !is_graph(fit)) {
    "Merge rare levels, or give a `lattice` that assumes more."
  } else {
    "`lci_fit()` settles it by assuming an independence."
  }
}

# Why a fit is not identified, with any `variables` to blame, or NULL if it is.
describe_unidentified <- function(fit) {
  if (identical(fit[["diagnostic"]], "not_identified")) {
    return("Too few rows observe some variables together.")
  }
  pairs <- fit[["unidentified"]]
  aliases <- lapply(fit[["joint"]][["aliases"]], describe_alias, fit$data)
  if (!length(pairs) && !length(aliases)) {
    return(NULL)
  }
  variables <- fit$data$variables
  apart <- if (length(pairs)) {
    paste0(
      format_names(variables[pairs[1L, ]]), " are never observed together",
      if (nrow(pairs) > 1L) paste(", as is true of", count_of(nrow(pairs) - 1L, "other pair")), "."
    )
  }
  sentences <- c(apart, shorten(unique(unlist(aliases)), 4L))
  blamed <- c(variables[c(t(pairs))], unlist(lapply(aliases, attr, "variables")))
  structure(paste(sentences, collapse = " "), variables = unique(blamed))
}

describe_alias <- function(alias, data) {
  response <- data$variables[alias$variable]
  columns <- which(abs(alias$slopes) > 1e-7 * max(abs(alias$slopes)))
  design <- data[["design"]] %||% data[["regression"]]
  terms <- attr(design$terms, "term.labels")[design$assign[columns]]
  names <- data$variables[columns]
  names[which(!is.na(terms))] <- terms[!is.na(terms)]
  names <- unique(names)
  level <- if (length(names) == 1L) absent_level(design, names, alias, columns)
  rows <- paste0(" in the rows that observe ", format_names(response), ".")
  where <- paste0(" where ", format_names(names), " is ")
  words <- if (length(level)) {
    paste0(format_names(response), " is never observed", where, level, ".")
  } else if (length(columns) == 1L && names %in% data$variables) {
    value <- format(zapsmall(c(1, alias$level / alias$slopes[columns]))[2L])
    paste0(format_names(response), " is observed only", where, value, ".")
  } else if (length(names) == 1L) {
    paste0(format_names(names), " lacks some of its values", rows)
  } else {
    paste0(format_names(names), " are collinear", rows)
  }
  structure(words, variables = c(response, names))
}

# The one level of a factor, in treatment contrasts, at which an alias is not 0.
absent_level <- function(design, term, alias, columns) {
  levels <- design$xlevels[[term]]
  dummies <- match(paste0(term, levels[-1L]), design$names)
  if (length(levels) && !anyNA(dummies)) {
    values <- abs(c(0, alias$slopes[dummies]) - alias$level) > 1e-7
    if (sum(values) == 1L) dQuote(levels[values], FALSE)
  }
}
