#' The patterns of missing values
#'
#' Counts the rows that observe each set of variables. The pattern is *monotone* if, of any two
#' rows, one observes all that the other does, as with dropout. The likelihood then factors with no
#' assumption.
#'
#' @param data A data frame or matrix, with columns of any type: see [closedform_data].
#' @inheritParams closedform_data
#' @param x The result of `missing_patterns()`.
#' @param most The number of patterns to print.
#' @param ... Not used.
#' @return A list with:
#'   * `patterns`, a logical matrix with a row for each pattern, the most frequent first, and
#'     `TRUE` where a variable is observed;
#'   * `counts`, the cases with each pattern;
#'   * `coverage`, the share of cases that observe each pair of variables;
#'   * `monotone`, `TRUE` or `FALSE`.
#'
#'   With sampling weights, `counts` are rows, and the weights give `coverage` and each pattern's
#'   `shares`. `tidy()` has a row for each pattern: the variables that are `missing`, its `n` and
#'   `share`, and whether it observes each variable.
#' @references Little, R. J. A. and Rubin, D. B. (2019). *Statistical Analysis with Missing Data*,
#'   3rd edition. Wiley.
#' @examples
#' missing_patterns(airquality)
#' @export
missing_patterns <- function(data, weights = NULL, variables = NULL) {
  source <- open_data(data, "any", substitute(weights), parent.frame())
  source <- choose_variables(source, variables)
  data <- pattern_data(source)
  variables <- data$variables
  found <- rust(wrap__pattern_summary, data, variables = variables)
  patterns <- matrix(found$observed, ncol = length(variables), dimnames = list(NULL, variables))
  result <- list(
    patterns = patterns, counts = found$counts,
    coverage = `dimnames<-`(found$coverage / sum(found$counts), list(variables, variables)),
    monotone = found$monotone
  )
  if (is_sampled(source)) {
    rows <- rust(wrap__pattern_summary, `[[<-`(data, "weights", as.double(data$weights > 0)))
    both <- group_numbers(as.data.frame(rbind(patterns, matrix(rows$observed, nrow(patterns)))))
    result$counts[both[-seq_len(nrow(patterns))]] <- rows$counts
    result$shares <- found$counts / sum(found$counts)
    result$sampling <- describe_sampled(source)
  }
  `class<-`(result, "missing_patterns")
}

#' @rdname missing_patterns
#' @export
tidy.missing_patterns <- function(x, ...) {
  check_unused(...)
  variables <- colnames(x$patterns)
  own <- list(
    missing = apply(x$patterns, 1L, function(observed) toString(variables[!observed])),
    n = x$counts, share = x[["shares"]] %||% (x$counts / sum(x$counts))
  )
  names(own) <- make.unique(c(variables, names(own)))[-seq_along(variables)]
  new_frame(c(own, as.data.frame(x$patterns)))
}

#' @rdname missing_patterns
#' @export
print.missing_patterns <- function(x, most = 12, ...) {
  check_unused(..., accepts = print_arguments)
  variables <- colnames(x$patterns)
  cat_text(
    count_of(length(x$counts), "pattern"), " in ", count_of(sum(x$counts), "case"), " of ",
    count_of(length(variables), "variable"), if (x$monotone) ", monotone" else ", not monotone"
  )
  lapply(x[["sampling"]], cat_text)
  shown <- utils::head(seq_along(x$counts), most)
  lacking <- vapply(shown, function(i) format_members(variables[!x$patterns[i, ]], 8L), "")
  cases <- format(c("Cases", vapply(x$counts[shown], format_count, "")), justify = "right")
  lines <- paste0(cases, "  ", c("Missing", ifelse(nzchar(lacking), lacking, "(nothing)")))
  writeLines(c("", paste0("  ", shorten(lines, most + 1L, length(x$counts) + 1L))))
  if (length(variables) > 1L && length(x$counts) && min(x$coverage) < 1) {
    pairs <- x$coverage
    diag(pairs) <- NA
    pair <- variables[sort(arrayInd(which.min(pairs), dim(pairs)))]
    share <- format(100 * min(pairs, na.rm = TRUE), digits = 3)
    cat("\n")
    cases <- if (is.null(x[["shares"]])) "cases" else "the weighted cases"
    cat_text("Least coverage: ", share, "% of ", cases, " observe both ", join_words(pair), ".")
  }
  invisible(x)
}
