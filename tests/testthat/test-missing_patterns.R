test_that("patterns, counts and coverage agree with is.na()", {
  set.seed(1)
  for (size in c(3, 70)) {
    data <- with_holes(random_normal(5000, size), 0.5 / size)
    found <- missing_patterns(data)
    key <- function(observed) apply(observed + 0, 1, paste, collapse = "")
    expect_equal(c(table(key(!is.na(data)))[key(found$patterns)]), found$counts, ignore_attr = TRUE)
    expect_equal(found$coverage, crossprod(!is.na(data)) / 5000)
    expect_false(found$monotone || is.unsorted(-found$counts))
  }
})

test_that("columns of any type and weights count", {
  data <- data.frame(a = c("x", "y", NA, ""), b = factor(c(1, NA, NA, NA)), n = c(2, 3, 0, 5))
  found <- missing_patterns(data, weights = n)
  expect_equal(found$counts, c(5, 3, 2))
  expect_equal(unname(rowSums(found$patterns)), 0:2)
  expect_true(found$monotone)
  expect_output(print(missing_patterns(airquality)), "4 patterns in 153 cases")
})

test_that("tidy() has a row for each pattern", {
  found <- tidy(missing_patterns(air))
  reference <- table(apply(is.na(air), 1, function(row) toString(names(air)[row])))
  expect_equal(found$n, c(reference)[match(found$missing, names(reference))], ignore_attr = TRUE)
  expect_equal(found$share, found$n / 153)
  expect_identical(found$Ozone, !grepl("Ozone", found$missing))
})
