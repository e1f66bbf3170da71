format_ratio <- function(ratio) {
  text <- sub("[.]$", "", trimws(formatC(ratio, digits = 3L, format = "fg", flag = "#")))
  replace(text, ratio %in% 0, "0")
}

format_interval <- function(lower, upper) {
  ifelse(is.na(lower), "", paste(format_ratio(lower), "to", format_ratio(upper)))
}

interval_title <- function(level) paste0(format(100 * level), "% interval")

# The marginal ratio, those of the `most` largest strata, and the common ratio, with a `label` each.
comparison_rows <- function(x, comparison, most) {
  count <- length(x$sizes)
  strata <- sort(utils::head(order(-x$sizes), most))
  rows <- x$intervals[(comparison - 1L) * (count + 2L) + c(1L, strata + 1L, count + 2L), ]
  rows$label <- c("Marginal", names(x$sizes)[strata], "Common")
  rows
}

format_verdict <- function(x, comparison) {
  rows <- comparison_rows(x, comparison, 0L)
  ratios <- format_ratio(rows$estimate)
  defined <- sum(!is.na(as.matrix(x$conditional)[, comparison]))
  both <- paste0("The odds ratio is ", ratios[1L], " overall and ", ratios[2L], " within strata")
  opposed <- paste0(x$opposed[[comparison]], " of ", count_of(defined, "stratum", "strata"))
  uncertain <- x$reversed[[comparison]] && any(rows$lower < 1 & rows$upper > 1, na.rm = TRUE)
  paste0(
    switch(x$verdict[[comparison]],
      "full reversal" = paste0("Reversal in every stratum. ", both, "."),
      "reversal" = paste0("Reversal. ", both, ", and it is reversed in ", opposed, "."),
      "change" = paste0("A change, but no reversal. ", both, "."),
      "strata differ" = paste0("No reversal on average, but the strata differ. ", both, "."),
      "little change" = paste0("No reversal, and little change. ", both, "."),
      "undefined" = "No verdict. Every stratum has an empty row or column, and so no odds ratio."
    ),
    if (uncertain) " An interval includes 1, so the reversal may be chance."
  )
}

cat_comparison <- function(x, comparison, most) {
  rows <- comparison_rows(x, comparison, most)
  cat("\n")
  cat_text(x$comparisons[comparison])
  columns <- list(
    paste0(ifelse(rows$kind == "conditional", "  ", ""), rows$label),
    format_ratio(rows$estimate), format_interval(rows$lower, rows$upper)
  )
  cat_columns(`names<-`(columns, c("", "Odds ratio", interval_title(x$level))))
  if (length(x$sizes) > most) {
    cat_text(
      "Shown: the ", most, " largest of ", format_count(length(x$sizes)), " strata.", label = "  "
    )
  }
  cat_text(format_verdict(x, comparison))
  test <- x$homogeneity[comparison, ]
  if (isTRUE(test$df > 0)) {
    statistic <- symbol(if (grepl("Scott", test$reference, fixed = TRUE)) "g2" else "x2")
    cat_text(
      "One ratio for all strata: ",
      format_test(paste(statistic, "="), c(test, p_value = test$p.value))
    )
  }
}

#' @rdname simpson
#' @export
print.closedform_simpson <- function(x, most = 12, ...) {
  check_unused(..., accepts = print_arguments)
  check_count(most)
  cat_text("Odds ratios of ", x$response, " by ", x$exposure, ", over ", format_members(x$over))
  cat_text(format_cases(x$n, x$omitted))
  lapply(x[["sampling"]], cat_text)
  shown <- sort(utils::head(rank_odds(x$reversed, x$change), 4L))
  for (comparison in shown) {
    cat_comparison(x, comparison, most)
  }
  if (length(x$comparisons) > length(shown)) {
    cat("\n")
    cat_text(
      "These changed most of ", format_count(length(x$comparisons)), " comparisons, with ",
      count_of(sum(x$reversed), "reversal"), " in all. The rest are in `$intervals`."
    )
  }
  if (length(x$tests)) {
    cat_collapsibility(x)
  }
  invisible(x)
}

cat_collapsibility <- function(x) {
  cat("\nSumming is safe if either of these holds:\n")
  pair <- c(x$response, x$exposure)
  for (i in 1:2) {
    test <- x$tests[[i]]
    statement <- format_statement(list(parts = list(pair[i], x$over), given = pair[-i]), 6L)
    result <- if (test$parameter[[1L]] == 0) {
      "cannot be tested, on 0 df"
    } else if (length(test$parameter) > 1L) {
      paste(format_p(test$p.value), "by", test$reference)
    } else {
      format_g2(c(test, df = unname(test$parameter), p_value = test$p.value))
    }
    cat_field("  ", c(strsplit(paste0(statement, ":"), " ", fixed = TRUE)[[1L]], result))
  }
}

#' @rdname simpson
#' @export
print.closedform_simpson_scan <- function(x, most = 12, ...) {
  check_unused(..., accepts = print_arguments)
  check_count(most)
  rows <- utils::head(x$ranking, most)
  cat_text("Odds ratios of ", x$response, " by ", x$exposure, ", over each other variable")
  several <- length(x$comparisons) > 1L
  cat_text(if (several) "The comparison that changes most is in `$ranking`." else x$comparisons)
  columns <- list(
    Over = rows$variable, Verdict = rows$verdict, Marginal = format_ratio(rows$marginal),
    Common = format_ratio(rows$common), interval = format_interval(rows$lower, rows$upper)
  )
  names(columns)[5L] <- interval_title(x$level)
  lapply(x[["sampling"]], cat_text)
  same_cases <- diff(range(x$ranking$omitted)) == 0
  if (same_cases) {
    cat_text(format_cases(rows$n[1L], rows$omitted[1L]))
  } else {
    columns$Used <- vapply(rows$n, format_count, "")
    columns$`Left out` <- vapply(rows$omitted, format_count, "")
  }
  cat("\n")
  cat_columns(columns, left = 2L, total = nrow(x$ranking))
  if (length(x$skipped)) {
    cat("\n")
    cat_text("Not tried: ", format_members(names(x$skipped), 8L), ". `$skipped` says why.")
  }
  invisible(x)
}

#' @export
as.data.frame.closedform_simpson <- function(x, ...) {
  check_unused(..., accepts = frame_arguments)
  x$intervals
}

#' @export
as.data.frame.closedform_simpson_scan <- function(x, ...) {
  check_unused(..., accepts = frame_arguments)
  x$ranking
}

#' @export
tidy.closedform_simpson <- function(x, ...) {
  check_unused(..., implied = list(conf.int = TRUE))
  with_tidy_limits(x$intervals)
}

#' @export
tidy.closedform_simpson_scan <- function(x, ...) {
  check_unused(..., implied = list(conf.int = TRUE))
  with_tidy_limits(x$ranking)
}

with_tidy_limits <- function(frame) {
  `names<-`(
    frame,
    replace(names(frame), match(c("lower", "upper"), names(frame)), c("conf.low", "conf.high"))
  )
}
