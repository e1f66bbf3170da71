test_that("predictions are the conditional normal's", {
  set.seed(1)
  fit <- mvn_mle(random_normal(50, 6))
  new <- rbind(with_holes(random_normal(30, 6), 0.4), NA)
  found <- predict(fit, new, se.fit = TRUE)
  for (i in which(rowSums(is.na(new)) %in% 1:5)) {
    x <- unlist(new[i, ])
    m <- is.na(x)
    slopes <- fit$cov[m, !m, drop = FALSE] %*% solve(fit$cov[!m, !m])
    variances <- diag(fit$cov[m, m] - slopes %*% fit$cov[!m, m, drop = FALSE])
    expect_equal(unlist(found$fit[i, ]), replace(x, m, fit$mean[m] + slopes %*% (x - fit$mean)[!m]))
    expect_equal(unname(unlist(found$se.fit[i, ])), replace(double(6), m, sqrt(variances)))
  }
  expect_equal(unlist(found$fit[31, ]), fit$mean)
  expect_equal(predict(fit, new, type = "logdensity"), normal_log_densities(new, fit$mean, fit$cov))
})

test_that("a response is predicted as lm() would, with or without covariates", {
  cars <- mtcars[c("mpg", "wt", "hp", "cyl")]
  reference <- lm(mpg ~ wt + hp + factor(cyl), cars)
  fit <- mvn_mle(cars, covariates = ~ factor(cyl))
  expect_equal(predict(fit, cars[1:2, -1], "mpg"), unname(fitted(reference)[1:2]))
  expect_equal(sum(predict(fit, response = "mpg", type = "logdensity")), c(logLik(reference)))
  expect_equal(sum(predict(fit, type = "logdensity")), c(logLik(fit)))
  expect_bad_input(predict(fit, data.frame(cyl = 5)), "new level")
  expect_bad_input(predict(mvn_mle(cars), data.frame(WT = 3, hp = 90)), "`WT`")
  expect_named(
    augment(mvn_mle(air[-1])), c(names(air)[-1], ".fitted_Solar.R", ".se_Solar.R", ".logdensity")
  )
})

test_that("simulated cases have the fit's moments, and follow the seed", {
  fit <- lci_fit(air, test = FALSE)
  cases <- simulate(fit, 50000, seed = 1)
  scale <- sqrt(diag(fit$cov))
  expect_lt(max(abs(colMeans(cases) - fit$mean) / scale), 0.02)
  expect_lt(max(abs(cov(cases) - fit$cov) / outer(scale, scale)), 0.025)
  expect_identical(simulate(fit, 5, seed = 2), simulate(fit, 5, seed = 2))
  by_month <- mvn_mle(airquality[3:5], ~ factor(Month))
  cases <- simulate(by_month, 20000, seed = 1, newdata = data.frame(Month = 7))
  expect_equal(mean(cases$Temp), mean(airquality$Temp[airquality$Month == 7]), tolerance = 0.003)
})
