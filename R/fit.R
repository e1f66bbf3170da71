#' Methods that every fit has
#'
#' A fit is a plain list. It holds its data, without copying them, and never evaluates its call
#' again, so it can be saved with [saveRDS()] and used where the data are gone. Its class gives its
#' family, and then `closedform_graph` if it has a `model` or `closedform_lattice` if a `lattice`.
#'
#' Its `blocks` are the factors of the fitted density, parents first. Each has its `variables`,
#' their `parents`, and the number `n` of cases that observe them all. For categorical data it has
#' the table of `probabilities` given the parents. For normal data it has the `intercept`,
#' regression `coefficients` and residual `cov`, and `n` includes the cases that EM completes. For
#' mixed data, see [closedform_mixed]. A regression has one block, its response, with all cases.
#'
#' @param object,fit A fit.
#' @param scale Not used.
#' @param k The penalty for each parameter.
#' @inheritParams coef.closedform_fit
#' @param ... Not used. Every method refuses, by name, an argument that it does not use.
#' @return `logLik()` gives \eqn{\sum n \log p} for categorical data, with no multinomial
#'   coefficient, and the full density for normal data. Its `df` counts the free parameters, over
#'   the levels that occur. [AIC()] and [BIC()] follow from it. `extractAIC()` gives the parameters
#'   and AIC. `nobs()` counts cases: the rows in which anything is observed, each as often as its
#'   frequency. `residuals()` are the data less [fitted()]. For that and `summary()`, see
#'   [closedform_categorical], [closedform_gaussian], [closedform_mixed] and [mvn_lm_methods].
#' @inherit decomposable_mle references
#' @name closedform_fit
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' logLik(fit)
#' BIC(fit)
NULL

# Raise this when a field changes its meaning, and add a step to `migrate_fit()`.
fit_format <- 2L

# `fields` come from the core, with the labelled `blocks` and any `model` or `lattice`.
new_fit <- function(fields, class, data, call) {
  fit <- c(
    fields[without(names(fields), c("estimates", "block_cases", "diagnostic", "aliases"))],
    diagnostic = fields$diagnostic$kind,
    if (is.null(fields[["variables"]])) data["variables"],
    list(data = data, call = plain_call(call), format = fit_format)
  )
  if (!is.null(data[["sampling"]][["cases"]])) {
    fit[c("nobs", "incomplete")] <- data$sampling[c("cases", "incomplete")]
  }
  `class<-`(fit, c(class, "closedform_fit"))
}

is_graph <- function(fit) inherits(fit, "closedform_graph")

encode_structure <- function(fit, variables = fit$variables) {
  if (is_graph(fit)) {
    return(encode_sets(fit$model$generators, variables))
  }
  encode_lattice(fit$lattice, variables)
}

# `label` makes a list of one estimate's fields, given the positions of its variables and parents.
label_blocks <- function(found, variables, label) {
  blocks <- found$estimates
  factors <- found$factors
  for (i in seq_along(blocks)) {
    own <- factors$blocks[[i]]
    parents <- factors$parents[[i]]
    blocks[[i]] <- c(
      list(variables = variables[own], parents = variables[parents]),
      label(blocks[[i]], own, parents), n = found$block_cases[[i]]
    )
  }
  blocks
}

# `do.call()` puts values in a call: the data with all their columns, a formula with its
# environment.
plain_call <- function(call) {
  for (i in seq_along(call)) {
    if (is.object(call[[i]]) && inherits(call[[i]], "formula")) {
      call[[i]] <- `attributes<-`(call[[i]], NULL)
    }
  }
  if (!is.null(call[["data"]]) && !is.language(call$data)) {
    call$data <- quote(stop("The call has no data, as they were given by value. Give `data`."))
  }
  call
}

# Every method works from what this returns, which is the fit in today's format.
check_fit <- function(fit, class = "closedform_fit", what = "a fit from this package") {
  if (!inherits(fit, class)) {
    bad_input("`fit` must be ", what, ", not ", describe_class(fit), ".")
  }
  fields <- unclass(fit)
  if (is_number(fields[["format"]]) && fields$format > fit_format) {
    bad_input("This fit was saved by a later version of closedform. Update the package.")
  }
  numbers <- fields[c("format", "loglik", "df", "nobs")]
  intact <- all(lengths(numbers) == 1L) && is.numeric(unlist(numbers, recursive = FALSE))
  if (!intact || !is.character(fields[["variables"]])) {
    refuse_damaged("a field is missing")
  }
  if (isTRUE(fields$format < fit_format)) migrate_fit(fit) else fit
}

