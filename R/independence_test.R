#' Test a conditional independence
#'
#' Tests whether `a` and `b` are independent given `given`, among the rows that observe them all.
#'
#' @section Categorical data:
#' Each combination of the `given` variables that occurs is a stratum, with a two-way table of `a`
#' by `b`. The likelihood ratio statistic \eqn{G^2} and Pearson's \eqn{X^2} are summed over the
#' strata. So are the degrees of freedom, \eqn{(r - 1)(c - 1)} for the \eqn{r} rows and \eqn{c}
#' columns of a stratum that are not empty. By default \eqn{\chi^2} gives the p-value only where it
#' is accurate, and otherwise tables are drawn with the observed margins in every stratum: see
#' [closedform_tests]. That is the exact test, which is valid however sparse the data are.
#'
#' `method = "monte-carlo"` always draws them, and follows [set.seed()]. If \eqn{k} of \eqn{B}
#' tables have a statistic as large as the observed one, ties included, the p-value is \eqn{(k + 1)
#' / (B + 1)}. `method = "asymptotic"` always takes \eqn{\chi^2}, which can be far off, and gives
#' `NA` with fewer cases than cells of positive fit.
#'
#' With sampling weights or a design, the `statistic` is Rao and Scott's \eqn{F} for \eqn{X^2}, and
#' a correlation has a design-based error: see [closedform_surveys].
#'
#' @section Numeric data:
#' The partial correlation \eqn{r} of `a` and `b` given \eqn{q} variables has
#' \eqn{t = r \sqrt{(n - 2 - q) / (1 - r^2)}}{t = r sqrt((n - 2 - q) / (1 - r^2))} on
#' \eqn{n - 2 - q} degrees of freedom. The test is exact for normal data. The interval comes from
#' Fisher's transformation.
#'
#' @param data A table, or a data frame of cases or of counts: see [closedform_data].
#' @param a,b,given Variables: names, positions or a formula such as `~ A + B`. Several categorical
#'   variables in `a` or `b` are taken jointly. `given` may be empty.
#' @param method For categorical data, how to find the p-value.
#' @inheritParams closedform_data
#' @param replicates The number of tables for the Monte Carlo method, which giving it implies.
#' @param family `"categorical"` or `"gaussian"`. By default the data are Gaussian if all the
#'   variables are numeric, unless all are codes: whole numbers with at most 10 values, and at
#'   least two cases for each. The result names the test that was used.
#' @param level The confidence level for a partial correlation.
#' @param x The result of `independence_test()`.
#' @param ... Passed to the `htest` method.
#' @return An `htest`, with the number of cases used in `n` and the number of incomplete ones left
#'   out in `omitted`. For categorical data its `statistic` and `p.value` are those of \eqn{G^2}.
#'   `pearson` holds the same two for \eqn{X^2}, and `strata` is a data frame with each stratum's
#'   levels, `n`, `G2`, `X2`, `df` and `p.value`. That is from \eqn{\chi^2}, and is `NA` where this
#'   is not accurate: test that stratum on its own. `reference` names the distribution that was
#'   used.
#' @references Kreiner, S. (1987). Analysis of multidimensional contingency tables by exact
#'   conditional tests: techniques and strategies. *Scandinavian Journal of Statistics*, 14,
#'   97--112.
#'
#'   Patefield, W. M. (1981). Algorithm AS 159: an efficient method of generating random R x C
#'   tables with given row and column totals. *Applied Statistics*, 30, 91--97.
#' @examples
#' test <- independence_test(UCBAdmissions, "Admit", "Gender", given = "Dept")
#' test
#' test$strata
#'
#' set.seed(1)
#' independence_test(mtcars, "cyl", "gear", given = "am", method = "monte-carlo")
#'
#' independence_test(airquality, "Ozone", "Solar.R", given = c("Wind", "Temp"))
#' @export
independence_test <- function(data, a, b, given = NULL,
                              method = c("calibrated", "asymptotic", "monte-carlo"),
                              weights = NULL, replicates = 9999, family = NULL, level = 0.95) {
  if (missing(method) && !missing(replicates)) {
    method <- "monte-carlo"
  }
  method <- match_choice(method, c("calibrated", "asymptotic", "monte-carlo"))
  check_count(replicates)
  check_level(level)
  if (!is.null(family)) {
    family <- match_choice(family, c("categorical", "gaussian"))
  }
  weights <- substitute(weights)
  pick_roles <- function(source) {
    check_disjoint(list(
      a = pick_variables(a, source$variables),
      b = pick_variables(b, source$variables),
      given = pick_variables(given, source$variables, least = 0L)
    ))
  }
  source <- open_data(data, family %||% container_family(data), weights, parent.frame())
  roles <- pick_roles(source)
  if (is.null(family)) {
    family <- column_family(source, unlist(roles, use.names = FALSE))
    # Only now is it known that a column `Freq` holds counts.
    if (all(family == "categorical", "Freq" %in% source$variables)) {
      source <- open_data(data, family, weights, parent.frame())
      roles <- pick_roles(source)
    }
  }
  if (is_sampled(source) && method != "calibrated") {
    bad_input(
      "A sample with weights or a design has one test. Leave out `method` and `replicates`."
    )
  }
  variables <- unlist(roles, use.names = FALSE)
  test <- if (family == "gaussian") {
    correlation_test(source, roles, method, level)
  } else {
    data <- categorical_data(source, variables, sets = list(variables, character()))
    strata_test(data, roles, method, replicates)
  }
  new_independence_test(test, roles)
}

