cars <- transform(mtcars, cyl = factor(cyl), am = factor(am))

expect_same_effects <- function(verb, ours, theirs, ...) {
  columns <- function(fit) as.data.frame(verb(fit, ...))[c("estimate", "std.error")]
  testthat::expect_equal(columns(ours), columns(theirs), tolerance = 1e-4, ignore_attr = TRUE)
}

test_that("a regression has the effects of lm()", {
  model <- mpg ~ log(wt) * am + cyl
  ours <- mvn_lm(model, cars)
  theirs <- lm(model, cars)
  expect_same_effects(marginaleffects::avg_slopes, ours, theirs)
  expect_same_effects(marginaleffects::avg_comparisons, ours, theirs, variables = "am", by = "cyl")
  expect_same_effects(marginaleffects::predictions, ours, theirs)
  expect_same_effects(marginaleffects::avg_slopes, ours, theirs, vcov = "HC3")
  expect_same_effects(marginaleffects::hypotheses, ours, theirs, hypothesis = "cyl6 = cyl8")
})

test_that("a table has the fitted counts of glm(), and covariates those of lm()", {
  model <- ~ (Admit + Gender + Dept)^2
  theirs <- glm(update(model, Freq ~ .), poisson, as.data.frame(UCBAdmissions))
  ours <- hierarchical_mle(model, UCBAdmissions)
  expect_same_effects(marginaleffects::predictions, ours, theirs, type = "response")
  expect_same_effects(marginaleffects::avg_comparisons, ours, theirs, variables = "Gender")
  both <- mvn_mle(cars[c("mpg", "qsec", "wt")], covariates = ~wt)
  slopes <- marginaleffects::avg_slopes(both)
  expect_equal(slopes$std.error[2], sqrt(vcov(lm(qsec ~ wt, cars))[2, 2]), tolerance = 1e-4)
})

test_that("incomplete rows, clusters and designs keep their errors", {
  slope_error <- function(fit, ...) marginaleffects::avg_slopes(fit, ...)$std.error
  fit <- mvn_lm(Ozone ~ Solar.R, airquality)
  expect_equal(slope_error(fit), sqrt(vcov(fit)[2, 2]), tolerance = 1e-4)
  clustered <- sqrt(vcov(fit, cluster = Month)[2, 2])
  expect_equal(slope_error(fit, vcov = ~Month), clustered, tolerance = 1e-4)
  utils::data("api", package = "survey", envir = environment())
  design <- survey::svydesign(~dnum, weights = ~pw, data = get("apiclus1"))
  reference <- sqrt(vcov(survey::svyglm(api00 ~ ell, design))[2, 2])
  expect_equal(slope_error(mvn_lm(api00 ~ ell, design)), reference, tolerance = 1e-4)
})

test_that("averages count frequencies, and sampling weights when asked", {
  model <- mpg ~ wt * am
  counted <- mvn_lm(model, cars, weights = carb)
  expect_same_effects(marginaleffects::avg_slopes, counted, lm(model, cars[rep(1:32, cars$carb), ]))
  found <- marginaleffects::avg_predictions(mvn_lm(model, cars, weights = drat), wts = TRUE)
  expect_equal(found$estimate, weighted.mean(cars$mpg, cars$drat))
})
