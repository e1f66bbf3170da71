# Variances under a survey design. Every formula is the survey package's.

# As `sampling_spread()`, from the totals of each unit.
unit_spread <- function(influence, data, full) {
  design <- data$sampling$design
  count <- length(design$stratum)
  found <- influence(new_request(data, "totals", clusters = design$unit, count = count))
  c(found, design_spread(found$totals, design, full))
}

# Whether single rows were sampled, with equal chances within each of some large strata.
is_of_elements <- function(design) {
  strata <- max(design$stratum)
  length(design$cluster) == 1L && length(design$unit) >= 100 * strata && are_separable(design) &&
    max(tabulate(design$unit)) == 1L &&
    max(group_numbers(c(design["stratum"], Filter(length, design$fpc)))) == strata
}

# The same for such a design, with no total for each row. A stratum's variance is a quadratic form
# with one value on its diagonal and one off it, which survey gives for two of its rows.
element_spread <- function(influence, data, full) {
  design <- data$sampling$design
  coefficients <- function(units) {
    units <- utils::head(units, 2L)
    c(design_variance(diag(length(units)), design, units), 0)[1:2]
  }
  forms <- vapply(split(seq_along(design$stratum), design$stratum), coefficients, c(0, 0))
  stratum <- design$stratum[design$unit]
  found <- influence(new_request(
    data, "strata",
    clusters = stratum, count = ncol(forms), full = full,
    weights = data$weights * sqrt(forms[1L, ] - forms[2L, ])[stratum]
  ))
  between <- spread_covariance(list(root = found$totals * sqrt(-forms[2L, ])), full)
  # What the strata decide has a variance of 0, to within rounding.
  within <- found$covariance - between
  found$totals <- NULL
  found$covariance <- if (full) `diag<-`(within, pmax(diag(within), 0)) else pmax(within, 0)
  found
}

# The spread of `totals`, which has a row for each unit.
design_spread <- function(totals, design, full) {
  strata <- split(seq_along(design$stratum), design$stratum)
  # survey's time goes with the square of the columns. So if those outnumber a stratum's units, it
  # is asked about the units themselves.
  is_cheaper <- function(strata) sum(lengths(strata)^2 + 1000) < ncol(totals)^2
  if (are_separable(design) && is_cheaper(strata[which.max(lengths(strata))])) {
    like <- first_alike(strata, design)
    if (is_cheaper(strata[unique(like)])) {
      return(list(root = strata_root(totals, design, strata, like)))
    }
  }
  if (full) {
    check_limit(
      ncol(totals)^2 * length(strata), 2e8, "The design's variance is too large", "entries",
      "Use fewer variables."
    )
  }
  list(covariance = by_panels(totals, full, function(x) design_variance(x, design)))
}

# For each stratum, the first whose variance is the same function of its units' totals.
first_alike <- function(strata, design) {
  if (length(design$cluster) > 1L) {
    return(seq_along(strata))
  }
  sizes <- group_numbers(Filter(length, design$fpc))
  keys <- vapply(strata, function(units) paste(sizes[units], collapse = " "), "")
  match(keys, keys)
}

# A matrix whose cross-products are the variance of `totals`.
strata_root <- function(totals, design, strata, like) {
  form_root <- function(units) {
    form <- eigen(design_variance(diag(length(units)), design, units), symmetric = TRUE)
    t(form$vectors) * sqrt(pmax(form$values, 0))
  }
  roots <- lapply(strata[unique(like)], form_root)[match(like, unique(like))]
  do.call(rbind, Map(function(root, units) root %*% totals[units, , drop = FALSE], roots, strata))
}

# Calibration joins the strata, and so do some treatments of a stratum with one unit.
are_separable <- function(design) {
  lonely <- any(tabulate(design$stratum[!duplicated(design$primary)]) == 1L)
  borrows <- lonely && any(getOption("survey.lonely.psu") %in% c("adjust", "average"))
  !length(design$calibration) && !borrows
}

# The matrix from `variance` if `full`, and otherwise its diagonal, a few columns at a time.
by_panels <- function(values, full, variance) {
  if (full) {
    return(variance(values))
  }
  panels <- split(seq_len(ncol(values)), (seq_len(ncol(values)) - 1L) %/% 48L)
  unlist(lapply(panels, function(j) diag(variance(values[, j, drop = FALSE]))), use.names = FALSE)
}

design_variance <- function(values, design, units = NULL) {
  require_survey()
  own <- function(part) if (is.null(units)) part else part[units, , drop = FALSE]
  found <- tryCatch(
    survey::svyrecvar(
      values, own(design$cluster), own(design$strata), lapply(design$fpc, own), design$calibration
    ),
    error = function(error) {
      abort(
        c("no_variance", "bad_input"), "The survey package gives no variance: ",
        conditionMessage(error), ". Merge that stratum with another, or set ",
        "`options(survey.lonely.psu = \"adjust\")`."
      )
    }
  )
  matrix(found, ncol(values))
}

# A replicate whose fit failed, like any of a table, takes one linear step from the estimate.
replicate_spread <- function(influence, data, full, changes) {
  require_survey()
  design <- data$sampling$design
  found <- NULL
  if (is.null(changes) || anyNA(changes)) {
    found <- influence(new_request(data, "replicates", weights = design$weights))
    steps <- data$sampling$cases * replace(found$means, is.na(found$means), 0)
    changes <- if (is.null(changes)) steps else ifelse(is.na(changes), steps, changes)
  }
  variance <- function(x) {
    matrix(survey::svrVar(x, design$scale, design$rscales, mse = design$mse, coef = 0), ncol(x))
  }
  c(found, list(covariance = by_panels(changes, full, variance)))
}

# For a normal fit, a row for each set of replicate weights, with the change in each estimate.
replicate_estimates <- function(fit, parameters) {
  targets <- attr(parameters, "targets")
  if (is.null(targets)) {
    return(NULL)
  }
  data <- fit$data
  estimates <- function(joint, pairs) rust(wrap__gaussian_estimates, joint, targets, pairs)
  centre <- estimates(fit$joint, fit$unidentified)
  refit <- function(weights) {
    weights <- weights * (data$weights > 0)
    data$weights <- weights * data$sampling$cases / sum(weights)
    if (!isTRUE(min(data$weights) >= 0)) {
      return(NA * centre)
    }
    found <- rust(wrap__gaussian_fit, data, fit$joint, fit$joint)
    estimates(found, found$unidentified) - centre
  }
  # Where a replicate has too few rows for a fit, that is the limit as the others' weights vanish.
  limit <- function(weights) {
    traced <- weights + 1e-7 * mean(weights) * data$weights
    tryCatch(refit(traced), closedform_error = function(error) NA * centre)
  }
  attempt <- function(weights) {
    tryCatch(refit(weights), closedform_error = function(error) limit(weights))
  }
  matrix(apply(data$sampling$design$weights, 2L, attempt), ncol = length(centre), byrow = TRUE)
}
