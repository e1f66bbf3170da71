#' Test the independences of an LCI fit
#'
#' The likelihood ratio test of a lattice's model against the unrestricted one. For normal data its
#' degrees of freedom are the pairs of variables that are observed together in some row, and of
#' which neither is a parent of the other or in its block. With none, as when two files share only
#' some variables, the data cannot test the assumption and the p-value is 1.
#'
#' @param fit The result of [lci_fit()].
#' @return An `htest`. If the unrestricted estimate does not exist, that is an error.
#' @inherit lci_lattice references
#' @seealso [anova()][closedform_anova] for two nested lattices.
#' @examples
#' lci_test(lci_fit(airquality[1:4], test = FALSE))
#' @export
lci_test <- function(fit) {
  fit <- check_fit(fit)
  if (!inherits(fit, "closedform_lattice")) {
    bad_input("`fit` has no lattice to test. Use `anova()` to test a graph.")
  }
  test <- if (is.null(fit[["test"]]$statistic)) lattice_verdict(fit) else fit$test
  method <- "Likelihood ratio test of the LCI model"
  if (test$df == 0) {
    method <- paste0(method, " (", test$verdict, ")")
  }
  new_htest(c(LR = test$statistic), test$df, method, deparse1(fit$call$data, nlines = 1L))
}

new_htest <- function(statistic, df, method, data_name) {
  structure(
    list(
      statistic = statistic, parameter = c(df = df), p.value = chi_squared_p(unname(statistic), df),
      method = method, data.name = data_name
    ),
    class = "htest"
  )
}

lattice_verdict <- function(fit) {
  if (is_chain(fit$lattice)) {
    return(list(verdict = "nothing assumed", statistic = 0, df = 0, p_value = 1))
  }
  test <- unrestricted_comparison(fit)
  p_value <- chi_squared_p(test$statistic, test$df)
  verdict <- if (test$df == 0) "untestable" else if (p_value < 0.05) "rejected" else "not rejected"
  list(verdict = verdict, statistic = test$statistic, df = test$df, p_value = p_value)
}

with_verdict <- function(fit) {
  not_tested <- function(error) {
    list(verdict = "could not be tested", reason = conditionMessage(error))
  }
  fit$test <- tryCatch(
    lattice_verdict(fit),
    closedform_no_mle = not_tested, closedform_too_large = not_tested
  )
  if (fit$test$verdict == "rejected") {
    warn(
      "lci_rejected", "The data reject the independences that the lattice assumes (",
      format_lr_test(fit$test), "), so these estimates may be biased. ", assumption_free(fit),
      variables = fit$variables
    )
  }
  fit
}

format_lr_test <- function(test) {
  format_test("likelihood ratio", test$statistic, test$df, test$p_value)
}

assumption_free <- function(fit) {
  call <- if (inherits(fit, "closedform_gaussian")) "mvn_mle()" else "decomposable_mle(~ .^., data)"
  paste0("`", call, "` assumes none.")
}

cat_verdict <- function(fit) {
  test <- fit[["test"]]
  if (is.null(test)) {
    return(cat_text("not run; see `lci_test()`.", label = "Test:    "))
  }
  detail <- switch(test$verdict,
    "nothing assumed" = ", so there is nothing to test.",
    "untestable" = ", as no row observes together what is assumed independent.",
    "not rejected" = paste0(" (", format_lr_test(test), ")."),
    "rejected" = paste0(" (", format_lr_test(test), "). ", assumption_free(fit)),
    paste(", for want of an unrestricted fit.", test$reason)
  )
  cat_text(test$verdict, detail, label = "Test:    ")
}
