#' Estimates and their covariance
#'
#' Standard errors come from the observed information, which is valid when values are missing at
#' random. It is found when it is asked for, by Louis's identity if rows are incomplete.
#'
#' @section Categorical data:
#' The log-linear coefficients and their covariance are those of a Poisson [glm()] with treatment
#' contrasts, under the same names. They are computed on the junction tree, without the full table.
#' The baseline of a variable is its first level that occurs; other levels that do not occur have
#' no coefficients.
#'
#' Where some cells have a fit of 0, some coefficients cannot be estimated. One is `Inf` or `-Inf`
#' if the likelihood can only be maximized by sending it there, and otherwise `NA`. Linear programs
#' decide which; where they would be too large, it is `NA`. Its variance is `NA` in either case.
#' So are coefficients that structural zeros make redundant.
#'
#' A lattice model from [lci_fit()] is not log-linear. Its coefficients are the probabilities of
#' each block given its parents, but for the first outcome.
#'
#' @section Normal and mixed data:
#' The delta method carries the information to each `type` of estimate. The *fraction of missing
#' information* of an estimate is the share of its variance that complete data would have removed.
#' `summary()` and [tidy()][closedform_tidiers] show it.
#'
#' For mixed data the estimates are those of the blocks, named `P(a=1|b=2)`, `y~a=1` (an
#' intercept), `y~x` and `y~~y` (the variance). Those of an empty cell are `NA`.
#'
#' @param object A fit.
#' @param type For normal data, one or more of:
#'   * `"mean"`: the means or, with covariates, their coefficients, named as in `y:arm`;
#'   * `"cov"`: variances and covariances, named `var(x)` and `cov(x,y)`;
#'   * `"cor"`: correlations, named `cor(x,y)`;
#'   * `"pcor"`: the partial correlations of a graph's edges, named `pcor(x,y)`;
#'   * `"blocks"`: the K-parameters. A block's regression is named `y~1` and `y~x`, and its residual
#'     covariance `y~~y` and `y~~z`.
#' @param ... Not used.
#' @return A named vector, or its covariance matrix. What the data do not identify is `NA`.
#' @references Louis, T. A. (1982). Finding the observed information matrix when using the EM
#'   algorithm. *Journal of the Royal Statistical Society B*, 44, 226--233.
#' @seealso [confint()][closedform_tidiers]
#' @aliases categorical_coefficients coef.closedform_gaussian coef.closedform_mixed
#'   coef.closedform_categorical
#' @examples
#' fit <- hierarchical_mle(~ (Admit + Gender + Dept)^2, UCBAdmissions)
#' coef(fit)["AdmitRejected:GenderFemale"]
#'
#' # An empty cell makes the odds ratio 0.
#' coef(decomposable_mle(~ Var1 * Var2, as.table(matrix(c(10, 5, 7, 0), 2))))
#'
#' fit <- mvn_mle(airquality[1:4])
#' coef(fit, c("mean", "cov"))
#' sqrt(diag(vcov(fit)))
#' @export
coef.closedform_fit <- function(object, type = "mean", ...) {
  table <- parameters(check_fit(object), type)
  `names<-`(table$estimate, table$term)
}

#' @rdname coef.closedform_fit
#' @export
vcov.closedform_fit <- function(object, type = "mean", ...) {
  fit <- check_fit(object)
  table <- parameters(fit, type)
  matrix <- covariance(fit, table, full = TRUE)
  matrix[is.na(table$estimate), ] <- matrix[, is.na(table$estimate)] <- NA
  `dimnames<-`(matrix, list(table$term, table$term))
}

# A family's estimates, from `new_parameters()`.
parameters <- function(fit, type) UseMethod("parameters")

# The covariance matrix of the `parameters` if `full`. Otherwise their variances, with those that
# complete data would have given as the attribute `complete`, where that is known.
covariance <- function(fit, parameters, full) UseMethod("covariance")

# An interval is symmetric on the `scale`, one of `interval_scales`. The reference distribution is t
# on `df` degrees of freedom, which is the normal if they are infinite.
new_parameters <- function(term, estimate, scale = "identity", df = Inf) {
  columns <- list(term = as.character(term), estimate = estimate, scale = scale, df = df)
  new_frame(lapply(columns, rep_len, length(estimate)))
}

# The parameters with their standard errors, tests and any fractions of missing information.
inference_table <- function(fit, type = "mean", ...) {
  table <- parameters(fit, type)
  variances <- covariance(fit, table, full = FALSE)
  table$std.error <- sqrt(replace(as.vector(variances), is.na(table$estimate), NA))
  table$statistic <- table$estimate / table$std.error
  table$p.value <- 2 * pt(-abs(table$statistic), table$df)
  if (!is.null(attr(variances, "complete"))) {
    lost <- 1 - attr(variances, "complete") / table$std.error^2
    table$fmi <- pmax(zapsmall(c(1, lost), 10L)[-1L], 0)
  }
  table
}

# Each takes estimates, and steps from them that are multiples of their standard errors.
interval_scales <- list(
  identity = function(x, step) x + step,
  log = function(x, step) x * exp(step / x),
  fisher = function(x, step) tanh(atanh(x) + step / (1 - x^2)),
  logit = function(x, step) plogis(qlogis(x) + step / (x * (1 - x)))
)

wald_intervals <- function(table, level) {
  tails <- c(1 - level, 1 + level) / 2
  limits <- table$std.error * outer(table$df, tails, function(df, tail) qt(tail, df))
  # An estimate without error may be at the end of its range.
  scales <- replace(table$scale, table$std.error == 0, "identity")
  for (scale in unique(scales)) {
    rows <- scales == scale
    limits[rows, ] <- interval_scales[[scale]](table$estimate[rows], limits[rows, ])
  }
  labels <- paste(format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3), "%")
  `dimnames<-`(limits, list(table$term, labels))
}

# Some `columns` of an inference table, as `summary()` shows them.
coefficient_matrix <- function(table, columns) {
  labels <- c(
    estimate = "Estimate", std.error = "Std. Error", statistic = "z value", p.value = "Pr(>|z|)",
    fmi = "Missing info"
  )
  `dimnames<-`(as.matrix(table[columns]), list(table$term, unname(labels[columns])))
}
