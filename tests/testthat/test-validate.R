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

test_that("text that differs by case is refused, and a factor's levels stand with a warning", {
  text <- changed(cases, cured = replace(as.character(cured), 1:2, c("Yes", "yes")))
  expect_categories_refused(text, c("`cured`", "\"Yes\"", "I()"))
  expect_bad_input(simpson(text, "cured", "sex", "dose"), "only by case")
  expect_bad_input(independence_test(text, "cured", "sex"), "only by case")
  typed <- changed(text, cured = factor(cured))
  for (data in list(typed, table(typed))) {
    expect_warning(fit <- decomposable_mle(~., data), "`cured`", class = "closedform_suspect_data")
    expect_setequal(fit$levels$cured, c("no", "yes", "Yes"))
  }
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

test_that("names alone refuse nothing", {
  set.seed(5)
  survey <- data.frame(party_id = sample(7, 300, TRUE), state_id = 1:25, y = rnorm(300))
  air <- data.frame(NO = sample(500, 40), score = 1:40, y = rnorm(40))
  for (data in list(survey, air)) {
    expect_silent(mvn_mle(data))
    expect_equal(coef(mvn_lm(y ~ ., data)), coef(lm(y ~ ., data)))
  }
  expect_equal(nobs(decomposable_search(survey[1:2])), 300)
  words <- data.frame(count = 1:100, Freq = 2e4 %/% 1:100)
  expect_equal(nobs(decomposable_mle(~count, words)), sum(words$Freq))
  expect_equal(nobs(decomposable_mle(~., words)), sum(words$Freq))
  expect_bad_input(mvn_mle(cbind(V1 = 28:1, air[1:28, ])), c("`V1`", "row number"))
  expect_bad_input(mvn_mle(cbind(No = 40:1, air[-1])), c("`No`", "row number"))
})

test_that("a symmetric matrix is no cases, however it comes", {
  correlations <- cor(mtcars)
  triangle <- replace(correlations, upper.tri(correlations), NA)
  forms <- list(
    correlations, cov(mtcars), as.data.frame(correlations), correlations[11:1, ], triangle,
    reread(correlations, row.names = TRUE)
  )
  for (form in forms) {
    expect_bad_input(independence_test(form, "mpg", "hp", "wt"), c("symmetric", "n.obs"))
    expect_bad_input(decomposable_mle(~ mpg * wt, form, "gaussian"), "n.obs")
    expect_bad_input(mvn_lm(mpg ~ wt, form), "n.obs")
  }
  expect_bad_input(decomposable_search(Harman74.cor$cov, "gaussian"), "n.obs")
  expect_equal(nobs(mvn_lm(mpg ~ wt, mtcars[1:11, ])), 11)
})

test_that("counts are asked about under any name, and measurements are not", {
  admissions <- as.data.frame(UCBAdmissions, responseName = "Number")
  titanic <- as.data.frame(Titanic, responseName = "Anzahl")
  asked <- function(call, name) expect_bad_input(call, paste0("`weights = ", c(name, 1), "`"))
  for (data in list(admissions, admissions[24:1, ], admissions[-3, ], rbind(admissions, NA))) {
    asked(decomposable_mle(~ Admit * Dept + Gender * Dept, data), "Number")
    asked(decomposable_search(data), "Number")
    asked(independence_test(data, "Admit", "Gender"), "Number")
    asked(simpson(data, "Admit", "Gender"), "Number")
    asked(decomposable_mle(~Dept, data), "Number")
  }
  asked(decomposable_mle(~ Class * Sex + Survived, titanic[-3]), "Anzahl")
  asked(decomposable_mle(~ Class * Sex, titanic[titanic$Anzahl > 0, ]), "Anzahl")
  expect_equal(nobs(decomposable_mle(~ Class * Sex, titanic[-3], weights = Anzahl)), 2201)
  expect_equal(nobs(decomposable_mle(~ Class * Sex, titanic[-3], weights = 1)), 32)
  people <- changed(cases, id = seq_along(sex), n = 1:4, age = 20:59)
  expect_equal(nobs(decomposable_mle(~ sex * dose, people)), 240)
  plots <- changed(npk, P2 = round(yield), pH = yield / 9, N2 = yield / 300)
  plots[c("Ca", "Mg", "Na")] <- sqrt(plots$yield)
  expect_equal(nobs(decomposable_mle(~ N * K, plots)), 24)
})

test_that("a cross-table in a data frame is refused, with a remedy that works", {
  crossed <- unclass(margin.table(HairEyeColor, 1:2))
  for (table in list(crossed, crossed[1:2, 1:2])) {
    frame <- reread(table, row.names = TRUE, read = function(file) read.csv(file, row.names = 1))
    expect_categories_refused(frame, "as.table(as.matrix(data))")
    expect_categories_refused(reread(table, row.names = TRUE), "cross-table")
    expect_bad_input(independence_test(frame, 1, 2), "cross-table")
    expect_equal(nobs(decomposable_mle(~., as.table(as.matrix(frame)))), sum(table))
  }
})

test_that("a stratum that is named only once is refused, in any order of the rows", {
  counts <- changed(as.data.frame(UCBAdmissions), Dept = as.character(Dept))
  for (blank in c("", NA)) {
    merged <- changed(counts, Dept = replace(Dept, duplicated(Dept), blank))
    expect_categories_refused(merged, c("`Dept`", "merged"))
    expect_categories_refused(merged[order(merged$Freq), ], c("`Dept`", "merged"))
  }
  margins <- data.frame(a = c("x", "y", NA, NA), b = c("u", "v", "u", "v"), Freq = 5:8)
  expect_equal(nobs(decomposable_mle(~., margins)), 26)
  expect_equal(nobs(decomposable_mle(~., rbind(counts, NA, NA)[c(1:26, rep(25, 50)), ])), 4526)
})

test_that("words and labels for no value are asked about", {
  for (mark in c("NULL", "#N/A", "?", "N/A", "\"NA\"")) {
    expect_categories_refused(reread(cases, na = mark, na.strings = ""), c("`cured`", "na.strings"))
  }
  expect_warning(
    decomposable_mle(~., reread(cases, na = "N/A", stringsAsFactors = TRUE)), "`cured`"
  )
  expect_silent(decomposable_mle(~., data.frame(gene = c("null", "wild"), sign = c("+", "-"))))
  skip_if_not_installed("haven")
  coded <- function(code, labels) {
    changed(numbers, weight = haven::labelled(replace(weight, is.na(weight), code), labels))
  }
  expect_numbers_refused(coded(999, c(Missing = 999)), c("`weight`", "999", "\"Missing\""))
  expect_numbers_refused(coded(-1, c(`keine Angabe` = -1)), c("`weight`", "-1"))
  expect_equal(nobs(mvn_mle(changed(coded(999, c(Missing = 999)), weight = I(weight))[1:3])), 60)
  scale <- changed(numbers[1:3], pulse = haven::labelled(pulse %% 7 + 1, c(never = 1, always = 7)))
  expect_silent(mvn_mle(scale))
  answers <- changed(cases, cured = haven::labelled(rep(c(1, 2, 9), 80), c(no = 1, Missing = 9)))
  expect_categories_refused(answers, c("`cured`", "\"Missing\""))
})

test_that("a recoded variable is refused where the model does not join it to its source", {
  counts <- changed(as.data.frame(HairEyeColor), u = as.integer(Hair), v = Eye == "Blue")
  for (data in list(counts, counts[rep(1:32, counts$Freq), -4])) {
    expect_bad_input(hierarchical_mle(~ Hair + Eye + u:v, data), c("`u`", "function of `Hair`"))
    expect_bad_input(decomposable_mle(~ Hair * Eye + v, data), c("`v`", "function of `Eye`"))
    expect_equal(
      logLik(decomposable_mle(~ Hair * v + v * Eye, data)),
      logLik(hierarchical_mle(~ Hair * v + v * Eye, xtabs(Freq ~ Hair + Eye + v, counts)))
    )
    expect_equal(nobs(decomposable_mle(~ Hair + u, data)), 592)
    expect_equal(nobs(decomposable_mle(~ Hair * u + u * w + Eye, changed(data, w = u > 2))), 592)
  }
})

test_that("a mixed fit names the numbers that may be categories", {
  births <- data.frame(low = mtcars$am, race = mtcars$gear, bwt = mtcars$wt, ftv = mtcars$carb)
  warning <- expect_warning(decomposable_search(births, "mixed"), class = "closedform_suspect_data")
  expect_equal(warning$variables, c("low", "race"))
  expect_silent(decomposable_mle(~., changed(births, low = factor(low), race = I(race)), "mixed"))
})

test_that("logicals and durations are measurements in a normal fit", {
  typed <- changed(air, Temp = Temp > 80, Wind = as.difftime(Wind, units = "days"))
  plain <- changed(air, Temp = as.double(Temp > 80))
  expect_equal(mvn_mle(typed)$cov, mvn_mle(plain)$cov)
  expect_equal(predict(mvn_mle(typed), typed, "Ozone"), predict(mvn_mle(plain), plain, "Ozone"))
  expect_equal(coef(mvn_lm(Wind ~ Ozone, typed)), coef(mvn_lm(Wind ~ Ozone, plain)))
  expect_equal(coef(mvn_lm(Ozone ~ Wind, typed)), coef(mvn_lm(Ozone ~ Wind, plain)))
  expect_equal(independence_test(typed, "Wind", "Ozone"), independence_test(plain, "Wind", "Ozone"))
})

test_that("a file with semicolons gets its cause, though the model names its variables", {
  expect_bad_input(decomposable_mle(~ sex * dose, reread(cases, write = write.csv2)), "read.csv2()")
  split <- reread(changed(numbers[c(3, 1)], pulse = 1:60), write = write.csv2)
  expect_bad_input(mvn_lm(pulse ~ height, split), "read.csv2()")
})

test_that("a numeric predictor in an interaction is not called a category", {
  expect_bad_input(mvn_lm(pulse ~ weight * arm, numbers), c("`weight`", "cannot all be normal"))
})

test_that("a factor of digits is called a factor", {
  expect_bad_input(mvn_mle(changed(air, hot = factor(+(Temp > 80)))), c("`hot`", "`factor`"))
})

test_that("counts are asked about in a sparse table, beside their shares, and as text", {
  coded <- list2DF(lapply(as.data.frame(HairEyeColor, responseName = "Number"), as.integer))
  admissions <- as.data.frame(UCBAdmissions, responseName = "count")
  titanic <- subset(as.data.frame(Titanic, responseName = "count"), count > 0)
  set.seed(7)
  sparse <- changed(expand.grid(rep(list(1:2), 8))[sample(256, 90), ], Number = rpois(90, 30))
  forms <- list(
    esoph, coded[-1, ], sparse, titanic[-3], changed(admissions, count = replace(count, 5, "<5")),
    changed(coded, share = Number / 592, percent = Number / 5.92)
  )
  for (data in forms) {
    expect_bad_input(independence_test(data, 1, 2), "looks like counts")
  }
  visits <- expand.grid(subject = paste0("s", 1:40), visit = 1:4)
  visits <- changed(visits, arm = 1:2, well = runif(160) < 0.6, age = sample(20:79, 40))
  expect_equal(independence_test(visits, "arm", "well")$n, 160)
})

test_that("relatives of each fault are refused too", {
  correlations <- cor(mtcars)
  for (part in list(correlations * lower.tri(correlations), rbind(correlations, sd = 2)[, 1:6])) {
    expect_bad_input(mvn_lm(mpg ~ wt, part), "n.obs")
    expect_bad_input(mvn_lm(mpg ~ wt, as.data.frame(part)), "n.obs")
  }
  counts <- as.data.frame(UCBAdmissions, stringsAsFactors = FALSE)
  inner <- changed(counts, Gender = replace(Gender, c(FALSE, TRUE), ""))
  expect_bad_input(independence_test(inner, "Admit", "Gender", "Dept"), c("`Gender`", "merged"))
  linked <- data.frame(a = c(1, 2, 1, 2, rep(NA, 4)), b = rep(1:2, each = 2), Freq = 3:10)
  expect_equal(
    nobs(decomposable_mle(~ a * b, changed(linked, c = c(rep(NA, 4), "u", "v", "u", "v")))), 52
  )
  recoded <- xtabs(Freq ~ ., changed(counts, u = Dept > "C"))
  for (data in list(recoded, as.data.frame(recoded))) {
    expect_bad_input(hierarchical_mle(~ Dept + Admit * u, data), "function of `Dept`")
  }
  crossed <- reread(unclass(margin.table(HairEyeColor, 1:2)), row.names = TRUE)
  expect_bad_input(independence_test(crossed, 1, 2), "cross-table")
  expect_equal(nobs(decomposable_mle(~ cyl * gear, mtcars[1:7, ])), 7)
  margins <- addmargins(margin.table(UCBAdmissions, c(1, 3)), 2, list(Gesamt = sum), quiet = TRUE)
  expect_bad_input(decomposable_mle(~., margins), "Gesamt")
  titled <- reread(cases, function(lines) c("Title,,", ",,", lines), header = FALSE)
  expect_bad_input(independence_test(titled, "V2", "V3"), "heading")
})

test_that("codes beyond a scale are asked about, and its labelled ends are not", {
  skip_if_not_installed("haven")
  item <- function(values, labelled) {
    labels <- setNames(labelled, paste0("code", labelled))
    data.frame(x = haven::labelled(rep_len(values, 60), labels), y = sin(1:60))
  }
  for (codes in list(c(-99, 99), c(-9, -8, -7, -1), c(97, 98), 9)) {
    data <- item(c(1:5, codes), codes)
    expect_bad_input(mvn_mle(data), "may stand for no value")
    expect_equal(nobs(mvn_mle(I(data))), 60)
    expect_equal(nobs(mvn_lm(y ~ I(x), data)), 60)
  }
  for (values in list(c(0:3, 7), -2:2, 1:9, 0:10)) {
    expect_silent(mvn_mle(item(values + 0, values + 0)))
  }
})

test_that("`I()` of the whole data is `I()` of each column", {
  genes <- data.frame(gene = rep(c("AA", "Aa", "aa"), 4), site = c("NULL", "x"))
  expect_equal(lengths(decomposable_mle(~., I(genes))$levels), c(gene = 3, site = 2))
  expect_equal(nobs(mvn_mle(I(as.matrix(cbind(id = 1:32, mtcars))))), 32)
})
