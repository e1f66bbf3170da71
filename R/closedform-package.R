#' closedform: conditional independence models with explicit estimates
#'
#' Some conditional independences split a likelihood into blocks, each a saturated model with an
#' explicit estimate. The blocks come from a chordal graph ([decomposable_mle()]) or from a pattern
#' of missing values ([lci_fit()]).
#'
#' @section Options:
#' * `closedform.threads`: the number of threads, 2 by default. No result depends on it.
#' * `closedform.progress`: whether long calls report their progress; by default, they do in an
#'   interactive session.
#'
#' @section Conditions:
#' Errors have class `closedform_error`, and one of `closedform_bad_input`,
#' `closedform_not_decomposable`, `closedform_no_mle`, `closedform_no_variance` and
#' `closedform_too_large`, or one of those in [closedform_databases]. Warnings have class
#' `closedform_warning`, and one of `closedform_lci_rejected`, `closedform_not_identified`,
#' `closedform_multiple_maxima` and `closedform_not_converged`. The field `variables` holds the
#' names that a condition is about.
#'
#' @seealso [closedform_data] for the data that functions take, and [closedform_limits].
#' @keywords internal
#' @useDynLib closedform, .registration = TRUE
#' @import stats
"_PACKAGE"
