# Columns that enter a model through a formula, as covariates or as predictors.

# A data frame of the columns `names`, in which every category is a clean factor or a logical.
design_frame <- function(source, names, strict = TRUE) {
  check_selection(source, if (length(names)) names else source$variables[1L])
  columns <- source_columns(source, names)
  categorical <- are_categories(columns, strict)
  coded <- encode_categories(columns[categorical], strict = strict)
  as_factor <- function(codes, levels, column) {
    if (is.factor(column) && identical(levels, levels(column))) {
      return(column)
    }
    structure(codes, levels = levels, class = c(if (is.ordered(column)) "ordered", "factor"))
  }
  columns[categorical] <- Map(as_factor, code_columns(coded), coded$levels, columns[categorical])
  plain <- function(column, name) as.vector(unclass(numeric_values(column, name)))
  special <- !categorical & vapply(columns, inherits, NA, c("integer64", "haven_labelled"))
  columns[special] <- Map(plain, columns[special], names[special])
  list2DF(columns, source$rows)
}

# Whether each column is text, a factor, or labelled throughout.
are_categories <- function(columns, strict = TRUE) {
  is_category <- function(column, name) {
    if (inherits(column, "haven_labelled") && !is.character(column)) {
      return(all(numeric_values(column, name) %in% c(NA, unname(attr(column, "labels")))))
    }
    if (strict && is.character(column) && !inherits(column, "AsIs") && looks_numeric(column) &&
      length(unique(column)) > 10L) {
      refuse_numbers_as_text(column, name)
    }
    is.character(column) || is.factor(column)
  }
  as.logical(Map(is_category, columns, names(columns)))
}

# Errors from R's own formula code become ours.
in_formula <- function(value) {
  tryCatch(value, error = function(error) {
    bad_input("The formula cannot be applied to the data: ", conditionMessage(error))
  })
}

# The `columns` of the model matrix but its intercept, the `response`, and the `design` from which
# they can be made again. Rows with missing values stay.
build_design <- function(formula, frame, weights = NULL) {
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
    check_limit(
      as.double(nlevels(counted)) * nrow(model), 1e9, paste("The indicators of", format_names(name), "are too large"),
      "values", "Merge its levels, or leave it out."
    )
  }
  matrix <- in_formula(model.matrix(terms, model))
  design <- list(
    terms = terms, xlevels = .getXlevels(terms, model), contrasts = attr(matrix, "contrasts"),
    names = colnames(matrix)[-1L], assign = attr(matrix, "assign")[-1L]
  )
  response <- if (attr(terms, "response") > 0L) model[[1L]]
  list(columns = matrix_columns(matrix), response = response, design = design)
}

matrix_columns <- function(matrix) {
  rownames(matrix) <- NULL
  `names<-`(lapply(seq_len(ncol(matrix))[-1L], function(j) matrix[, j]), colnames(matrix)[-1L])
}

# The columns of a design for other data.
apply_design <- function(design, source) {
  terms <- delete.response(design$terms)
  match_names(all.vars(terms), source$variables, "`newdata`")
  frame <- design_frame(source, all.vars(terms), strict = FALSE)
  in_formula({
    model <- model.frame(terms, frame, na.action = na.pass, xlev = design$xlevels)
    .checkMFClasses(attr(terms, "dataClasses")[colSums(!is.na(model)) > 0L], model)
    matrix_columns(model.matrix(terms, model, contrasts.arg = design$contrasts))
  })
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
      bad_input(
        "Covariates must be fully observed, but ", format_names(if (length(lacking)) lacking else names(frame)),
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
