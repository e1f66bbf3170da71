cars <- mtcars[c("mpg", "hp", "wt", "qsec", "disp")]
moments <- cov.wt(cars)

test_that("a covariance matrix with its n gives what the cases give", {
  results <- function(data) {
    chain <- decomposable_mle(~ mpg * wt + wt * hp + hp * qsec + wt * disp, data, "gaussian")
    cycle <- hierarchical_mle(~ mpg:wt + wt:hp + hp:qsec + qsec:mpg + wt:disp, data, "gaussian")
    regression <- mvn_lm(mpg ~ hp + wt, data)
    list(
      tidy(mvn_mle(data), type = "cor"), glance(chain), glance(cycle), tidy(cycle),
      as.data.frame(anova(chain, update(chain, ~ . + mpg:hp))), as.data.frame(drop1(chain)),
      coef(summary(regression)), glance(regression), coef(update(regression, . ~ . + qsec)),
      predict(regression, cars, interval = "prediction"), tidy(mvn_mle(data, ~wt)),
      logLik(lci_fit(data, "[mpg,wt][wt,hp]", test = FALSE)),
      decomposable_search(data, "gaussian")[c("model", "path", "loglik")],
      decomposable_search(data, "gaussian", "significance")$model,
      independence_test(data, "mpg", "hp", "wt")[c("estimate", "p.value", "conf.int", "n")]
    )
  }
  expect_equal(results(moments), results(cars), tolerance = 1e-7)
  expect_equal(coef(mvn_lm(mpg ~ ., moments)), coef(lm(mpg ~ ., cars)))
  expect_equal(unname(independence_test(moments, 1, 2, 3)$estimate), -0.547, tolerance = 1e-3)
})

test_that("R's own lists work, as do a triangle and fewer cases than variables", {
  fit <- decomposable_search(Harman74.cor, "gaussian")
  expect_equal(nobs(fit), 145)
  expect_equal(unname(diag(fit$cov)), rep(144 / 145, 24))
  triangle <- list(cov = replace(moments$cov, upper.tri(moments$cov), NA), n.obs = 32)
  expect_equal(mvn_mle(triangle)$cov, mvn_mle(cars)$cov)
  expect_match(printed(mvn_mle(triangle)), "covariance matrix, with the means taken as 0")
  few <- function(data) logLik(decomposable_mle(~ mpg * wt + wt * hp + qsec, data, "gaussian"))
  expect_equal(few(cov.wt(cars[5:8, ])), few(cars[5:8, ]))
})

test_that("what needs the cases is refused", {
  regression <- mvn_lm(mpg ~ wt, moments)
  for (fit in list(regression, mvn_mle(moments), mvn_mle(moments, ~wt))) {
    for (verb in list(fitted, residuals, predict, augment, model.frame)) {
      expect_bad_input(verb(fit), "fit the cases")
    }
    expect_bad_input(vcov(fit, errors = "robust"), "fit the cases")
  }
  expect_bad_input(simulate(regression), "fit the cases")
  expect_bad_input(simulate(mvn_mle(moments, ~wt), 3), "fit the cases")
  expect_bad_input(impute_missing(mvn_mle(moments)), "fit the cases")
  for (formula in list(mpg ~ log(wt), mpg ~ wt * hp, sqrt(mpg) ~ wt)) {
    expect_bad_input(mvn_lm(formula, moments), "function or a product")
  }
  expect_bad_input(mvn_lm(mpg ~ wt, moments, subset = wt > 3), "`subset`")
  expect_bad_input(decomposable_search(moments), "gaussian")
  expect_bad_input(mvn_mle(moments, weights = 2), "no weights")
})

test_that("a list that no data could have is refused", {
  expect_bad_input(mvn_mle(moments["cov"]), "`n.obs`")
  expect_bad_input(mvn_mle(changed(moments, n.obs = 4)), "rank 5")
  expect_bad_input(mvn_mle(changed(moments, cov = cov[-1, ])), "symmetric")
  expect_bad_input(mvn_mle(changed(moments, center = 1:2)), "`center`")
  expect_bad_input(mvn_mle(changed(moments, center = setNames(center, 1:5))), "`center`")
  impossible <- matrix(c(1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1), 3)
  expect_bad_input(mvn_mle(list(cov = impossible, n.obs = 50)), "semi-definite")
  expect_bad_input(mvn_mle(list(cov = diag(c(-1, -1)), n.obs = 50)), "semi-definite")
})
