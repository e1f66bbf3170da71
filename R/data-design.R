# Columns that enter a model through a formula, as covariates or as predictors.

# A data frame of the columns `names`, in which every category is a clean factor or a logical. But
# those to which a formula has functions `applied` keep their numbers or their text.
design_frame <- function(source, names, applied = NULL) {
  check_selection(source, if (length(names)) names else source$variables[1L])
  columns <- source_columns(source, names)
  raw <- names %in% names(applied)
  for (name in names[raw & vapply(columns, is_text, NA)]) {
    check_applied_text(columns[[name]], name, applied[[name]])
    columns[[name]] <- plain_text(columns[[name]])
  }
  categorical <- !raw
  categorical[!raw] <- are_categories(columns[!raw])
  coded <- encode_categories(columns[categorical])
  as_factor <- function(codes, levels, column) {
    if (is.factor(column) && identical(levels, levels(column))) {
      return(column)
    }
    new_factor(codes, levels, if (is.ordered(column)) "ordered")
  }
  columns[categorical] <- Map(as_factor, code_columns(coded), coded$levels, columns[categorical])
  numeric <- vapply(columns, is.numeric, NA)
  literal <- numeric & names %in% declared_columns(applied)
  columns[literal] <- lapply(columns[literal], I)
  columns[numeric] <- Map(plain_numbers, columns[numeric], names[numeric])
  new_frame(columns, source$rows)
}

# The `functions` that a formula applies may be the user's answer to a misread column.
check_applied_text <- function(column, name, functions) {
  repairs <- c("AsIs", "tolower", "toupper", "casefold", "chartr", "sub", "gsub")
  conversions <- c("as.numeric", "as.double", "as.integer", "factor", "as.factor", "==", "%in%")
  if (inherits(column, "AsIs") || any(functions %in% repairs)) {
    return()
  }
  if (!any(functions %in% conversions) && is_misread(column)) {
    refuse_numbers_as_text(column, name)
  }
  check_labels(without(as.character(unique(column)), NA), name, is.factor(column))
}

# Text or a factor, without blanks and surrounding spaces.
plain_text <- function(column) {
  if (inherits(column, "AsIs")) {
    return(column)
  }
  if (is.factor(column)) {
    labels <- bare_labels(levels(column))
    return(if (identical(labels, levels(column))) column else `levels<-`(column, labels))
  }
  text <- blank_user_missing(as.vector(unclass(column)), column)
  distinct <- unique(text)
  bare_labels(distinct)[match(text, distinct)]
}

# The `columns` of the model matrix but its intercept, the `response`, and the `design` from which
# they can be made again. Rows with missing values stay.
build_design <- function(formula, frame, weights = NULL) {
  check_limit(
    expanded_terms(formula[[length(formula)]], length(frame)), most_operands,
    "The formula is too large", "terms", "Use fewer interactions."
  )
  # A variable that the formula takes away is then needed neither here nor in new data.
  if ("-" %in% all.names(formula)) {
    formula <- in_formula(formula(terms(formula, data = frame, simplify = TRUE)))
  }
  terms <- in_formula(terms(formula, data = frame))
  if (attr(terms, "intercept") == 0L || !is.null(attr(terms, "offset"))) {
    bad_input(
      "The formula must keep its intercept, and have no offset. Subtract an offset from the ",
      "response."
    )
  }
  model <- in_formula(model.frame(terms, frame, na.action = na.pass, drop.unused.levels = TRUE))
  terms <- attr(model, "terms")
  for (j in which(vapply(model, is_text, NA))) {
    model[[j]] <- counted_factor(as.factor(model[[j]]), names(model)[j], weights)
  }
  check_design_size(terms, model)
  matrix <- in_formula(model.matrix(terms, model))
  design <- list(
    terms = terms, xlevels = .getXlevels(terms, model), contrasts = attr(matrix, "contrasts"),
    names = colnames(matrix)[-1L], assign = attr(matrix, "assign")[-1L],
    prototypes = lapply(frame[intersect(all.vars(delete.response(terms)), names(frame))], `[`, 0L)
  )
  response <- if (attr(terms, "response") > 0L) model[[1L]]
  list(columns = matrix_columns(matrix, model), response = response, design = design)
}

# A category of the model, with the levels that have cases.
counted_factor <- function(values, name, weights) {
  counted <- values[if (is.null(weights)) TRUE else weights > 0]
  if (!all(tabulate(counted, nlevels(counted)) > 0L)) {
    values <- factor(values, levels(droplevels(counted)))
  }
  if (nlevels(values) < 2L) {
    bad_column(name, "has only one level, so it can have no effect. Leave it out.")
  }
  values
}

