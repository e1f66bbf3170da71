test_that("counts come from Freq, the formula, a column, an expression or one number", {
  table <- lazy_table(as.data.frame(UCBAdmissions))
  model <- ~ Admit * Dept + Gender * Dept
  both <- on_both(table, function(data) decomposable_mle(model, data))
  expect_equal(deviance(both$lazy), 21.735507, tolerance = 1e-7)
  expect_both(
    both, logLik, fitted, residuals, coef, vcov, function(fit) deviance(update(fit, ~ .^2))
  )
  counted <- dplyr::rename(table, n = "Freq")
  half <- 0.5
  for (call in list(
    function(data) hierarchical_mle(n ~ .^2, data),
    function(data) decomposable_mle(model, data, weights = n),
    function(data) decomposable_mle(model, data, weights = "n"),
    function(data) decomposable_mle(model, data, weights = n * half),
    function(data) decomposable_mle(model, data, weights = 3)
  )) {
    expect_both(on_both(counted, call), logLik, fitted)
  }
  expect_same_refusal(counted, function(data) decomposable_mle(model, data))
})

test_that("incomplete rows, lattices and structural zeros are as for the collected rows", {
  set.seed(1)
  rows <- chain_of_letters(600, 3)
  rows$v2[1:90] <- NA
  rows$v3[60:150] <- c(NA, "", " ")[60:150 %% 3 + 1]
  rows[200:203, ] <- NA
  rows$v1[300:320] <- " b "
  table <- lazy_table(rows[!(rows$v1 %in% "a" & rows$v2 %in% "c"), ])
  zeros <- data.frame(v1 = "a", v2 = "c")
  for (call in list(
    function(data) decomposable_mle(~ v1 * v2 + v2 * v3, data),
    function(data) decomposable_mle(~ v1 * v2 + v2 * v3, data, na.action = na.omit),
    function(data) hierarchical_mle(~ .^1, data, structural_zeros = zeros),
    function(data) lci_fit(data, family = "categorical")
  )) {
    expect_both(on_both(table, call), logLik, fitted, deviance, df.residual)
  }
  expect_same_refusal(table, function(data) decomposable_mle(~ .^1, data, na.action = na.fail))
  expect_both(on_both(table, function(data) simpson(data, "v1", "v2", "v3")), identity)
  expect_both(on_both(table, missing_patterns), identity)
})

test_that("codes, logicals and dates are categories", {
  set.seed(2)
  rows <- data.frame(
    code = sample(c(2L, 10L, 33L), 200, TRUE), flag = runif(200) < 0.4,
    dose = sample(0:2, 200, TRUE) + 0, day = as.Date("2020-01-01") + sample(2, 200, TRUE)
  )
  model <- ~ code * flag + flag * dose + day
  table <- lazy_table(rows)
  expect_both(on_both(table, function(data) decomposable_mle(model, data)), fitted)
})

test_that("mistakes are refused as they are in a data frame", {
  set.seed(3)
  rows <- data.frame(
    a = c("x", "y"), b = c("u", "u", "v", "v"), cased = c("yes", "Yes", "no", "no"),
    size = runif(40), id = 1:40, name = paste0("p", 1:40), empty = c("", " ")
  )
  table <- lazy_table(rows)
  for (column in c("cased", "size", "id", "name", "empty")) {
    few <- dplyr::select(table, dplyr::all_of(c("a", "b", column)))
    expect_same_refusal(few, function(data) decomposable_mle(~ .^1, data))
  }
  expect_same_refusal(table, function(data) decomposable_mle(~ a * bb, data))
  expect_same_refusal(dplyr::filter(table, id < 0), function(data) decomposable_mle(~a, data))
  expect_setequal(decomposable_mle(~cased, I(table))$levels$cased, c("yes", "Yes", "no"))
  scan <- on_both(dplyr::select(table, "a", "b", "size", "id", other = "a"), function(data) {
    simpson(dplyr::mutate(data, third = ifelse(id > 20, "p", "q")), "other", "b")
  })
  expect_both(scan, function(scan) scan$ranking, function(scan) names(scan$skipped))
})

test_that("totals among the counts are refused", {
  table <- lazy_table(as.data.frame(addmargins(UCBAdmissions, 3L)))
  fit <- function(data) decomposable_mle(~ Admit * Dept, data)
  expect_error(fit(table), "`Dept` has a level \"Sum\"", class = "closedform_bad_input")
  expect_identical(nobs(fit(I(table))), 2 * sum(UCBAdmissions))
})

test_that("cells are not passed off as the user's rows", {
  rows <- as.data.frame(UCBAdmissions)
  both <- on_both(lazy_table(rows), function(data) decomposable_mle(~ Admit * Dept, data))
  expect_error(predict(both$lazy, response = "Admit"), "newdata", class = "closedform_bad_input")
  expect_error(impute_missing(both$lazy), "collect()", fixed = TRUE)
  expect_both(both, function(fit) predict(fit, rows, "Admit"))
})
