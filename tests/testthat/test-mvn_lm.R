test_that("airquality gives the known coefficients and errors", {
  fit <- mvn_lm(Ozone ~ Solar.R + Wind + Temp, airquality)
  table <- summary(fit, errors = "ml")$coefficients[-1, 1:2]
  expect_equal(round(c(table), 5), c(0.06095, -3.11265, 1.66086, 0.02291, 0.63585, 0.24868))
  expect_equal(nobs(fit), 153)
  expect_equal(coef(mvn_lm(Ozone ~ ., air)), coef(fit))
})

test_that("complete data give what lm() gives, or with the divisor n if asked", {
  formula <- log(mpg) ~ poly(wt, 2) + factor(cyl) * am
  fit <- mvn_lm(formula, mtcars)
  reference <- lm(formula, mtcars)
  shrink <- df.residual(reference) / 32
  expect_equal(coef(fit), coef(reference))
  expect_equal(vcov(fit, errors = "ml"), vcov(reference) * shrink)
  expect_equal(coef(summary(fit)), coef(summary(reference)))
  expect_equal(confint(fit), confint(reference))
  expect_equal(c(AIC(fit), sigma(fit)), c(AIC(reference), sigma(reference) * sqrt(shrink)))
  expect_equal(residuals(fit), unname(residuals(reference)))
  expect_equal(summary(fit)$r.squared, summary(reference)$r.squared)
  new <- predict(reference, mtcars[3:1, ], se.fit = TRUE)
  expect_equal(
    predict(fit, mtcars[3:1, ], se.fit = TRUE, errors = "ml"),
    list(fit = unname(new$fit), se.fit = unname(new$se.fit) * sqrt(shrink))
  )
  dropped <- drop1(reference, test = "F")[-1, ]
  expect_equal(anova(fit, errors = "ml")$Chisq, dropped$Df * dropped$`F value` / shrink)
  expect_equal(drop1(fit)$`Pr(>F)`, dropped$`Pr(>F)`)
  smaller <- update(fit, . ~ . - poly(wt, 2))
  expect_equal(anova(smaller, fit)$`F value`[2], dropped$`F value`[1])
  expect_equal(add1(smaller, ~ . + poly(wt, 2))$`Pr(>F)`, dropped$`Pr(>F)`[1])
})

test_that("with only the response missing, inference is that of lm()", {
  fit <- mvn_lm(Ozone ~ Wind + Temp, airquality)
  reference <- lm(Ozone ~ Wind + Temp, airquality)
  expect_equal(coef(summary(fit)), coef(summary(reference)))
  expect_equal(c(BIC(fit), df.residual(fit)), c(BIC(reference), df.residual(reference)))
  for (kind in c("confidence", "prediction")) {
    limits <- function(fit) unname(predict(fit, airquality[1:5, ], interval = kind))
    expect_equal(limits(fit), limits(reference))
  }
})

test_that("a sequence of fits is tested as by lm()", {
  formulas <- c(mpg ~ 1, mpg ~ wt, mpg ~ wt + factor(cyl))
  tests <- function(fitter) do.call(anova, lapply(formulas, fitter, mtcars))$`Pr(>F)`
  expect_equal(log(tests(mvn_lm)), log(tests(lm)))
  expect_match(printed(anova(mvn_lm(mpg ~ wt, mtcars), mvn_lm(mpg ~ hp, mtcars))), "not nested")
})

test_that("mice pools regressions unaided", {
  skip_if_not_installed("mice")
  set.seed(1)
  copies <- mice::complete(mice::as.mids(impute_missing(mvn_mle(air))), "all")
  pooled <- function(fitter) summary(mice::pool(lapply(copies, fitter, formula = Ozone ~ Wind)))
  expect_equal(pooled(mvn_lm), pooled(lm))
})

