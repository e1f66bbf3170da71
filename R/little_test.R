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
little_test <- function(data, weights = NULL) {
  name <- deparse1(substitute(data), nlines = 1L)
  source <- open_data(data, "gaussian", substitute(weights), parent.frame())
  data <- gaussian_data(source, NULL, NULL)
  found <- solve_gaussian(data, "unrestricted")
  warn_of_maximum(found, data$variables)
  test <- rust(wrap__test_little, found$joint, data, variables = data$variables)
  method <- "Little's test of missingness completely at random"
  if (test$df == 0) {
    reason <- if (test$patterns == 1) "the data have one pattern" else "no patterns overlap"
    method <- paste0("Little's test: nothing to test, as ", reason)
    test$statistic <- 0
  }
  found <- new_test(test$statistic, test$df)
  residual <- test$values - length(data$variables) - test$df
  if (test$df > 0.04 * residual && residual > 0) {
    share <- test$statistic / test$values
    found$p_value <- pbeta(share, test$df / 2, residual / 2, lower.tail = FALSE)
    found$reference <- "a beta distribution"
  }
  result <- new_htest(found, "X-squared", method, name)
  result$patterns <- test$patterns
  result
}
