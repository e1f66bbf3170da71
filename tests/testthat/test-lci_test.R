test_that("the likelihood ratio is the known one", {
  fit <- lci_fit(air, test = FALSE)
  test <- lci_test(fit)
  expect_s3_class(test, "htest")
  expect_equal(unname(c(test$statistic, test$parameter)), c(6.8091, 1), tolerance = 1e-5)
  expect_equal(c(deviance(fit), df.residual(fit)), unname(c(test$statistic, test$parameter)))
})

test_that("each verdict is reached", {
  expect_equal(lci_fit(air[-1])$test$verdict, "nothing assumed")
  matched <- lci_fit(two_files)
  expect_equal(cov2cor(matched$cov)["a", "b"], 0.678823, tolerance = 1e-6)
  expect_equal(c(matched$test$verdict, lci_test(matched)$p.value), c("untestable", "1"))
  set.seed(1)
  independent <- with_holes(as.data.frame(matrix(rnorm(800), 200)), 0.1)
  expect_silent(fit <- lci_fit(independent))
  expect_equal(fit$test[c("verdict", "df")], list(verdict = "not rejected", df = 6))
})

test_that("only pairs that are observed together count as degrees of freedom", {
  set.seed(2)
  data <- with_patterns(random_normal(200, 4), list(1:3, c(1, 2), c(1, 3), c(1, 4)))
  expect_equal(lci_test(lci_fit(data, test = FALSE))$parameter, c(df = 1))
})

test_that("with no unrestricted estimate, the pairs are tested", {
  set.seed(1)
  data <- with_gaps(draw_normal(30, 12, 0.8), 0.3)
  fit <- lci_fit(data, test = FALSE)
  pairs <- combn(names(data)[-1], 2, function(pair) {
    independence_test(data, pair[1], pair[2], "v1")$p.value
  })
  expect_equal(lci_test(fit)$p.value, 55 * min(pairs))
  expect_error(lci_fit(data), "`ridge`.*`test = FALSE`", class = "closedform_lci_rejected")
})
