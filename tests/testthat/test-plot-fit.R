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
  normal <- lci_fit(airquality[1:4], test = FALSE)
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

test_that("a mosaic needs no full table, and takes any categorical fit", {
  set.seed(20)
  data <- as.data.frame(matrix(sample(c("a", "b", "c"), 1e4, TRUE), ncol = 50))
  tiles <- drawn(plot(decomposable_mle(chain_of(names(data)), data), vars = c("V3", "V1", "V2")))
  small <- fitted(decomposable_mle(~ V1 * V2 + V2 * V3, data))
  expect_equal(tiles$fitted, c(aperm(small, c(3, 1, 2))))
  fit <- hierarchical_mle(~ .^2, UCBAdmissions)
  expect_equal(drawn(plot(fit, "mosaic"))$fitted, c(fitted(fit)))
  data$V1[1:20] <- NA
  tiles <- drawn(plot(decomposable_mle(~ V1 + V2, data), "mosaic"))
  expect_equal(c(sum(tiles$observed), sum(tiles$fitted)), c(180, 180))
})
