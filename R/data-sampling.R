# What weights mean. A source, and the data that are read from it, may have a `sampling`: a list
# with the `label` of the weights and one of these `kind`s.
#
#   "frequencies"  a row of weight 2 is two cases
#   "weights"      sampling weights of independent rows
#   "design"       those of a survey `design`, from `R/data-survey.R`
#   "undeclared"   fractional counts, which say nothing of the number of cases
#   "database"     sampling weights whose rows are out of reach
#
# Sampling weights are scaled to add up to the number of `cases`.

is_sampled <- function(data) any(data[["sampling"]]$kind == c("weights", "design"))

lacks_inference <- function(data) any(data[["sampling"]]$kind == c("undeclared", "database"))

# Whether variances come from influence values, and not from the model.
is_empirical <- function(data) is_sampled(data) || !is.null(data[["sampling"]][["robust"]])

are_whole <- function(weights) {
  is.integer(weights) || length(weights) <= 200L && isTRUE(all(weights == round(weights))) ||
    rust(wrap__are_whole, weights)
}

# `expr` is the user's expression for the weights, `column` any column that holds them, and `counts`
# the left side of the formula.
new_sampling <- function(are_frequencies, expr, column, counts, sampled_kind) {
  is_short <- is.language(expr) && length(all.names(expr)) <= 12L
  label <- column %||% if (is_short) deparse1(expr) else "weights"
  # `Freq / 2` are counts, and `w / n` are not.
  leading <- column %||% if (is.call(expr)) all.vars(expr)[1L]
  are_counts <- !is.null(counts) || names_counts(leading)
  kind <- if (are_frequencies) "frequencies" else if (are_counts) "undeclared" else sampled_kind
  list(kind = kind, label = label)
}

names_counts <- function(name) any(name %in% count_words)

# The expression within any `I()`, which declares frequencies.
undeclared_expression <- function(expr) {
  if (operator_of(expr) == "I" && length(expr) == 2L) expr[[2L]] else expr
}

# Gives `data` the sampling of their `source`.
with_sampling <- function(data, source) {
  if (is.null(source[["sampling"]])) {
    return(data)
  }
  data$sampling <- source$sampling
  data$aggregated <- data[["aggregated"]] %||% source[["aggregated"]]
  if (!is_sampled(data)) {
    return(`[[<-`(data, "omitted", data$sampling[["omitted"]] %||% data[["omitted"]]))
  }
  is_categorical <- length(data[["levels"]]) > 0L && all(lengths(data$levels) > 0L)
  if (data$sampling$kind == "weights" && is_categorical && are_cells(source, data$variables)) {
    data$sampling$kind <- "undeclared"
    return(data)
  }
  if (!is.null(data[["omitted"]])) {
    data$omitted <- sum(source$weights > 0 & data$weights == 0 & observed_counts(data) > 0L)
  }
  with_scaled_weights(data)
}

# Rows that all differ, and fill most of the table of the categorical `variables` or of all the
# columns, are its cells and no sample.
are_cells <- function(source, variables) {
  all <- intersect(source$variables, c(text_columns(source), number_columns(source), variables))
  length(variables) > 1L &&
    (is_tabulated(source, variables) || length(all) %in% 3:30 && is_tabulated(source, all))
}

# How many variables each row observes, not counting covariates.
observed_counts <- function(data) {
  own <- without(seq_along(data$variables), seq_len(covariate_count(data)))
  counts <- rep.int(length(own), length(data$weights))
  for (j in own) {
    column <- data$columns[[j]]
    if (is.raw(column) || anyNA(column)) {
      counts <- counts - is.na(if (is.raw(column)) level_codes(data, j) else column)
    }
  }
  counts
}

with_scaled_weights <- function(data) {
  counts <- observed_counts(data)
  counted <- data$weights > 0 & counts > 0L
  complete <- length(data$variables) - covariate_count(data)
  data$sampling$cases <- as.double(sum(counted))
  data$sampling$incomplete <- as.double(sum(counted & counts < complete))
  if (any(counted)) {
    data$weights <- data$weights * counted / mean(data$weights[counted])
  }
  data
}

# Data in which the rows that lack anything do not count, and are `omitted`.
complete_cases_only <- function(data) {
  if (!is.null(data[["table"]])) {
    return(data)
  }
  counts <- observed_counts(`[[<-`(data, "weights", data$weights %||% rep(1, row_count(data))))
  data$weights <- (data$weights %||% 1) * (counts == length(data$variables))
  if (!is_sampled(data)) {
    return(data)
  }
  data$omitted <- data$sampling$cases - sum(data$weights > 0)
  with_scaled_weights(data)
}

row_count <- function(data) {
  if (is.matrix(data$columns)) nrow(data$columns) else length(data$columns[[1L]])
}

# The number of cases of equal weight that would be as precise (Kish 1965).
effective_cases <- function(data) {
  weights <- data$weights %||% rep(1, row_count(data))
  if (is_sampled(data)) sum(weights)^2 / sum(weights^2) else sum(weights)
}

# Why data that lack inference do, and the remedy.
no_inference <- function(data) {
  sampling <- data$sampling
  declared <- if (is.null(sampling[["label"]])) {
    "wrap the table in `I()`"
  } else {
    paste0("give `weights = I(", sub("^weights$", "...", sampling$label), ")`")
  }
  if (sampling$kind == "database") {
    return(paste0(
      "Errors and tests with sampling weights need the rows: `collect()` them. If the weights are ",
      "frequencies, ", declared, "."
    ))
  }
  paste0(
    "Errors and tests need the number of cases, and these counts are fractional. For a survey, ",
    "give its rows with their `weights`, or its design. If they are frequencies, ", declared, "."
  )
}

require_inference <- function(data) {
  if (lacks_inference(data)) {
    bad_input(no_inference(data), variables = data$sampling[["label"]])
  }
}

# A sentence on how the data were weighted, or NULL.
describe_sampling <- function(sampling) {
  by <- if (!is.null(sampling[["label"]])) paste0("Weighted by ", format_names(sampling$label))
  switch(sampling[["kind"]] %||% "none",
    frequencies = if (!is.null(by)) {
      doubt <- if (!is.null(sampling[["large"]])) ". If they are sampling weights, give a design."
      paste0(by, ", as frequencies", doubt)
    } else if (!is.null(sampling[["centred"]])) {
      paste0("From a covariance matrix", if (sampling$centred) ", with the means taken as 0")
    },
    design = describe_design(sampling$design),
    undeclared = if (is.null(by)) "Fractional counts" else paste0(by, ", as fractional counts"),
    none = NULL,
    paste0(by, ", as sampling weights")
  )
}

# What a test's print says of its weights. A column of counts is a table, and needs no words.
describe_sampled <- function(data) {
  if (lacks_inference(data)) {
    no_inference(data)
  } else if (!names_counts(data[["sampling"]]$label)) {
    describe_sampling(data[["sampling"]])
  }
}

cat_sampling <- function(sampling) {
  for (words in c(describe_sampling(sampling), describe_errors(sampling))) {
    cat_text(words)
  }
}
