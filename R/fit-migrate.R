# Fits that an earlier release saved, in today's format.

migrate_fit <- function(fit) {
  family <- class(fit)[1L]
  kind <- if (is.null(fit[["model"]])) "closedform_lattice" else "closedform_graph"
  if (family == "mvn_lm") {
    response <- length(fit$coefficients)
    fit$blocks <- regression_blocks(fit$joint, response, seq_len(response - 1L), fit$nobs)
    kind <- NULL
  } else if (family == "closedform_mixed") {
    fit$blocks <- lapply(fit$blocks, function(block) {
      observed <- complete.cases(mixed_frame(fit$data)[c(block$variable, block$parents)])
      c(list(variables = block$variable), block[-1L], n = sum(observed * (fit$data$weights %||% 1)))
    })
  } else if (family == "closedform_categorical") {
    # Format 1 laid each table out by increasing variable.
    scopes <- Map(c, fit$factors$blocks, fit$factors$parents)
    tables <- Map(arrange_table, fit$conditionals, scopes, list(fit$levels))
    margins <- if (fit$incomplete > 0) rust(wrap__count_margins, fit$data, scopes) else fit$nobs
    cases <- rep_len(vapply(margins, sum, 0), length(scopes))
    found <- list(factors = fit$factors, estimates = tables, block_cases = cases)
    fit$blocks <- table_blocks(found, fit$levels)
    fit$diagnostic <- fit[["doubt"]]
    fit[c("conditionals", "doubt")] <- NULL
  }
  fit$unidentified <- unname(fit[["unidentified"]])
  fit$format <- 2L
  `class<-`(fit, c(family, kind, "closedform_fit"))
}
