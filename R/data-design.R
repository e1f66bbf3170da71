# Columns that enter a model through a formula, as covariates or as predictors.

# A data frame of the columns `names`, in which every category is a clean factor or a logical.
design_frame <- function(source, names) {
  check_selection(source, if (length(names)) names else source$variables[1L])
  columns <- source_columns(source, names)
  categorical <- are_categories(columns)
  coded <- encode_categories(columns[categorical])
  as_factor <- function(codes, levels, column) {
    if (is.factor(column) && identical(levels, levels(column))) {
      return(column)
    }
    new_factor(codes, levels, if (is.ordered(column)) "ordered")
  }
  columns[categorical] <- Map(as_factor, code_columns(coded), coded$levels, columns[categorical])
  numeric <- vapply(columns, is.numeric, NA)
  columns[numeric] <- Map(plain_numbers, columns[numeric], names[numeric])
  new_frame(columns, source$rows)
}

# The `columns` of the model matrix but its intercept, the `response`, and the `design` from which
# they can be made again. Rows with missing values stay.
build_design <- function(formula, frame, weights = NULL) {
  check_limit(
    expanded_terms(formula[[length(formula)]], length(frame)), most_operands,
    "The formula is too large", "terms", "Use fewer interactions."
  )
  formula <- portable_formula(formula)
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
  for (name in names(model)[vapply(model, is.factor, NA)]) {
    counted <- model[[name]][if (is.null(weights)) TRUE else weights > 0]
    if (!all(tabulate(counted, nlevels(counted)) > 0L)) {
      model[[name]] <- factor(model[[name]], levels(droplevels(counted)))
    }
    if (nlevels(model[[name]]) < 2L) {
      bad_column(name, "has only one level, so it can have no effect. Leave it out.")
    }
  }
  check_design_size(terms, model)
  matrix <- in_formula(model.matrix(terms, model))
  design <- list(
    terms = terms, xlevels = .getXlevels(terms, model), contrasts = attr(matrix, "contrasts"),
    names = colnames(matrix)[-1L], assign = attr(matrix, "assign")[-1L],
    prototypes = lapply(frame[all.vars(delete.response(terms))], `[`, 0L)
  )
  response <- if (attr(terms, "response") > 0L) model[[1L]]
  list(columns = matrix_columns(matrix), response = response, design = design)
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

matrix_columns <- function(matrix) {
  rownames(matrix) <- NULL
  `names<-`(lapply(seq_len(ncol(matrix))[-1L], function(j) matrix[, j]), colnames(matrix)[-1L])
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
    matrix_columns(model.matrix(terms, model, contrasts.arg = design$contrasts))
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
  if (is_all_blank(column)) prototype[rep(NA_integer_, length(column))] else column
}

# Numeric data with the columns of the covariates' design first.
covariate_data <- function(source, responses, named, covariates) UseMethod("covariate_data")

#' @export
covariate_data.default <- function(source, responses, named, covariates) {
  data <- numeric_data(source, responses, named)
  frame <- design_frame(source, all.vars(covariates))
  built <- build_design(covariates, frame, data$weights)
  incomplete <- which(Reduce(`|`, lapply(built$columns, is.na), FALSE))
  if (length(incomplete)) {
    # A row that has no response loses nothing by being left out.
    data$weights <- data$weights %||% rep(1, source$rows)
    data$weights[incomplete[are_empty_rows(data$columns, incomplete)]] <- 0
    lost <- incomplete[data$weights[incomplete] > 0]
    if (length(lost)) {
      lacking <- names(frame)[vapply(frame[lost, , drop = FALSE], anyNA, NA)]
      lacking <- if (length(lacking)) lacking else names(frame)
      bad_input(
        "Covariates must be fully observed, but ", format_names(lacking),
        " is missing in ", count_of(length(lost), "row"), ". Take a numeric one out of ",
        "`covariates`, so that it is modelled with the rest, or drop those rows.",
        variables = lacking
      )
    }
  }
  data$variables <- c(built$design$names, responses)
  data$columns <- c(built$columns, data$columns)
  c(data, list(design = built$design, frame = frame))
}