check_design_size <- function(terms, model) {
  uses <- attr(terms, "factors")
  if (!length(uses)) {
    return()
  }
  widths <- vapply(model, function(x) if (is.factor(x)) nlevels(x) else NCOL(x), 0)
  columns <- round(exp(colSums((uses > 0L) * log(widths))))
  check_limit(
    sum(columns) * max(nrow(model), sum(columns)), most_values, "The model matrix is too large",
    "values", paste0("Simplify ", format_names(names(which.max(columns))), ", or leave it out.")
  )
}

# A plain number that is a term on its own is shared with the `model` frame, and not copied.
matrix_columns <- function(matrix, model) {
  names <- colnames(matrix)
  terms <- c("", attr(attr(model, "terms"), "term.labels"))[attr(matrix, "assign") + 1L]
  own <- unclass(model)[match(terms, names(model))]
  column <- function(j) {
    is_plain <- is.double(own[[j]]) && is.null(attributes(own[[j]]))
    if (is_plain) own[[j]] else matrix[(j - 1) * nrow(matrix) + seq_len(nrow(matrix))]
  }
  `names<-`(lapply(seq_along(names)[-1L], column), names[-1L])
}

# The columns of a design for other data.
apply_design <- function(design, source) {
  terms <- delete.response(design$terms)
  names <- names(design$prototypes)
  match_names(names, source$variables, "`newdata`")
  columns <- Map(conform_column, source_columns(source, names), names, design$prototypes)
  frame <- new_frame(columns, source$rows)
  in_formula({
    model <- model.frame(terms, frame, na.action = na.pass, xlev = design$xlevels)
    .checkMFClasses(attr(terms, "dataClasses"), model)
    matrix <- model.matrix(terms, model, contrasts.arg = design$contrasts)
    keep_estimated(matrix_columns(matrix, model), design)
  })
}

# A column of new data in the type that the fit saw, which its own few values may not show.
conform_column <- function(column, name, prototype) {
  if (is.factor(prototype)) {
    levels <- `names<-`(list(levels(prototype)), name)
    data <- recode_to_levels(`names<-`(list(column), name), levels)
    return(new_factor(level_codes(data, 1L), levels[[1L]], if (is.ordered(prototype)) "ordered"))
  }
  if (is.numeric(prototype)) {
    return(plain_numbers(column, name))
  }
  if (is_all_blank(column)) {
    return(prototype[rep(NA_integer_, length(column))])
  }
  as_it_stands <- !is.character(prototype) || inherits(prototype, "AsIs")
  if (as_it_stands) column else as.character(plain_text(column))
}

incomplete_rows <- function(columns) {
  which(Reduce(`|`, lapply(Filter(anyNA, columns), is.na), FALSE))
}

# Numeric data with the columns of the covariates' design first.
covariate_data <- function(source, responses, named, covariates) UseMethod("covariate_data")

#' @export
covariate_data.default <- function(source, responses, named, covariates) {
  data <- numeric_data(source, responses, named)
  frame <- design_frame(source, formula_columns(covariates), applied_functions(covariates))
  built <- build_design(covariates, frame, data$weights)
  check_plain_terms(source, built$design$terms)
  incomplete <- incomplete_rows(built$columns)
  if (length(incomplete)) {
    # A row that has no response loses nothing by being left out.
    data$weights <- data$weights %||% rep(1, source$rows)
    data$weights[incomplete[are_empty_rows(data$columns, incomplete)]] <- 0
    lost <- incomplete[data$weights[incomplete] > 0]
    if (length(lost)) {
      lacking <- names(frame)[vapply(frame[lost, , drop = FALSE], anyNA, NA)]
      refuse_missing_covariates(if (length(lacking)) lacking else names(frame), length(lost))
    }
  }
  data$variables <- c(built$design$names, responses)
  data$columns <- c(built$columns, data$columns)
  c(data, list(design = built$design, frame = frame))
}

refuse_missing_covariates <- function(lacking, rows) {
  bad_input(
    "Covariates must be fully observed, but ", format_names(lacking), " is missing in ",
    count_of(rows, "row"),
    ", or gives a term that is undefined there. Drop those rows. Or fit a numeric one with the ",
    "other variables, and not among `covariates`.",
    variables = lacking
  )
}
