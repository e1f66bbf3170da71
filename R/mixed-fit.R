#' Methods for fits of mixed data
#'
#' In a homogeneous conditional Gaussian model, the continuous variables are normal within each
#' cell of the discrete ones, with one covariance matrix for all cells. The fit's `blocks` has one
#' element for each variable, with its `parents`. A discrete one has its `probabilities` given
#' them. A continuous one has `intercepts` for the cells of its discrete parents, `slopes` on the
#' others, and a residual `variance`: an analysis of covariance.
#'
#' @param x,object A fit of mixed data.
#' @param digits The number of significant digits to print.
#' @param ... Not used.
#' @return `coef()` gives the blocks' estimates, named `P(a=1|b=2)`, `y~a=1` (an intercept), `y~x`
#'   and `y~~y` (the variance). Those of an empty cell are `NA`. `vcov()` gives their covariance.
#'   `deviance()` is the likelihood ratio against the saturated homogeneous model. `fitted()` gives
#'   the mean of each continuous variable in each row's cell, and `residuals()` the data less that.
#' @references Frydenberg, M. and Lauritzen, S. L. (1989). Decomposition of maximum likelihood in
#'   mixed graphical interaction models. *Biometrika*, 76, 539--555.
#' @seealso [predict()][predict.closedform_mixed], [closedform_fit], [closedform_anova] and
#'   [closedform_tidiers].
#' @name closedform_mixed
#' @examples
#' model <- ~ Species * Petal.Length * Petal.Width + Species * Petal.Length * Sepal.Length
#' summary(decomposable_mle(model, iris, family = "mixed"))
NULL

fit_mixed <- function(model, data, call) {
  fields <- hiding_stand_ins(
    data, rust(wrap__mixed_fit, encode_model(model), data, variables = data$variables)
  )
  label <- function(local, own, parents) label_local(local, own, parents, data$levels)
  fields$blocks <- Map(label, fields$blocks, fields$factors$blocks, fields$factors$parents)
  names(fields$blocks) <- data$variables[unlist(fields$factors$blocks)]
  fields <- c(list(model = model, levels = data$levels[lengths(data$levels) > 0L]), fields)
  new_fit(fields, "closedform_mixed", data, call)
}

label_local <- function(local, own, parents, levels) {
  discrete <- lengths(levels, FALSE) > 0L
  scope <- levels[discrete & tabulate(c(own, parents), length(levels)) > 0L]
  part <- if (discrete[own]) "probabilities" else "intercepts"
  cells <- replace(local[[part]], is.nan(local[[part]]), NA)
  local[[part]] <- if (length(scope)) array(cells, lengths(scope, FALSE), scope) else cells
  if (!discrete[own]) {
    names(local$slopes) <- names(levels)[parents[!discrete[parents]]]
  }
  c(list(variable = names(levels)[own], parents = names(levels)[parents]), local)
}

#' @export
refit.closedform_mixed <- function(fit, model) { # nolint: object_name_linter.
  fit_mixed(model, keep_variables(fit$data, model$variables), fit$call)
}

local_estimates <- function(block) {
  own <- block$variable
  table <- block[["probabilities"]]
  if (is.null(table)) {
    cells <- if (is.array(block$intercepts)) format_cells(dimnames(block$intercepts)) else "1"
    terms <- paste0(own, "~", c(cells, names(block$slopes), paste0("~", own)))
    return(`names<-`(c(block$intercepts, block$slopes, block$variance), terms))
  }
  levels <- dimnames(table)
  given <- if (length(block$parents)) paste0("|", format_cells(levels, block$parents)) else ""
  estimates <- replace(c(table), ave(c(table), given, FUN = sum) == 0, NA)
  `names<-`(estimates, paste0("P(", format_cells(levels, own), given, ")"))
}

#' @rdname closedform_mixed
#' @export
coef.closedform_mixed <- function(object, ...) {
  unlist(lapply(unname(check_fit(object)$blocks), local_estimates))
}

local_covariances <- function(fit) {
  model <- encode_model(check_fit(fit)$model)
  rust(wrap__mixed_covariances, model, fit$data, variables = fit$variables)
}

