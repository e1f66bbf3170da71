test_that("every method gives a fit of any format the same results, in a new process too", {
  fits <- saved_with_rows()
  calls <- lapply(fits, method_calls)
  expected <- Map(run_methods, fits, calls)
  run <- `environment<-`(run_methods, globalenv())
  for (format in seq_len(fit_format)) {
    old <- saved_with_rows(format)
    there <- in_new_process(Map(run, old, calls), run = run, old = old, calls = calls)
    expect_equal(there, expected)
    expect_equal(deviance(old$categorical_graph), 20.204275, tolerance = 1e-7)
  }
})

test_that("a fit of format 1 is migrated to the very fit that format 2 stores", {
  fields <- function(fit) {
    kept <- unclass(fit)[setdiff(sort(names(fit)), if (holds_statistics(fit$data)) "data")]
    kept$joint <- kept$joint[sort(as.character(names(kept$joint)))]
    c(kept, list(class = class(fit)))
  }
  old <- saved_fits(1L)
  expect_identical(unique(vapply(old, `[[`, 0L, "format")), 1L)
  expect_equal(lapply(lapply(old, check_fit), fields), lapply(saved_fits(2L), fields))
  # Format 1 held rows with the moments of a lazy table's groups.
  lazy <- saved_fits(2L)$mixed_lazy
  expect_equal(tidy(old$mixed_lazy), tidy(lazy))
  against <- function(fit) anova(update(fit, ~ . - wt:mpg), lazy)
  expect_equal(against(old$mixed_lazy), against(lazy))
})

test_that("a saved fit agrees with the same fit made today", {
  for (fit in do.call(c, lapply(seq_len(fit_format), saved_fits))) {
    again <- suppressWarnings(update(fit))
    expect_equal(logLik(fit), logLik(again))
    expect_equal(coef(fit), coef(again), tolerance = 1e-6)
  }
})

test_that("a fit's class says whether it is of a graph or a lattice", {
  for (fit in saved_fits()) {
    expect_identical(inherits(fit, "closedform_graph"), inherits(fit[["model"]], "model_graph"))
    expect_identical(inherits(fit, "closedform_lattice"), inherits(fit[["lattice"]], "lci_lattice"))
  }
})

test_that("every fit has blocks that partition its variables, parents first", {
  for (fit in saved_fits()) {
    own <- unlist(lapply(fit$blocks, `[[`, "variables"))
    expect_setequal(own, if (inherits(fit, "mvn_lm")) "log(Ozone)" else fit$variables)
    for (block in fit$blocks) {
      expect_identical(names(block)[c(1:2, length(block))], c("variables", "parents", "n"))
      expect_false(any(block$parents %in% own[match(block$variables[1], own):length(own)]))
      expect_true(block$n >= 0 && block$n <= nobs(fit) + 1e-9)
    }
  }
})

test_that("a table's blocks are its conditional shares, from the cases that observe them", {
  blocks <- decomposable_mle(~ Gender * Dept + Admit * Dept, UCBAdmissions)$blocks
  expect_identical(blocks[[2]][1:2], list(variables = "Admit", parents = "Dept"))
  expect_equal(blocks[[1]]$probabilities, proportions(marginSums(UCBAdmissions, 2:3)))
  expect_equal(blocks[[2]]$probabilities, proportions(marginSums(UCBAdmissions, c(1, 3)), 2))
  blocks <- decomposable_mle(~ sex * dose + dose * cured, clinic())$blocks
  expect_equal(blocks[[2]]$probabilities, proportions(table(clinic()[3:2]), 2))
  expect_equal(c(blocks[[1]]$n, blocks[[2]]$n), c(240, 220))
  block <- mvn_lm(mpg ~ wt + hp, mtcars)$blocks[[1]]
  expected <- unname(coef(lm(mpg ~ wt + hp, mtcars)))
  expect_equal(unname(c(block$intercept, block$coefficients)), expected)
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
    expect_bad_input(logLik(`[[<-`(fit, "format", fit_format + 1L)), "later version")
    expect_bad_input(print(`[[<-`(fit, "nobs", NULL)), "changed or damaged")
  }
})

test_that("an edited fit gives errors, and harms neither R nor the fit that it came from", {
  skip_on_cran()
  set.seed(1)
  count <- as.integer(Sys.getenv("CLOSEDFORM_FUZZ", "8"))
  for (fit in c(saved_with_rows(), saved_with_rows(1L))) {
    before <- serialize(fit, NULL)
    copies <- unlist(lapply(hand_edits, edited_copies, x = fit), recursive = FALSE)
    for (copy in sample(copies, min(count, length(copies)))) {
      lapply(method_calls(fit), function(call) try(run_methods(copy, list(call)), silent = TRUE))
    }
    expect_identical(serialize(fit, NULL), before)
  }
})

test_that("the core names the damage in an edited fit", {
  table <- saved_fits()$categorical_graph
  table$blocks[[1]]$probabilities[1] <- -1
  expect_bad_input(fitted(table), "a probability is not between 0 and 1")
  table$blocks[[1]]$probabilities <- 0.5
  expect_bad_input(simulate(table), "a table does not match its levels")
  mixed <- saved_fits()$mixed
  mixed$blocks$mpg$slopes <- c(1, 1)
  expect_bad_input(simulate(mixed), "slopes and parents differ in number")
  mixed$factors <- lapply(mixed$factors, rev)
  expect_bad_input(simulate(mixed), "a block comes before its parents")
  normal <- saved_fits()$gaussian_lattice
  normal$joint$factors$blocks[[1]] <- 99L
  expect_bad_input(predict(normal), "a variable is unknown")
  normal$joint$mean <- 1
  expect_bad_input(coef(normal), "the mean and covariance differ in size")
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
  found <- tortured(wrap__encode_columns, list(c("b", "a", NA, "b"), c(2, 1, 2, 2)))
  expect_identical(found$first, list(1:3, 1:2))
  codes <- tortured(wrap__finish_codes, found$codes, list(c(2L, 1L, NA), 2:1))
  expect_identical(codes, list(as.raw(c(2, 1, 0, 2)), as.raw(c(2, 1, 2, 2))))
  fit <- saved_fits()$searched
  model <- encode_model(fit$model)
  expect_identical(
    tortured(wrap__table_fit, model, fit$data, NULL, TRUE),
    rust(wrap__table_fit, model, fit$data, NULL, TRUE)
  )
})
