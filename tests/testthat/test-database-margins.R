test_that("a sparse table is fitted from its margins, with its deviance", {
  set.seed(1)
  rows <- chain_of_letters(12000, 12)
  rows$v2[rows$v2 == "a" & runif(12000) < 0.5] <- "a "
  rows$Freq <- sample(c(0, 0.5, 2), 12000, TRUE)
  table <- lazy_table(rows)
  model <- chain_of_pairs(12)
  both <- on_both(table, function(data) decomposable_mle(model, data, weights = I(Freq)))
  expect_null(both$lazy$data$columns)
  smaller <- function(fit) logLik(update(fit, model[1:3]))
  expect_both(
    both, logLik, deviance, df.residual, coef, vcov, smaller, function(fit) drop1(fit)$AIC
  )
  expect_error(
    update(both$lazy, c(model, list(c("v1", "v3")))), "v3", class = "closedform_bad_input"
  )
  expect_error(add1(both$lazy), "collect()", fixed = TRUE)
  cycle <- c(model, list(c("v1", "v4")))
  expect_both(
    on_both(table, function(data) hierarchical_mle(cycle, data, weights = 1)), logLik, deviance
  )
  queries <- watch_queries(decomposable_mle(model, table))
  expect_lt(sum(queries$rows), 1500)
  expect_match(queries$sql, "^SELECT ")
})

test_that("margins leave out incomplete rows only when told to", {
  set.seed(2)
  rows <- chain_of_letters(12000, 12)
  rows[1:50, ] <- NA
  rows$v1[rows$v1 %in% "c"] <- "it's \\ \"c\" ${c}"
  fit <- function(data, ...) decomposable_mle(chain_of_pairs(12), data, ...)
  expect_both(on_both(lazy_table(rows), fit), logLik, deviance)
  rows$v1[101:150] <- paste0(rows$v1[101:150], " ")
  rows$v3[11001:11300] <- c(NA, " ")
  rows$v9[11200:11400] <- NA
  table <- lazy_table(rows)
  omitting <- on_both(table, function(data) fit(data, na.action = na.omit))
  expect_null(omitting$lazy$data$columns)
  expect_both(omitting, logLik, deviance, coef)
  expect_error(fit(table), "as large as the data.*collect", class = "closedform_too_large")
  expect_error(fit(table, na.action = na.fail), "refused", class = "closedform_bad_input")
  expect_both(on_both(table, function(data) simpson(data, "v2", "v3")), identity)
})

test_that("more variables than one scan can group by are counted in several", {
  set.seed(3)
  table <- lazy_table(chain_of_letters(2000, 70))
  both <- on_both(table, function(data) decomposable_mle(chain_of_pairs(70), data))
  expect_both(both, logLik, deviance)
})
