test_that("nested lattices are tested, and others are not", {
  fit <- function(lattice, data = air) lci_fit(data, lattice, test = FALSE)
  table <- anova(fit("[1][2][3][4]"), fit(NULL), mvn_mle(air))
  expect_equal(table$Df, c(NA, 5, 1))
  expect_equal(table[3, "Pr(>Chi)"], pchisq(6.8091, 1, lower.tail = FALSE), tolerance = 1e-4)
  expect_equal(anova(fit(NULL))[2, 3:5], table[3, 3:5], ignore_attr = TRUE, tolerance = 1e-7)
  expect_true(is.na(anova(fit("[12][3][4]"), fit("[1][234]"))[2, "Pr(>Chi)"]))
  expect_true(is.na(anova(fit(NULL), mvn_mle(air + 1))[2, "Pr(>Chi)"]))
})

test_that("nested covariates are tested as lm() would", {
  small <- mvn_mle(mtcars[c("mpg", "wt")], ~wt)
  large <- mvn_mle(mtcars[c("mpg", "wt", "hp")], ~ wt + hp)
  expected <- 2 * c(logLik(lm(mpg ~ wt + hp, mtcars)) - logLik(lm(mpg ~ wt, mtcars)))
  expect_equal(unlist(anova(small, large)[2, 3:4]), c(Df = 1, Deviance = expected))
})

test_that("update() uses the data that the fit holds", {
  fit <- local({
    gone <- air
    lci_fit(gone, test = FALSE)
  })
  expect_equal(update(fit, lattice = "[1234]")$cov, mvn_mle(air)$cov, tolerance = 1e-7)
  expect_equal(update(mvn_mle(air), ridge = 2)$cov, mvn_mle(air, ridge = 2)$cov)
  expect_equal(nobs(update(fit, data = air[1:50, ])), 50)
  expect_bad_input(update(fit, covariates = ~Wind), "`data`")
})
