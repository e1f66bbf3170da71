test_that("no method swallows an argument", {
  table <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  fits <- list(
    table, mvn_mle(air), mvn_lm(Ozone ~ Wind, air), decomposable_search(iris, family = "mixed"),
    decomposable_mle(~ mpg * wt + wt * hp, mtcars, "gaussian")
  )
  objects <- c(fits, lapply(fits, summary), list(
    table$model, decomposition(table), independences(table), lci_lattice(air),
    missing_patterns(air), explain_collapsibility(table, "Dept"), simpson(Titanic, 4, 3, 1),
    simpson(Titanic, 4, 3), independence_test(Titanic, 1, 2)
  ))
  methods <- getNamespaceInfo("closedform", "S3methods")
  is_internal <- vapply(methods[, 1], exists, NA, asNamespace("closedform"), inherits = FALSE)
  # Other packages pass their generics' methods what is meant for other models.
  is_foreign <- !vapply(methods[, 1], exists, NA)
  methods <- methods[!is_internal & !is_foreign & !methods[, 1] %in% c("[", "$"), ]
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (object in objects) {
    # These pass their arguments on to base R, or refuse every call.
    others <- if (inherits(object, "mvn_lm")) "plot" else "terms"
    for (generic in setdiff(unlist(methods[methods[, 2] %in% class(object), 1]), others)) {
      expect_error(
        do.call(generic, list(object, bogus = TRUE)), "`bogus`",
        class = "closedform_bad_input", info = paste(generic, class(object)[1])
      )
    }
  }
})

test_that("an argument that does not apply to a family is refused", {
  table <- decomposable_mle(~ Admit * Dept, UCBAdmissions)
  expect_bad_input(vcov(table, type = "HC3"), "`type`")
  expect_bad_input(vcov(mvn_lm(mpg ~ wt, mtcars), "HC3"), "`type`")
  expect_bad_input(summary(table, errors = "sandwich"), "`errors`")
  expect_bad_input(predict(table, response = "Admit", se.fit = TRUE), "`se.fit`")
  expect_bad_input(predict(mvn_mle(air), type = "logdensity", se.fit = TRUE), "`se.fit`")
  expect_bad_input(simulate(table, newdata = data.frame(Dept = "A")), "`newdata`")
  expect_bad_input(augment(mvn_mle(air), response = "Ozone"), "`response`")
  expect_bad_input(anova(table, test = "F"), "`test`")
  expect_identical(nrow(simulate(mvn_lm(mpg ~ wt, mtcars), newdata = mtcars[1:3, ])), 3L)
  expect_output(print(list(table), digits = 3), "Decomposable")
})

test_that("an argument that asks for what a method does anyway is accepted", {
  fit <- mvn_lm(mpg ~ wt, mtcars)
  expect_identical(predict(fit, type = "response", na.action = na.pass), predict(fit))
  expect_identical(residuals(fit, type = "response"), residuals(fit))
  expect_identical(logLik(fit, REML = FALSE), logLik(fit))
  expect_bad_input(logLik(fit, REML = TRUE), "`REML`")
  expect_bad_input(predict(fit, type = "terms"), "`type`")
  expect_equal(augment(fit, data = mtcars), cbind(mtcars, augment(fit)[c(".fitted", ".resid")]))
})
