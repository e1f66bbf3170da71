#' Methods that every fit has
#'
#' A fit is a plain list. It holds its data, without copying them, and never evaluates its call
#' again, so it can be saved with [saveRDS()] and used where the data are gone.
#'
#' @param object A fit.
#' @param ... Not used.
#' @return `logLik()` gives \eqn{\sum n \log p} for categorical data, with no multinomial
#'   coefficient, and the full density for normal data. Its `df` counts the free parameters, over
#'   the levels that occur. [AIC()] and [BIC()] follow from it. `nobs()` counts cases: the sum of
#'   the weights of the rows in which anything is observed.
#' @inherit decomposable_mle references
#' @name closedform_fit
#' @examples
#' fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
#' logLik(fit)
#' BIC(fit)
NULL

# Raise this when a field changes its meaning, and migrate older fits in `check_fit()`.
fit_format <- 1L

new_fit <- function(fields, class, data, call) {
  fields$converged <- fields$converged %||% TRUE
  fields$iterations <- fields$iterations %||% 0L
  fields$variables <- fields[["variables"]] %||% data$variables
  fields <- c(fields, list(data = data, call = plain_call(call), format = fit_format))
  `class<-`(fields, c(class, "closedform_fit"))
}

# A formula that `do.call()` or `update()` has put in a call would bring its environment along.
plain_call <- function(call) {
  for (i in seq_along(call)) {
    if (is.object(call[[i]]) && inherits(call[[i]], "formula")) {
      call[[i]] <- `attributes<-`(call[[i]], NULL)
    }
  }
  call
}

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
    bad_input("The object has been changed or damaged (a field is missing). Make it again.")
  }
  fit
}

#' @rdname closedform_fit
#' @export
logLik.closedform_fit <- function(object, ...) {
  check_fit(object)
  structure(object$loglik, df = object$df, nobs = object$nobs, class = "logLik")
}

#' @rdname closedform_fit
#' @export
nobs.closedform_fit <- function(object, ...) check_fit(object)$nobs

cat_heading <- function(fit, title, kind) {
  cat_text(title, " of ", count_of(length(fit$variables), paste(kind, "variable")))
  cat_cases(fit)
}

cat_cases <- function(fit) {
  omitted <- fit$data[["omitted"]] %||% 0
  incomplete <- fit[["incomplete"]] %||% 0
  cat_text(
    count_of(fit$nobs, "case"),
    if (incomplete > 0) paste0(", ", format_count(incomplete), " of them incomplete"),
    if (omitted > 0) paste0("; ", count_of(omitted, "incomplete case"), " dropped")
  )
  if (!fit$converged) {
    cat_text("Not converged after ", count_of(fit$iterations, "iteration"), ".")
  }
  cat("\n")
}

cat_criteria <- function(fit) {
  cat_text(
    "Log-likelihood ", format_number(fit$loglik), " with ", count_of(fit$df, "parameter"),
    "; AIC ", format_number(AIC(fit)), ", BIC ", format_number(BIC(fit))
  )
}

# The test against the saturated model, unless that model has no estimate or would take long.
cat_saturated_test <- function(fit) {
  quick <- length(fit$variables) <= if (fit$incomplete > 0) 100L else 1000L
  test <- if (quick) tryCatch(unrestricted_comparison(fit), closedform_error = function(error) NULL)
  if (!is.null(test)) {
    cat_text(format_g2(test$statistic, test$df, chi_squared_p(test$statistic, test$df)))
  }
}

# The likelihood ratio `statistic` of a fit against the unrestricted model, and its `df`.
unrestricted_comparison <- function(fit) UseMethod("unrestricted_comparison")

# With df 0 there is nothing to reject.
chi_squared_p <- function(statistic, df) {
  p <- pchisq(statistic, df, lower.tail = FALSE)
  p[df <= 0] <- 1
  p
}

# `size` is the number of values in each of the `nsim` draws.
check_simulation <- function(nsim, size, least = 0) {
  check_count(nsim, least)
  values <- as.double(nsim) * size
  check_limit(values, most_values, "The simulation is too large", "values", "Lower `nsim`.")
}

# As the methods of `simulate()` do, a `seed` leaves the user's own stream as it was.
with_seed <- function(seed, value) {
  if (is.null(seed)) {
    return(value)
  }
  if (!is_number(seed)) {
    bad_input("`seed` must be NULL or a number.")
  }
  if (!exists(".Random.seed", globalenv())) {
    runif(1L)
  }
  saved <- get(".Random.seed", globalenv())
  on.exit(list2env(list(.Random.seed = saved), globalenv()))
  set.seed(seed)
  value
}
