test_that("the kidney stones reverse in every stratum", {
  result <- simpson(kidney_stones(), "outcome", "treatment", "size")
  expect_equal(result$marginal, 0.748, tolerance = 1e-3)
  expect_equal(result$conditional, c(small = 2.077, large = 1.229), tolerance = 1e-3)
  expect_true(result$reversed)
  expect_identical(result$verdict, "full reversal")
})

test_that("Berkeley's common ratio reverses, though two departments do not", {
  result <- simpson(UCBAdmissions, "Admit", "Gender", "Dept")
  expect_equal(c(result$marginal, result$common), c(1.84108, 0.904697), tolerance = 1e-6)
  expect_identical(result$verdict, "reversal")
  expect_match(printed(result), "Common 0.905 0.772 to 1.06 Reversal.", fixed = TRUE)
  expect_match(printed(result), "reversed in 4 of 6 strata")
  limits <- function(row) unlist(as.data.frame(result)[row, c("lower", "upper")], use.names = FALSE)
  expect_equal(limits(8), c(mantelhaen.test(UCBAdmissions)$conf.int))
  logistic <- glm(t(UCBAdmissions[2:1, , "A"]) ~ c(0, 1), family = binomial)
  expect_equal(limits(2), unname(exp(confint.default(logistic)[2, ])), tolerance = 1e-6)
  expect_equal(result$tests$response, independence_test(UCBAdmissions, "Admit", "Dept", "Gender"))
  expect_equal(result$tests$exposure, independence_test(UCBAdmissions, "Gender", "Dept", "Admit"))
  expect_equal(simpson(as.data.frame(UCBAdmissions), "Admit", "Gender", "Dept"), result)
  expect_match(in_c_locale(printed(result)), "Admit _||_ Dept | Gender: G^2", fixed = TRUE)
})

test_that("the test of one ratio is near the score test of the three-way term", {
  fit <- glm(Freq ~ .^2, poisson, as.data.frame(UCBAdmissions))
  test <- simpson(UCBAdmissions, "Admit", "Gender", "Dept")$homogeneity
  expect_equal(c(test$statistic, test$df), c(sum(residuals(fit, "pearson")^2), 5), tolerance = 1e-3)
})

test_that("a change is told from a reversal", {
  verdict <- function(...) simpson(lettered_table(c(...), c(2, 2, 2)), "A", "B", "C")$verdict
  expect_identical(verdict(80, 20, 50, 50, 50, 50, 20, 80), "change")
  expect_identical(verdict(80, 20, 20, 20, 20, 20, 20, 80), "change")
  expect_identical(verdict(81, 9, 9, 1, 1, 9, 9, 81), "change")
  expect_identical(verdict(40, 20, 20, 40, 20, 40, 40, 20), "strata differ")
  expect_identical(verdict(4, 2, 2, 4, 8, 4, 4, 8), "little change")
  expect_identical(verdict(5, 0, 0, 0, 0, 0, 0, 7), "undefined")
})

test_that("either independence makes summing safe", {
  set.seed(14)
  for (model in c(~ V1 * V2 + V1 * V3, ~ V1 * V2 + V2 * V3)) {
    table <- fitted(decomposable_mle(model, random_table(3, 50, c(2, 2, 4)) + 1))
    result <- simpson(I(table), "V1", "V2", "V3")
    expect_equal(unname(c(result$conditional, result$common)), rep(result$marginal, 5))
    expect_equal(max(result$tests$response$p.value, result$tests$exposure$p.value), 1)
  }
})

test_that("zero cells give exact ratios and exact intervals", {
  table <- lettered_table(c(10, 5, 7, 0, 3, 0, 4, 6, 2, 3, 0, 0), c(2, 2, 3))
  result <- simpson(table, "A", "B", "C")
  expect_identical(result$conditional, c(`1` = 0, `2` = Inf, `3` = NA))
  expect_equal(result$intervals$upper[2], fisher.test(table[, , 1])$conf.int[2], tolerance = 1e-3)
  expect_equal(result$intervals$lower[3], fisher.test(table[, , 2])$conf.int[1], tolerance = 1e-3)
  zeros <- lettered_table(c(10, 5, 7, 0, 0, 2, 4, 6), c(2, 2, 2))
  common <- simpson(zeros, "A", "B", "C")$intervals[4, ]
  expect_identical(common$estimate, 0)
  expect_equal(common$upper, mantelhaen.test(zeros, exact = TRUE)$conf.int[2], tolerance = 1e-3)
})

