test_that("a fit shows its graph or its lattice", {
  fit <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  expect_identical(drawn(plot(fit)), drawn(plot(model_graph(fit))))
  expect_identical(drawn(plot(fit, "tree")), drawn(plot(decomposition(fit))))
  fit$strength <- data.frame(
    from = c("Dept", "Gender"), to = c("Admit", "Dept"), strength = c(1, 4)
  )
  fit$levels <- fit$levels["Dept"]
  expect_no_overlap(drawn(plot(fit)))
  part <- graph_excerpt(fit$model, NULL, 10)
  expect_lt(edge_widths(part, fit$strength)[1], edge_widths(part, fit$strength)[2])
  normal <- lci_fit(airquality[1:4])
  expect_identical(drawn(plot(normal)), drawn(plot(normal$lattice)))
  expect_bad_input(plot(normal, "mosaic"), "\"hasse\" or \"dag\"")
})

test_that("a mosaic is shaded by Pearson residuals", {
  fit <- decomposable_mle(~ Hair + Eye + Sex, HairEyeColor)
  tiles <- drawn(plot(fit, "mosaic", c("Eye", "Hair")))
  expect_equal(tiles$residual, c(chisq.test(marginSums(HairEyeColor, 2:1))$residuals))
  expect_equal(drawn(plot(decomposable_mle(~., Titanic), "mosaic"))$observed, c(Titanic))
})

test_that("tiles have the areas of their counts, and do not overlap", {
  set.seed(19)
  table <- random_table(4, mean = 20) + 1
  tiles <- rust(wrap__layout_mosaic, list(levels = dimnames(table), table = as.double(table)))
  expect_equal(proportions(tiles$width * tiles$height), c(proportions(table)))
  boxes <- with(
    tiles, list(x = left + width / 2, y = top + height / 2, width = width, height = height)
  )
  expect_no_overlap(boxes, 1, 1)
})
