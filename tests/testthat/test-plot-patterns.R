test_that("the most frequent patterns are drawn, the fullest variables first", {
  shown <- drawn(plot(missing_patterns(airquality)))
  expect_identical(colnames(shown)[5:6], c("Solar.R", "Ozone"))
  expect_identical(nrow(shown), 4L)
  set.seed(18)
  holes <- matrix(
    ifelse(runif(2e4) < 0.1, NA, 1), ncol = 100, dimnames = list(NULL, long_names(100))
  )
  expect_identical(dim(drawn(plot(missing_patterns(holes)))), c(30L, 60L))
})