test_that("several variables make the strata, and many levels have a reference", {
  result <- simpson(Titanic, "Survived", "Sex", c("Age", "Class"))
  table <- array(aperm(Titanic, c(4, 2, 3, 1)), c(2, 2, 8))[, , -7]
  expect_equal(result$common, unname(mantelhaen.test(table)$estimate))
  expect_identical(names(result$conditional)[1:2], c("Child, 1st", "Adult, 1st"))
  result <- simpson(HairEyeColor, "Hair", "Eye", "Sex", reference = c(Eye = "Blue"))
  expect_identical(dim(result$conditional), c(2L, 9L))
  part <- simpson(HairEyeColor[c("Black", "Red"), c("Blue", "Hazel"), ], "Hair", "Eye", "Sex")
  name <- "Hair: Red vs Black, Eye: Hazel vs Blue"
  expect_equal(result$common[[name]], part$common)
  expect_equal(result$conditional[, name], part$conditional)
  expect_match(printed(result), "of 9 comparisons")
})

test_that("a scan ranks the other variables, and says what it left out", {
  set.seed(15)
  cases <- as_cases(kidney_stones())
  data <- cbind(noise = sample(c("a", "b"), 700, TRUE), age = rnorm(700), id = 1:700, cases)
  data$noise[1:10] <- NA
  scan <- simpson(data, "outcome", "treatment")
  expect_identical(scan$ranking$variable, c("size", "noise"))
  expect_identical(scan$ranking$reversed, c(TRUE, FALSE))
  expect_identical(scan$ranking$omitted, c(0, 10))
  expect_named(scan$skipped, c("age", "id"))
  expect_match(printed(scan), "Not tried: age, id")
  single <- simpson(data, "outcome", "treatment", "noise")
  expect_equal(scan$ranking$common[2], single$common)
  expect_match(printed(single), "690 cases used; 10 incomplete cases left out")
})

test_that("weights are counts", {
  counts <- as.data.frame(kidney_stones(), responseName = "n")
  expect_bad_input(simpson(counts, "outcome", "treatment"), "weights = n")
  expect_equal(simpson(counts, 1, 2, weights = n), simpson(kidney_stones(), 1, 2))
})

test_that("bad requests name their cause", {
  expect_bad_input(simpson(Titanic, "Sex", "Sex", "Age"), "`response` and `exposure`")
  expect_bad_input(simpson(Titanic, 1:2, 3), "`response` must name one variable")
  expect_bad_input(simpson(Titanic, 4, 2, 1, reference = "No"), "by name")
  expect_bad_input(simpson(Titanic, 4, 2, 1, reference = c(Sex = "male")), "Did you mean `Male`")
  expect_bad_input(simpson(Titanic[, 1, , , drop = FALSE], 4, 2, 1), "`Sex` has only one level")
  expect_bad_input(simpson(Titanic[, , 2, 1], 1, 2), "no categorical variable")
  expect_bad_input(simpson(mtcars, "am", "vs", "mpg"), "`mpg` looks like a measurement")
})

test_that("tidy() has a row for each odds ratio, or for each variable of a scan", {
  found <- tidy(simpson(UCBAdmissions, "Admit", "Gender", "Dept"))
  reference <- mantelhaen.test(UCBAdmissions, correct = FALSE)
  expect_identical(found$kind, c("marginal", rep("conditional", 6), "common"))
  expect_identical(found$stratum, c(NA, LETTERS[1:6], NA))
  expect_equal(unlist(found[8, 4:6]), c(reference$estimate, reference$conf.int), ignore_attr = TRUE)
  expect_identical(class(tidy(simpson(Titanic, "Survived", "Age"))), "data.frame")
})
