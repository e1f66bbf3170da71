#' Simpson's paradox: an association before and after summing over other variables
#'
#' Compares the odds ratio of `response` and `exposure` in the whole data with those in the strata
#' that `over` defines, and says whether summing reverses the association or merely changes it.
#'
#' A stratum's ratio, like the marginal one, has Woolf's interval. The common ratio is Mantel and
#' Haenszel's, with the interval of Robins, Breslow and Greenland. Nothing is added to a zero cell:
#' the ratio is exactly 0 or `Inf`, with the exact conditional interval, or `NA` if a whole row or
#' column is empty. With more than two levels, each level of the response and each of the exposure
#' is compared with the reference levels. All ratios use the same rows, those that observe every
#' variable.
#'
#' Summing leaves an odds ratio as it is if the response is independent of `over` given the
#' exposure, or if the exposure is independent of `over` given the response. Both are tested with
#' [independence_test()]. Breslow and Day's statistic, with Tarone's correction, tests one ratio
#' for all strata. In sparse strata, such as matched sets, it is referred to tables drawn with the
#' same margins and the same total of first cells, which is an exact test: see [closedform_tests].
#'
#' With [sampling weights or a design][closedform_surveys], each log ratio has a design-based error
#' and a \eqn{t} interval, a ratio of 0 or `Inf` has none, and all the tests are Rao and Scott's.
#'
#' @section Verdicts:
#' * `"full reversal"`: every stratum with a ratio is on the other side of 1 from the marginal one.
#' * `"reversal"`: the common ratio is on the other side, though not every stratum is.
#' * `"change"`: there is no reversal, but one of the two ratios exceeds the other by over 10%.
#' * `"strata differ"`: the two are close, but one ratio for all strata is rejected at the level of
#'   the intervals.
#' * `"little change"`: none of these.
#' * `"undefined"`: no stratum has a ratio.
#'
#' A verdict describes the sample, and the intervals show how firm it is. Whether the marginal or
#' the conditional ratio answers a causal question is not something that the counts can tell.
#'
#' @inheritParams independence_test
#' @param response,exposure One categorical variable each.
#' @param over The variables whose combinations are the strata. If left out, each other variable is
#'   tried in turn, but for measurements and identifiers.
#' @param reference Reference levels, named by their variables, as in `c(Admit = "Rejected")`. The
#'   default is the first level that occurs.
#' @param level The confidence level.
#' @param x The result of `simpson()`.
#' @param most The number of strata, or of variables, to print.
#' @param ... Not used.
#' @return A list, which prints and [plots][plot.closedform_simpson], with:
#'   * `marginal` and `common`, the odds ratios: one for each comparison of levels, and so a single
#'     number for two binary variables;
#'   * `conditional`, the ratio in each stratum that has cases: a named vector, or a matrix with a
#'     column for each comparison if there are several;
#'   * `reversed`, whether the marginal and common ratios lie on opposite sides of 1, and the
#'     `verdict`;
#'   * `intervals`, a data frame of all these ratios with their `lower` and `upper` limits, which
#'     `as.data.frame()` also gives, and `tidy()` with the limits as `conf.low` and `conf.high`;
#'   * `tests`, the two tests of collapsibility, named `response` and `exposure`, and
#'     `homogeneity`, the test of one ratio for all strata;
#'   * `n`, the number of cases used, and `omitted`, the number of incomplete ones left out.
#'
#'   With `over` left out, a list whose `ranking` is a data frame with a row for each variable.
#'   Reversals come first, and then the greatest `change`, the factor between the marginal and the
#'   common ratio. Of several comparisons a row shows the one that ranks highest. `skipped` gives
#'   the reason for each variable that could not be used.
#' @references Simpson, E. H. (1951). The interpretation of interaction in contingency tables.
#'   *Journal of the Royal Statistical Society B*, 13, 238--241.
#'
#'   Robins, J., Breslow, N. and Greenland, S. (1986). Estimators of the Mantel-Haenszel variance
#'   consistent in both sparse data and large-strata limiting models. *Biometrics*, 42, 311--323.
#' @examples
#' simpson(UCBAdmissions, "Admit", "Gender", over = "Dept")
#'
#' # Which variable most alters the association of survival with age?
#' simpson(Titanic, "Survived", "Age")
#' @export
simpson <- function(data, response, exposure, over = NULL, weights = NULL, reference = NULL,
                    level = 0.95) {
  check_level(level)
  source <- open_data(data, "categorical", substitute(weights), parent.frame())
  roles <- check_disjoint(list(
    response = pick_variables(response, source$variables, most = 1L),
    exposure = pick_variables(exposure, source$variables, most = 1L),
    over = if (!is.null(over)) pick_variables(over, source$variables)
  ))
  if (is.null(over)) {
    return(scan_strata(source, c(roles$response, roles$exposure), reference, level))
  }
  variables <- unlist(roles, use.names = FALSE)
  data <- categorical_data(source, variables, sets = list(variables, character()))
  data <- if (is_sampled(data)) complete_cases_only(data) else data
  counted <- count_strata(data, list(roles$over))
  table <- list(variables = variables, levels = data$levels, table = counted$tables[[1L]])
  check_complete_cases(sum(table$table), variables)
  design <- odds_design(data$levels[1:2], table$table, reference, level)
  odds <- compare_odds(table$table, design, data)
  tested <- if (is_sampled(data)) data else if (!lacks_inference(data)) table
  result <- new_simpson(odds, table, design, used_cases(odds, data, counted$total), tested)
  `[[<-`(result, "sampling", describe_sampled(data))
}

