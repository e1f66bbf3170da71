test_that("every method works on a saved fit in a new process", {
  fits <- saved_fits()
  calls <- lapply(fits, method_calls)
  run <- `environment<-`(run_methods, globalenv())
  there <- in_new_process(Map(run, fits, calls), run = run, fits = fits, calls = calls)
  expect_equal(there, Map(run_methods, fits, calls))
  expect_equal(deviance(fits$categorical_graph), 20.204275, tolerance = 1e-7)
})

test_that("a saved fit agrees with the same fit made today", {
  for (fit in saved_fits()) {
    again <- suppressWarnings(update(fit))
    expect_identical(fit$format, 1L)
    expect_equal(logLik(fit), logLik(again))
    expect_equal(coef(fit), coef(again), tolerance = 1e-6)
  }
})

test_that("a fit holds nothing of the workspace in which it was made", {
  make <- function() {
    ballast <- runif(1e5)
    regression <- mvn_lm(Ozone ~ Wind, air, auxiliary = ~Temp)
    list(
      regression, update(regression, . ~ . + Solar.R), mvn_mle(air, covariates = ~ log(Wind)),
      update(regression, auxiliary = ~Solar.R), lci_fit(air, covariates = ~Temp, test = FALSE),
      do.call("decomposable_mle", list(~ Sex * Age, Titanic)),
      update(decomposable_mle(~ Sex * Age, Titanic), ~ . - Sex:Age)
    )
  }
  for (fit in make()) {
    expect_lt(length(serialize(fit, NULL)), 1e5)
  }
})

test_that("a fit keeps the user's functions that its formula calls", {
  halve <- function(x) x / 2
  third <- function(x) x / 3
  fit <- mvn_lm(Ozone ~ halve(Wind), air)
  rm(halve)
  expect_equal(predict(fit, air), predict(mvn_lm(Ozone ~ Wind, air)))
  expect_equal(
    predict(update(fit, . ~ . + third(Temp)), air), predict(mvn_lm(Ozone ~ Wind + Temp, air))
  )
})

test_that("a fit from a later version, or without a field, is refused", {
  for (fit in saved_fits()) {
    expect_bad_input(logLik(`[[<-`(fit, "format", 2L)), "later version")
    expect_bad_input(print(`[[<-`(fit, "nobs", NULL)), "changed or damaged")
  }
})

test_that("an edited fit gives errors, and harms neither R nor the fit that it came from", {
  skip_on_cran()
  set.seed(1)
  count <- as.integer(Sys.getenv("CLOSEDFORM_FUZZ", "12"))
  for (fit in saved_fits()) {
    before <- serialize(fit, NULL)
    copies <- unlist(lapply(hand_edits, edited_copies, x = fit), recursive = FALSE)
    outcome <- function(call, copy) {
      tryCatch(class(run_methods(copy, list(call))), error = function(error) class(error)[1])
    }
    chosen <- c(sample(copies, min(count, length(copies))), list(`[[<-`(fit, "loglik", NULL)))
    outcomes <- unlist(lapply(chosen, function(copy) lapply(method_calls(fit), outcome, copy)))
    expect_true("closedform_bad_input" %in% outcomes)
    expect_identical(serialize(fit, NULL), before)
  }
  graph <- saved_fits()$gaussian_graph
  graph$joint$graph$size <- 1e15
  expect_error(vcov(graph), class = "closedform_error")
})

test_that("results survive a garbage collection at every allocation", {
  skip_on_cran()
  tortured <- function(routine, ...) {
    list(...)
    gctorture(TRUE)
    on.exit(gctorture(FALSE))
    rust(routine, ...)
  }
  words <- list(c("b", "a", NA, "b"), c(2, 1, 2, 2))
  expect_identical(tortured(wrap__encode_columns, words), rust(wrap__encode_columns, words))
  fit <- saved_fits()$searched
  model <- encode_model(fit$model)
  expect_identical(
    tortured(wrap__fit_decomposable_table, model, fit$data),
    rust(wrap__fit_decomposable_table, model, fit$data)
  )
})
