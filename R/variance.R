#' Survey weights, designs and robust errors
#'
#' Every fit, test and search allows for sampling weights, and takes a design from the survey
#' package as its `data`. Any fit can also have robust standard errors, for single cases or for
#' clusters. All of these are made from influence values, which incomplete rows have too.
#'
#' @section What weights mean:
#' | Weights | Are | Errors and tests |
#' |---|---|---|
#' | Whole numbers, or any within [I()] | Frequencies | Those of as many cases |
#' | Fractional `weights` of cases | Sampling weights | As for `svydesign(~1, weights = )` |
#' | A design | Its sampling weights | Design-based |
#' | Fractional counts: a table, its cells, or a column `Freq` | Not known | None, without `I()` |
#' | Fractional weights in a database | Sampling weights | None, until the rows are collected |
#'
#' Sampling weights that are whole numbers need a design. The print of a fit says how it was
#' weighted. Sampling weights are scaled to add up to `nobs()`, the number of rows that count, so
#' fitted counts, `logLik()` and \eqn{G^2} are on the scale of the sample.
#'
#' @section Designs:
#' A design is the result of `survey::svydesign()` or `survey::svrepdesign()`, with any strata,
#' stages, finite populations and calibration. For a domain, take `subset()` of the design. The
#' survey package computes the variance, under its own options such as `survey.lonely.psu`.
#'
#' Designs in two phases, with joint probabilities (a `pps` other than `"brewer"`) or with negative
#' weights are refused. A domain of one cluster has errors of `NA`. Without replicate weights, so
#' has a coefficient of normal data that single clusters decide.
#'
#' Errors equal those of `svyglm()` and `svyloglin()` for the same model of complete data. Normal
#' fits are made again with each set of replicate weights, and others take one linear step. The
#' reference is \eqn{t}, on the design's degrees of freedom less one for each predictor, and on at
#' least 1. Where a model takes all the variables, the columns that define the design are left out.
#' To model a stratum, name it, or choose the variables with `design[, names]`.
#'
#' @section Tests:
#' A likelihood ratio is divided by the sum of its design effects and referred to \eqn{F}, as in Rao
#' and Scott's second-order correction. The effects are those of `anova()` of `svyloglin()` fits,
#' and [independence_test()] gives the p-value of `svychisq()`. Those reject too often where cells
#' are thin, or are filled by a few clusters. There, and with incomplete rows, the score statistic
#' (Pearson's \eqn{X^2}) is corrected instead, with its design effects taken under the smaller
#' model. The print says which was used. A test whose degrees of freedom approach the design's
#' rejects too seldom.
#'
#' On more than one degree of freedom, the p-value is not that of `anova()` of `svyloglin()` fits in
#' survey 4.1 or 4.5, which sum the squared design effects in another way.
#'
#' The degrees of freedom of a domain count only the clusters that it has, whether or not the design
#' is calibrated.
#'
#' A term of [mvn_lm()] has the Wald test of `regTermTest()` or, if it has too many coefficients for
#' that to hold its level, Rao and Scott's. [AIC()] and [BIC()] count each parameter by its design
#' effect (Lumley and Scott, 2015), and so does a search: see [decomposable_search()].
#'
#' @section Robust errors:
#' `errors = "robust"` does not assume equal variances or normality, and `cluster` does not assume
#' that the cases of one cluster are independent. If values are missing, the estimates themselves
#' still rest on the model, unless they are missing completely at random. Under a design, the
#' default errors are robust already.
#'
#' Means and regression coefficients of normal data have Bell and McCaffrey's correction, known as
#' HC2 or CR2, with their degrees of freedom, which are approximate for single cases and for over
#' 200 clusters. Other estimates have a like correction and degrees of freedom, from each case's or
#' cluster's share of their squared influence. An error is `NA` if one case or cluster holds all
#' that is known of some part of an estimate. For the uncorrected sandwich, see
#' [closedform_packages].
#' @references Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear
#'   regression with multi-stage samples. *Survey Methodology*, 28, 169--181.
#'
#'   Lumley, T. and Scott, A. (2015). AIC and BIC for modeling with complex survey data. *Journal of
#'   Survey Statistics and Methodology*, 3, 1--18.
#'
#'   Rao, J. N. K. and Scott, A. J. (1984). On chi-squared tests for multiway contingency tables
#'   with cell proportions estimated from survey data. *Annals of Statistics*, 12, 46--60.
#' @name closedform_surveys
#' @examples
#' summary(mvn_lm(Ozone ~ Solar.R + Wind, airquality), errors = "robust")
#' tidy(mvn_lm(weight ~ Time + Diet, ChickWeight), cluster = Chick)
#' @examplesIf requireNamespace("survey", quietly = TRUE)
#' data(api, package = "survey")
#' schools <- survey::svydesign(~dnum, weights = ~pw, fpc = ~fpc, data = apiclus1)
#'
#' # `avg.ed` is missing for 26 schools, which still count.
#' summary(mvn_lm(api00 ~ meals + avg.ed, schools))
#' hierarchical_mle(~ (stype + sch.wide + yr.rnd)^2, schools)
#' independence_test(schools, "stype", "sch.wide")
NULL

# A function that takes a request, and gives those sums of the influence values of `parameters`.
# The requests are those of the bridge's `influence.rs`.
influence_of <- function(fit, parameters) UseMethod("influence_of")

