test_that("a boundary must lie in a generator", {
  expect_true(is_collapsible("[12][23]", 1:2))
  expect_false(is_collapsible("[12][23]", c(1, 3)))
  expect_false(is_collapsible("[12][13][23][14][24][34]", 1:3))
  expect_true(is_collapsible("[123][14][24][34]", 1:3))
  expect_true(is_collapsible("[12][23]", 1:3))
  expect_true(is_collapsible("[12][23]", NULL))
  expect_identical(collapsible_hull("[12][23]", NULL), character())
})

test_that("collapsible means that fitting and summing commute", {
  set.seed(2)
  answers <- replicate(80, {
    model <- random_class(5, terms = sample(4:8, 1))
    table <- random_table(5, 40) + 1
    onto <- sort(sample(names(dimnames(table)), sample(2:4, 1)))
    restricted <- Filter(length, lapply(model, intersect, onto))
    summed_first <- fit_by_loglin(marginSums(table, onto), restricted)
    commutes <- max(abs(sum_onto(fit_by_loglin(table, model), onto) - summed_first)) < 1e-7
    expect_identical(is_collapsible(model, onto), commutes)
    commutes
  })
  expect_setequal(answers, c(TRUE, FALSE))
})

test_that("the hull lies in every collapsible superset, and is one", {
  set.seed(3)
  subsets <- subsets_of(paste0("V", 1:7))
  for (trial in 1:40) {
    model <- model_graph(random_class(7, terms = sample(4:14, 1), largest = sample(2:4, 1)))
    collapsible <- Filter(function(set) is_collapsible(model, set), subsets)
    for (wanted in sample(subsets[lengths(subsets) < 5], 8)) {
      supersets <- Filter(function(set) all(wanted %in% set), collapsible)
      expect_setequal(collapsible_hull(model, wanted), supersets[[which.min(lengths(supersets))]])
    }
  }
})

test_that("a decomposable model is collapsible onto its first cliques", {
  set.seed(4)
  cliques <- decomposition(random_decomposable(15))$cliques
  for (s in seq_along(cliques)) {
    expect_true(is_collapsible(cliques, unlist(cliques[1:s])))
  }
})

test_that("an explanation shows the boundary that fails", {
  why <- explain_collapsibility("[12][23][34][45]", c(1, 2, 4))
  expect_false(why$collapsible)
  expect_identical(why$components, list("3", "5"))
  expect_identical(why$boundaries, list(c("2", "4"), "4"))
  expect_identical(why$passes, c(FALSE, TRUE))
  expect_identical(why$failing, 1L)
  expect_match(
    printed(why), "FAILS Component {3} has boundary {2, 4} ok Component {5}", fixed = TRUE
  )
  expect_match(printed(why), "2 and 4 are not joined")
  expect_match(printed(explain_collapsibility("[12][13][23][14][24][34]", 1:3)), "is complete, but")
  expect_null(explain_collapsibility("[12][23]", 1:2)$failing)
  expect_match(printed(explain_collapsibility("[12][23]", 1:3)), "No variable is summed out")
})

test_that("summing a discrete variable out of a continuous one leaves a mixture", {
  fit <- decomposable_mle("[AB][BC]", lettered_table(1:8, c(2, 2, 2)))
  expect_true(is_collapsible(fit, c("B", "C")))
  fit$levels <- fit$levels["A"]
  expect_true(is_collapsible(fit, c("A", "B")))
  expect_false(is_collapsible(fit, c("B", "C")))
  expect_identical(collapsible_hull(fit, "B"), c("A", "B"))
  expect_match(explain_collapsibility(fit, "B")$reason, "holds the continuous B")
})

test_that("large models get answers and short explanations", {
  names <- paste0("V", 1:10000)
  chain <- chain_of(names)
  expect_identical(collapsible_hull(chain, c("V20", "V7000")), names[20:7000])
  expect_identical(collapsible_hull(c(chain, list(c("V1", "V9000"))), c("V2", "V5")), names[1:9000])
  why <- explain_collapsibility(chain, names[c(TRUE, FALSE)])
  expect_equal(sum(!why$passes), 4999)
  expect_lt(length(capture.output(print(why))), 25)
})
