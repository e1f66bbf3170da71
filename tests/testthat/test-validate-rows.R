test_that("totals among counts are refused, though the model sums their variable out", {
  by_dept <- as.data.frame(addmargins(UCBAdmissions, 3))
  expect_bad_input(decomposable_mle(~ Admit * Gender, by_dept), c("`Dept`", "\"Sum\""))
  counts <- reread(as.data.frame(UCBAdmissions), function(lines) c(lines, "Total,,,4526"))
  expect_bad_input(simpson(counts, "Gender", "Dept", "Admit"), c("`Admit`", "total"))
  surgery <- data.frame(resection = c("None", "Partial", "Total"), Freq = c(20, 12, 9))
  expect_equal(nobs(decomposable_mle(~resection, surgery)), 41)
  surgery$Freq[3] <- 32
  expect_bad_input(decomposable_mle(~resection, surgery), "I()")
  surgery$resection <- I(surgery$resection)
  expect_equal(nobs(decomposable_mle(~resection, surgery)), 64)
})

test_that("totals are found wherever they stand, and two balanced levels are none", {
  counts <- data.frame(
    sex = rep(c("All", "m", "f"), each = 2), ill = c("y", "n"), Freq = c(30, 70, 10, 40, 20, 30)
  )
  for (data in list(counts, rbind(counts[6:1, ], NA), xtabs(Freq ~ ., counts))) {
    expect_bad_input(decomposable_mle(~ sex * ill, data), c("`sex`", "\"All\""))
  }
  margins <- as.data.frame(addmargins(UCBAdmissions))
  expect_bad_input(decomposable_mle(~., margins[order(-margins$Freq), ]), "\"Sum\"")
  counts$sex[3:4] <- "Total"
  expect_equal(nobs(decomposable_mle(~ sex * ill, counts[3:6, ])), 100)
})

test_that("a last row of totals under cases is refused, with or without its label", {
  total <- sprintf("Total,%d,", sum(as.integer(clinic()$dose)))
  cases <- reread(clinic(), function(lines) c(lines, total, ",,"))
  expect_bad_input(decomposable_mle(~ dose * cured, cases), c("`dose`", "total"))
  expect_bad_input(
    decomposable_mle(~., changed(cases, dose = factor(dose))), c("`sex`", "\"Total\"")
  )
  summed <- rbind(air, colSums(air, na.rm = TRUE))
  expect_bad_input(mvn_mle(summed), "last row")
  expect_bad_input(mvn_mle(rbind(summed, NA)), "last row")
  expect_bad_input(mvn_lm(Ozone ~ Wind, summed), "last row")
  expect_length(predict(mvn_mle(air), summed, "Ozone"), 154)
  expect_equal(nobs(mvn_mle(rbind(air, 10 * colSums(air, na.rm = TRUE)))), 154)
})

test_that("a line of names that was read as a case is refused", {
  titled <- reread(clinic(), function(lines) c("Clinic study,,", lines))
  expect_bad_input(decomposable_search(titled), c("Row 1", "\"sex\"", "skip"))
  headless <- reread(clinic(), header = FALSE, stringsAsFactors = TRUE)
  expect_bad_input(decomposable_mle(~., headless), "heading")
  expect_bad_input(mvn_mle(reread(air, function(lines) c("New York,,,", lines))), "heading")
  two <- clinic(60)[1:2]
  expect_bad_input(decomposable_mle(~., reread(two, function(lines) c("Survey,", lines))), "Row 1")
  expect_bad_input(decomposable_mle(~., reread(two, function(lines) c(lines, lines))), "Row 61")
  rare <- clinic()
  rare$sex <- replace(as.character(rare$sex), 1, "other")
  expect_equal(nobs(decomposable_mle(~., rare)), 240)
})

test_that("a total is known by its sums, whatever its name and place", {
  margins <- addmargins(UCBAdmissions, 3, list(Insgesamt = sum), quiet = TRUE)
  expect_bad_input(decomposable_mle(~., margins), "\"Insgesamt\"")
  expect_bad_input(decomposable_mle(~ Admit * Gender, as.data.frame(margins)), "\"Insgesamt\"")
  summed <- rbind(air[1:50, ], colSums(air, na.rm = TRUE), air[-(1:50), ])
  expect_bad_input(mvn_mle(summed), "total")
  expect_bad_input(mvn_mle(scale(summed, FALSE)), "total")
  expect_bad_input(mvn_lm(Ozone ~ Wind, changed(summed, Day = 1:154, Month = 5)), "total")
  expect_equal(nobs(mvn_mle(I(summed))), 154)
  noted <- reread(clinic(), function(lines) append(lines, "Source: a clinic,,", 100))
  expect_bad_input(decomposable_mle(~., noted), c("Row 100", "a note"))
})

test_that("rows and levels that only resemble totals and headings stand", {
  labelled <- changed(checkups(), group = replace(as.character(arm), 60, "Total"))
  expect_equal(nobs(mvn_lm(pulse ~ height, labelled)), 60)
  cases <- changed(clinic(), group = replace(as.character(sex), 240, "All"))
  expect_equal(nobs(decomposable_mle(~ sex * dose, cases)), 240)
  amounts <- expand.grid(amount = c("None", "Some", "All"), sex = c("f", "m"))
  amounts$Freq <- c(12, 8, 31, 18, 12, 19)
  for (data in list(amounts, xtabs(Freq ~ ., amounts), xtabs(Freq ~ amount, amounts))) {
    expect_equal(nobs(decomposable_mle(~., data)), 100)
  }
  expect_equal(nobs(decomposable_mle(~., as.table(outer(c(1, 2, 1), c(113, 127, 131))))), 1484)
  rare <- lapply(clinic(2400)[1:2], function(x) replace(as.character(x), 1, "other"))
  expect_equal(nobs(decomposable_mle(~., rare)), 2400)
  counts <- as.data.frame(UCBAdmissions)
  padded <- reread(counts, function(lines) c(lines, rep(",,,", 3)))
  expect_equal(logLik(decomposable_mle(~., padded)), logLik(decomposable_mle(~., counts)))
})

test_that("no verdict depends on the order of the rows, or on a column that is not used", {
  set.seed(6)
  verdict <- function(data) {
    model <- ~ a * b + b * c
    tryCatch(c(logLik(suppressWarnings(decomposable_mle(model, data)))), closedform_error = class)
  }
  for (i in 1:150) {
    draw <- function() sample(c("x", "y", "Total", "a", NA), rows, TRUE, runif(5)^4)
    rows <- sample(c(4, 12, 80), 1)
    data <- data.frame(a = draw(), b = draw(), c = draw())
    expect_equal(verdict(cbind(data, note = draw(), X = 1:rows)[sample(rows), ]), verdict(data))
  }
})
