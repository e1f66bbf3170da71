test_that("fractional weights of cases are sampling weights", {
  schools <- survey_data("apistrat")
  design <- survey::svydesign(~1, weights = ~pw, data = schools)
  fit <- mvn_lm(api00 ~ ell + meals + mobility, schools, weights = pw)
  expect_equal(round(standard_errors(fit)[["ell"]], 6), 0.397176)
  expect_equal(coef(summary(fit)), coef(summary(survey::svyglm(formula(fit), design))))
  expect_identical(nobs(fit), 200)
  expect_match(printed(fit), "200 cases Weighted by `pw`, as sampling weights")
  test <- independence_test(schools, "sch.wide", "yr.rnd", weights = pw)
  expect_equal(test$p.value, 0.2596, tolerance = 2e-4)
  expect_equal(test$p.value, unname(survey::svychisq(~ sch.wide + yr.rnd, design)$p.value))
})

test_that("no result depends on the scale of sampling weights", {
  set.seed(1)
  cases <- clinic()
  numbers <- checkups()[c("height", "weight", "pulse")]
  results <- function(scale) {
    set.seed(2)
    of_cases <- scale * runif(nrow(cases), 1, 3)
    of_numbers <- scale * runif(nrow(numbers), 1, 3)
    table <- decomposable_mle(~ sex * dose + dose * cured, cases, weights = of_cases)
    normal <- mvn_mle(numbers, weights = of_numbers)
    list(
      glance(table), tidy(table), glance(normal), tidy(normal, type = "cor"),
      little_test(numbers, weights = of_numbers)$p.value,
      tidy(simpson(cases, "cured", "sex", "dose", weights = of_cases)),
      format(decomposable_search(cases, weights = of_cases)$model)
    )
  }
  expect_equal(results(1e4), results(0.01), tolerance = 1e-6)
})

test_that("whole weights, and any within I(), are frequencies", {
  cars <- changed(mtcars, half = carb / 2, whole = carb)
  whole <- mvn_lm(mpg ~ wt, cars, weights = whole)
  expect_equal(vcov(whole), vcov(lm(mpg ~ wt, cars[rep(1:32, cars$carb), ])))
  expect_match(printed(whole), "Weighted by `whole`, as frequencies")
  cars$kept <- I(cars$half)
  fits <- list(mvn_lm(mpg ~ wt, cars, weights = I(half)), mvn_lm(mpg ~ wt, cars, weights = kept))
  for (fit in fits) {
    expect_identical(nobs(fit), 45)
    expect_equal(vcov(fit, errors = "ml"), 2 * vcov(whole, errors = "ml"))
  }
})

test_that("fractional counts have estimates, and no inference until they are declared", {
  model <- ~ Admit * Dept + Gender * Dept
  table <- UCBAdmissions / 3.3
  cells <- as.data.frame(table)
  declared <- decomposable_mle(model, I(table))
  expect_equal(vcov(declared), 3.3 * vcov(decomposable_mle(model, UCBAdmissions)))
  expect_equal(tidy(decomposable_mle(model, cells, weights = I(Freq))), tidy(declared))
  fits <- list(
    decomposable_mle(model, table), decomposable_mle(model, cells),
    decomposable_mle(model, changed(rbind(cells, cells), Freq = Freq / 2)),
    decomposable_mle(model, as.data.frame(UCBAdmissions), weights = Freq / 3.3),
    decomposable_mle(model, setNames(cells, c(names(cells)[1:3], "total")), weights = total)
  )
  for (fit in fits) {
    expect_equal(fitted(fit), fitted(declared))
    expect_identical(glance(fit)$p.value, NA_real_)
    expect_true(all(is.na(tidy(fit, conf.int = TRUE)[c("std.error", "p.value", "conf.low")])))
    expect_match(printed(summary(fit)), "need the number of cases")
    expect_bad_input(vcov(fit), "I(")
    expect_bad_input(confint(fit), "I(")
    expect_bad_input(BIC(fit), "I(")
  }
  expect_bad_input(independence_test(table, "Admit", "Dept"), "I(")
  expect_true(all(is.na(tidy(simpson(table, "Admit", "Gender", "Dept"))$conf.low)))
  expect_bad_input(decomposable_search(table), "I(")
})

test_that("imputation refuses sampling weights", {
  expect_bad_input(impute_missing(mvn_mle(air, weights = sqrt(1:153))), "sampling weights")
})

test_that("weights summed within cells are counts, even if a cell is absent", {
  cells <- aggregate(pw ~ stype + awards + yr.rnd, survey_data("apistrat"), sum)
  expect_bad_input(independence_test(cells, "stype", "awards", weights = pw), "number of cases")
})

test_that("large whole weights are frequencies, and every print says so", {
  people <- changed(survey_data("nhanes", "nhanes"), w = round(WTMEC2YR), race = factor(race))
  results <- list(
    decomposable_mle(~ HI_CHOL + race, people, weights = w),
    independence_test(people, "HI_CHOL", "race", weights = w),
    simpson(people, "HI_CHOL", "RIAGENDR", "race", weights = w)
  )
  for (result in results) {
    expect_match(printed(result), "`w`, as frequencies. If they are sampling weights, give a")
  }
})
