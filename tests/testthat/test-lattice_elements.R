test_that("the published lattices have their numbers of elements", {
  patterns <- c("[1][12][123]", "[12][13][123]", "[13][124][125]", "[1][2][123][124][1245]")
  expect_identical(unname(lengths(lapply(patterns, lattice_elements))), c(4L, 5L, 11L, 9L))
  expect_identical(
    lattice_elements("[12][13]"), list(character(), "1", c("1", "2"), c("1", "3"), c("1", "2", "3"))
  )
})

test_that("the elements are the closure under union and intersection", {
  set.seed(6)
  for (trial in 1:20) {
    sets <- random_class(6, terms = 4, largest = 5)
    closure <- unique(vapply(sets, function(set) sum(2^(which(paste0("V", 1:6) %in% set) - 1)), 0))
    for (round in 1:6) {
      closure <- unique(c(0, outer(closure, closure, bitwOr), outer(closure, closure, bitwAnd)))
    }
    expected <- lapply(closure, function(bits) paste0("V", 1:6)[bitwAnd(bits, 2^(0:5)) > 0])
    expect_identical(set_keys(lattice_elements(sets)), set_keys(expected))
  }
})

test_that("a lattice past the limit is refused", {
  expect_length(lattice_elements(as.list(1:16)), 2^16)
  expect_error(lattice_elements(as.list(1:500)), "100,000", class = "closedform_too_large")
})
