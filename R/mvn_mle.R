#' The unrestricted normal estimate from incomplete data
#'
#' The maximum likelihood estimate of the mean and covariance from every observed value, assuming
#' only normality and that values are missing at random.
#'
#' Monotone data take no iteration. Otherwise the variables are ordered by how often they are
#' observed, and EM fills in each row only up to its last observed variable, with the closed form as
#' its M-step. Its steps are extrapolated (Varadhan and Roland, 2008) where that does not lower the
#' likelihood. It stops within about 1e-8 standard deviations of the answer.
#'
#' @section When there is no single answer:
#' * EM starts a little off the natural start, where symmetric data put a saddle. On small problems
#'   it runs from four starts, keeps the highest maximum, and warns if it found others
#'   (`closedform_multiple_maxima`).
#' * The covariance of a pair that is never observed together is `NA`, with a warning
#'   (`closedform_not_identified`). [lci_fit()] fills it in by assuming an independence.
#' * If a variable is never observed in some group of the covariates, that effect on it is `NA`,
#'   with the same warning. So is the effect of a covariate that follows from those before it.
#' * With few rows that observe some variables together, the likelihood can grow without bound as
#'   their covariance matrix becomes singular. A maximum inside is still the accepted estimate, but
#'   a run to the edge is an error (`closedform_no_mle`). A `ridge` removes that edge.
#'
#' @inheritParams lci_fit
#' @param ridge The number of imaginary cases to add, with the observed variances and no
#'   correlation. A value such as 1% of the rows is usually enough.
#' @param start A fit to the same variables from which to start, such as an [lci_fit()].
#' @return A fit, with the methods of [closedform_gaussian].
#' @references Schafer, J. L. (1997). *Analysis of Incomplete Multivariate Data*. Chapman & Hall.
#'
#'   Varadhan, R. and Roland, C. (2008). Simple and globally convergent methods for accelerating the
#'   convergence of any EM algorithm. *Scandinavian Journal of Statistics*, 35, 335--353.
#' @examples
#' summary(mvn_mle(airquality[1:4]))
#'
#' # The mean by month.
#' mvn_mle(airquality, covariates = ~ factor(Month), variables = ~ Ozone + Solar.R + Wind)
#' @export
mvn_mle <- function(data, covariates = NULL, weights = NULL, ridge = 0, start = NULL,
                    variables = NULL) {
  source <- open_data(data, "gaussian", substitute(weights), parent.frame())
  data <- gaussian_data(choose_variables(source, variables), NULL, covariates)
  ridge <- check_ridge(ridge)
  fit_gaussian_lattice(data, "unrestricted", ridge, starting_point(start, data), match.call())
}

check_ridge <- function(ridge) {
  if (!is_number(ridge) || ridge < 0) {
    bad_input("`ridge` must be a number of cases, 0 or more.")
  }
  as.double(ridge)
}

starting_point <- function(start, data) {
  if (is.null(start)) {
    return(NULL)
  }
  if (!inherits(start, "closedform_gaussian") || !setequal(start$data$variables, data$variables)) {
    bad_input("`start` must be a fit of normal data, with the same variables and covariates.")
  }
  order <- match(data$variables, start$data$variables)
  list(mean = start$joint$mean[order], cov = start$joint$cov[order, order, drop = FALSE])
}
