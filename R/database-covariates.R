# Covariates in a database. The engine computes the numeric parts of the terms, and groups by the
# other columns. Within a group each column of the design is a constant times one such part, so
# its moments follow from theirs, and R's own formula code gives the constants.

# nolint start: object_name_linter.
#' @export
covariate_data.closedform_database <- function(source, responses, named, covariates) {
  if ("-" %in% all.names(covariates)) {
    covariates <- in_formula(formula(terms(covariates, simplify = TRUE)))
  }
  outcomes <- response_sql(source, responses, named)
  source <- scale_in_database(source, responses)
  plan <- plan_covariates(source, covariates)
  values <- c(plan$parts, outcomes)
  patterns <- sql_pattern(values)
  numbers <- holds_numbers(source, plan$grouped)
  keys <- ifelse(numbers, sql_number(source, plan$grouped), sql_column(source, plan$grouped))
  groups <- query_moments(
    source, values, c(patterns, keys), "combinations of covariates and missingness patterns",
    "Compute the covariates' terms with `mutate()` or use fewer variables"
  )
  observed <- read_patterns(groups$keys, length(values))
  frame <- with_lazy_remedy(
    group_frame(source, covariates, plan$grouped, groups$keys[-seq_along(patterns)], groups$rows)
  )
  own <- length(plan$parts) + seq_along(responses)
  known <- rowSums(!observed[, -own, drop = FALSE]) == 0
  model <- quiet_model_frame(covariates, frame)
  check_row_wise(covariates, frame, model)
  design <- suppressWarnings(build_design(covariates, frame, groups$weights))$design
  constants <- design_constants(design, frame, plan$computed)
  known <- known & !is.na(rowSums(constants))
  lost <- !known & rowSums(observed[, own, drop = FALSE]) > 0
  if (any(lost)) {
    lacking <- incomplete_columns(source, formula_columns(covariates))
    refuse_missing_covariates(lacking, sum(groups$rows[lost]))
  }
  # Each variable is a constant times a value, where value 0 is the number 1.
  value <- c(plan$part_of_term[design$assign], own)
  constants <- cbind(constants, matrix(1, nrow(constants), length(own)))
  known <- which(known & groups$weights > 0)
  data <- c(
    list(variables = c(design$names, responses)),
    pool_design_moments(groups, observed, known, constants, value),
    list(design = design)
  )
  with_sampling(data, source)
}
# nolint end

# Which of the formula's variables the engine has `computed`, the SQL of their products in the
# terms (`parts`, with the `part_of_term`, 0 for none), and the columns to be `grouped` by.
plan_covariates <- function(source, covariates) {
  terms <- in_formula(terms(covariates))
  variables <- as.list(attr(terms, "variables"))[-1L]
  names <- formula_columns(covariates)
  numbers <- names[holds_numbers(source, names)]
  columns <- `names<-`(measurement_sql(source, numbers), numbers)
  settings <- mget(without(formula_names(covariates), names), environment(covariates))
  constants <- vapply(Filter(is_number, settings), sql_constant, "", source = source)
  sql <- vapply(variables, arithmetic_sql, "", source, c(columns, constants))
  computed <- !is.na(sql)
  product <- function(term) sql_list(sql[computed & attr(terms, "factors")[, term] > 0L], " * ")
  products <- vapply(seq_along(attr(terms, "term.labels")), product, "")
  parts <- unique(products[nzchar(products)])
  list(
    computed = computed, parts = parts, part_of_term = match(products, parts, nomatch = 0L),
    grouped = intersect(as.character(unlist(lapply(variables[!computed], all.vars))), names)
  )
}

# The covariates of each group. A column that only the engine reads is there for its type.
group_frame <- function(source, covariates, grouped, keys, rows) {
  names <- formula_columns(covariates)
  columns <- `names<-`(rep(list(rep(1, length(rows))), length(names)), names)
  columns[grouped] <- lapply(
    keys, function(key) if (source$literal && is.character(key)) I(key) else key
  )
  groups <- list(variables = names, columns = columns, rows = length(rows))
  design_frame(groups, names, applied_functions(covariates))
}

# The stand-ins for the engine's columns may be outside a function's domain.
quiet_model_frame <- function(formula, frame, ...) {
  suppressWarnings(in_formula(model.frame(formula, frame, na.action = na.pass, ...)))
}

# A term such as `scale(x)` would see each group once, and not each row. It gives itself away by
# changing when a group is repeated, and the groups come in another order.
check_row_wise <- function(covariates, frame, model) {
  rows <- seq_len(nrow(frame))
  plain <- function(x) if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  ends <- unique(unlist(lapply(frame, function(x) c(which.min(xtfrm(x)), which.max(xtfrm(x))))))
  for (end in ends) {
    longer <- list2DF(lapply(frame, `[`, c(rep(end, length(rows) + 1L), rev(rows))))
    again <- tryCatch(
      quiet_model_frame(covariates, longer)[nrow(longer) + 1L - rows, , drop = FALSE],
      error = function(error) NULL
    )
    changed <- Find(
      function(name) !identical(plain(model[[name]]), plain(again[[name]])), names(model)
    )
    if (!is.null(changed)) {
      bad_column(
        changed, "depends on the other rows, so it cannot be a covariate of a lazy table. Write ",
        "it out, as in `x + I(x^2)`, make it a column with `mutate()`, or `collect()` the data."
      )
    }
  }
}

# The design of each group, were each variable that the engine has `computed` equal to 1.
design_constants <- function(design, frame, computed) {
  model <- quiet_model_frame(design$terms, frame)
  model[computed] <- 1
  for (name in names(design$xlevels)) {
    model[[name]] <- factor(model[[name]], design$xlevels[[name]])
  }
  model.matrix(design$terms, model, contrasts.arg = design$contrasts)[, -1L, drop = FALSE]
}

# If none has NULLs, the formula made them, from any of its columns.
incomplete_columns <- function(source, names) {
  filled <- profile_columns(source, sql_values(source, names), c(nulls = "COUNT(*) - COUNT(#)"))
  if (any(filled$nulls > 0)) names[filled$nulls > 0] else names
}

# The `shift` and `moments` of variables that are, in group g, `constants[g, ]` times `value`s.
pool_design_moments <- function(groups, observed, kept, constants, value) {
  offsets <- constants * rep(c(0, groups$shift)[value + 1L], each = nrow(constants))
  offsets[, value == 0L] <- constants[, value == 0L]
  shift <- unname(offsets[kept[which.max(groups$weights[kept])][1L], ])
  observed <- cbind(TRUE, observed)[, value + 1L, drop = FALSE]
  products <- function(g) {
    own <- groups$products(g)
    # With z for (1, values - their shift), a variable less its shift is `scale` z + `offset`.
    scale <- c(0, constants[g, ] * (value > 0L))
    offset <- c(1, offsets[g, ] - shift)
    place <- c(1L, value + 1L)
    cross <- outer(scale * own[place, 1L], offset)
    unname(
      own[place, place] * outer(scale, scale) + cross + t(cross) + own[1L] * outer(offset, offset)
    )
  }
  moments <- function(g) pattern_moments(products(g), observed[g, ], groups$rows[g])
  list(shift = shift, moments = pool_moments(lapply(kept, moments)))
}
