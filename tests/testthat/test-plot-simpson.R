test_that("every ratio is drawn, even 0, Inf and none", {
  table <- lettered_table(c(10, 5, 7, 0, 3, 0, 4, 6, 2, 3, 0, 0), c(2, 2, 3))
  expect_identical(drawn(plot(simpson(table, "A", "B", "C")))$estimate[2:4], c(0, Inf, NA))
  scan <- simpson(Titanic, "Survived", "Sex")
  expect_identical(drawn(plot(scan)), scan$ranking)
})

test_that("one comparison is chosen", {
  result <- simpson(HairEyeColor, "Hair", "Eye", "Sex")
  expect_identical(drawn(plot(result, 5))$estimate[1], result$marginal[[5]])
  expect_bad_input(plot(result, 10), "from 1 to 9")
})