test_that("auxiliary variables and factors agree with lavaan", {
  skip_if_not_installed("lavaan")
  data <- cbind(as.data.frame(scale(air)), late = as.double(airquality$Month > 7))
  model <- "Ozone ~ Solar.R + late; Temp ~~ Ozone + Solar.R + late; Solar.R ~~ late"
  reference <- lavaan::sem(model, data, missing = "ml", fixed.x = FALSE)
  fit <- mvn_lm(Ozone ~ Solar.R + factor(late), data, auxiliary = "Temp")
  expect_equal(unname(coef(fit)[-1]), unname(c(lavaan::coef(reference)[1:2])), tolerance = 1e-4)
  expect_equal(
    unname(diag(vcov(fit, errors = "ml"))[-1]), unname(diag(lavaan::vcov(reference))[1:2]),
    tolerance = 1e-4
  )
})

test_that("what cannot be normal is refused", {
  expect_bad_input(mvn_lm(Ozone ~ Solar.R * Wind, air), c("`Solar.R`", "missing values"))
  expect_bad_input(mvn_lm(Wind ~ sunny, transform(air, sunny = factor(Solar.R > 200))), "`sunny`")
  expect_bad_input(mvn_lm(Ozone ~ Wnd, air), "Did you mean `Wind`")
  expect_bad_input(mvn_lm(Ozone ~ Wind - 1, air), "intercept")
  expect_error(mvn_lm(a ~ b, two_files, "c"), "not identified", class = "closedform_no_mle")
})

test_that("settings come from the workspace, and variables from the data alone", {
  plan <- list(degree = 2)
  breaks <- c(0, 8, 12, 25)
  sign <- -3
  model <- Ozone ~ poly(Temp, plan$degree) + cut(Wind, breaks) + I(Day * sign^2) +
    sin(pi * Month / 6)
  fit <- mvn_lm(model, airquality)
  reference <- lm(model, airquality)
  expect_equal(coef(fit), coef(reference))
  smaller <- . ~ . - cut(Wind, breaks)
  expect_equal(coef(update(fit, smaller)), coef(update(reference, smaller)))
  expected <- unname(predict(reference, airquality[1:4, ]))
  rm(plan, breaks, sign)
  expect_equal(predict(fit, airquality[1:4, ]), expected)
  expect_equal(coef(update(fit, . ~ .)), coef(fit))
  expect_named(augment(fit), c("Ozone", "Temp", "Wind", "Day", "Month", ".fitted", ".resid"))
  power <- 2
  squared <- mvn_mle(air, covariates = ~ I(Temp^power))
  expect_equal(logLik(squared), logLik(mvn_mle(air, covariates = ~ I(Temp^2))))
  expect_named(simulate(squared, 2), c("Temp", "Ozone", "Solar.R", "Wind"))
  elsewhere <- airquality$Wind
  expect_bad_input(mvn_lm(Ozone ~ log(elsewhere), airquality), "`elsewhere`")
  expect_bad_input(mvn_lm(Ozone ~ Temp + power, airquality), "`power`")
  expect_bad_input(mvn_lm(Ozone ~ log(power), airquality), "no variable `power`")
  expect_bad_input(mvn_lm(Ozone ~ log(time), airquality), "no variable `time`")
})

test_that("a formula computes with a column's own values, as in lm()", {
  skip_if_not_installed("haven")
  set.seed(1)
  cars <- transform(
    mtcars,
    cyl = haven::labelled(cyl, c(four = 4, six = 6, eight = 8)), carb = as.character(carb),
    site = as.character(sample(101:115, 32, TRUE)), gene = sample(c("Aa", "aa", "b"), 32, TRUE)
  )
  models <- c(
    mpg ~ as.numeric(cyl), mpg ~ ifelse(cyl == 8, 2 * wt, wt), mpg ~ I(cyl == 6), cyl ~ wt,
    mpg ~ as.numeric(carb), mpg ~ factor(site), mpg ~ tolower(gene), mpg ~ I(gene),
    mpg ~ C(factor(gear), contr.sum)
  )
  plain <- transform(cars, cyl = as.vector(unclass(cyl)))
  for (model in models) {
    fit <- mvn_lm(model, cars)
    expect_equal(coef(fit), coef(lm(model, plain)))
    expected <- unname(fitted(lm(model, plain))[c(1, 4, 27)])
    expect_equal(suppressWarnings(predict(fit, cars[c(1, 4, 27), ])), expected)
  }
  expect_bad_input(mvn_lm(mpg ~ factor(gene), cars), "differ only by case")
  expect_bad_input(mvn_lm(mpg ~ I(gene == "aa"), cars), "differ only by case")
  expect_bad_input(mvn_lm(mpg ~ log(site), cars), c("`site`", "read as text"))
})

