test_that("the Hasse diagram puts larger sets higher, and the graph puts parents first", {
  lattice <- lci_lattice("[13][124][125]")
  boxes <- drawn(plot(lattice))
  expect_identical(boxes$label[-1], vapply(lattice_elements(lattice)[-1], paste, "", collapse = ""))
  expect_identical(rank(boxes$y), rank(lengths(lattice_elements(lattice))))
  expect_no_overlap(boxes)
  expect_identical(rank(-drawn(plot(lattice, type = "dag"))$y), c(1, 2.5, 2.5, 4.5, 4.5))
})

test_that("large lattices fall back on the graph", {
  names <- long_names(50)
  for (sets in list(as.list(names), lapply(1:50, head, x = names))) {
    expect_identical(nrow(drawn(plot(lci_lattice(sets)))), 50L)
    expect_no_overlap(drawn(plot(lci_lattice(sets), type = "hasse")))
  }
  expect_no_overlap(drawn(plot(lci_lattice(list(names)))))
})
