#' How p-values are found
#'
#' A likelihood ratio \eqn{G^2} is referred to \eqn{\chi^2} only where that is accurate. In sparse
#' tables, and with many variables or few rows, it is far from accurate, and the statistic is
#' referred to its own null distribution instead. The statistic and its degrees of freedom are the
#' same either way, and each print names the reference that it used.
#'
#' | Reference | Used for |
#' |---|---|
#' | \eqn{\chi^2} | Any test whose statistic has a mean within 0.06 standard deviations of its df |
#' | Simulated data | Sparse tables, and normal data that are both few and incomplete |
#' | Corrected \eqn{\chi^2} | Other normal and mixed data, and tables that are nearly well filled |
#' | \eqn{t} | One edge of a decomposable normal model of complete data, where it is exact |
#'
#' Sampling weights, designs and clusters have [Rao and Scott's tests][closedform_surveys] instead.
#'
#' @section Simulated data:
#' A decomposable model's complete tables are drawn with the observed margins, so the test is exact.
#' Other data are drawn from the smaller fit, with their observed patterns of missing values, and
#' both models are refitted. In a table, a row also keeps its levels of the complete variables that
#' best predict its pattern. Otherwise the patterns are taken to be independent of the values.
#'
#' There are 30 to 2,000 draws at first, as their cost allows, and up to 4,000 if those leave the
#' verdict in doubt. With 500 or more, the p-value is the share that are as large as the observed
#' statistic, which counts as one of them. With fewer, or beyond the largest, it comes from the mean
#' and variance of their fourth roots, and allows for the error in those. So a p-value near 0.05 has
#' a simulation error of 0.003 to 0.01, which `replicates` can lower. The draws have a seed of their
#' own: a p-value is the same every time, and R's random numbers are not touched.
#'
#' If even 30 draws would take more than a few seconds, the p-value is `NA`. Give `replicates` to
#' [anova()][closedform_anova] to wait for one.
#'
#' @section Corrected chi-squared:
#' Between closed forms, a normal likelihood ratio is a product of independent betas. The reference
#' is the shifted and scaled \eqn{\chi^2} with the same first three cumulants, which extends
#' Bartlett's correction. For other graphs, and a few missing values, each edge is taken as such a
#' beta. Mixed models add the cumulants of their discrete part. The test of fit of a complete table
#' whose cells are all moderately full takes a scaled \eqn{\chi^2}, as in Williams's correction.
#'
#' @section Measured levels:
#' The project's `docs/calibration.md` gives each test's level and each interval's coverage, over a
#' grid of sizes, sparsity, skew and missingness. Tests of normal data assume normality, and no test
#' allows for a search that chose the model on the same data.
#' @references Eriksen, P. S. (1996). Tests in covariance selection models. *Scandinavian Journal of
#'   Statistics*, 23, 275--284.
#'
#'   Kreiner, S. (1987). Analysis of multidimensional contingency tables by exact conditional
#'   tests: techniques and strategies. *Scandinavian Journal of Statistics*, 14, 97--112.
#'
#'   Porteous, B. T. (1989). Stochastic inequalities relating a class of log-likelihood ratio
#'   statistics to their asymptotic chi-squared distribution. *Annals of Statistics*, 17,
#'   1723--1734.
#' @examples
#' # 32 cars are too few for 18 cells.
#' cars <- lapply(mtcars[c("cyl", "gear", "am")], factor)
#' decomposable_mle(~ cyl * am + gear * am, as.data.frame(cars))
#' @name closedform_tests
NULL

# A test, from the core's `reference` for its statistic. `reference` becomes the name of the
# distribution or, where `p_value` is NA, the reason why.
new_test <- function(statistic, df, reference = list(kind = "chi-squared")) {
  draws <- reference[["draws"]]
  kind <- if (reference$kind == "simulated" && length(draws) < 19L) "no fits" else reference$kind
  if (kind == "cumulants" && !isTRUE(all(reference$cumulants > 0))) {
    kind <- "no fits"
  }
  p_value <- switch(kind,
    "chi-squared" = chi_squared_p(statistic, df),
    cumulants = cumulants_p(statistic, reference$cumulants),
    simulated = simulated_p(statistic, draws),
    NA_real_
  )
  words <- switch(kind,
    "chi-squared" = symbol("chi2"),
    cumulants = paste("corrected", symbol("chi2")),
    simulated = count_of(length(draws), "simulation"),
    no_test[[kind]]
  )
  list(statistic = statistic, df = df, p_value = p_value, reference = words)
}

no_test <- c(
  "too slow" = paste(
    "Chi-squared is not accurate here, and simulation would be slow. To wait for it, give",
    "`replicates = 99` to `anova()`, or test single terms with `add1()`."
  ),
  "too sparse" = paste(
    "The table is too sparse to test the model as a whole. Test single terms with `add1()`."
  ),
  fractional = paste(
    "Chi-squared is not accurate here, and fractional counts cannot be simulated. Round them, or",
    "merge rare levels."
  ),
  "no fits" = "The data are too few to simulate the test. Use fewer variables."
)

