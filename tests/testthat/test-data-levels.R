cases <- clinic()
expected <- case_results(cases)
numbers <- checkups()
measured <- number_results(numbers)

test_that("every kind of categorical column gives what a factor gives", {
  forms <- list(
    changed(cases, dose = as.ordered(dose), sex = factor(sex, c("none", "f", "m", "other"))),
    changed(cases, cured = addNA(cured)),
    list2DF(lapply(cases, as.character)),
    changed(cases, cured = cured == "yes", dose = as.integer(dose), sex = as.double(sex) * 1e5),
    changed(cases, cured = ifelse(is.na(cured), NaN, as.double(cured))),
    changed(cases, dose = as.Date("2020-01-01") + as.integer(dose)),
    changed(cases, dose = as.POSIXct("2020-01-01", "UTC") + 3600 * (as.integer(dose) - 2)),
    changed(cases, dose = as.difftime(as.integer(dose), units = "days")),
    changed(cases, dose = I(c(1, 1e5, 2e5)[dose]), sex = I(as.character(sex)), cured = I(cured))
  )
  for (form in forms) {
    expect_equal(case_results(form), expected)
  }
})

test_that("every kind of numeric column gives what plain numbers give", {
  forms <- list(
    changed(numbers, pulse = as.integer(pulse), arm = as.character(arm)),
    changed(numbers, weight = replace(weight, is.na(weight), NaN), arm = addNA(arm)),
    changed(numbers, height = I(height), weight = I(weight), arm = I(as.character(arm))),
    changed(numbers, arm = factor(arm, c("unused", "a", "b", "c"))),
    changed(numbers, height = scale(height, 0, 1), pulse = scale(pulse, 0, 1))
  )
  for (form in forms) {
    expect_equal(number_results(form), measured)
  }
})

test_that("integer64 columns are codes, numbers and counts", {
  skip_if_not_installed("bit64")
  wide <- bit64::as.integer64
  expect_equal(case_results(changed(cases, cured = wide(as.integer(cured)))), expected)
  expect_equal(case_results(changed(cases, dose = wide(2)^60L + as.integer(dose))), expected)
  expect_equal(number_results(changed(numbers, pulse = wide(pulse))), measured)
  counts <- as.data.frame(table(cases, useNA = "ifany"))
  expect_equal(category_results(changed(counts, Freq = wide(Freq))), category_results(cases))
  whole <- changed(numbers, height = round(height))
  expect_equal(
    independence_test(changed(whole, pulse = wide(pulse), height = wide(height)), 1, 3),
    independence_test(whole, 1, 3)
  )
  expect_bad_input(mvn_mle(changed(air, id = wide(seq_along(Wind)))), "`id`")
})

test_that("labelled columns have their labels, and their user-defined missing values", {
  skip_if_not_installed("haven")
  spss <- haven::labelled_spss
  answer <- function(x, otherwise) replace(as.double(x), is.na(x), otherwise)
  labels <- c(no = 1, yes = 2, refused = 9)
  forms <- list(
    changed(cases, cured = spss(answer(cured, 9), labels, na_values = 9)),
    changed(cases, cured = spss(answer(cured, 9), labels, na_range = c(8, Inf))),
    changed(cases, cured = haven::labelled(answer(cured, haven::tagged_na("a")), labels)),
    changed(cases, cured = spss(c("n", "y", "x")[answer(cured, 3)], c(no = "n", yes = "y"), "x"))
  )
  for (form in forms) {
    expect_equal(case_results(form), expected)
    fit <- decomposable_mle(~ sex * cured, form)
    expect_equal(fit$levels$cured, c("no", "yes"))
    expect_equal(
      probability(fit, "sex", list(cured = form$cured[1])),
      probability(fit, "sex", list(cured = cases$cured[1]))
    )
  }
  # Two codes with one label, of which a single row shows only one.
  twins <- changed(cases, dose = haven::labelled(as.integer(dose), c(low = 1L, low = 2L)))
  expect_equal(case_results(twins), expected)
  survey <- changed(
    numbers,
    weight = spss(answer(weight, -99), c(refused = -99), na_values = -99),
    height = haven::labelled(height, c(typical = height[4])),
    arm = haven::labelled(as.integer(arm), c(a = 1L, b = 2L, c = 3L))
  )
  expect_equal(number_results(survey), measured)
})

