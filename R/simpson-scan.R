# `simpson()` with `over` left out: each other variable in turn.

scan_strata <- function(source, pair, reference, level) {
  readable <- read_candidates(source, pair)
  data <- readable$data
  candidates <- data$variables[-(1:2)]
  counted <- count_strata(data, c(list(character()), as.list(candidates)))
  check_complete_cases(sum(counted$tables[[1L]]), pair)
  design <- odds_design(data$levels[1:2], counted$tables[[1L]], reference, level)
  of_candidate <- function(name, cells) {
    if (!is_sampled(data)) {
      return(scan_row(cells, design, data, counted$total))
    }
    own <- complete_cases_only(keep_variables(data, c(pair, name)))
    own$omitted <- data$sampling$cases - own$sampling$cases
    scan_row(count_strata(own, list(name))$tables[[1L]], design, own)
  }
  rows <- Map(of_candidate, candidates, counted$tables[-1L])
  column <- function(name) unlist(lapply(rows, `[[`, name), use.names = FALSE)
  ranking <- c(list(variable = candidates), sapply(names(rows[[1L]]), column, simplify = FALSE))
  ranking <- new_frame(lapply(ranking, `[`, rank_odds(ranking$reversed, ranking$change)))
  result <- list(
    ranking = ranking, skipped = readable$skipped, response = pair[1L], exposure = pair[2L],
    reference = design$reference, level = level, comparisons = design$comparisons
  )
  result$sampling <- describe_sampled(data)
  `class<-`(result, "closedform_simpson_scan")
}

# The `data` of `pair` and of each other variable that is categorical, and why any was `skipped`.
read_candidates <- function(source, pair) {
  read <- function(others) {
    sets <- c(list(character(), pair), lapply(others, function(other) c(pair, other)))
    categorical_data(source, c(pair, others), named = pair, sets = sets)
  }
  others <- setdiff(offered_variables(source), pair)
  skipped <- character()
  data <- tryCatch(read(others), closedform_bad_input = function(error) NULL)
  if (is.null(data)) {
    # A fault in the pair itself, or in the counts, is no reason to skip another variable.
    read(character())
    fault <- function(other) {
      tryCatch(
        {
          categorical_data(source, c(pair[1L], other), named = pair, sets = list(other))
          NA_character_
        },
        closedform_bad_input = conditionMessage
      )
    }
    skipped <- vapply(others, fault, "")
    skipped <- skipped[!is.na(skipped)]
    data <- read(setdiff(others, names(skipped)))
  }
  if (length(data$variables) == 2L) {
    bad_input(
      "The data have no categorical variable to sum over, besides ", format_names(pair), ". ",
      if (length(skipped)) skipped[[1L]] else "Add one, or use `independence_test()`."
    )
  }
  list(data = data, skipped = skipped)
}

scan_row <- function(cells, design, data, total = NULL) {
  odds <- compare_odds(cells, design, data)
  top <- if (length(odds$change) > 1L) rank_odds(odds$reversed, odds$change)[1L] else 1L
  ratios <- list(
    comparison = design$comparisons[top], marginal = odds$marginal$estimate[top],
    common = odds$common$estimate[top], lower = odds$common$lower[top],
    upper = odds$common$upper[top], change = as.double(odds$change[top]),
    reversed = odds$reversed[top], verdict = odds$verdict[top]
  )
  c(ratios, used_cases(odds, data, total))
}
