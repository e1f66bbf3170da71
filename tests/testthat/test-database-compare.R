expect_no_test <- function(first, second) {
  compared <- anova(first, second)
  testthat::expect_identical(compared[2L, "Pr(>Chi)"], NA_real_)
  testthat::expect_match(attr(compared, "heading")[2L], "not fitted to the same data")
}

test_that("fits that hold different margins of one table are compared", {
  set.seed(1)
  rows <- chain_of_letters(12000, 12)
  table <- lazy_table(rows)
  chain <- chain_of_pairs(12)
  models <- list(c(chain[-1L], "v1"), chain, c(chain, list(c("v1", "v4"))))
  both <- on_both(table, function(data) do.call(anova, lapply(models, hierarchical_mle, data)))
  expect_false(anyNA(both$lazy[-1L, "Pr(>Chi)"]))
  expect_both(both, identity)
  # Another table with every margin of the smaller model.
  shuffled <- lazy_table(transform(rows, v1 = sample(v1)))
  expect_no_test(decomposable_mle(models[[1L]], shuffled), decomposable_mle(chain, table))
})

test_that("a table that changed between two fits is not the same data", {
  connection <- test_engine()$connection
  skip_if(inherits(connection, "spark_connection"), "its tables cannot be changed")
  set.seed(2)
  rows <- chain_of_letters(12000, 12)
  chain <- chain_of_pairs(12)
  fit <- function(model, rows) {
    DBI::dbWriteTable(connection, "changing", rows, overwrite = TRUE, row.names = FALSE)
    decomposable_mle(model, dplyr::tbl(connection, "changing"))
  }
  small <- fit(c(chain[-1L], "v1"), rows)
  expect_lt(anova(small, fit(chain, rows))[2L, "Pr(>Chi)"], 1e-6)
  expect_no_test(small, fit(chain, transform(rows, v1 = sample(v1))))
  expect_no_test(small, fit(chain, transform(rows, v7 = chartr("ab", "ba", v7))))
})

test_that("normal fits are compared by the moments of the variables that they share", {
  rows <- transform(plain_air[1:5], Wind = Wind + 1e6)
  table <- lazy_table(rows)
  small <- function(data) mvn_mle(dplyr::select(data, -"Month"), ~Wind)
  large <- function(data) mvn_mle(data, ~ Wind + factor(Month))
  both <- on_both(table, function(data) anova(small(data), large(data)))
  expect_false(is.na(both$lazy[2L, "Pr(>Chi)"]))
  expect_both(both, identity)
  expect_equal(anova(small(lazy_table(rows[153:1, ])), large(table)), both$lazy, tolerance = 1e-7)
  for (other in list(
    transform(rows, Temp = rev(Temp)), transform(rows, Wind = rev(Wind)),
    transform(rows, Temp = Temp + 1), transform(rows, Ozone = replace(Ozone, 1L, NA))
  )) {
    expect_no_test(small(lazy_table(other)), large(table))
  }
})
