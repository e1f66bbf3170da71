test_that("labels never overlap or leave the page", {
  set.seed(16)
  names <- long_names(50)
  renamed <- function(sets) lapply(sets, function(set) names[as.integer(sub("V", "", set))])
  models <- list(
    "[A]", "[AB]", as.list(names), list(names), chain_of(names), lapply(names, c, "hub"),
    renamed(random_class(50)), renamed(random_decomposable(50))
  )
  for (model in lapply(models, model_graph)) {
    boxes <- drawn(plot(model, main = "A title"))
    expect_identical(nrow(boxes), length(model$variables))
    expect_no_overlap(boxes)
    expect_no_overlap(drawn(plot(decomposition(chordal_cover(model))), 4, 3), 4, 3)
  }
})

test_that("a layout repeats, and takes no random numbers", {
  set.seed(17)
  seed <- .Random.seed
  model <- model_graph("[126][234][45][56]")
  expect_identical(drawn(plot(model)), drawn(plot(model)))
  expect_identical(.Random.seed, seed)
})

test_that("a large graph shows the part that matters", {
  model <- model_graph(c(chain_of(1:5000), list(c(3000, 3004))))
  expect_true(all(3000:3004 %in% drawn(plot(model))$label))
  boxes <- drawn(plot(explain_collapsibility(model, setdiff(1:5000, 77)), most = 10))
  expect_identical(nrow(boxes), 10L)
  expect_true(all(76:78 %in% boxes$label))
  expect_error(plot(model, most = 5000), class = "closedform_too_large")
})

test_that("a junction tree has each clique and separator", {
  boxes <- drawn(plot(decomposition("[12][26][235][345][7]")))
  expect_identical(sort(boxes$label), sort(c("12", "26", "235", "345", "7", "2", "2", "35")))
})

test_that("plots share a page", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  graphics::par(mfrow = c(1, 2))
  plot(model_graph("[12][13][23]"))
  plot(explain_collapsibility("[12][23]", 1:2))
  expect_identical(graphics::par("mfg"), c(1L, 2L, 1L, 2L))
})
