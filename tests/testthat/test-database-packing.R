test_that("integers are counted as they are, whatever the first rows hold", {
  skip_if(is.null(database_dialect(test_engine()$connection)$is_integer), "nothing is packed")
  set.seed(1)
  draw <- function(values) sample(values, 12000, TRUE)
  rows <- data.frame(
    `#a` = draw(c(-2L, 0L, 5L, NA)), text = draw(c("x", "y")), b = draw(1000:1001),
    wide = draw(c(0L, 1000000000L)), sorted = rep(1:2, c(11000, 1000)), check.names = FALSE
  )
  fit <- function(data) decomposable_mle(~ `#a` * text * b + b * wide * sorted, data)
  scans <- function(table) sum(grepl("all_groups", watch_queries(fit(table))$sql))
  table <- lazy_table(rows)
  expect_match(watch_queries(fit(table))$sql, "BETWEEN -2 AND 5", all = FALSE)
  expect_identical(scans(table), 1L)
  expect_both(on_both(table, fit), fitted, logLik)
  rows$b[11990:12000] <- 1002L
  table <- lazy_table(rows)
  expect_identical(scans(table), 2L)
  expect_both(on_both(table, fit), fitted, logLik)
})

test_that("the margins of integer codes are those of the collected rows", {
  set.seed(2)
  rows <- list2DF(lapply(chain_of_letters(12000, 12), match, letters))
  rows$v5[runif(12000) < 0.05] <- NA
  both <- on_both(lazy_table(rows), function(data) {
    decomposable_mle(chain_of_pairs(12), data, na.action = na.omit)
  })
  expect_null(both$lazy$data$columns)
  expect_both(both, logLik, deviance, coef)
})