test_that("one word in two encodings is one level, in any locale", {
  words <- c("caf\u00e9", "voil\u00e0 ", "\u00e9t\u00e9")
  both <- changed(cases, dose = words[dose])
  both$dose[c(TRUE, FALSE)] <- iconv(both$dose[c(TRUE, FALSE)], "UTF-8", "latin1")
  expect_equal(case_results(both), expected)
  expect_equal(in_c_locale(case_results(both)), expected)
})

test_that("a C locale leaves the bytes of unmarked text alone", {
  words <- c("caf\u00e9", "voil\u00e0", "\u00c5 ")
  Encoding(words) <- "unknown"
  data <- changed(cases, dose = words[dose], sex = c("\u00e9", "m")[sex])
  levels <- in_c_locale(decomposable_mle(~ dose * sex, data)$levels$dose)
  trimmed <- c("caf\u00e9", "voil\u00e0", "\u00c5")
  expect_setequal(lapply(levels, charToRaw), lapply(trimmed, charToRaw))
})

test_that("names may be non-syntactic or not ASCII", {
  skip_if_not(l10n_info()[["UTF-8"]])
  odd <- c("100% sure %s", "gr\u00f6\u00dfe", "a + b", "if")
  expect_equal(case_results(setNames(cases, odd[1:3]), odd[1:3]), expected)
  expect_equal(number_results(setNames(numbers, odd), odd), measured)
  latin <- setNames(cases, iconv(odd[1:3], "UTF-8", "latin1"))
  expect_equal(case_results(latin, odd[1:3]), expected)
  expect_equal(in_c_locale(case_results(latin, odd[1:3])), expected)
})

test_that("text that is not valid is refused where it matters", {
  skip_if_not(l10n_info()[["UTF-8"]])
  for (encoding in c("unknown", "bytes")) {
    broken <- changed(cases, sex = `Encoding<-`(c("f\xe9m", "m"), encoding)[sex])
    expect_bad_input(decomposable_mle(~., broken), c("`sex`", "encoding"))
    expect_bad_input(mvn_mle(broken), "`sex`")
    expect_bad_input(predict(decomposable_mle(~., cases), broken, "cured"), "`sex`")
    expect_equal(missing_patterns(broken), missing_patterns(cases))
  }
  misnamed <- setNames(cases, c("s\xe9x", "dose", "cured"))
  expect_bad_input(decomposable_mle(~., misnamed), "encoding")
  expect_bad_input(decomposable_mle(~ dose * cure, misnamed), "Did you mean `cured`?")
  expect_equal(nobs(decomposable_mle(~ dose * cured, misnamed)), 240)
})

test_that("levels that `I()` kept apart stay apart in predictions", {
  spaced <- changed(cases, dose = I(c("a", "a ", "")[dose]), sex = I(c("Aa", "aa")[sex]))
  expect_equal(case_results(spaced), expected)
})

test_that("a measurement is no category, and a category no measurement", {
  expect_bad_input(decomposable_mle(~., iris), c("`Sepal.Length`", "cut()", "gaussian"))
  expect_bad_input(simpson(mtcars, "am", "vs", "hp"), c("`hp`", "`decomposable_mle()`"))
  expect_bad_input(mvn_mle(iris), c("`Species`", "covariates"))
  expect_bad_input(mvn_mle(changed(air, when = Sys.Date() + Temp)), c("`when`", "Date"))
  expect_bad_input(decomposable_mle(~z, data.frame(z = 1i)), c("`z`", "complex"))
})

test_that("a value has one label, whatever values are beside it", {
  doses <- data.frame(dose = I(c(0.5, 1e5, 1e5)))
  fit <- decomposable_mle(~dose, doses)
  expect_equal(predict(fit, list(dose = 1e5), type = "logdensity"), log(2 / 3))
})

test_that("more than 255 levels keep their codes", {
  set.seed(3)
  towns <- data.frame(town = sprintf("t%03d", sample(400, 4000, TRUE)))
  expect_equal(c(fitted(decomposable_mle(~town, towns))), c(table(towns$town)))
})

test_that("a value has one level though another value's label looks like it", {
  skip_if_not_installed("haven")
  data <- data.frame(
    a = haven::labelled(rep(0:2, each = 4), c("1" = 0L, "5+" = 2L)), b = rep(c("u", "v"), c(4, 8))
  )
  fit <- decomposable_mle(~ a * b, data)
  expect_equal(predict(fit, data[5, ], "b")[1, ], c(u = 0, v = 1))
})
