cars <- changed(mtcars, cyl = factor(cyl), am = factor(am))
cells <- as.data.frame(UCBAdmissions)
two_way <- ~ (Admit + Gender + Dept)^2
poisson_fit <- glm(update(two_way, Freq ~ .), poisson, cells, epsilon = 1e-12)

test_that("sandwich reads a regression as it reads lm()", {
  skip_if_not_installed("sandwich")
  fit <- mvn_lm(mpg ~ wt + cyl, cars)
  reference <- lm(mpg ~ wt + cyl, cars)
  expect_equal(sandwich::estfun(fit), sandwich::estfun(reference), ignore_attr = TRUE)
  expect_equal(sandwich::bread(fit), sandwich::bread(reference))
  for (type in c("const", "HC0", "HC1", "HC2", "HC3")) {
    expect_equal(sandwich::vcovHC(fit, type), sandwich::vcovHC(reference, type))
  }
  expect_equal(
    sandwich::vcovCL(fit, cars$carb, type = "HC1"),
    sandwich::vcovCL(reference, cars$carb, type = "HC1")
  )
})

test_that("the sandwich of a table fit is that of the logistic regression within it", {
  skip_if_not_installed("sandwich")
  cases <- as_cases(UCBAdmissions)
  logistic <- glm(Admit ~ Gender + Dept, binomial, cases, epsilon = 1e-12)
  term <- "AdmitRejected:GenderFemale"
  for (data in list(UCBAdmissions, cases)) {
    found <- sandwich::sandwich(hierarchical_mle(two_way, data))[term, term]
    expect_equal(found, sandwich::sandwich(logistic)[2, 2], tolerance = 1e-6)
  }
})

test_that("emmeans gives the means of lm(), glm() and a multivariate lm()", {
  skip_if_not_installed("emmeans")
  means <- function(...) as.data.frame(suppressMessages(emmeans::emmeans(...)))
  same <- function(ours, theirs, ...) {
    expect_equal(means(ours, ...), means(theirs, ...), ignore_attr = TRUE, tolerance = 1e-6)
  }
  model <- mpg ~ log(wt) + cyl * am
  same(mvn_lm(model, cars), lm(model, cars), ~cyl)
  same(mvn_lm(model, cars), lm(model, cars), ~am, weights = "proportional")
  same(mvn_lm(model, cars, weights = carb), lm(model, cars[rep(1:32, cars$carb), ]), ~cyl)
  # No car has 8 cylinders and 4 gears.
  gears <- changed(cars, gear = factor(gear))
  same(suppressWarnings(mvn_lm(mpg ~ cyl * gear, gears)), lm(mpg ~ cyl * gear, gears), ~cyl)
  same(hierarchical_mle(two_way, UCBAdmissions), poisson_fit, ~ Admit | Gender)
  same(
    mvn_mle(cars[c("mpg", "qsec", "am", "wt")], covariates = ~ am + wt),
    lm(cbind(mpg, qsec) ~ am + wt, cars), ~ am | rep.meas
  )
  fit <- mvn_lm(Ozone ~ Solar.R + factor(Month), airquality)
  contrasts <- summary(pairs(emmeans::emmeans(fit, "Month", errors = "robust")))
  expect_equal(contrasts$SE[1], standard_errors(fit, errors = "robust")[["factor(Month)6"]])
  expect_error(emmeans::emmeans(mvn_mle(air), ~1), "needs a regression")
})

test_that("emmeans takes a design's errors", {
  skip_if_not_installed("emmeans")
  design <- school_designs()$clustered
  fit <- mvn_lm(api00 ~ stype, design)
  reference <- survey::svyby(~api00, ~stype, design, survey::svymean)
  expect_equal(summary(emmeans::emmeans(fit, "stype"))$SE, reference$se)
})

test_that("coeftest() and linearHypothesis() have the fit's own reference distribution", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("car")
  fit <- mvn_lm(mpg ~ wt + cyl, cars)
  reference <- lm(mpg ~ wt + cyl, cars)
  table <- hierarchical_mle(two_way, UCBAdmissions)
  for (vcov in list(NULL, sandwich::vcovHC, sandwich::sandwich(reference))) {
    expect_equal(lmtest::coeftest(fit, vcov)[, ], lmtest::coeftest(reference, vcov)[, ])
    expect_equal(lmtest::coefci(fit, vcov. = vcov), lmtest::coefci(reference, vcov. = vcov))
  }
  expect_equal(lmtest::coeftest(table)[, ], lmtest::coeftest(poisson_fit)[, ], tolerance = 1e-6)
  p_value <- function(...) p_of(car::linearHypothesis(...))
  hypotheses <- c("cyl6 = cyl8", "wt = -3")
  expect_equal(p_value(fit, hypotheses), p_value(reference, hypotheses))
  expect_equal(
    p_value(table, "DeptC = DeptD"), p_value(poisson_fit, "DeptC = DeptD"), tolerance = 1e-6
  )
  expect_equal(p_value(fit, "wt", cluster = ~carb), tidy(fit, cluster = carb)$p.value[2])
  expect_equal(
    p_value(fit, hypotheses, vcov. = sandwich::vcovHC),
    p_value(reference, hypotheses, white.adjust = "hc3")
  )
  expect_bad_input(p_value(fit, "wt", white.adjust = "hc3"), "robust")
  expect_equal(
    p_of(lmtest::lrtest(update(fit, ~wt), fit)),
    p_of(lmtest::lrtest(update(reference, ~wt), reference))
  )
  weighted <- mvn_lm(mpg ~ wt + cyl, cars, weights = drat)
  expect_bad_input(lmtest::lrtest(update(weighted, ~wt), weighted), "anova()")
  normal <- mvn_mle(mtcars[c("wt", "drat")])
  expect_equal(p_value(normal, "wt = drat"), t.test(mtcars$wt - mtcars$drat)$p.value)
})

test_that("frames, model matrices and extractAIC() are those of lm() and glm()", {
  model <- mpg ~ poly(wt, 2) + cyl * am
  fit <- mvn_lm(model, cars)
  reference <- lm(model, cars)
  expect_equal(model.frame(fit), model.frame(reference), ignore_attr = TRUE)
  expect_equal(model.matrix(fit), model.matrix(reference), ignore_attr = "dimnames")
  expect_identical(labels(terms(fit)), labels(terms(reference)))
  expect_equal(extractAIC(fit), c(9, AIC(reference)))
  expect_identical(dim(model.matrix(mvn_lm(Ozone ~ Solar.R, air))), c(153L, 2L))
  table <- hierarchical_mle(two_way, UCBAdmissions)
  expect_equal(model.frame(table), cells, ignore_attr = TRUE)
  expect_equal(model.matrix(table), model.matrix(poisson_fit), ignore_attr = TRUE)
  expect_equal(coef(summary(table)), coef(summary(poisson_fit)), tolerance = 1e-6)
  expect_bad_input(model.matrix(mvn_mle(air)), "model matrix")
})

test_that("step() chooses the terms that it chooses for lm()", {
  model <- mpg ~ wt + qsec + hp + drat + am
  expect_equal(coef(step(mvn_lm(model, cars), trace = 0)), coef(step(lm(model, cars), trace = 0)))
})

test_that("no package is loaded in order to register its methods", {
  registered <- c("car", "emmeans", "insight", "lmtest", "marginaleffects", "sandwich", "survey")
  expect_length(intersect(names(getNamespaceImports("closedform")), registered), 0)
})