test_that("a missing category is never taken for a normal variable", {
  expect_bad_input(mvn_lm(Temp ~ Wind + I(Ozone > 60), airquality), "`Ozone` is a category")
  fit <- mvn_lm(mpg ~ factor(cyl) + wt, mtcars)
  expect_equal(is.na(predict(fit, data.frame(cyl = c(NA, 4), wt = c(3, NA)))), c(TRUE, FALSE))
  by_month <- mvn_mle(airquality[1:5], covariates = ~ factor(Month))
  expect_bad_input(predict(by_month, data.frame(Month = c(5, NA), Wind = 7)), "in 1 row")
})

test_that("a dot among the auxiliary variables is all the others", {
  expect_equal(
    coef(mvn_lm(Ozone ~ Solar.R, air, auxiliary = ~.)),
    coef(mvn_lm(Ozone ~ Solar.R, air, auxiliary = ~ Wind + Temp))
  )
})

test_that("subset chooses rows as it does for lm()", {
  model <- mpg ~ wt + factor(cyl)
  fit <- mvn_lm(model, mtcars, subset = cyl > 4)
  expect_equal(coef(summary(fit)), coef(summary(lm(model, mtcars, subset = cyl > 4))))
  expect_equal(
    vcov(fit, cluster = mtcars$carb), vcov(mvn_lm(model, subset(mtcars, cyl > 4)), cluster = carb)
  )
  expect_equal(nobs(update(fit, . ~ wt)), 21)
  expect_equal(coef(mvn_lm(model, mtcars, subset = -(1:5))), coef(lm(model, mtcars[-(1:5), ])))
  expect_equal(
    coef(mvn_lm(Ozone ~ Wind, air, subset = Solar.R > 100)),
    coef(lm(Ozone ~ Wind, air, subset = Solar.R > 100))
  )
  with_array <- changed(mtcars, share = tapply(mpg, cyl, mean)[factor(cyl)])
  expect_equal(coef(mvn_lm(model, with_array, subset = cyl > 4)), coef(fit))
  expect_bad_input(mvn_lm(model, mtcars, subset = cyl > 9), "`subset`")
  design <- school_designs()$clustered
  expect_equal(
    vcov(mvn_lm(api00 ~ ell, design, subset = stype == "H")),
    vcov(survey::svyglm(api00 ~ ell, subset(design, stype == "H")))
  )
})

test_that("standardized slopes are those of scaled data, with lavaan's errors", {
  fit <- mvn_lm(mpg ~ wt + hp, mtcars)
  expect_equal(coef(fit, "standardized"), coef(lm(mpg ~ wt + hp, data.frame(scale(mtcars))))[-1])
  expect_identical(summary(fit)$standardized, coef(fit, "standardized"))
  skip_if_not_installed("lavaan")
  reference <- lavaan::sem("Ozone ~ Solar.R + Wind", air / 10, missing = "ml", fixed.x = FALSE)
  reference <- lavaan::standardizedSolution(reference)[1:2, ]
  found <- tidy(mvn_lm(Ozone ~ Solar.R + Wind, air), type = "standardized", errors = "ml")
  expect_equal(
    c(found$estimate, found$std.error), c(reference$est.std, reference$se), tolerance = 1e-4
  )
})

test_that("`test` takes the values that users give to `anova()` of other models", {
  fit <- mvn_lm(mpg ~ wt + hp, mtcars)
  expect_equal(anova(fit, test = "LRT"), anova(fit, test = "Chisq"))
  expect_named(anova(fit, test = NULL), c("Df", "Res.Df", "F value"))
})