# With df 0 there is nothing to reject.
chi_squared_p <- function(statistic, df) {
  p <- pchisq(statistic, df, lower.tail = FALSE)
  p[df <= 0] <- 1
  p
}

# From the shifted and scaled chi-squared with these three cumulants.
cumulants_p <- function(statistic, cumulants) {
  scale <- cumulants[3L] / (4 * cumulants[2L])
  df <- cumulants[2L] / (2 * scale^2)
  pchisq(df + (statistic - cumulants[1L]) / scale, df, lower.tail = FALSE)
}

simulated_p <- function(statistic, draws) {
  count <- length(draws)
  # Tied tables sum the same terms in another order.
  extreme <- sum(draws >= statistic - 1e-6 - 1e-9 * statistic)
  share <- (extreme + 1) / (count + 1)
  if (count >= 500L && extreme > 0L || length(unique(round(draws, 5L))) < 25L) {
    return(share)
  }
  # Fourth roots of a chi-squared are nearly normal, even on 1 df (Hawkins and Wixley 1986).
  roots <- sign(draws) * abs(draws)^(1 / 4)
  distance <- (statistic^(1 / 4) - mean(roots)) / (sd(roots) * sqrt(1 + 1 / count))
  min(pt(distance, count - 1, lower.tail = FALSE), if (count >= 500L) share)
}

check_replicates <- function(replicates, data) {
  require_inference(data)
  if (!is.null(replicates)) {
    check_count(replicates, 19)
    if (is_empirical(data)) {
      bad_input("A test that allows for the sampling simulates nothing. Leave out `replicates`.")
    }
  }
}

# The test of the fit `small` within `large`, or within the saturated model if that is NULL. `found`
# has the `statistic` and its `df`. `tests` are made at once, and share the work.
likelihood_ratio_test <- function(small, large, found, replicates = NULL, tests = 1,
                                  unasked = FALSE) {
  if (lacks_inference(small$data)) {
    return(c(found[c("statistic", "df")], p_value = NA_real_, reference = ""))
  }
  if (found$df <= 0 && (found$statistic < 1e-6 || is_empirical(small$data))) {
    return(new_test(found$statistic, found$df))
  }
  if (is_empirical(small$data)) {
    return(rao_scott_test(small, large, found, unasked))
  }
  iterations <- max(small$iterations, large$iterations, found[["iterations"]])
  request <- c(found[c("statistic", "df")], iterations = iterations, tests = tests)
  request$replicates <- replicates
  new_test(found$statistic, found$df, null_reference(small, large, request))
}

null_reference <- function(small, large, request) UseMethod("null_reference")

# The `statistic` and `df` of a fit against the saturated or unrestricted model.
unrestricted_comparison <- function(fit) UseMethod("unrestricted_comparison")

# The value of `code`, which fits the saturated model. Its failure is no fault of the user's model.
as_saturated <- function(code) {
  restate <- function(error) {
    error$message <- paste0(
      "The fit stands, but its deviance needs the saturated model, which cannot be fitted: ",
      sub("^The estimate does not exist: ", "", error$message, useBytes = !validEnc(error$message)),
      " Or compare the fit with another by `anova()`."
    )
    stop(error)
  }
  withCallingHandlers(
    code,
    closedform_no_mle = restate, closedform_no_closed_form = restate, closedform_too_large = restate
  )
}

test_of_fit <- function(fit, replicates = NULL, unasked = FALSE) {
  likelihood_ratio_test(fit, NULL, unrestricted_comparison(fit), replicates, unasked = unasked)
}

# The test that a fit prints unasked, or NULL if it has none or that would take long.
routine_test <- function(fit) UseMethod("routine_test")

#' @export
routine_test.closedform_fit <- function(fit) { # nolint: object_name_linter.
  if (length(fit$variables) <= if (fit$incomplete > 0) 100L else 1000L) {
    tryCatch(test_of_fit(fit, unasked = TRUE), closedform_error = function(error) NULL)
  }
}

format_p <- function(p) {
  if (p < 1e-4) "p < 0.0001" else paste("p =", format(signif(p, 2), scientific = FALSE))
}

format_test <- function(name, test) {
  paste0(
    name, " ", format_number(test$statistic), " on ", format_count(test$df), " df, ",
    if (is.na(test$p_value)) "with no p-value" else format_p(test$p_value),
    if (!is.na(test$p_value) && test$df > 0) paste(" by", test[["reference"]] %||% symbol("chi2"))
  )
}

format_g2 <- function(test) format_test(paste(symbol("g2"), "="), test)

cat_test <- function(test) {
  if (!is.null(test)) {
    cat_text(format_g2(test), if (is.na(test$p_value)) paste(".", test$reference))
  }
}

# For the heading of a table of tests: their references, and the reasons for any NA.
describe_references <- function(tests) {
  words <- vapply(tests, `[[`, "", "reference")
  found <- !is.na(vapply(tests, `[[`, 0, "p_value"))
  kinds <- unique(sub("^[0-9,]+ simulations$", "simulation", words[found]))
  used <- if (length(kinds)) paste("P-values by", join_words(kinds, "or"))
  strwrap(c(used, unique(words[!found])), getOption("width"))
}
