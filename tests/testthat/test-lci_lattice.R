factors <- function(x) {
  lattice <- lci_lattice(x)
  join <- function(sets) vapply(sets, paste, "", collapse = "")
  paste0(join(lattice$blocks), "|", join(lattice$parents))
}

test_that("Andersson and Perlman's patterns factor as published", {
  expect_equal(factors("[1][12][123]"), c("1|", "2|1", "3|12"))
  expect_equal(factors(list(1:2, c(1, 3), 1:3)), c("1|", "2|1", "3|1"))
  expect_equal(factors("[13][124][125]"), c("1|", "2|1", "3|1", "4|12", "5|12"))
  expect_equal(factors("[1][2][123][124][1245]"), c("1|", "2|", "3|12", "4|12", "5|124"))
  expect_output(print(lci_lattice("[12][13]")), "f(1) f(2 | 1) f(3 | 1)", fixed = TRUE)
})

test_that("blocks are the join-irreducibles of the lattice listed by brute force", {
  set.seed(1)
  for (i in 1:60) {
    size <- sample(2:6, 1)
    sets <- random_sets(size, sample(2:5, 1))
    elements <- unique(c(0L, vapply(sets, function(set) as.integer(sum(2^(set - 1))), 0L)))
    repeat {
      more <- unique(c(outer(elements, elements, bitwOr), outer(elements, elements, bitwAnd)))
      if (length(more) == length(elements)) break
      elements <- more
    }
    below <- function(k) {
      Reduce(bitwOr, elements[bitwAnd(elements, k) == elements & elements != k], 0L)
    }
    members <- function(k) paste(which(intToBits(k) > 0), collapse = "")
    irreducibles <- Filter(function(k) below(k) != k, elements)
    expected <- vapply(
      irreducibles, function(k) paste0(members(k - below(k)), "|", members(below(k))), ""
    )
    expect_setequal(factors(sets), expected)
    data <- with_patterns(setNames(random_normal(12, size), seq_len(size)), sets)
    expect_equal(factors(data), factors(sets))
    expect_equal(factors(missing_patterns(data)), factors(sets))
  }
})

test_that("a lattice of 2^200 elements is never listed", {
  data <- matrix(1, 200, 200)
  diag(data) <- NA
  expect_equal(lengths(lci_lattice(data)$parents), integer(200))
})
