#' Estimates and their covariance
#'
#' Standard errors come from the observed information, which is valid when values are missing at
#' random. It is found when it is asked for, by Louis's identity if rows are incomplete.
#'
#' @section Small samples:
#' Estimates are maximum likelihood. For normal and mixed data, `errors = "adjusted"` takes the bias
#' out of their variances and refers them to \eqn{t}. Wherever least squares applies, that gives
#' its errors, tests and intervals. Otherwise the part of a variance that complete data would have,
#' and the part that missing values add, are each scaled by their own regression's cases over its
#' residual degrees of freedom, and the df are the harmonic mean of those (after Barnard and Rubin,
#' 1999). Incomplete predictors are allowed for twice, as Kenward and Roger's adjustment does.
#' `errors = "ml"` gives the plain observed information, with the normal distribution.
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
#'
#'   For [mvn_lm()], `"standardized"` gives the slopes that variables of variance 1 would have.
#' @param errors `"adjusted"` or `"ml"` (see Small samples), or [`"robust"`][closedform_surveys].
#'   With sampling weights or a design, all but `"ml"` allow for them.
#' @param cluster For robust errors, the cluster of each row: a vector, or a column, bare, quoted or
#'   as in `~ school`. A column that the fit does not hold is sought in the data of its call.
#' @param complete Whether to keep the estimates that are `NA`.
#' @param ... Not used.
#' @return A named vector, or its covariance matrix. What the data do not identify is `NA`.
#' @references Barnard, J. and Rubin, D. B. (1999). Small-sample degrees of freedom with multiple
#'   imputation. *Biometrika*, 86, 948--955.
#'
#'   Kenward, M. G. and Roger, J. H. (1997). Small sample inference for fixed effects from
#'   restricted maximum likelihood. *Biometrics*, 53, 983--997.
#'
#'   Louis, T. A. (1982). Finding the observed information matrix when using the EM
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
coef.closedform_fit <- function(object, type = "mean", complete = TRUE, ...) {
  check_unused(...)
  check_flag(complete)
  table <- parameters(check_fit(object), type)
  estimates <- `names<-`(table$estimate, table$term)
  if (complete) estimates else estimates[!is.na(estimates)]
}

#' @rdname coef.closedform_fit
#' @export
vcov.closedform_fit <- function(object, type = "mean", errors = "adjusted", complete = TRUE,
                                cluster = NULL, ...) {
  check_unused(...)
  check_flag(complete)
  fit <- with_errors(object, errors, cluster)
  table <- parameters(fit, type)
  matrix <- estimate_covariance(fit, table, is_adjusted(errors), full = TRUE)$covariance
  dimnames(matrix) <- list(table$term, table$term)
  absent <- is.na(table$estimate)
  matrix[absent, ] <- matrix[, absent] <- NA
  if (complete) matrix else matrix[!absent, !absent, drop = FALSE]
}

# A family's estimates, from `new_parameters()`.
parameters <- function(fit, type) UseMethod("parameters")

# For a family with one type of estimate.
check_one_type <- function(type) {
  if (!is_string(type) || !type %in% c("mean", "blocks")) {
    bad_input(
      "`type` chooses among the estimates of a normal fit, and this fit has one kind. Leave it ",
      "out. The kind of standard error is chosen by `errors`."
    )
  }
}

# A list with the `covariance` matrix of the `parameters` if `full`, and otherwise their variances.
# It may give, for each: the share of its variance that complete data would have `kept`; its `df`;
# the `correlation` behind a covariance; the `cases` behind a probability.
covariance <- function(fit, parameters, adjusted, full) UseMethod("covariance")

# The `scale` is a name of `wald_scales`.
new_parameters <- function(term, estimate, scale = "coefficient") {
  columns <- list(term = as.character(term), estimate = estimate, scale = scale)
  new_frame(lapply(columns, rep_len, length(estimate)))
}

# The parameters with their standard errors and tests. The reference distribution is t on `df`
# degrees of freedom, which is the normal if they are infinite.
inference_table <- function(fit, type = "mean", errors = "adjusted") {
  with_inference(parameters(fit, type), fit, is_adjusted(errors))
}

with_inference <- function(table, fit, adjusted) {
  absent <- is.na(table$estimate) | lacks_inference(fit$data)
  found <- if (!lacks_inference(fit$data)) estimate_covariance(fit, table, adjusted, full = FALSE)
  is_robust <- adjusted && is_empirical(fit$data)
  if (is_robust && !is_log_linear(fit)) {
    found <- c(found, model_details(fit, table, found$covariance))
  }
  table$std.error <- sqrt(replace(found$covariance %||% table$estimate, absent, NA))
  table$df <- replace(rep_len(found[["df"]] %||% Inf, nrow(table)), absent, NA)
  table$correlation <- found[["correlation"]]
  table$cases <- found[["cases"]]
  if (!is.null(found[["kept"]])) {
    table$fmi <- replace(pmax(zapsmall(c(1, 1 - found$kept), 10L)[-1L], 0), absent, NA)
  }
  with_tests(
    `attr<-`(table, "errors", if (is_robust) "robust" else if (adjusted) "adjusted" else "ml")
  )
}

# What empirical `variances` leave to the model: the share that complete data would have `kept`, and
# the effective `cases` behind a probability of 0 or 1, which has the others' design effect.
model_details <- function(fit, table, variances) {
  found <- estimate_covariance(fit, table, adjusted = FALSE, full = FALSE)
  effects <- ifelse(
    table$scale == "probability" & found$covariance > 1e-14, variances / found$covariance, NA
  )
  effects[is.na(effects)] <- max(1, median(effects, na.rm = TRUE), na.rm = TRUE)
  list(kept = found[["kept"]], cases = if (any(table$scale == "probability")) found$cases / effects)
}

has_t <- function(table) any(is.finite(table$df))

# Some `columns` of an inference table, as `summary()` shows them.
coefficient_matrix <- function(table, columns) {
  letter <- if (has_t(table)) "t" else "z"
  labels <- c(
    estimate = "Estimate", std.error = "Std. Error", statistic = paste(letter, "value"),
    p.value = paste0("Pr(>|", letter, "|)"), fmi = "Missing info"
  )
  table[without(columns, names(table))] <- NA_real_
  `dimnames<-`(as.matrix(table[columns]), list(table$term, unname(labels[columns])))
}

# Prints the first rows of such a matrix, but no column that is all NA.
print_coefficients <- function(matrix, digits, stars, most = 40L, where = "$coefficients") {
  shown <- matrix[, colSums(!is.na(matrix)) > 0L | seq_len(ncol(matrix)) == 1L, drop = FALSE]
  if (!startsWith(colnames(shown)[ncol(shown)], "Pr(")) {
    return(print_corner(shown, digits, most, where))
  }
  stars <- stars && isTRUE(getOption("show.signif.stars"))
  printCoefmat(utils::head(shown, most), digits, stars, cs.ind = 1:2, tst.ind = ncol(shown) - 1L)
  if (nrow(shown) > most) {
    cat("... and more, in `", where, "`\n", sep = "")
  }
}
