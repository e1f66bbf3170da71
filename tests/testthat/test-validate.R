cases <- clinic()
expected <- case_results(cases)
numbers <- checkups()
measured <- number_results(numbers)

# nolint start: object_usage_linter.
# Each way in which a column can reach a model of measurements.
expect_numbers_refused <- function(data, text) {
  expect_bad_input(mvn_mle(data, covariates = ~arm), text)
  expect_bad_input(lci_fit(data, covariates = ~arm), text)
  expect_bad_input(little_test(as.list(data)[names(data) != "arm"]), text)
  expect_bad_input(mvn_lm(pulse ~ ., data), text)
  expect_bad_input(decomposable_search(data, "mixed"), text)
}

expect_categories_refused <- function(data, text) {
  expect_bad_input(decomposable_mle(~., data), text)
  expect_bad_input(hierarchical_mle(~ .^2, data), text)
  expect_bad_input(decomposable_search(data), text)
  expect_bad_input(lci_fit(data, family = "categorical"), text)
}
# nolint end

test_that("harmless mistakes change nothing", {
  mistakes <- list(
    identity, function(lines) paste0(lines, ","), function(lines) paste0(lines, ",,"),
    function(lines) c(lines, rep(gsub("[^,]", "", lines[1]), 300)),
    function(lines) c(lines[1:20], gsub(",", " , ", lines[-(1:20)]))
  )
  for (mistake in mistakes) {
    for (factors in c(FALSE, TRUE)) {
      read <- function(data) reread(data, mistake, na = "", stringsAsFactors = factors)
      expect_equal(case_results(read(cases)), expected)
      expect_equal(number_results(read(numbers)), measured)
    }
  }
  expect_equal(case_results(reread(cases, function(lines) gsub(",", ", ", lines))), expected)
  expect_equal(number_results(reread(numbers, read = read.csv2, write = write.csv2)), measured)
})

test_that("numbers that were read as text are refused, with the value to blame", {
  for (factors in c(FALSE, TRUE)) {
    dotted <- reread(numbers, na = ".", stringsAsFactors = factors)
    commas <- reread(numbers, write = write.csv2, sep = ";", stringsAsFactors = factors)
    expect_numbers_refused(dotted, c("`weight`", "\".\"", "na.strings"))
    expect_numbers_refused(commas, c("`height`", "read.csv2()"))
    expect_bad_input(independence_test(dotted, "height", "weight"), "na.strings")
    expect_bad_input(independence_test(commas, "height", "weight"), "read.csv2()")
    expect_bad_input(predict(mvn_lm(pulse ~ weight, numbers), dotted), "na.strings")
    expect_bad_input(predict(mvn_mle(numbers[1:3]), commas), "read.csv2()")
    expect_categories_refused(reread(cases, na = ".", stringsAsFactors = factors), "`cured`")
  }
  few <- changed(numbers, arm = c("0,5", "1", "2,5")[arm])
  expect_bad_input(mvn_lm(pulse ~ arm, few), c("`arm`", "decimal comma"))
  expect_bad_input(mvn_mle(few, covariates = ~arm), c("`arm`", "decimal comma"))
  expect_bad_input(decomposable_mle(~a, data.frame(a = 1:2, Freq = c("1,5", "2"))), "`Freq`")
})

test_that("a file read with the wrong separator is refused", {
  expect_categories_refused(reread(cases, write = write.csv2), "read.csv2()")
  expect_bad_input(mvn_mle(reread(round(air), write = write.csv2)), "whole lines")
})

test_that("levels that differ by case are refused if both occur", {
  typed <- changed(cases, cured = factor(replace(as.character(cured), 1:2, c("Yes", "yes"))))
  expect_categories_refused(typed, c("`cured`", "\"Yes\"", "I()"))
  expect_categories_refused(table(typed), "`cured`")
  expect_bad_input(simpson(typed, "cured", "sex", "dose"), "only by case")
  expect_bad_input(independence_test(typed, "cured", "sex"), "only by case")
  typed$cured[1:2] <- cases$cured[1:2]
  expect_equal(case_results(typed), expected)
  expect_equal(nobs(decomposable_mle(~., table(typed))), 220)
})

test_that("a column that is blank or one word is ambiguous", {
  ticked <- changed(cases, sex = c("", "x")[sex])
  expect_categories_refused(ticked, c("`sex`", "blank"))
})

