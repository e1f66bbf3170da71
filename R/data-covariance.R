# A covariance matrix with its number of cases, as `factanal()` takes it. It becomes a few weighted
# rows that have just those moments, and these are marked as `aggregated`, since they are no cases.

is_covariance_list <- function(data) !is.data.frame(data) && !is.null(dim(data[["cov"]]))

holds_covariances <- function(x) identical(x[["aggregated"]], "covariances")

open_covariance <- function(data, family, weights, env, counts) {
  if (family != "gaussian" || !is.null(weights) || !is.null(counts)) {
    bad_input(
      "A covariance matrix serves only normal models, and takes no weights. Give the cases, or ",
      "`family = \"gaussian\"` where that is an argument."
    )
  }
  if (!is.null(data[["sd"]])) {
    bad_input("`sd` is not read. Give `cov = cor * outer(sd, sd)`, and leave it out.")
  }
  cov <- covariance_matrix(as.matrix(data[["cov"]]))
  cases <- data[["n.obs"]]
  check_count(cases, least = 2, name = "n.obs")
  rows <- min(cases, nrow(cov) + 1)
  weights <- c(rep(cases %/% rows, rows - 1), cases %/% rows + cases %% rows)
  values <- rows_with_scatter(covariance_root(cov, cases) * sqrt(cases - 1), weights)
  centre <- data[["center"]] %||% data[["mean"]] %||% data[["means"]]
  means <- covariance_centre(centre %||% 0, colnames(cov))
  columns <- lapply(seq_len(ncol(cov)), function(j) values[, j] + means[[j]])
  list(
    variables = colnames(cov), columns = `names<-`(columns, colnames(cov)), rows = nrow(values),
    size = nrow(values), weights = as.double(weights), literal = TRUE, aggregated = "covariances",
    sampling = list(kind = "frequencies", centred = is.null(centre))
  )
}

# A triangle stands for the whole.
covariance_matrix <- function(cov) {
  is_square <- is.numeric(cov) && nrow(cov) == ncol(cov) && nrow(cov) > 0L
  if (is_square) {
    cov[is.na(cov)] <- t(cov)[is.na(cov)]
  }
  if (!is_square || !all(is.finite(cov)) || !isSymmetric(unname(cov), tol = 1e-8)) {
    bad_input("`cov` must be a symmetric matrix of finite numbers, or one triangle of it.")
  }
  `colnames<-`(cov, fill_names(colnames(cov) %||% rownames(cov), ncol(cov), "V"))
}

covariance_centre <- function(centre, names) {
  if (!is.numeric(centre) || !all(is.finite(centre)) || !length(centre) %in% c(1L, length(names))) {
    bad_input("`center` must be a mean for each of the ", length(names), " variables of `cov`.")
  }
  if (is.null(names(centre)) || identical(names, fill_names(NULL, length(names), "V"))) {
    return(rep_len(centre, length(names)))
  }
  centre[match_names(names, names(centre), "`center`")]
}

# A matrix of no more rows than the rank, whose cross-product is `cov`.
covariance_root <- function(cov, cases) {
  scales <- sqrt(abs(diag(cov))) + (diag(cov) == 0)
  cor <- cov / outer(scales, scales)
  root <- suppressWarnings(chol(cor, pivot = TRUE, tol = 1e-12))
  kept <- seq_len(nrow(cor)) <= attr(root, "rank")
  pivot <- attr(root, "pivot")
  left <- cor[pivot[!kept], pivot[!kept]] - crossprod(root[kept, !kept, drop = FALSE])
  if (any(abs(left) > 1e-8)) {
    bad_input(
      "`cov` is not positive semi-definite, so no data have it. Rounding or pairwise deletion can ",
      "do that. Give the cases, which may be incomplete, or keep only the variables that you use. ",
      "It is sound without ", format_names(colnames(cov)[pivot[!kept]]), ".",
      variables = colnames(cov)[pivot[!kept]]
    )
  }
  if (sum(kept) >= cases) {
    bad_input(
      "`cov` has rank ", sum(kept), ", which takes more cases than the ", cases, " of `n.obs`. ",
      "Correct `n.obs`, or keep fewer variables in `cov`."
    )
  }
  root[kept, order(pivot), drop = FALSE] * rep(scales, each = sum(kept))
}

# Rows with weighted mean 0 and the scatter `crossprod(root)`. The Householder reflection that takes
# the first axis to the roots of the weights takes the others to contrasts.
rows_with_scatter <- function(root, weights) {
  padded <- matrix(0, length(weights), ncol(root))
  padded[1L + seq_len(nrow(root)), ] <- root
  qr.qy(qr(sqrt(weights)), padded) / sqrt(weights)
}

# Other terms than the variables themselves have moments that the matrix does not give.
check_plain_terms <- function(source, terms) {
  parts <- if (holds_covariances(source)) as.list(attr(terms, "variables"))[-1L]
  if (length(parts) && (!all(vapply(parts, is.name, NA)) || any(attr(terms, "order") > 1L))) {
    bad_input(
      "A covariance matrix has no moments for a function or a product of its variables. Use ",
      "them as they are, or give the cases."
    )
  }
}
