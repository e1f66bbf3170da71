#' Test the independences of an LCI fit
#'
#' The likelihood ratio test of a lattice's model against the unrestricted one. For normal data its
#' degrees of freedom are the pairs of variables that are observed together in some row, and of
#' which neither is a parent of the other or in its block. With none, as when two files share only
#' some variables, the data cannot test the assumption and the p-value is 1. Otherwise it is
#' [calibrated][closedform_tests].
#'
#' If the unrestricted estimate does not exist, or the whole test would be too slow, the model is
#' tested block by block. Each pair of variables from two blocks that it makes independent is tested
#' given their parents, in the rows that observe them. The result is the strongest of these tests,
#' with its p-value multiplied by their number.
#'
#' @param fit The result of [lci_fit()]. If that went on from a lattice that was rejected, this is
#'   the test of that lattice.
#' @inheritParams closedform_anova
#' @return An `htest`. If not even a pair can be tested, that is an error.
#' @inherit lci_lattice references
#' @seealso [anova()][closedform_anova] for two nested lattices.
#' @examples
#' lci_test(lci_fit(airquality[1:4], test = FALSE))
#' @export
lci_test <- function(fit, replicates = NULL) {
  fit <- check_fit(fit)
  check_replicates(replicates, fit$data)
  test <- fit[["test"]]
  if (!inherits(fit, "closedform_lattice") && !is_relaxed(fit)) {
    bad_input("`fit` has no lattice to test. Use `anova()` to test a graph.")
  }
  if (is.null(test[["reference"]]) || !is.null(replicates)) {
    test <- lattice_verdict(if (is_relaxed(fit)) update(fit, test = FALSE) else fit, replicates)
  }
  method <- paste0(
    "Likelihood ratio test of the LCI model", if (test$df == 0) paste0(" (", test$verdict, ")"),
    format_pairs(test)
  )
  new_htest(test, "LR", method, deparse1(fit$call$data, nlines = 1L))
}

new_htest <- function(test, name, method, data_name) {
  result <- list(
    statistic = `names<-`(test$statistic, name), parameter = c(df = test$df),
    p.value = test$p_value,
    method = paste0(method, if (test$df > 0) paste(", with a p-value from", test$reference)),
    data.name = data_name
  )
  `class<-`(result, "htest")
}

lattice_verdict <- function(fit, replicates = NULL) {
  if (is_chain(fit$lattice)) {
    return(c(verdict = "nothing assumed", new_test(0, 0)))
  }
  if (lacks_inference(fit$data)) {
    return(list(verdict = "could not be tested"))
  }
  whole <- tryCatch(
    whole_test(fit, replicates),
    closedform_no_mle = identity, closedform_too_large = identity
  )
  test <- if (inherits(whole, "error")) blockwise_test(fit) %||% stop(whole) else whole
  verdict <- if (test$p_value < 0.05) "rejected" else "not rejected"
  c(verdict = if (test$df == 0) "untestable" else verdict, test)
}

whole_test <- function(fit, replicates) {
  is_testable <- !is_table_fit(fit) || !is_too_sparse(fit)
  test <- if (is_testable) test_of_fit(fit, replicates, unasked = TRUE)
  if (is.null(test) || is.na(test$p_value)) {
    abort("too_large", test$reference %||% no_test[["too sparse"]])
  }
  test
}

# The strongest test of a pair, with Bonferroni's correction for the number of `pairs` tested.
blockwise_test <- function(fit) {
  lattice <- fit[["joint"]]$factors %||% fit$factors
  hypotheses <- rust(wrap__lattice_hypotheses, lattice, fit$data)
  tests <- sampled_pair_tests(fit, hypotheses, list(tests = length(hypotheses$given)))
  p_values <- vapply(tests, function(test) if (isTRUE(test$df > 0)) test$p_value else NA, 0)
  count <- sum(!is.na(p_values))
  if (count) {
    test <- tests[[which.min(p_values)]][c("statistic", "df", "p_value", "reference")]
    test$p_value <- min(1, count * test$p_value)
    c(test, pairs = count)
  }
}

with_verdict <- function(fit) {
  not_tested <- function(error) {
    list(verdict = "could not be tested", reason = conditionMessage(error))
  }
  fit$test <- tryCatch(
    lattice_verdict(fit),
    closedform_no_mle = not_tested, closedform_too_large = not_tested,
    closedform_no_variance = not_tested
  )
  fit
}

# The test of the lattice that a fit has, or NULL if it has none or that assumes nothing testable.
standing_test <- function(fit) {
  if (!is_relaxed(fit)) {
    test <- if (is.null(fit[["test"]]$reference)) with_verdict(fit)$test else fit$test
    if (isTRUE(test[["df"]] > 0)) test
  }
}

format_pairs <- function(test) {
  if (!is.null(test[["pairs"]])) paste(", as the strongest of", count_of(test$pairs, "pair"))
}

format_lr_test <- function(test) paste0(format_test("likelihood ratio", test), format_pairs(test))

cat_verdict <- function(fit) {
  test <- fit[["test"]]
  if (is.null(test)) {
    return(cat_text("not run; see `lci_test()`.", label = "Test:    "))
  }
  if (is_relaxed(fit)) {
    return(cat_relaxation(fit))
  }
  detail <- switch(test$verdict,
    "nothing assumed" = ", so there is nothing to test.",
    "untestable" = ", as no row observes together what is assumed independent.",
    "not rejected" = paste0(" (", format_lr_test(test), ")."),
    "rejected" = paste0(" (", format_lr_test(test), "). ", assumption_free(fit)),
    if (is.null(test[["reason"]])) "." else paste(", for want of an unrestricted fit.", test$reason)
  )
  cat_text(test$verdict, detail, label = "Test:    ")
}
