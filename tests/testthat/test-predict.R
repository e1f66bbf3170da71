graded <- local({
  set.seed(1)
  grades <- c("low", "mid", "high")
  data.frame(
    grade = ordered(sample(grades, 90, TRUE), grades), arm = gl(2, 45, labels = c("a", "b")),
    x = rnorm(90), y = rnorm(90)
  )
})

test_that("an ordered factor stays ordered, and another does not become so", {
  holed <- transform(graded[1:2], grade = replace(grade, 1:5, NA))
  fits <- list(
    decomposable_mle(~ grade * arm, graded), lci_fit(holed, family = "categorical"),
    decomposable_mle(~ grade * arm * x, graded, family = "mixed")
  )
  # A fit whose codes are not the user's factor names the ordered variables instead.
  named <- lapply(fits, function(fit) {
    class(fit$data$columns$grade) <- "factor"
    `[[<-`(fit, "data", c(fit$data[names(fit$data) != "ordered"], ordered = "grade"))
  })
  for (fit in c(fits, named)) {
    expect_identical(predict(fit, graded, "grade", "class")[0], graded$grade[0])
    expect_identical(predict(fit, graded, "arm", "class")[0], graded$arm[0])
    expect_identical(simulate(fit, 3)[0, 1:2], graded[0, 1:2], ignore_attr = "seed")
    added <- augment(fit, response = "grade")
    expect_identical(added[0, 1:2], graded[0, 1:2])
    expect_identical((added[[".class"]] %||% added$.fitted)[0], graded$grade[0])
  }
  expect_identical(impute_missing(fits[[2]], 2)[0, 3:4], graded[0, 1:2])
  given <- mvn_mle(graded[-2], covariates = ~grade)
  expect_identical(simulate(given, 3)$grade[0], graded$grade[0])
  expect_identical(impute_missing(given, 1)$grade[0], graded$grade[0])
})

test_that("simulate() records its seed as the method for lm() does", {
  reference <- lm(y ~ x, graded)
  fits <- list(
    decomposable_mle(~ grade * arm, graded), mvn_mle(graded[3:4]), mvn_lm(y ~ x, graded),
    decomposable_mle(~ arm * x, graded, family = "mixed")
  )
  for (fit in fits) {
    expect_identical(attr(simulate(fit, 2, 7), "seed"), attr(simulate(reference, 2, 7), "seed"))
    draws <- simulate(fit, 2)
    list2env(list(.Random.seed = attr(draws, "seed")), globalenv())
    expect_identical(simulate(fit, 2), draws)
    expect_bad_input(simulate(fit, 2, seed = 1e10), "`seed`")
  }
})

test_that("a variable is neither doubled nor overwritten by a column that a verb adds", {
  named <- function(name) `names<-`(graded[3:4], c(name, "y"))
  expect_bad_input(impute_missing(mvn_mle(named(".imp"))), "`.imp` is a variable")
  expect_bad_input(impute_missing(mvn_mle(named(".id"), covariates = ~.id)), "`.id` is a variable")
  expect_bad_input(augment(mvn_mle(named(".logdensity"))), "`.logdensity` is a variable")
})
