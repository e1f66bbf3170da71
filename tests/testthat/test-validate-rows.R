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
  cases <- reread(clinic(), function(lines) c(lines, "Total,478,", ",,"))
  expect_bad_input(decomposable_mle(~ dose * cured, cases), c("`sex`", "\"Total\""))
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
