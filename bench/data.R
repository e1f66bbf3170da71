# The generated data of the benchmarks.

# Each new variable picks an edge, and copies each end with probability .3 or is uniform.
two_tree <- function(rows, size, levels = 3L) {
  uniform <- function() sample.int(levels, rows, replace = TRUE)
  child_of <- function(a, b) {
    pick <- runif(rows)
    codes <- uniform()
    codes[pick < 0.6] <- b[pick < 0.6]
    codes[pick < 0.3] <- a[pick < 0.3]
    codes
  }
  names <- paste0("V", seq_len(size))
  columns <- vector("list", size)
  columns[[1]] <- uniform()
  columns[[2]] <- child_of(columns[[1]], uniform())
  edges <- matrix(1:2, 2 * size, 2, byrow = TRUE)
  cliques <- vector("list", size - 2)
  for (v in 3:size) {
    ends <- edges[sample.int(2 * v - 5, 1), ]
    columns[[v]] <- child_of(columns[[ends[1]]], columns[[ends[2]]])
    edges[2 * v - 4:3, ] <- cbind(ends, v)
    cliques[[v - 2]] <- names[c(ends, v)]
  }
  columns <- lapply(columns, structure, levels = letters[seq_len(levels)], class = "factor")
  list(data = list2DF(setNames(columns, names)), cliques = cliques)
}

# An AR(1) series across the columns.
normal <- function(rows, size, rho = 0.6) {
  x <- matrix(rnorm(rows * size), rows, dimnames = list(NULL, paste0("V", seq_len(size))))
  for (j in seq_len(size)[-1]) {
    x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
  }
  x
}

# Half the rows are complete, and the others stop after a uniform number of columns.
dropout <- function(x) {
  last <- ifelse(runif(nrow(x)) < 0.5, ncol(x), sample.int(ncol(x) - 1, nrow(x), replace = TRUE))
  x[col(x) > last] <- NA
  x
}

holes <- function(x, share) replace(x, runif(length(x)) < share, NA)

# The rows of `data` as a stratified sample of clusters, with lognormal weights.
survey_sample <- function(data, clusters, strata) {
  data$cluster <- sample.int(clusters, nrow(data), replace = TRUE)
  data$stratum <- data$cluster %% strata
  data$weight <- 100 * rlnorm(nrow(data), sdlog = 0.5)
  survey::svydesign(~cluster, strata = ~stratum, weights = ~weight, data = data)
}