#' @rdname closedform_mixed
#' @export
vcov.closedform_mixed <- function(object, ...) {
  estimates <- coef(object)
  count <- length(estimates)
  check_limit(count^2, 4e8, "The covariance matrix is too large", "entries", "Use `tidy()`.")
  covariance <- matrix(0, count, count, dimnames = list(names(estimates), names(estimates)))
  end <- 0L
  for (part in local_covariances(object)) {
    places <- end + seq_len(nrow(part))
    covariance[places, places] <- part
    end <- end + nrow(part)
  }
  covariance[is.na(estimates), ] <- covariance[, is.na(estimates)] <- NA
  covariance
}

#' @export
standard_errors.closedform_mixed <- function(fit, ...) { # nolint: object_name_linter.
  estimates <- coef(fit)
  parts <- local_covariances(fit)
  se <- replace(sqrt(unlist(lapply(parts, diag))), is.na(estimates), NA)
  scale <- function(block, size) {
    if (is.null(block[["variance"]])) rep("logit", size) else c(character(size - 1L), "log")
  }
  scales <- unlist(Map(scale, unname(fit$blocks), vapply(parts, nrow, 0L)))
  structure(se, names = names(estimates), scale = scales)
}

#' @export
unrestricted_comparison.closedform_mixed <- function(fit) { # nolint
  saturated <- refit(check_fit(fit), new_model_graph(fit$variables, list(fit$variables)))
  list(
    statistic = max(0, 2 * (saturated$loglik - fit$loglik)), df = max(0, saturated$rank - fit$rank)
  )
}

#' @rdname closedform_mixed
#' @export
deviance.closedform_mixed <- function(object, ...) unrestricted_comparison(object)$statistic

#' @rdname closedform_mixed
#' @export
df.residual.closedform_mixed <- function(object, ...) unrestricted_comparison(object)$df

#' @rdname closedform_mixed
#' @export
formula.closedform_mixed <- function(x, ...) formula(x$model)

#' @rdname closedform_mixed
#' @export
fitted.closedform_mixed <- function(object, ...) {
  continuous <- without(check_fit(object)$variables, names(object$levels))
  cases <- mixed_rows(object, NULL)
  # The rows of one cell share their means, so the first of them stands for all.
  first <- rep(1L, length(cases$columns[[1L]]))
  for (name in names(object$levels)) {
    keys <- first + length(first) * as.double(level_codes(cases, name))
    keys[is.na(keys)] <- first[is.na(keys)]
    first <- match(keys, keys)
  }
  leaders <- unique(first)
  cases$columns <- hide(lapply(cases$columns, .subset, leaders), continuous)
  means <- lapply(continuous, function(name) mixed_answers(object, cases, name)[, 2L])
  means <- matrix(as.double(unlist(means)), length(leaders), dimnames = list(NULL, continuous))
  replace(means, is.nan(means), NA)[match(first, leaders), , drop = FALSE]
}

#' @rdname closedform_mixed
#' @export
residuals.closedform_mixed <- function(object, ...) {
  means <- fitted(object)
  unlist(mixed_frame(object$data)[colnames(means)], use.names = FALSE) - means
}

#' @rdname closedform_mixed
#' @export
print.closedform_mixed <- function(x, ...) {
  discrete <- length(check_fit(x)$levels)
  cat_text(
    "Decomposable model of ", format_count(discrete), " discrete and ",
    count_of(length(x$variables) - discrete, "continuous variable")
  )
  cat_cases(x)
  cat_field("Model:   ", format_generators(x$model), separator = "")
  cat_field("Factors: ", format_factors(new_lattice(x$factors, x$variables), 10L))
  cat("\n")
  cat_saturated_test(x)
  cat_criteria(x)
  invisible(x)
}

#' @rdname closedform_mixed
#' @export
summary.closedform_mixed <- function(object, ...) {
  coefficients <- cbind(Estimate = coef(object), `Std. Error` = standard_errors(object))
  structure(list(fit = object, coefficients = coefficients), class = "summary.closedform_mixed")
}

#' @rdname closedform_mixed
#' @export
print.summary.closedform_mixed <- function(x, digits = 4, ...) {
  print(x$fit)
  cat("\n")
  print_corner(x$coefficients, digits, most = 40L, where = "$coefficients")
  invisible(x)
}
