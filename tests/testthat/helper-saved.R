# The same fits, as each format stored them.
saved_fits <- function(format = fit_format) {
  readRDS(testthat::test_path("fixtures", sprintf("fits-format-%d.rds", format)))
}

# Those that hold their rows, and so have every method.
saved_with_rows <- function(format = fit_format) {
  Filter(function(fit) is.null(fit$data$aggregated), saved_fits(format))
}

# A call of each method that has a meaning for the fit.
method_calls <- function(fit) {
  shared <- alist(
    capture.output(print(fit)), capture.output(summary(fit)), logLik(fit), AIC(fit), BIC(fit),
    nobs(fit), fitted(fit), residuals(fit), coef(fit), vcov(fit), confint(fit), anova(fit, fit),
    logLik(update(fit)), simulate(fit, 3, seed = 1), tidy(fit), glance(fit), augment(fit),
    class(plot(fit))
  )
  if (inherits(fit, "mvn_lm")) {
    own <- alist(
      anova(fit), predict(fit, augment(fit, fit$source$columns)), sigma(fit),
      coef(update(fit, . ~ . + Solar.R)), format(formula(fit))
    )
    return(c(shared, own))
  }
  c(
    shared,
    alist(
      deviance(fit), df.residual(fit), format(independences(fit)),
      predict(fit, response = fit$variables[1]), predict(fit, augment(fit), type = "logdensity")
    ),
    if (is.null(fit[["model"]])) alist(lci_test(fit)) else alist(anova(fit), format(formula(fit))),
    if (!inherits(fit, "closedform_mixed")) alist(impute_missing(fit, 1)),
    if (inherits(fit, "closedform_categorical")) alist(probability(fit, fit$variables[2]))
  )
}

# Everything that this needs is an argument, so that it can be sent to another process.
run_methods <- function(fit, calls) {
  grDevices::pdf(NULL)
  before <- options(useFancyQuotes = FALSE, width = 80)
  on.exit({
    grDevices::dev.off()
    options(before)
  })
  set.seed(1)
  lapply(calls, function(call) suppressWarnings(eval(call, list(fit = fit), globalenv())))
}

# Copies of a list, each with one part at any depth replaced by what `edit` makes of it.
edited_copies <- function(x, edit, depth = 3) {
  copies <- function(i) {
    inner <- if (is.list(x[[i]]) && depth > 1) edited_copies(x[[i]], edit, depth - 1)
    lapply(c(list(edit(x[[i]])), inner), function(part) {
      `oldClass<-`(`[<-`(unclass(x), i, list(part)), oldClass(x))
    })
  }
  unlist(lapply(seq_along(unclass(x)), copies), recursive = FALSE)
}

hand_edits <- list(
  dropped = function(x) NULL,
  text = function(x) "edited",
  shorter = function(x) if (!is.language(x)) x[-1],
  longer = function(x) if (!is.language(x)) c(x, x),
  unknown = function(x) if (is.numeric(x)) replace(x, TRUE, NA),
  negative = function(x) if (is.numeric(x)) -x,
  beyond = function(x) if (is.integer(x)) replace(x, TRUE, .Machine$integer.max),
  huge = function(x) if (is.numeric(x)) x * 1e300
)
