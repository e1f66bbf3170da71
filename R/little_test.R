#' Test whether values are missing completely at random
#'
#' Little's test compares the means of each pattern of missing values with the estimates from
#' [mvn_mle()]. A small p-value says that missingness depends on the data, so that dropping
#' incomplete rows would bias an analysis. It does not count against missingness at random, which
#' the fits assume and which no test can check.
#'
#' The statistic is a share of the sum of squares of all the standardized values, and so cannot vary
#' as widely as \eqn{\chi^2} does. Where that matters, with few rows or many patterns, the share is
#' referred to a beta distribution, as Pillai's trace is.
#'
#' @inheritParams lci_fit
#' @return An `htest`, with the number of `patterns`. With one pattern there is nothing to test, and
#'   it says so.
#' @references Little, R. J. A. (1988). A test of missing completely at random for multivariate
#'   data with missing values. *Journal of the American Statistical Association*, 83, 1198--1202.
#' @examples
#' little_test(airquality)
#' @export
little_test <- function(data, weights = NULL, variables = NULL) {
  name <- deparse1(substitute(data), nlines = 1L)
  source <- open_data(data, "gaussian", substitute(weights), parent.frame())
  data <- gaussian_data(choose_variables(source, variables), NULL, NULL)
  require_inference(data)
  found <- solve_gaussian(data, "unrestricted")
  warn_of_maximum(found, data$variables)
  test <- rust(wrap__test_little, found$joint, data, variables = data$variables)
  method <- "Little's test of missingness completely at random"
  if (test$df == 0) {
    reason <- if (test$patterns == 1) "the data have one pattern" else "no patterns overlap"
    method <- paste0("Little's test: nothing to test, as ", reason)
    test$statistic <- 0
  }
  result <- new_htest(little_reference(test, found$joint, data), "X-squared", method, name)
  result$patterns <- test$patterns
  result
}

little_reference <- function(test, joint, data) {
  size <- length(data$variables)
  if (is_sampled(data) && test$df > 0) {
    check_test_size(test$df + 2 * size, row_count(data), data, unasked = FALSE)
    scores <- function(request) {
      rust(wrap__little_scores, joint, data, request, variables = data$variables)
    }
    return(corrected_test(test, sum_design_effects(scores, data, subtracted = size), data))
  }
  found <- new_test(test$statistic, test$df)
  residual <- test$values - size - test$df
  if (test$df > 0.04 * residual && residual > 0) {
    share <- test$statistic / test$values
    found$p_value <- pbeta(share, test$df / 2, residual / 2, lower.tail = FALSE)
    found$reference <- "a beta distribution"
  }
  found
}
