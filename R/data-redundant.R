# Columns of a design that depend on earlier ones in every row, as the dummy of an empty cell does.
# As in `lm()`, they are left out of the fit, and their coefficients are NA.

# The result of `fitter`, which takes data whose first columns are those of the design in `field`.
# Redundant columns are looked for only once a fit has failed, as that takes a pass over the rows.
fit_without_redundant <- function(data, field, fitter) {
  if (is.null(data[[field]]) || is.null(data[["columns"]])) {
    return(fitter(data))
  }
  tryCatch(fitter(data), closedform_no_mle = function(error) {
    fit <- fitter(drop_redundant(data, field) %||% stop(error))
    terms <- fit$data[[field]]$redundant$terms
    warn(
      "not_identified", "The data cannot tell ", format_redundant(terms), " wholly apart from ",
      "the terms before, so ", count_of(length(terms), "coefficient is", "coefficients are"),
      " NA, and the others take in the effect. Leave it out, or merge levels.",
      variables = unique(unlist(lapply(terms, function(term) all.vars(str2lang(term)))))
    )
    fit
  })
}

# The data without them, or NULL if there are none.
drop_redundant <- function(data, field) {
  design <- data[[field]]
  counted <- (data$weights %||% 1) > 0
  columns <- lapply(data$columns[seq_along(design$names)], function(column) column[counted])
  complete <- which(!vapply(columns, anyNA, NA))
  values <- do.call(cbind, columns[complete])
  if (!length(values) || !all(is.finite(values))) {
    return(NULL)
  }
  centres <- colMeans(values)
  centred <- sweep(values, 2L, centres)
  centred[, apply(values, 2L, function(x) all(x == x[1L]))] <- 0
  found <- qr(centred)
  dropped <- sort(found$pivot[seq_along(complete) > found$rank])
  # With no row to spare, any columns would be collinear.
  if (!length(dropped) || found$rank + 2L > nrow(values)) {
    return(NULL)
  }
  # Each combination of the columns is constant in the data.
  combinations <- -qr.coef(found, centred[, dropped, drop = FALSE])
  combinations[dropped, ] <- diag(length(dropped))
  sizes <- apply(abs(centred), 2L, max) + 1e-6 * abs(centres)
  design$redundant <- list(
    names = design$names, assign = design$assign, complete = complete, centres = centres,
    combinations = combinations, tolerance = 1e-6 * c(sizes %*% abs(combinations)),
    terms = attr(design$terms, "term.labels")[design$assign[complete[dropped]]]
  )
  dropped <- complete[dropped]
  design[c("names", "assign")] <- list(design$names[-dropped], design$assign[-dropped])
  data[c("variables", "columns")] <- list(data$variables[-dropped], data$columns[-dropped])
  `[[<-`(data, field, design)
}

# The names of all a design's coefficients, estimated or not.
design_terms <- function(design) c("(Intercept)", design$redundant$names %||% design$names)

# The columns of new rows that the fit has. The attribute `unlike` has the rows in which the others
# do not follow from these, and of which the data therefore say nothing.
keep_estimated <- function(columns, design) {
  redundant <- design[["redundant"]]
  if (is.null(redundant)) {
    return(columns)
  }
  centred <- sweep(do.call(cbind, columns[redundant$complete]), 2L, redundant$centres)
  off <- sweep(abs(centred %*% redundant$combinations), 2L, redundant$tolerance, `>`)
  structure(columns[design$names], unlike = which(rowSums(off) > 0))
}

describe_unlike <- function(rows, design) {
  paste0(
    "The data do not identify the effect of ", format_redundant(design$redundant$terms), " in ",
    count_of(length(rows), "row"), " of `newdata` (", format_members(rows, 6L), ")."
  )
}

format_redundant <- function(terms) format_names(gsub("`", "", unique(terms), fixed = TRUE))
