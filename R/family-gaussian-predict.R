# Predictions and draws from a fit of normal data.

#' @export
conditional_prediction.closedform_gaussian <- function(fit, rows, response, type, se.fit) { # nolint
  columns <- hide(gaussian_columns(fit, rows), response)
  wanted <- response %||% fit$variables
  result <- conditional_normal(fit, columns, wanted, isTRUE(se.fit))
  if (identical(se.fit, "mean")) {
    result$se.fit <- conditional_mean_errors(fit, columns, result$fit)
  }
  result <- lapply(result, if (length(response) == 1L) function(one) one[[1L]] else new_frame)
  if (isFALSE(se.fit)) result$fit else new_prediction(result, se.fit)
}

# The standard errors of the `means`, which fill the NAs of some `columns`. Each is a contrast of
# the coefficients of a regression on what its row observes.
conditional_mean_errors <- function(fit, columns, means) {
  values <- do.call(cbind, lapply(columns, as.double))
  errors <- 0 * do.call(cbind, means)
  wanted <- match(names(means), names(columns))
  for (rows in split(seq_len(nrow(values)), do.call(paste0, unname(lapply(columns, is.na))))) {
    seen <- which(!is.na(values[rows[1L], ]))
    own <- sort(without(wanted, seen))
    if (length(own)) {
      target <- list(variables = own, parents = unname(seen), part = "coefficients")
      parameters <- structure(list(), targets = list(target))
      matrix <- estimate_covariance(fit, parameters, adjusted = TRUE, full = TRUE)$covariance
      design <- cbind(1, values[rows, seen, drop = FALSE])
      for (j in seq_along(own)) {
        places <- (j - 1L) * ncol(design) + seq_len(ncol(design))
        column <- match(own[j], wanted)
        found <- contrast_errors(design, matrix[places, places, drop = FALSE])
        errors[rows, column] <- errors[rows, column] + found
      }
    }
  }
  as.list(as.data.frame(errors))
}

contrast_errors <- function(design, covariance) {
  sqrt(pmax(rowSums((design %*% covariance) * design), 0))
}

#' @export
log_densities.closedform_gaussian <- function(fit, rows, hidden) { # nolint: object_name_linter.
  gaussian_answers(fit$joint, hide(gaussian_columns(fit, rows), hidden), TRUE)$logdensity
}

gaussian_answers <- function(joint, columns, densities) {
  cases <- list(columns = columns)
  rust(wrap__gaussian_predict, joint, cases, densities, variables = names(columns))
}

# The `wanted` columns with their NAs filled, as `fit`, and their conditional standard deviations if
# `se.fit`. `part` takes the distribution of the `columns`, which come first, from the fit's.
conditional_normal <- function(fit, columns, wanted, se.fit, part = identity) {
  missing <- lapply(columns, function(column) if (anyNA(column)) which(is.na(column)))
  if (!length(fit$unidentified) && is.null(fit$joint[["aliases"]])) {
    joint <- part(fit$joint)
    joint$root <- fit$joint[["root"]][seq_along(columns), , drop = FALSE]
    found <- gaussian_answers(joint, columns, densities = FALSE)
  } else {
    answer <- function(fit) {
      found <- gaussian_answers(part(fit$joint), columns, densities = FALSE)
      cbind(mean = found$mean, se = found$se)
    }
    # What is not wanted may move as it will.
    scales <- sqrt(diag(part(fit$joint)$cov))
    scales[!seq_along(scales) %in% wanted & !names(scales) %in% wanted] <- Inf
    tolerance <- outer(rep(1e-9 * scales, lengths(missing)), c(1, if (se.fit) 1 else Inf))
    found <- as.data.frame(identified(fit, answer, tolerance))
  }
  before <- cumsum(lengths(missing)) - lengths(missing)
  fill <- function(j, column, values) {
    own <- before[[j]] + seq_along(missing[[j]])
    if (length(own)) replace(column, missing[[j]], values[own]) else column
  }
  result <- list(fit = Map(fill, wanted, columns[wanted], list(found$mean)))
  if (se.fit) {
    result$se.fit <- Map(fill, wanted, list(double(length(columns[[1L]]))), list(found$se))
  }
  result
}

# The fit's own columns, or those of `rows` to match.
gaussian_columns <- function(fit, rows) {
  if (is.null(rows)) {
    return(as.list(mixed_frame(fit$data)))
  }
  source <- rows_source(rows)
  given <- if (!is.null(fit$data[["design"]])) apply_design(fit$data$design, source)
  if (length(incomplete_rows(given))) {
    refuse_missing_covariates(names(Filter(anyNA, given)), length(incomplete_rows(given)))
  }
  unlike <- attr(given, "unlike")
  if (length(unlike)) {
    abort("not_identified", describe_unlike(unlike, fit$data$design), " Leave them out.")
  }
  if (is.null(given)) {
    require_some(fit$variables, source$variables)
  }
  c(given, new_numbers(source, fit$variables))
}

#' @export
draw_cases.closedform_gaussian <- function(fit, nsim, seed, newdata) { # nolint: object_name_linter.
  given <- frame <- NULL
  if (fit$joint$covariates > 0L) {
    newdata <- given_rows(fit, newdata)
    given <- gaussian_columns(fit, newdata)[seq_len(fit$joint$covariates)]
    rows <- which(complete.cases(given))
    if (is.null(newdata) && !is.null(fit$data$weights)) {
      rows <- with_seed(seed, sample.int(length(given[[1L]]), nsim, TRUE, fit$data$weights))
    }
    rows <- rep_len(rows, nsim)
    given <- lapply(given, function(column) as.double(column[rows]))
    frame <- as.data.frame(newdata %||% fit$data$frame)[names(fit$data$design$prototypes)]
    frame <- lapply(frame, `[`, rows)
  }
  seed <- with_seed(seed, draw_seed())
  variables <- fit$data$variables
  columns <- rust(wrap__gaussian_simulate, fit$joint, given, nsim, seed, variables = variables)
  new_frame(c(frame, `names<-`(columns, variables)[fit$variables]), nsim)
}

#' @export
draw_missing.closedform_gaussian <- function(fit, data, request) { # nolint: object_name_linter.
  rust(wrap__gaussian_impute, fit$joint, data, request, variables = data$variables)
}

#' @export
augment_rows.closedform_gaussian <- function(fit, rows, response) { # nolint: object_name_linter.
  check_no_response(response)
  columns <- gaussian_columns(fit, rows)[fit$variables]
  incomplete <- fit$variables[vapply(columns, anyNA, NA)]
  predicted <- predict(fit, rows, se.fit = TRUE)
  prefixed <- function(frame, prefix) {
    `names<-`(frame[incomplete], sprintf("%s%s", prefix, incomplete))
  }
  new_frame(c(
    rows %||% c(fit$data[["frame"]], columns),
    prefixed(predicted$fit, ".fitted_"), prefixed(predicted$se.fit, ".se_"),
    list(.logdensity = suppressWarnings(predict(fit, rows, type = "logdensity")))
  ))
}
