# Designs from the survey package, as sources of data. A fit's sampling keeps only what that package
# needs for a variance.

# nolint start: object_name_linter.
#' @export
open_data.survey.design <- function(data, family, weights = NULL, env = NULL, counts = NULL) {
  if (!inherits(data, c("survey.design2", "svyrep.design")) || !is.data.frame(data$variables)) {
    bad_input(
      "This design is ", describe_class(data), ". Designs in two phases, with joint ",
      "probabilities or in a database are not taken. Use `svydesign()` on a data frame, with ",
      "`pps = \"brewer\"` for unequal probabilities, or `svrepdesign()`."
    )
  }
  if (!is.null(weights) || !is.null(counts)) {
    bad_input("A survey design holds its own weights. Leave out `weights`, and any counts.")
  }
  require_survey()
  source <- open_columns(as.list(data$variables), "gaussian", 1, env, NULL)
  own <- c(unlist(stats::weights(data, "sampling"), use.names = FALSE))
  if (any(own < 0, na.rm = TRUE)) {
    bad_input(
      "The design has negative weights, which no likelihood can use. Calibrate it with ",
      "`calfun = \"raking\"`, or with `bounds` that are positive."
    )
  }
  source$weights <- check_weights(own, "The design's weights")
  source$reserved <- defining_columns(data, source$weights)
  source$sampling <- list(kind = "design", design = variance_design(data, source$weights > 0))
  source
}

#' @export
open_data.svyrep.design <- open_data.survey.design
# nolint end

require_survey <- function() {
  if (!requireNamespace("survey", quietly = TRUE)) {
    bad_input("Install the survey package to work with a survey design.")
  }
}

# The columns that `.` does not stand for. A stratum is a variable like any other once the user has
# left the rest out.
defining_columns <- function(design, weights) {
  columns <- design$variables
  agree <- function(x, weights) isTRUE(all(abs(x - weights) <= 1e-9 * x | weights == 0))
  is_weights <- function(x) is.numeric(x) && agree(x[1L], weights[1L]) && agree(x, weights)
  named <- c(
    all.vars(attr(design[["cluster"]], "terms")), names(design[["allprob"]]),
    colnames(design[["fpc"]]$popsize),
    if (!is.list(design[["repweights"]])) colnames(design$repweights),
    if (is.data.frame(design[["repweights"]])) names(design$repweights)
  )
  found <- names(columns)[names(columns) %in% named | vapply(columns, is_weights, NA)]
  c(found, if (length(found)) all.vars(attr(design[["strata"]], "terms")))
}

# The variables of a source that `.` stands for, with any others that are `named`.
offered_variables <- function(source, named = NULL) {
  if (is.null(source[["reserved"]]) || !is.null(source[["chosen"]])) {
    return(source[["chosen"]] %||% source$variables)
  }
  without(source$variables, without(source$reserved, named))
}

# Those among which a model in any notation is read.
model_variables <- function(source, model) {
  if (inherits(model, "formula")) offered_variables(source, all.vars(model)) else source$variables
}

# The `df`, and either replicate `weights` or the `unit` of each row. Influence values are summed
# within units, which are the largest groups of rows that the variance does not look into.
variance_design <- function(design, counted) {
  if (inherits(design, "svyrep.design")) {
    weights <- unname(stats::weights(design, "analysis"))
    storage.mode(weights) <- "double"
    scaling <- .subset(design, c("scale", "rscales", "mse"))
    return(c(scaling, list(weights = weights, df = survey::degf(design))))
  }
  stages <- if (is.null(design$fpc$popsize)) 1L else seq_along(design$cluster)
  unit <- if (length(design$postStrata)) {
    seq_along(counted)
  } else {
    group_numbers(c(design$strata[1L], design$cluster[stages]))
  }
  first <- which(unit > c(0L, cummax(unit))[seq_along(unit)])
  of_units <- function(frame) new_frame(lapply(frame[stages], `[`, first))
  sizes <- function(name) unname(design$fpc[[name]][first, stages, drop = FALSE])
  kept <- list(
    unit = unit, cluster = of_units(design$cluster), strata = of_units(design$strata),
    fpc = list(sampsize = sizes("sampsize"), popsize = sizes("popsize")),
    calibration = design$postStrata
  )
  kept$stratum <- group_numbers(kept$strata[1L])
  kept$primary <- group_numbers(list(kept$stratum, kept$cluster[[1L]]))
  c(kept, df = design_df(kept, counted))
}

# Numbers the distinct combinations of some columns, as they first appear.
group_numbers <- function(columns) {
  renumber <- function(keys) match(keys, unique(keys))
  numbers <- NULL
  for (column in columns) {
    own <- renumber(as.double(if (is.character(column)) renumber(column) else unclass(column)))
    numbers <- if (is.null(numbers)) own else renumber(own + (numbers - 1) * max(own))
  }
  numbers %||% 1L
}

# The design of some `rows`. Units that have none of them stay, with totals of 0.
design_domain <- function(design, rows, counted) {
  if (has_replicates(design)) {
    design$weights <- design$weights[rows, , drop = FALSE]
    design$df <- min(design$df, qr(design$weights, tol = 1e-5)$rank - 1)
    return(design)
  }
  design$unit <- design$unit[rows]
  `[[<-`(design, "df", design_df(design, counted))
}

has_replicates <- function(design) !is.null(design[["weights"]])

# The primary units less the strata, among the rows that are `counted`.
design_df <- function(design, counted) {
  if (has_replicates(design)) {
    return(design$df)
  }
  units <- tabulate(design$unit[counted], length(design$stratum)) > 0L
  length(unique(design$primary[units])) - length(unique(design$stratum[units]))
}

describe_design <- function(design) {
  parts <- if (has_replicates(design)) {
    count_of(ncol(design$weights), "set of replicate weights", "sets of replicate weights")
  } else {
    clusters <- max(design$primary)
    c(
      if (anyDuplicated(design$primary[design$unit])) count_of(clusters, "cluster"),
      if (max(design$stratum) > 1L) count_of(max(design$stratum), "stratum", "strata"),
      if (!is.null(design$fpc$popsize)) "a finite population",
      if (length(design$calibration)) "calibration"
    )
  }
  paste0("Weighted by a survey design", if (length(parts)) " with ", join_words(parts))
}
