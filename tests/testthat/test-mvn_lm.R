test_that("airquality gives the known coefficients and errors", {
  fit <- mvn_lm(Ozone ~ Solar.R + Wind + Temp, airquality)
  table <- summary(fit)$coefficients[-1, 1:2]
  expect_equal(round(c(table), 5), c(0.06095, -3.11265, 1.66086, 0.02291, 0.63585, 0.24868))
  expect_equal(nobs(fit), 153)
  expect_equal(coef(mvn_lm(Ozone ~ ., air)), coef(fit))
})

test_that("complete data give what lm() gives, with the divisor n", {
  formula <- log(mpg) ~ poly(wt, 2) + factor(cyl) * am
  fit <- mvn_lm(formula, mtcars)
  reference <- lm(formula, mtcars)
  shrink <- df.residual(reference) / 32
  expect_equal(coef(fit), coef(reference))
  expect_equal(vcov(fit), vcov(reference) * shrink)
  expect_equal(c(AIC(fit), sigma(fit)), c(AIC(reference), sigma(reference) * sqrt(shrink)))
  expect_equal(residuals(fit), unname(residuals(reference)))
  expect_equal(summary(fit)$r.squared, summary(reference)$r.squared)
  new <- predict(reference, mtcars[3:1, ], se.fit = TRUE)
  expect_equal(
    predict(fit, mtcars[3:1, ], se.fit = TRUE),
    list(fit = unname(new$fit), se.fit = unname(new$se.fit) * sqrt(shrink))
  )
  dropped <- drop1(reference, test = "F")[-1, ]
  expect_equal(anova(fit)$Chisq, dropped$Df * dropped$`F value` / shrink)
  expect_equal(anova(update(fit, . ~ . - poly(wt, 2)), fit)$Chisq[2], anova(fit)$Chisq[1])
})

test_that("auxiliary variables and factors agree with lavaan", {
  skip_if_not_installed("lavaan")
  data <- cbind(as.data.frame(scale(air)), late = as.double(airquality$Month > 7))
  model <- "Ozone ~ Solar.R + late; Temp ~~ Ozone + Solar.R + late; Solar.R ~~ late"
  reference <- lavaan::sem(model, data, missing = "ml", fixed.x = FALSE)
  fit <- mvn_lm(Ozone ~ Solar.R + factor(late), data, auxiliary = "Temp")
  expect_equal(unname(coef(fit)[-1]), unname(c(lavaan::coef(reference)[1:2])), tolerance = 1e-4)
  expect_equal(
    unname(diag(vcov(fit))[-1]), unname(diag(lavaan::vcov(reference))[1:2]), tolerance = 1e-4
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
  degree <- 2
  breaks <- c(0, 8, 12, 25)
  fit <- mvn_lm(Ozone ~ poly(Temp, degree) + cut(Wind, breaks), airquality)
  rm(degree, breaks)
  reference <- lm(Ozone ~ poly(Temp, 2) + cut(Wind, c(0, 8, 12, 25)), airquality)
  expect_equal(coef(fit), coef(reference))
  expect_equal(predict(fit, airquality[1:4, ]), unname(predict(reference, airquality[1:4, ])))
  power <- 2
  expect_equal(
    coef(mvn_mle(air, covariates = ~ I(Temp^power))), coef(mvn_mle(air, covariates = ~ I(Temp^2)))
  )
  elsewhere <- airquality$Wind
  expect_bad_input(mvn_lm(Ozone ~ log(elsewhere), airquality), "`elsewhere`")
  expect_bad_input(mvn_lm(Ozone ~ Temp + power, airquality), "`power`")
})