test_that("identifiers and row numbers are refused, unless the model names its variables", {
  expect_categories_refused(reread(cases, row.names = TRUE), c("`X`", "identifier"))
  expect_numbers_refused(reread(numbers, row.names = TRUE), c("`X`", "identifier"))
  expect_numbers_refused(reread(numbers[order(numbers$pulse), ], row.names = TRUE), "`X`")
  expect_numbers_refused(cbind(V1 = 1:60, numbers), "`V1`")
  expect_numbers_refused(changed(numbers, line = seq_along(arm)), "`line`")
  expect_numbers_refused(changed(numbers, patient_id = rep(101:130, 2)), "`patient_id`")
  expect_categories_refused(changed(cases, id = rep(1:80, 3)), "`id`")
  expect_categories_refused(reread(as.data.frame(Titanic), row.names = TRUE), "`X`")
  coded <- changed(cases, code = paste0("p", seq_along(sex)))
  expect_categories_refused(coded, "`code`")
  expect_categories_refused(coded[c(1:240, rep(NA, 300)), ], "`code`")
  expect_bad_input(mvn_lm(pulse ~ ., changed(numbers, code = coded$code[1:60])), "identifier")
  expect_equal(c(logLik(decomposable_mle(~ sex * dose + dose * cured, coded))), expected[1])
  dropped <- mvn_lm(pulse ~ . - id - site, changed(numbers, id = seq_along(arm), site = "here"))
  expect_equal(predict(dropped, numbers), predict(mvn_lm(pulse ~ ., numbers)))
})

test_that("repeated names are refused, however the reader has mended them", {
  twice <- cbind(cases, cases["sex"])
  expect_categories_refused(twice, "more than one variable named `sex`")
  expect_categories_refused(reread(twice), c("`sex.1`", "copy"))
  expect_categories_refused(setNames(twice, c("sex...1", "dose", "cured", "sex...4")), "copy")
  expect_numbers_refused(cbind(numbers, numbers["height"]), "`height`")
  expect_error(mvn_mle(reread(cbind(air, air["Wind"]))), "Wind.1", class = "closedform_error")
  expect_bad_input(predict(decomposable_mle(~., cases), twice, "cured"), "`sex`")
  expect_bad_input(predict(mvn_lm(pulse ~ arm, numbers), cbind(numbers, arm = "a")), "`arm`")
  expect_bad_input(predict(mvn_mle(air), cbind(air, Wind = 1)), "`Wind`")
})

test_that("an empty variable is not taken for a trailing separator", {
  series <- changed(setNames(air, paste0("V", 1:4)), V5 = NA)
  expect_error(mvn_mle(series), "`V5`", class = "closedform_error")
  expect_categories_refused(changed(cases, notes = NA), "`notes`")
  fit <- mvn_lm(Ozone ~ Wind + X, changed(air, X = Temp))
  expect_equal(
    predict(fit, data.frame(Wind = 9, X = NA)), predict(fit, data.frame(Wind = 9, X = NA_real_))
  )
})

test_that("a misspelt variable or level gets the nearest one", {
  hint <- "Did you mean `cured`?"
  expect_bad_input(decomposable_mle(~ sex * curd, cases), hint)
  expect_bad_input(hierarchical_mle("[sex,Cured]", cases), hint)
  expect_bad_input(simpson(cases, "cure", "sex", "dose"), hint)
  expect_bad_input(independence_test(cases, "sex", "CURED"), hint)
  expect_bad_input(mvn_lm(pulse ~ hieght, numbers), "Did you mean `height`?")
  expect_bad_input(mvn_mle(numbers, covariates = ~Arm), "Did you mean `arm`?")
  fit <- decomposable_mle(~ sex * dose + dose * cured, cases)
  expect_bad_input(predict(fit, data.frame(Sex = "f", dose = "1"), "cured"), c("`sex`", "`Sex`"))
  expect_bad_input(predict(fit, data.frame(cured = "Yes"), "sex"), "Did you mean `yes`?")
  expect_bad_input(predict(mvn_lm(pulse ~ arm, numbers), list(arm = "A")), "Did you mean `a`?")
})