new_independence_test <- function(test, roles) {
  test$data.name <- paste0(format_roles(roles), " (", format_cases(test$n, test$omitted), ")")
  `class<-`(test, c("closedform_independence_test", "htest"))
}

format_roles <- function(roles) {
  paste0(
    format_members(roles$a, 6L), " and ", format_members(roles$b, 6L),
    if (length(roles$given)) " given ", format_members(roles$given, 6L)
  )
}

# The family by which to open the data. An array may be a table, unless its entries cannot be
# counts.
container_family <- function(data) {
  if (missing(data) || !is.array(data)) {
    return("gaussian")
  }
  is_plain <- all(is.matrix(data), is.numeric(data), !nzchar(names(dimnames(data))))
  is_cases <- is_plain && !inherits(data, c("table", "ftable")) &&
    !isTRUE(all(data >= 0 & data == round(data)))
  if (is_cases) "gaussian" else "categorical"
}

column_family <- function(source, variables) {
  if (holds_covariances(source)) {
    return("gaussian")
  }
  numbers <- if (is.null(source[["table"]])) measurable_columns(source, variables)
  if (!length(numbers)) {
    return("categorical")
  }
  has_counts <- any(is_counted(source), "Freq" %in% without(source$variables, variables))
  codes <- are_codes(source, numbers, if (has_counts) Inf else source$size)
  others <- without(variables, numbers)
  if (all(codes)) {
    return("categorical")
  }
  if (length(others)) {
    check_one_kind(source, numbers[!codes], others)
    return("categorical")
  }
  if (isTRUE(source[["labelled"]]) && all(source$variables %in% number_columns(source))) {
    check_symmetric(source)
    check_cross_table(source, source$variables)
  }
  "gaussian"
}

check_one_kind <- function(source, numbers, others) {
  if (source$size <= 30 && !is_counted(source) && count_cells(source, others)$most == 1) {
    check_cross_table(source, without(number_columns(source), literal_columns(source)))
  }
  fractional <- numbers[!profile_numbers(source, numbers)$whole]
  if (length(fractional)) {
    # A mistake in reading the others is the likelier cause.
    categorical_data(`[[<-`(source, "counted", TRUE), others)
    bad_input(
      "The test takes measurements or categories, but not both, as with ",
      format_names(c(fractional[1L], others[1L])), ". Group the measurements with ",
      "`cut()`, or code the categories as 0/1 columns.",
      variables = fractional
    )
  }
}

# Those of `variables` that are numbers or durations, and are not labelled throughout.
measurable_columns <- function(source, variables) {
  is_measurable <- function(x, name) {
    is_duration(x) || is.numeric(x) && !(is.object(x) && are_categories(`names<-`(list(x), name)))
  }
  columns <- typed_columns(source)[variables]
  if (is.null(columns)) variables else variables[unlist(Map(is_measurable, columns, variables))]
}

correlation_test <- function(source, roles, method, level) {
  if (length(roles$a) > 1L || length(roles$b) > 1L) {
    bad_input("A partial correlation is of two variables. Give one each as `a` and `b`.")
  }
  variables <- unlist(roles, use.names = FALSE)
  if (method == "monte-carlo") {
    bad_input(
      "The Monte Carlo test is for categorical data, and ", format_names(variables), " are ",
      "measurements, whose t test is exact as it is. Leave out `method` and `replicates`, or ",
      "make them factors."
    )
  }
  data <- numeric_data(source, variables, named = variables)
  require_inference(data)
  name <- if (length(roles$given)) "partial correlation" else "correlation"
  found <- if (is_sampled(data)) design_correlation(data, level) else exact_correlation(data, level)
  list(
    statistic = c(t = found$statistic), parameter = c(df = found$df),
    p.value = 2 * pt(-abs(found$statistic), found$df), estimate = `names<-`(found$estimate, name),
    null.value = `names<-`(0, name), alternative = "two.sided",
    conf.int = structure(found$limits, conf.level = level), method = paste("Test of zero", name),
    n = found$n, omitted = found$omitted, sampling = describe_sampled(data)
  )
}

# Of the first two variables, given the others.
exact_correlation <- function(data, level) {
  found <- rust(wrap__test_correlation, data, variables = data$variables)
  df <- found$n - length(data$variables)
  z <- asinh(found$slope)
  reach <- if (df > 1) qnorm((1 + level) / 2) / sqrt(df - 1) else Inf
  limits <- tanh(z + c(-reach, reach))
  c(found, list(statistic = found$slope * sqrt(df), df = df, estimate = tanh(z), limits = limits))
}

design_correlation <- function(data, level) {
  table <- sampled_correlation(data, 1:2)
  used <- attr(table, "data")
  c(
    table, list(limits = c(confidence_limits(table, level)), n = used$sampling$cases),
    used["omitted"]
  )
}