used_cases <- function(odds, data, total) {
  if (is_sampled(data)) {
    return(list(n = data$sampling$cases, omitted = data$omitted))
  }
  list(n = sum(odds$sizes), omitted = cases_beyond(total, sum(odds$sizes)))
}

most_simpson_cells <- 2e7

# The first two variables of `data` against each set in `overs`, and the `total` of all cases.
count_strata <- function(data, overs) {
  sets <- lapply(position_sets(overs, data$variables), function(over) c(1:2, over))
  sizes <- lengths(data$levels, FALSE)
  check_limit(
    max(vapply(sets, function(set) prod(sizes[set]), 0)), most_simpson_cells,
    "The table of strata is too large", "cells", "Use fewer variables, or merge rare levels."
  )
  margins <- rust(wrap__count_margins, data, c(list(integer()), sets), variables = data$variables)
  list(total = margins[[1L]], tables = margins[-1L])
}

# Which levels to compare. `cells` is a table whose first two dimensions have these `levels`.
odds_design <- function(levels, cells, reference, level) {
  check_reference(reference, names(levels))
  counts <- matrix(.rowSums(cells, prod(lengths(levels)), length(cells) / prod(lengths(levels))),
    nrow = length(levels[[1L]])
  )
  order <- Map(
    reference_first, names(levels), levels, list(rowSums(counts) > 0, colSums(counts) > 0),
    MoreArgs = list(reference = reference)
  )
  labels <- Map(`[`, levels, order)
  contrast <- lapply(labels, function(labels) paste(labels[-1L], "vs", labels[1L]))
  list(
    levels = levels, order = order, tail = (1 - level) / 2, quantile = qnorm((1 + level) / 2),
    level = level, reference = vapply(labels, `[`, "", 1L),
    comparisons = paste0(
      names(levels)[1L], ": ", contrast[[1L]], ", ",
      names(levels)[2L], ": ", rep(contrast[[2L]], each = length(contrast[[1L]]))
    )
  )
}

check_reference <- function(reference, variables) {
  named <- is.vector(reference) && !is.null(names(reference)) && all(lengths(reference) == 1L)
  if (!is.null(reference) && (!named || anyDuplicated(names(reference)))) {
    bad_input(
      "`reference` must give one level for the response, the exposure or both, by name: ",
      "`c(", deparse(as.name(variables[2L]), backtick = TRUE), " = \"level\")`."
    )
  }
  match_names(names(reference), variables, "the response or the exposure")
}

reference_first <- function(variable, levels, occurs, reference) {
  order <- which(occurs)
  if (length(order) < 2L) {
    bad_column(variable, "has only one level among the cases used, and an odds ratio needs two.")
  }
  if (!variable %in% names(reference)) {
    return(order)
  }
  where <- paste("the cases of", format_names(variable))
  first <- match_names(value_levels(reference[[variable]], variable), levels[order], where, "level")
  c(order[first], order[-first])
}

verdicts <- c("full reversal", "reversal", "change", "strata differ", "little change", "undefined")

