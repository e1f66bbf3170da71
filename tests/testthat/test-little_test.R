test_that("the statistic is the known one, at any scale", {
  result <- function(...) unname(unlist(little_test(...)[c("statistic", "parameter")]))
  expect_equal(result(airquality), c(35.10617, 14), tolerance = 1e-5)
  small <- data.frame(x = 1:8, y = c(2, 1, 4, 3, 7, 5, NA, NA))
  expect_equal(result(small), c(4.571429, 1), tolerance = 1e-6)
  expect_equal(result(transform(small, x = x * 1e9)), c(4.571429, 1), tolerance = 1e-6)
  expect_equal(result(small, weights = rep(100, 8)), result(small[rep(1:8, 100), ]))
})

test_that("one pattern leaves nothing to test", {
  expect_output(print(little_test(na.omit(air))), "nothing to test")
})