strata_test <- function(data, roles, method = "calibrated", replicates = NULL) {
  require_inference(data)
  if (is_sampled(data)) {
    data <- complete_cases_only(data)
    method <- "design"
  }
  found <- rust(
    wrap__test_strata, data, position_sets(roles, data$variables), method == "calibrated",
    replicates, if (method == "monte-carlo") draw_seed(),
    variables = data$variables
  )
  strata <- found$strata
  sums <- lapply(strata, sum)
  check_complete_cases(sums$n, data$variables)
  test <- switch(method,
    calibrated = calibrated_sums(sums, found$reference),
    design = list(p_values = c(NA_real_, NA_real_)),
    asymptotic = list(
      p_values = asymptotic_p(c(sums$deviance, sums$pearson), sums), reference = symbol("chi2")
    ),
    list(p_values = found$exact, reference = count_of(replicates, "random table"))
  )
  p_values <- test$p_values
  own <- asymptotic_p(strata$deviance, strata)
  by_stratum <- list(
    n = strata$n, G2 = strata$deviance, X2 = strata$pearson, df = strata$df,
    p.value = replace(own, method != "asymptotic" & !strata$is_filled & strata$df > 0, NA)
  )
  labels <- found$codes
  for (j in seq_along(labels)) {
    labels[[j]] <- new_factor(labels[[j]], data$levels[[match(roles$given[j], data$variables)]])
  }
  names(labels) <- make.unique(c(names(by_stratum), roles$given))[-seq_along(by_stratum)]
  result <- list(
    statistic = c(`G-squared` = sums$deviance), parameter = c(df = sums$df),
    p.value = p_values[[1L]],
    method = paste0(
      "Likelihood ratio test of ", if (length(roles$given)) "conditional ", "independence",
      if (!is.na(p_values[[1L]])) paste(", with a p-value from", test$reference)
    ),
    reference = test$reference,
    pearson = list(statistic = c(`X-squared` = sums$pearson), p.value = p_values[[2L]]),
    strata = new_frame(c(labels, by_stratum)),
    sparse = method == "asymptotic" && sums$n < 5 * sums$cells,
    n = sums$n,
    omitted = cases_beyond(found$total, sums$n)
  )
  result$sampling <- describe_sampled(data)
  if (method == "design") with_design_test(result, data, roles) else result
}

# As `svychisq()` gives it: Pearson's statistic, corrected and referred to F.
with_design_test <- function(result, data, roles) {
  test <- sampled_strata_test(data, roles, pearson = TRUE)
  if (is.na(test$p_value)) {
    abort("no_variance", test$reference, variables = data$variables)
  }
  df <- test[["ratio_df"]] %||% c(0, 0)
  result[c("statistic", "parameter", "p.value", "reference", "n", "omitted")] <- list(
    c(F = test[["ratio"]] %||% 0), c(ndf = df[1L], ddf = df[2L]), test$p_value, "Rao and Scott's F",
    data$sampling$cases, data$omitted
  )
  result$method <- sub("Likelihood ratio", "Rao and Scott's", result$method, fixed = TRUE)
  result$pearson$p.value <- test$p_value
  result$strata$p.value <- NA_real_
  result
}

calibrated_sums <- function(sums, reference) {
  test <- new_test(sums$deviance, sums$df, reference)
  reference$draws <- reference[["pearson"]]
  p_values <- c(test$p_value, new_test(sums$pearson, sums$df, reference)$p_value)
  if (reference$kind == "too slow") {
    test$reference <- "Simulation would be slow. To wait for it, give `replicates = 99`."
  }
  list(p_values = p_values, reference = test$reference)
}

# `tables` has the `n`, `df` and `cells` of positive fit behind each statistic.
asymptotic_p <- function(statistic, tables) {
  replace(chi_squared_p(statistic, tables$df), tables$n < tables$cells & tables$df > 0, NA)
}

# Fractional weights that are summed in two orders differ by rounding.
cases_beyond <- function(total, used) if (total - used > 1e-11 * total) total - used else 0

check_complete_cases <- function(cases, variables) {
  if (cases == 0) {
    bad_input(
      "No case observes all of ", format_names(variables), ". Use fewer variables.",
      variables = variables
    )
  }
}

#' @rdname independence_test
#' @export
print.closedform_independence_test <- function(x, ...) {
  check_unused(..., accepts = print_arguments)
  NextMethod()
  if (!is.null(x[["sampling"]])) {
    cat_text(x$sampling)
  } else if (is.na(x$p.value)) {
    remedy <- if (x$sparse) "Leave out `method`." else x$reference
    cat_text("The table is too sparse for a ", symbol("chi2"), " p-value. ", remedy)
  } else if (!is.null(x[["pearson"]])) {
    cat_text(
      "Pearson's X-squared = ", format_number(x$pearson$statistic), ", ",
      format_p(x$pearson$p.value)
    )
    if (x$sparse) {
      cat_text("Cells average under 5 cases, so these may be far off. Leave out `method`.")
    }
  }
  invisible(x)
}