# The ratios of each comparison, with its `verdict`.
compare_odds <- function(cells, design, data) {
  odds <- rust(wrap__odds_ratios, cells, design)
  odds$homogeneity <- lapply(
    odds$homogeneity, function(own) new_test(own$statistic, own$df, own$reference)
  )
  if (is_sampled(data)) {
    odds <- sampled_odds(odds, cells, design, data)
  } else if (lacks_inference(data)) {
    odds <- untested_odds(odds, data)
  }
  marginal <- odds$marginal$estimate
  common <- odds$common$estimate
  sides <- matrix(side_of_one(odds$conditional$estimate), ncol = length(marginal))
  odds$defined <- colSums(!is.na(sides))
  odds$opposed <- colSums(sides * rep(side_of_one(marginal), each = nrow(sides)) < 0, na.rm = TRUE)
  odds$reversed <- !is.na(common) & side_of_one(marginal) * side_of_one(common) < 0
  odds$change <- ifelse(marginal == common, 1, pmax(marginal / common, common / marginal))
  tests <- odds$homogeneity
  odds$homogeneity <- list(
    statistic = vapply(tests, `[[`, 0, "statistic"), df = vapply(tests, `[[`, 0, "df"),
    p.value = vapply(tests, `[[`, 0, "p_value"), reference = vapply(tests, `[[`, "", "reference")
  )
  holds <- cbind(
    odds$reversed & odds$opposed == odds$defined, odds$reversed, odds$change > 1.1,
    odds$homogeneity$p.value < 2 * design$tail, !is.na(common), TRUE
  )
  odds$verdict <- verdicts[max.col(holds & !is.na(holds), "first")]
  odds
}

# Rounding must not put a ratio of 1 on either side.
side_of_one <- function(ratio) (ratio > 1 + 1e-10) - (ratio < 1 - 1e-10)

# Reversals first, and then by the size of the change.
rank_odds <- function(reversed, change) order(!reversed, -as.double(change))

# `tested` are the data for the tests of collapsibility, if there can be any.
new_simpson <- function(odds, table, design, cases, tested) {
  variables <- table$variables
  over <- variables[-(1:2)]
  codes <- arrayInd(odds$strata, lengths(table$levels[-(1:2)]))
  parts <- lapply(seq_along(over), function(j) table$levels[[j + 2L]][codes[, j]])
  strata <- do.call(paste, c(parts, sep = ", "))
  comparisons <- design$comparisons
  label <- function(values) if (length(comparisons) > 1L) `names<-`(values, comparisons) else values
  conditional <- matrix(
    odds$conditional$estimate, length(strata), dimnames = list(strata, comparisons)
  )
  test <- function(a, given) {
    roles <- list(a = a, b = over, given = given)
    new_independence_test(`[[<-`(strata_test(tested, roles), "omitted", cases$omitted), roles)
  }
  result <- list(
    marginal = label(odds$marginal$estimate),
    conditional = if (ncol(conditional) > 1L) conditional else `names<-`(c(conditional), strata),
    common = label(odds$common$estimate),
    reversed = label(odds$reversed),
    verdict = label(odds$verdict),
    intervals = odds_frame(odds, comparisons, strata),
    tests = if (!is.null(tested)) list(
      response = test(variables[1L], variables[2L]), exposure = test(variables[2L], variables[1L])
    ),
    homogeneity = new_frame(c(list(comparison = comparisons), odds$homogeneity)),
    n = cases$n, omitted = cases$omitted,
    response = variables[1L], exposure = variables[2L], over = over,
    reference = design$reference, level = design$level, comparisons = comparisons,
    change = label(odds$change), opposed = label(odds$opposed),
    sizes = `names<-`(odds$sizes, strata)
  )
  `class<-`(result, "closedform_simpson")
}

odds_frame <- function(odds, comparisons, strata) {
  count <- length(comparisons)
  kinds <- c("marginal", "conditional", "common")
  column <- function(part) {
    c(do.call(rbind, lapply(odds[kinds], function(ratios) matrix(ratios[[part]], ncol = count))))
  }
  new_frame(list(
    comparison = rep(comparisons, each = length(strata) + 2L),
    kind = rep(rep(kinds, c(1L, length(strata), 1L)), count),
    stratum = rep(c(NA, strata, NA), count),
    estimate = column("estimate"), lower = column("lower"), upper = column("upper")
  ))
}