#' @rdname closedform_fit
#' @export
logLik.closedform_fit <- function(object, ...) {
  check_unused(..., implied = list(REML = FALSE))
  check_fit(object)
  structure(object$loglik, df = object$df, nobs = object$nobs, class = "logLik")
}

#' @export
AIC.closedform_fit <- function(object, ..., k = 2) {
  if (!any_sampled(list(object, ...), "AIC")) {
    return(NextMethod())
  }
  sampled_criterion(list(object, ...), match.call(), "AIC", function(loglik) k)
}

#' @export
BIC.closedform_fit <- function(object, ...) {
  if (!any_sampled(list(object, ...), "BIC")) {
    return(NextMethod())
  }
  sampled_criterion(list(object, ...), match.call(), "BIC", function(loglik) log(nobs(loglik)))
}

any_sampled <- function(models, verb) {
  check_no_strays(models, verb)
  is_weighted <- function(fit) is_sampled(fit$data) || lacks_inference(fit$data)
  any(vapply(models, function(fit) inherits(fit, "closedform_fit") && is_weighted(fit), NA))
}

# As the default methods give it, with each parameter counted by its design effect.
sampled_criterion <- function(fits, call, name, price) {
  fits <- check_fits(fits)
  df <- vapply(fits, effective_parameters, 0)
  values <- vapply(fits, function(fit) price(logLik(fit)), 0) * df - 2 * vapply(fits, logLik, 0)
  if (length(fits) == 1L) {
    return(values)
  }
  labels <- make.unique(as.character(call[-1L][names(call)[-1L] != "k"]))
  `names<-`(data.frame(df, values, row.names = labels), c("df", name))
}

#' @rdname closedform_fit
#' @export
extractAIC.closedform_fit <- function(fit, scale = 0, k = 2, ...) {
  check_unused(..., accepts = "trace")
  refuse_step(fit)
  c(effective_parameters(check_fit(fit)), AIC(fit, k = k))
}

#' @rdname closedform_fit
#' @export
nobs.closedform_fit <- function(object, ...) {
  check_unused(..., accepts = "use.fallback")
  check_fit(object)$nobs
}

#' @rdname closedform_fit
#' @export
residuals.closedform_fit <- function(object, ...) {
  check_unused(..., implied = list(type = "response"))
  means <- fitted(object)
  unlist(mixed_frame(object$data)[colnames(means)], use.names = FALSE) - means
}

#' @rdname closedform_fit
#' @export
summary.closedform_fit <- function(object, errors = "adjusted", cluster = NULL, ...) {
  check_unused(...)
  fit <- with_errors(object, errors, cluster)
  errors <- match_choice(errors, kinds_of_error)
  parts <- summary_parts(fit, errors)
  `class<-`(c(list(fit = fit), parts), paste0("summary.", class(fit)[1L]))
}

summary_parts <- function(fit, errors) UseMethod("summary_parts")

cat_heading <- function(fit, title, kind) {
  cat_text(title, " of ", count_of(length(fit$variables), paste(kind, "variable")))
  cat_cases(fit)
}

cat_cases <- function(fit) {
  omitted <- fit$data[["omitted"]] %||% 0
  incomplete <- fit[["incomplete"]] %||% 0
  cat_text(
    if (identical(fit$data[["sampling"]]$kind, "undeclared")) "The weight of ",
    count_of(fit$nobs, "case"),
    if (incomplete > 0) paste0(", ", format_count(incomplete), " of them incomplete"),
    if (omitted > 0) paste0("; ", count_of(omitted, "incomplete case"), " dropped")
  )
  cat_sampling(fit$data[["sampling"]])
  if (lacks_inference(fit$data)) {
    cat_text(no_inference(fit$data))
  }
  if (!fit$converged) {
    cat_text("Not converged after ", count_of(fit$iterations, "iteration"), ".")
  }
  cat("\n")
}

cat_criteria <- function(fit) {
  is_weighted <- is_sampled(fit$data) || lacks_inference(fit$data)
  cat_text(
    if (is_weighted) "Weighted log-likelihood " else "Log-likelihood ", format_number(fit$loglik),
    " with ", count_of(fit$df, "parameter"),
    if (!is_weighted) paste0("; AIC ", format_number(AIC(fit)), ", BIC ", format_number(BIC(fit)))
  )
}