test_that("the nearest name is found in any encoding and locale", {
  encoded <- function(word) c(word, iconv(word, "UTF-8", "latin1"), `Encoding<-`(word, "unknown"))
  known <- encoded("gr\u00f6\u00dfe")
  wanted <- encoded("Gr\u00f6\u00dfen")
  for (i in 1:3) {
    names <- c("age", known[i], "\u00e9")
    expect_identical(in_c_locale(nearest_name(wanted[i], names)), known[i])
    expect_bad_input(in_c_locale(match_names(wanted[i], names)), "Did you mean")
  }
  expect_identical(nearest_name(wanted[1], known[2]), known[2])
})

test_that("ordinary data raise no alarm", {
  set.seed(4)
  noise <- rnorm(100)
  for (name in c("x", "t", "x1", "time", "rowing")) {
    values <- if (name == "rowing") sample(500, 100) else 1:100
    expect_equal(nobs(mvn_mle(setNames(data.frame(values, noise), c(name, "y")))), 100)
  }
  expect_equal(nobs(mvn_mle(data.frame(X = sample(500, 100), Y = noise))), 100)
  expect_equal(nobs(mvn_mle(unname(cbind(1:100, noise)))), 100)
  expect_equal(nobs(mvn_mle(data.frame(id = I(1:100), noise))), 100)
  for (data in list(mtcars, longley, swiss, attitude, women, quakes, EuStockMarkets, state.x77)) {
    expect_equal(nobs(mvn_mle(data)), nrow(data))
  }
  for (data in list(esoph[1:3], warpbreaks[2:3], infert[c(1, 3:6)], mtcars[8:11], npk[1:4])) {
    expect_equal(nobs(decomposable_mle(~., data)), nrow(data))
  }
  for (table in list(HairEyeColor, Titanic, occupationalStatus, crimtab)) {
    expect_equal(nobs(decomposable_mle(~., table)), sum(table))
  }
  waves <- data.frame(sick.1 = c(0, 1, 1), sick.2 = c(0, 1, 1), country = c("NA", "ZA", "ZA"))
  expect_equal(decomposable_mle(~., waves)$levels$country, c("NA", "ZA"))
  postcodes <- changed(numbers, arm = sprintf("%05d", rep(1:12, 5)))
  expect_length(coef(mvn_lm(pulse ~ arm, postcodes)), 12)
  for (name in c("HouseVotes84", "Soybean", "Zoo")) {
    expect_equal(nobs(decomposable_mle(~., mlbench_data(name))), nrow(mlbench_data(name)))
  }
})

test_that("marks between thousands are not taken for a decimal comma", {
  costs <- data.frame(cost = c("2,716.10", "950.25", "1,272.11"), days = c(4, 1, 2))
  expect_bad_input(mvn_mle(costs), c("`cost`", "between thousands"))
})

test_that("one word in two normal forms is one level, and other likenesses are errors", {
  skip_if_not(l10n_info()[["UTF-8"]])
  typed <- function(second) data.frame(side = rep(c("S\u00fcd Ost", second, "Nord"), 1:3))
  fit <- decomposable_mle(~side, typed("Su\u0308d Ost"))
  expect_equal(c(fitted(fit)), setNames(c(3, 3), c("Nord", "S\u00fcd Ost")))
  expect_equal(predict(fit, typed("Su\u0308d Ost"), type = "logdensity"), rep(log(0.5), 6))
  for (second in c("S\u00fcd Ost.", "S\u00fcd\tOst", "S\u00fcd  Ost", "\uff33\u00fcd Ost")) {
    expect_bad_input(decomposable_mle(~side, typed(second)), c("`side`", "differ only by"))
  }
  expect_equal(decomposable_mle(~side, data.frame(side = c("A+", "A-", "1.5", "15")))$df, 3)
  expect_bad_input(decomposable_mle(~dose, data.frame(dose = c("1", "2", "#DIV/0!"))), "#DIV/0!")
})

test_that("marks for missing values do not hide a pattern, nor gaps a column of row numbers", {
  marked <- data.frame(x = c("1", ".", "2", "4"), y = 1:4)
  expect_bad_input(missing_patterns(marked), c("`x`", "mark for missing values"))
  expect_bad_input(lci_lattice(marked), "`x`")
  kept <- stats::na.omit(air)
  expect_bad_input(mvn_mle(cbind(V1 = as.integer(rownames(kept)), kept)), c("`V1`", "row number"))
})
