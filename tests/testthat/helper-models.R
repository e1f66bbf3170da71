# A random generating class on variables V1, V2, ..., each of which is in some generator.
random_class <- function(size, terms = size, largest = 3) {
  names <- paste0("V", seq_len(size))
  draw <- function(i) sample(names, sample.int(min(largest, size), 1))
  generators <- lapply(seq_len(terms), draw)
  c(generators, as.list(setdiff(names, unlist(generators))))
}

# Each new variable joins part of an earlier clique. The cliques come shuffled.
random_decomposable <- function(size) {
  names <- paste0("V", seq_len(size))
  cliques <- list(names[1])
  for (name in names[-1]) {
    earlier <- cliques[[sample.int(length(cliques), 1)]]
    cliques <- c(cliques, list(c(earlier[runif(length(earlier)) < 0.7], name)))
  }
  sample(cliques)
}

# Poisson counts on variables V1, V2, ... A small `mean` leaves many zeros.
random_table <- function(size, mean = 5, levels = sample(2:3, size, replace = TRUE)) {
  labels <- setNames(lapply(levels, function(k) letters[seq_len(k)]), paste0("V", seq_len(size)))
  as.table(array(rpois(prod(levels), mean * rexp(prod(levels))), levels, labels))
}

# Counts on variables A, B, C, ..., in the order in which R fills an array.
lettered_table <- function(counts, dim) {
  labels <- setNames(lapply(dim, function(k) as.character(seq_len(k))), LETTERS[seq_along(dim)])
  as.table(array(counts, dim, labels))
}

as_cases <- function(table) {
  cells <- as.data.frame(table)
  cases <- cells[rep(seq_len(nrow(cells)), cells$Freq), names(cells) != "Freq", drop = FALSE]
  `rownames<-`(cases, NULL)
}

# Sets as sorted text, to compare them whatever their order.
set_keys <- function(sets) sort(vapply(sets, function(set) paste(sort(set), collapse = ","), ""))

expect_bad_input <- function(object, text = NULL) {
  error <- testthat::expect_error(object, class = "closedform_bad_input")
  for (piece in text) {
    testthat::expect_match(conditionMessage(error), piece, fixed = TRUE)
  }
}
