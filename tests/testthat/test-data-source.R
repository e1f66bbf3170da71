cases <- clinic()
counts <- as.data.frame(table(cases, useNA = "ifany"))
expected <- category_results(cases)

test_that("every container of counts gives what the cases give", {
  table <- table(cases, useNA = "ifany")
  halves <- changed(rbind(counts, counts), Freq = Freq / 2)
  forms <- list(
    table, xtabs(Freq ~ ., counts, addNA = TRUE), ftable(table), unclass(table), counts,
    counts[rev(seq_len(nrow(counts))), ], as.list(counts), as.matrix(cases),
    rbind(counts, changed(counts, Freq = 0))
  )
  for (form in forms) {
    expect_equal(category_results(form), expected)
  }
  expect_equal(category_results(halves, weights = I(Freq)), expected)
  bare <- unname(unclass(table(cases)))
  expect_equal(category_results(bare, paste0("Var", 1:3)), category_results(na.omit(cases)))
})

test_that("an absent cell is a zero", {
  zeroed <- changed(counts, Freq = replace(Freq, 2, 0))
  expect_equal(category_results(counts[-2, ]), category_results(zeroed))
})

test_that("tibbles, grouped or not, and data.tables are data frames", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  # The structure that `dplyr::group_by()` gives.
  group <- function(data) {
    groups <- tibble::new_tibble(list(.rows = list(seq_len(nrow(data)))), nrow = 1L)
    tibble::new_tibble(data, groups = groups, class = "grouped_df", nrow = nrow(data))
  }
  expect_equal(category_results(group(counts)), expected)
  for (convert in list(tibble::as_tibble, data.table::as.data.table)) {
    expect_equal(case_results(convert(cases)), case_results(cases))
    expect_equal(number_results(convert(checkups())), number_results(checkups()))
  }
})

test_that("changing a data.table in place does not change its fits", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(changed(counts, sex = as.character(sex), Freq = Freq + 0))
  numbers <- data.table::as.data.table(checkups())
  fits <- list(
    decomposable_mle(~ sex * dose + cured, table), mvn_mle(numbers, covariates = ~arm),
    mvn_lm(pulse ~ weight, numbers)
  )
  before <- serialize(fits, NULL)
  data.table::setorderv(table, "Freq")
  data.table::setorderv(numbers, "height")
  expect_identical(serialize(fits, NULL), before)
})

test_that("totals may pass 2^31", {
  large <- changed(counts, Freq = Freq * 50000000L)
  fit <- decomposable_mle(~ sex * dose + dose * cured, large)
  expect_equal(nobs(fit), 240 * 5e7)
  expect_equal(c(logLik(fit), deviance(fit)), expected[c(1, 4)] * 5e7)
  table <- UCBAdmissions * 4e6
  storage.mode(table) <- "integer"
  expect_equal(deviance(decomposable_mle(~ Admit + Gender, table)), 93.449407 * 4e6)
  expect_equal(simpson(table, "Admit", "Gender", "Dept")$common, 0.904697, tolerance = 1e-6)
})

test_that("weights may be a bare name, a string, a vector or an expression", {
  named <- setNames(counts, c(names(cases), "n"))
  loglik <- function(...) c(logLik(decomposable_mle(~., ...)))
  expect_equal(loglik(named, weights = n), expected[8])
  expect_equal(loglik(named, weights = "n"), expected[8])
  expect_equal(loglik(named, weights = named$n), expected[8])
  expect_equal(loglik(named, weights = n / 2), expected[8] / 2)
  expect_equal(loglik(counts, weights = Freq / 2), expected[8] / 2)
  expect_equal(c(logLik(decomposable_mle(n ~ ., named))), expected[8])
  expect_bad_input(loglik(named), c("`n`", "weights = n", "weights = 1"))
  expect_bad_input(loglik(counts, weights = Frq), "Did you mean `Freq`?")
  expect_bad_input(loglik(counts, weights = sex), c("`sex`", "counts"))
  expect_bad_input(loglik(cbind(counts, Freq = 1)), "more than one variable named `Freq`")
})

