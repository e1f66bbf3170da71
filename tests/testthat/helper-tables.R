# References for categorical fits, computed on the full table with base R.

tight_loglin <- function(table, generators, start = rep(1, length(table))) {
  loglin(table, generators, start, fit = TRUE, eps = 1e-10, iter = 2000, print = FALSE)
}

# The design of a model over the cells of a table.
full_design <- function(table, generators) {
  terms <- vapply(generators, paste, "", collapse = "*")
  model.matrix(reformulate(terms), as.data.frame(table))
}

# Which cells of a table with these `levels` each row could be in, as a matrix of 0 and 1.
compatible_cells <- function(rows, levels) {
  cells <- expand.grid(levels, stringsAsFactors = FALSE)
  agree <- lapply(intersect(names(levels), names(rows)), function(name) {
    outer(as.character(rows[[name]]), cells[[name]], function(own, cell) is.na(own) | own == cell)
  })
  1 * Reduce(`&`, agree)
}

with_holes <- function(cases, share) {
  cases[] <- lapply(cases, function(column) replace(column, runif(length(column)) < share, NA))
  cases
}

# Plain EM, with `loglin()` as its M-step. Returns the probabilities and the log-likelihood.
plain_em <- function(rows, generators, steps = 300, start = NULL) {
  rows <- rows[rowSums(!is.na(rows)) > 0, , drop = FALSE]
  levels <- lapply(rows, levels)
  agrees <- compatible_cells(rows, levels)
  p <- start <- array(start %||% 1, lengths(levels), levels)
  for (step in seq_len(steps)) {
    expected <- p * drop(crossprod(agrees, 1 / (agrees %*% c(p))))
    if (length(generators) > 1) {
      expected <- tight_loglin(expected, generators, start)$fit
    }
    p <- expected / nrow(rows)
  }
  list(probabilities = p, loglik = sum(log(agrees %*% c(p))))
}

# Victimization in two waves of the National Crime Survey: Kadane (1985), Journal of Econometrics
# 29, 47-67.
crime_survey <- function() {
  data.frame(
    V1 = factor(rep(c(1, 2, NA), each = 3)), V2 = factor(rep(c(1, 2, NA), 3)),
    Freq = c(392, 55, 33, 76, 38, 9, 31, 7, 115)
  )
}

# A Markov chain that keeps its level with probability `stay`, and is otherwise uniform.
sticky_chain <- function(rows, size, levels = 3L, stay = 0.5) {
  draw <- function(previous, i) {
    ifelse(runif(rows) < stay, previous, sample.int(levels, rows, replace = TRUE))
  }
  columns <- Reduce(draw, seq_len(size - 1), sample.int(levels, rows, TRUE), accumulate = TRUE)
  list2DF(setNames(lapply(columns, factor, seq_len(levels)), paste0("V", seq_len(size))))
}

chain_model <- function(names) unname(Map(c, names[-length(names)], names[-1]))

cycle_model <- function(names) chain_model(c(names, names[1]))

mlbench_data <- function(name) {
  testthat::skip_if_not_installed("mlbench")
  get(utils::data(list = name, package = "mlbench", envir = environment()))
}

expect_near <- function(object, expected, tolerance = 1e-7) {
  testthat::expect_length(object, length(expected))
  testthat::expect_lt(max(abs(as.vector(object) - as.vector(expected))), tolerance)
}
