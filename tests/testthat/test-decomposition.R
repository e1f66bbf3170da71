test_that("an SD ordering is kept, with its running intersections", {
  found <- decomposition("[AB][BCY][CW][CXY][Z]")
  expect_equal(found$cliques, strsplit(c("AB", "BCY", "CW", "CXY", "Z"), ""))
  expect_equal(found$separators, list(character(), "B", "C", c("C", "Y"), character()))
  expect_true(is_sd_ordering("[AB][BCY][CW][CXY][Z]"))
})

test_that("another order is mended", {
  expect_true(is_decomposable("[12][34][23]"))
  expect_false(is_sd_ordering("[12][34][23]"))
  expect_true(is_sd_ordering(decomposition("[12][34][23]")$cliques))
})

test_that("multiplicities count the running intersections", {
  expect_equal(decomposition("[12][26][235][345]")$multiplicity, c(`2` = 2, `3,5` = 1))
  expect_equal(decomposition("[123][234][25]")$multiplicity, c(`2,3` = 1, `2` = 1))
  expect_equal(decomposition("[1][2][3]")$multiplicity, c(`{}` = 2))
  closing <- decomposition("[126][234][456][246]")
  expect_equal(set_keys(closing$separators[-1]), c("2,4", "2,6", "4,6"))
  expect_output(
    print(decomposition("[12][26][235][345]")), "n(12) n(26) n(235) n(345) / (n(2)^2 n(35))",
    fixed = TRUE
  )
})

test_that("is_sd_ordering() agrees with the definition", {
  by_definition <- function(cliques) {
    all(vapply(seq_along(cliques)[-1], function(s) {
      earlier <- cliques[seq_len(s - 1)]
      shared <- intersect(cliques[[s]], unlist(earlier))
      any(vapply(earlier, function(clique) all(shared %in% clique), NA))
    }, NA))
  }
  set.seed(1)
  for (i in 1:200) {
    cliques <- if (i %% 2) random_decomposable(7) else random_class(6, 4)
    expect_equal(is_sd_ordering(cliques), by_definition(cliques))
    if (i %% 2) {
      expect_true(by_definition(decomposition(cliques)$cliques))
    }
  }
})