test_that("beside measurements, `Freq` is a variable", {
  numbers <- changed(checkups(), pulse = pulse %% 5 + 10 * (pulse %% 2))
  tones <- setNames(numbers, c("height", "weight", "Freq", "arm"))
  expect_equal(number_results(tones, names(tones)), number_results(numbers))
  expect_equal(coef(mvn_lm(height ~ weight, tones)), coef(mvn_lm(height ~ weight, numbers)))
  expect_equal(independence_test(tones, 1, 2), independence_test(numbers, 1, 2))
  expect_equal(nobs(mvn_mle(as.matrix(tones[1:3]))), 60)
  expect_equal(nobs(mvn_mle(tones[1:3], weights = Freq)), sum(tones$Freq))
  coded <- list2DF(lapply(counts, as.integer))
  expect_equal(category_results(coded), expected)
})

test_that("the print counts the cells that a frame of counts lacks", {
  titanic <- as.data.frame(Titanic)
  model <- ~ Class * Sex * Age + Survived
  listed <- titanic[titanic$Freq > 0, ]
  expect_match(printed(decomposable_mle(model, listed)), "no row for 8 cells.*structural_zeros")
  expect_false(grepl("no row", printed(decomposable_mle(model, titanic))))
  expect_false(
    grepl("no row", printed(decomposable_mle(model, titanic[titanic$Class != "Crew", ])))
  )
})

test_that("negative, missing and infinite weights are refused with their row", {
  for (bad in c(-1, NA, NaN, Inf)) {
    wrong <- changed(counts, Freq = replace(Freq, 3, bad))
    expect_bad_input(decomposable_mle(~., wrong), c("`Freq`", "number 3"))
    expect_bad_input(missing_patterns(wrong), "number 3")
    expect_bad_input(mvn_mle(air, weights = replace(rep(1, 153), 7, bad)), "number 7")
    expect_bad_input(simpson(replace(UCBAdmissions, 2, bad), 1, 2, 3), "number 2")
  }
  expect_bad_input(mvn_mle(air, weights = 1:2), "153 rows")
})

test_that("a matrix is read by its shape, or the user is asked", {
  two_way <- matrix(c(10, 5, 7, 9), 2)
  expect_equal(nobs(decomposable_mle("[1][2]", two_way)), 31)
  expect_equal(nobs(decomposable_mle(~., data.matrix(cases))), 240)
  expect_bad_input(decomposable_mle(~., data.matrix(cases)[1:4, ][, 1:2]), "as.table()")
  expect_equal(mvn_mle(as.matrix(air))$cov, mvn_mle(air)$cov)
})

test_that("a table with its totals is refused", {
  expect_bad_input(decomposable_mle(~ Admit + Gender, addmargins(UCBAdmissions, 3)), "`Dept`")
  honest <- lettered_table(1:6, 2:3)
  dimnames(honest)$B[3] <- "Total"
  honest[1, 3] <- 9
  expect_equal(nobs(decomposable_mle(~., honest)), sum(honest))
})

test_that("what is no data is refused", {
  for (data in list(NULL, 1:3, "survey.csv", sum, data.frame(), list(a = 1:2, b = 1:3))) {
    expect_bad_input(decomposable_mle(~., data))
    expect_bad_input(mvn_mle(data))
    expect_bad_input(missing_patterns(data))
  }
  nested <- changed(cases, notes = as.list(seq_along(sex)))
  expect_bad_input(decomposable_mle(~., nested), c("`notes`", "list"))
  expect_equal(nobs(decomposable_mle(~ sex * dose, nested)), 240)
})

test_that("no rows, one row, one variable and one level give an answer or a cause", {
  for (empty in list(cases[0, ], changed(counts, Freq = 0), table(cases) * 0)) {
    expect_error(decomposable_mle(~., empty), class = "closedform_error")
    expect_error(hierarchical_mle(~ .^2, empty), class = "closedform_error")
    expect_error(lci_fit(empty, family = "categorical"), class = "closedform_error")
    expect_error(simpson(empty, 1, 2, 3), class = "closedform_error")
    expect_error(independence_test(empty, 1, 2), class = "closedform_error")
  }
  for (rows in list(0, 1)) {
    expect_error(mvn_mle(air[rows, ]), class = "closedform_error")
    expect_error(little_test(air[rows, ]), class = "closedform_error")
    expect_error(mvn_lm(Ozone ~ Wind, air[rows, ]), class = "closedform_error")
  }
  one <- hierarchical_mle(~ .^2, cases[1, ])
  expect_equal(c(logLik(one), one$df, deviance(one), df.residual(one)), c(0, 0, 0, 0))
  expect_equal(c(fitted(decomposable_mle(~., cases["sex"]))), c(table(cases$sex)))
  expect_equal(unname(mvn_mle(air["Ozone"])$mean), mean(air$Ozone, na.rm = TRUE))
  same <- changed(cases, site = "here")
  expect_equal(c(logLik(decomposable_mle(~ sex * dose * site + dose * cured, same))), expected[1])
  expect_bad_input(simpson(same, "site", "sex", "dose"), c("`site`", "one level"))
})

