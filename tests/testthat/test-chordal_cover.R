test_that("a cover is decomposable, holds the model, and needs every added edge", {
  set.seed(5)
  for (trial in 1:30) {
    model <- model_graph(random_class(9, terms = 16, largest = sample(2:3, 1)))
    cover <- chordal_cover(model)
    expect_true(is_decomposable(cover))
    added <- as.matrix(cover) - as.matrix(model)
    expect_true(all(added >= 0))
    edges <- which(added == 1 & upper.tri(added), arr.ind = TRUE)
    for (i in seq_len(nrow(edges))) {
      without <- as.matrix(cover)
      without[rbind(edges[i, ], rev(edges[i, ]))] <- 0
      expect_false(is_decomposable(without))
    }
  }
})

test_that("a chordal graph gets no edge", {
  expect_identical(chordal_cover("[34][12][23]"), model_graph("[34][12][23]"))
  expect_identical(chordal_cover("[12][13][23]"), model_graph("[123]"))
})

test_that("a long cycle becomes triangles", {
  cover <- chordal_cover(chain_of(c(1:10000, 1)))
  expect_identical(lengths(cover$generators), rep(3L, 9998))
})

test_that("a fit's cover joins the variables with the fewest levels", {
  set.seed(21)
  table <- random_table(4, 20, c(2, 5, 2, 5)) + 1
  for (order in list(1:4, c(2:4, 1))) {
    fit <- hierarchical_mle(chain_of(paste0("V", c(1:4, 1))), aperm(table, order))
    expect_identical(as.matrix(chordal_cover(fit))["V1", "V3"], 1L)
  }
})
