flowers <- function() {
  rows <- stats::setNames(iris, c("sl", "sw", "pl", "pw", "kind"))
  rows$plot <- c("north", "south ", "south")
  rows$Freq <- c(1, 2, 0, 3, 1)
  rows$pl <- rows$pl * 1e6
  rows$sl[c(1:9, 60:70)] <- NA
  rows
}

test_that("mixed fits are those of the collected rows", {
  rows <- flowers()
  table <- lazy_table(rows)
  model <- ~ kind * plot * pl + kind * pl * pw + kind * pw * sl
  for (action in list(NULL, na.omit)) {
    both <- on_both(table, function(data) decomposable_mle(model, data, "mixed", NULL, action))
    expect_identical(nobs(both$lazy), nobs(both$rows))
    expect_both(
      both, logLik, deviance, df.residual, function(fit) coef(fit) / sqrt(diag(vcov(fit))),
      function(fit) predict(fit, rows[1:5, ], "kind"),
      function(fit) logLik(update(fit, ~ kind * pw))
    )
  }
  for (call in alist(fitted(both$lazy), predict(both$lazy, response = "pl"), augment(both$lazy))) {
    expect_error(eval(call), "collect()", fixed = TRUE, class = "closedform_bad_input")
  }
  for (model in list(~ kind * plot, ~ pl * pw)) {
    expect_both(on_both(table, function(data) decomposable_mle(model, data, "mixed")), coef)
  }
})

test_that("mixed fits of the same data are compared, and no others", {
  rows <- flowers()
  small <- function(data) decomposable_mle(~ kind * sw + pw, data, "mixed")
  large <- function(data) decomposable_mle(~ kind * sw * pw, data, "mixed")
  table <- lazy_table(rows)
  expected <- anova(small(rows), large(rows))
  expect_equal(anova(small(table), large(lazy_table(rows[150:1, ]))), expected, tolerance = 1e-7)
  other <- lazy_table(transform(rows, sw = rev(sw)))
  expect_identical(anova(small(other), large(table))[2L, "Pr(>Chi)"], NA_real_)
})

test_that("mixed data may have an offset, and are refused as in a data frame", {
  rows <- transform(flowers(), sw = sw + 1e9, fixed = as.integer(kind) / 7, twice = 2 * pw + 0.1)
  table <- lazy_table(rows)
  fit <- function(model) function(data) decomposable_mle(model, data, "mixed")
  expect_equal(logLik(fit(~ kind * sw)(table)), logLik(fit(~ kind * sw)(rows)), tolerance = 1e-6)
  expect_same_refusal(table, fit(~ kind * fixed))
  expect_same_refusal(table, fit(~ kind * pw * fixed))
  expect_same_refusal(table, fit(~ kind * pw * twice))
  expect_same_refusal(
    lazy_table(transform(rows[c(1:2, 51L), ], pl = pl + 0.5)), fit(~ kind * pw * pl)
  )
  rows$pw[4L] <- Inf
  expect_same_refusal(lazy_table(rows), fit(~ kind * pw))
})