new_request <- function(data, kind, ...) list(kind = kind, frequencies = !is_sampled(data), ...)

cluster_request <- function(data, kind, clusters, ...) {
  new_request(data, kind, clusters = clusters, count = if (length(clusters)) max(clusters), ...)
}

# As `covariance()`, by the method that the fit's sampling calls for.
estimate_covariance <- function(fit, parameters, adjusted, full) {
  require_inference(fit$data)
  found <- if (adjusted && is_empirical(fit$data)) {
    empirical_covariance(fit, parameters, full)
  } else {
    covariance(fit, parameters, adjusted, full)
  }
  rows <- attr(parameters, "rows")
  pad <- function(part) if (is.matrix(part)) part[rows, rows, drop = FALSE] else part[rows]
  if (is.null(rows)) found else lapply(found, pad)
}

empirical_covariance <- function(fit, parameters, full) {
  data <- fit$data
  influence <- influence_of(fit, parameters)
  found <- if (data$sampling$kind == "design" || is.null(data$sampling[["robust"]])) {
    spread <- sampling_spread(influence, data, full, replicate_estimates(fit, parameters))
    c(spread, list(df = sampling_df(fit, parameters) * !lacks_variation(spread, parameters, data)))
  } else {
    influence(cluster_request(data, "robust", data$sampling[["clusters"]], full = full))
  }
  covariance <- spread_covariance(found, full)
  df <- rep_len(found$df, NROW(covariance))
  unknown <- df == 0 | !(found[["estimable"]] %||% TRUE)
  if (full) {
    covariance[unknown, ] <- covariance[, unknown] <- NA
  } else {
    covariance[unknown] <- NA
  }
  warn_of_lone_clusters(parameters, df == 0, data$sampling)
  list(covariance = covariance, df = replace(df, unknown, NA))
}

# Whether there is one cluster, or each decides its own part of a coefficient, so that no total of
# its influence is more than rounding error.
lacks_variation <- function(spread, parameters, data) {
  if (independent_units(data, data$weights > 0) < 1) {
    return(TRUE)
  }
  totals <- spread[["totals"]]
  if (is.null(totals) || is.null(attr(parameters, "targets"))) {
    return(FALSE)
  }
  own <- match(seq_len(ncol(totals)), attr(parameters, "rows") %||% seq_len(ncol(totals)))
  sizes <- as.double(parameters[["estimate"]])[own]
  (colSums(totals^2) < (1e-11 * sizes)^2) %in% TRUE
}

warn_of_lone_clusters <- function(parameters, is_lone, sampling) {
  is_lone <- is_lone[attr(parameters, "rows") %||% TRUE] & is.finite(parameters[["estimate"]])
  terms <- parameters[["term"]][which(is_lone)]
  if (length(terms)) {
    unit <- if (is.null(sampling[["clusters"]] %||% sampling[["design"]])) "case" else "cluster"
    warn(
      "not_identified", "The standard error of ", format_names(terms), " is NA, as a single ", unit,
      " decides some part of it. Merge rare levels, or leave out terms that single out a ",
      unit, "."
    )
  }
}

# The design's, less one for each predictor.
sampling_df <- function(fit, parameters) {
  if (inherits(fit, "mvn_lm")) {
    return(df.residual(fit))
  }
  predictors <- function(target) length(target$parents) + (target$part == "cor")
  lost <- max(0, vapply(attr(parameters, "targets"), predictors, 0))
  max(1, independent_units(fit$data, fit$data$weights > 0) - lost)
}

# The degrees of freedom of a variance, among the rows that are `counted` or, by default, in all.
independent_units <- function(data, counted = NULL) {
  sampling <- data$sampling
  if (sampling$kind == "design") {
    return(if (is.null(counted)) sampling$design$df else design_df(sampling$design, counted))
  }
  if (!is.null(sampling[["clusters"]])) {
    return(max(sampling$clusters) - 1)
  }
  if (is_sampled(data)) {
    return((if (is.null(counted)) sampling$rows else sum(counted)) - 1)
  }
  sum(data[["table"]] %||% data$weights %||% row_count(data)) - 1
}

# The answer of `influence` with the variance of its totals: their `covariance` matrix if `full`,
# and otherwise its diagonal, or else a `root` whose cross-products it is. Any `replicates` are the
# changes in the estimates under each set of replicate weights.
sampling_spread <- function(influence, data, full, replicates = NULL) {
  design <- data$sampling[["design"]]
  clusters <- data$sampling[["clusters"]]
  if (has_replicates(design)) {
    return(replicate_spread(influence, data, full, replicates))
  }
  if (!is.null(design)) {
    spread <- if (is_of_elements(design)) element_spread else unit_spread
    return(spread(influence, data, full))
  }
  units <- if (is.null(clusters)) data$sampling[["rows"]] else max(clusters)
  units <- units %||% (independent_units(data) + 1)
  if (is.null(clusters)) {
    found <- influence(new_request(data, "products", full = full))
    return(`[[<-`(found, "covariance", found$covariance * units / (units - 1)))
  }
  found <- influence(cluster_request(data, "totals", clusters))
  c(found, list(root = found$totals * sqrt(units / (units - 1))))
}

spread_covariance <- function(spread, full) {
  spread[["covariance"]] %||% if (full) crossprod(spread$root) else colSums(spread$root^2)
}