test_that("new data with no rows get no predictions", {
  numbers <- checkups()
  expect_equal(nrow(predict(decomposable_mle(~., cases), cases[0, ], "sex")), 0)
  expect_length(predict(mvn_mle(numbers, covariates = ~arm), numbers[0, ], "weight"), 0)
  expect_length(predict(mvn_lm(pulse ~ ., numbers), numbers[0, ]), 0)
})

test_that("a response on the left of a model is not taken for the counts", {
  expect_bad_input(decomposable_mle(Survived ~ Class * Sex, Titanic), c("`Survived`", "response"))
  expect_bad_input(hierarchical_mle(am ~ cyl * vs, mtcars), c("`am`", "response"))
  expect_bad_input(decomposable_mle(mpg ~ wt * hp, mtcars, "gaussian"), c("`mpg`", "response"))
  expect_equal(nobs(decomposable_mle(Freq ~ Class * Sex, Titanic)), 2201)
  expect_equal(nobs(decomposable_mle(carb ~ cyl * vs, mtcars)), sum(mtcars$carb))
  expect_bad_input(decomposable_mle(~ Class * Freq, as.data.frame(Titanic)), "`weights = 1`")
  expect_bad_input(decomposable_mle(data = Titanic), "`model` is missing")
})

test_that("mistakes in asking for a prediction are named", {
  fit <- decomposable_mle(~ Class * Survived + Sex * Survived, Titanic)
  people <- data.frame(Class = "1st", Sexx = "Male")
  expect_bad_input(predict(fit, people, "Survived"), c("`Sex`", "`Sexx`"))
  expect_bad_input(predict(mvn_mle(air), data.frame(Tmp = 70, Wind = 7)), c("`Temp`", "`Tmp`"))
  expect_length(predict(mvn_mle(air), data.frame(Temp2 = 70, Wind = 7), "Ozone"), 1)
  expect_bad_input(predict(mvn_lm(Ozone ~ Wind, air), data = air[1:2, ]), "`newdata`")
  expect_bad_input(predict(fit, people[1], Survived), c("`response`", "in quotes"))
  expect_bad_input(probability(fit, Survived), c("`of`", "in quotes"))
  expect_bad_input(step(fit), "decomposable_search()")
})

test_that("`variables` gives what a subset of the columns gives", {
  wide <- changed(airquality, id = seq_along(Day), note = "none")
  parts <- function(fit) fit[c("variables", "mean", "cov", "loglik", "model")]
  formulas <- c(~ Ozone + Solar.R + Wind + Temp, ~ . - Month - Day - id - note)
  for (variables in c(list(names(air), 1:4), formulas)) {
    expect_equal(parts(mvn_mle(wide, variables = variables)), parts(mvn_mle(air)))
    expect_equal(
      parts(lci_fit(wide, variables = variables, test = FALSE)), parts(lci_fit(air, test = FALSE))
    )
    expect_equal(little_test(wide, variables = variables)$p.value, little_test(air)$p.value)
    expect_equal(missing_patterns(wide, variables = variables), missing_patterns(air))
    expect_equal(
      parts(decomposable_search(wide, "gaussian", variables = variables)),
      parts(decomposable_search(air, "gaussian"))
    )
  }
  expect_equal(
    coef(mvn_mle(wide, ~Month, variables = c("Wind", "Ozone"))),
    coef(mvn_mle(wide[c("Wind", "Ozone", "Month")], ~Month))
  )
  expect_equal(
    logLik(lci_fit(changed(cases, id = seq_along(sex)), family = "categorical", variables = 3:1)),
    logLik(lci_fit(cases, family = "categorical"))
  )
  expect_equal(nobs(mvn_mle(wide, variables = c("id", "Wind"))), 153)
  expect_bad_input(mvn_mle(wide, variables = ~ . - note), "`id`")
  expect_bad_input(mvn_mle(wide, variables = "Ozon"), "Did you mean `Ozone`?")
  expect_bad_input(mvn_mle(wide, variables = c(Ozone, Wind)), "in quotes")
  expect_bad_input(mvn_mle(wide, variables = Ozone ~ Wind), "one-sided")
})
