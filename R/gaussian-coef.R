#' Estimates and standard errors for fits of normal data
#'
#' Standard errors come from the observed information, which is valid when values are missing at
#' random. It is found by Louis's identity when it is asked for, and carried to each kind of
#' estimate by the delta method. The *fraction of missing information* of an estimate is the share
#' of its variance that complete data would have removed. `summary()` and
#' [tidy()][closedform_tidiers] show it.
#'
#' @param object A fit of normal data.
#' @param type One or more of:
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
#' @examples
#' fit <- mvn_mle(airquality[1:4])
#' coef(fit, c("mean", "cov"))
#' sqrt(diag(vcov(fit)))
#' tidy(fit, type = "cor")
#' @export
coef.closedform_gaussian <- function(object, type = "mean", ...) {
  targets <- gaussian_targets(check_fit(object), type)
  estimates <- rust(
    wrap__normal_estimates, object$joint, targets, variables = object$data$variables
  )
  label_estimates(estimates, targets)
}

#' @rdname coef.closedform_gaussian
#' @export
vcov.closedform_gaussian <- function(object, type = "mean", ...) {
  target_covariance(object, gaussian_targets(check_fit(object), type))
}

#' @export
standard_errors.closedform_gaussian <- function(fit, type = "mean", ...) { # nolint
  target_errors(fit, gaussian_targets(check_fit(fit), type))
}

target_covariance <- function(fit, targets) {
  covariance <- target_variances(fit, targets, in_full = TRUE)
  unknown <- !target_field(targets, "identified")
  covariance[unknown, ] <- covariance[, unknown] <- NA
  `dimnames<-`(covariance, rep(list(target_field(targets, "names")), 2L))
}

target_errors <- function(fit, targets) {
  variances <- target_variances(fit, targets, in_full = FALSE)
  se <- label_estimates(sqrt(variances$observed), targets)
  fmi <- zapsmall(c(1, 1 - variances$complete / se^2), 10L)[-1L]
  structure(se, scale = target_field(targets, "scale"), fmi = unname(pmax(fmi, 0)))
}

target_variances <- function(fit, targets, in_full) {
  rust(
    wrap__normal_variances, fit$joint, fit$data, targets, in_full, variables = fit$data$variables
  )
}

target_field <- function(targets, name) unlist(lapply(targets, `[[`, name))

label_estimates <- function(estimates, targets) {
  estimates[!target_field(targets, "identified")] <- NA
  `names<-`(estimates, target_field(targets, "names"))
}

gaussian_targets <- function(fit, type) {
  given <- seq_len(fit$joint$covariates)
  own <- setdiff(seq_along(fit$data$variables), given)
  mean_label <- function(y, x) {
    if (length(given)) paste0(y, ":", ifelse(is.na(x), "(Intercept)", x)) else y
  }
  pair_label <- function(type) {
    function(a, b) ifelse(a == b, paste0("var(", a, ")"), paste0(type, "(", a, ",", b, ")"))
  }
  of_type <- function(type) {
    switch(type <- match_choice(type, c("mean", "cov", "cor", "pcor", "blocks")),
      mean = list(regression_target(fit, own, given, mean_label)),
      pcor = edge_targets(fit),
      blocks = block_targets(fit),
      list(covariance_target(fit, own, given, pair_label(type), type))
    )
  }
  unlist(lapply(if (length(type)) type else NA, of_type), recursive = FALSE)
}

block_targets <- function(fit) {
  slope_label <- function(y, x) paste0(y, "~", ifelse(is.na(x), 1, x))
  of_block <- function(variables, parents) {
    list(
      regression_target(fit, variables, parents, slope_label),
      covariance_target(fit, variables, parents, function(a, b) paste0(a, "~~", b), "cov")
    )
  }
  targets <- Map(of_block, fit$joint$factors$blocks, fit$joint$factors$parents)
  unlist(if (fit$joint$covariates > 0L) targets[-1L] else targets, recursive = FALSE)
}

# `label` takes the names of the response and of the predictor, which is NA for the intercept.
regression_target <- function(fit, variables, parents, label) {
  names <- fit$data$variables
  responses <- rep(variables, each = length(parents) + 1L)
  list(
    variables = variables, parents = parents, part = "coefficients",
    names = label(names[responses], rep_len(c(NA, names[parents]), length(responses))),
    identified = are_identified(fit, responses, responses, parents),
    scale = character(length(responses))
  )
}

covariance_target <- function(fit, variables, parents, label, part) {
  check_limit(
    length(variables)^2 / 2, 1e7, "There are too many covariances", "estimates", "Read `$cov`."
  )
  pairs <- which(lower.tri(diag(length(variables)), diag = part == "cov"), arr.ind = TRUE)
  first <- variables[pairs[, 2L]]
  second <- variables[pairs[, 1L]]
  list(
    variables = variables, parents = parents, part = part,
    names = as.character(label(fit$data$variables[first], fit$data$variables[second])),
    identified = are_identified(fit, first, second, parents),
    scale = if (part == "cor") rep("fisher", length(first)) else ifelse(first == second, "log", "")
  )
}

# Whether the data identify the joint distribution of each pair with the parents.
are_identified <- function(fit, first, second, parents) {
  pairs <- fit$unidentified
  if (!length(pairs)) {
    return(rep(TRUE, length(first)))
  }
  apart <- matrix(FALSE, length(fit$data$variables), length(fit$data$variables))
  apart[rbind(pairs, pairs[, 2:1])] <- TRUE
  from_parents <- rowSums(apart[, parents, drop = FALSE]) > 0L
  !(any(from_parents[parents]) |
    from_parents[first] |
    from_parents[second] |
    apart[cbind(first, second)])
}
