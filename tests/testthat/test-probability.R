test_that("known probabilities come out", {
  fit <- decomposable_mle(~ Hair * Eye + Sex, HairEyeColor)
  expect_near(probability(fit, "Sex", list(Hair = "Red"))[["Male"]], 0.47128, 1e-5)
  expect_near(probability(fit, "Eye", c(Hair = "Red")), c(26, 17, 14, 14) / 71)
  expect_equal(probability(fit, "Eye", "Hair"), proportions(marginSums(HairEyeColor, 2:1), 2))
})

test_that("queries agree with the full table", {
  set.seed(1)
  for (i in 1:60) {
    table <- random_table(6, mean = if (i %% 3) 5 else 0.3)
    fit <- hierarchical_mle(if (i %% 2) random_class(6) else random_decomposable(6), table)
    full <- fitted(fit)
    of <- sample(fit$variables, sample(4, 1))
    cell <- as.data.frame(full)[which.max(full), ]
    evidence <- function(level) c(as.character(level), if (i %% 5 == 0) "a")
    given <- lapply(cell[sample(6, sample(0:3, 1))], evidence)
    for (name in names(given)) {
      full <- sweep(full, name, dimnames(full)[[name]] %in% given[[name]], "*")
    }
    expect_equal(probability(fit, of, given), proportions(marginSums(full, of)))
  }
})

test_that("much evidence does not underflow, even where it first points the wrong way", {
  size <- 2000
  cells <- expand.grid(x = c("a", "b"), class = c("a", "b"))
  data <- cbind(setNames(cells[rep(1, size)], paste0("X", 1:size)), class = cells$class)
  fit <- decomposable_mle(lapply(paste0("X", 1:size), c, "class"), data, weights = c(9, 1, 1, 9))
  given <- as.list(setNames(rep(c("a", "b"), c(1000, 999)), paste0("X", 1:1999)))
  expect_near(probability(fit, "class", given), c(0.9, 0.1))
  expect_near(predict(fit, given, "class"), c(0.9, 0.1))
  expect_near(predict(fit, c(given, X2000 = "a"), "class"), c(81, 1) / 82)
  expect_near(predict(fit, given, type = "logdensity"), 999 * log(0.09) + log(0.5))
})

test_that("bad queries are named", {
  fit <- decomposable_mle(~ Class * Age + Age * Survived, Titanic)
  expect_bad_input(probability(fit, "Survive"), "`Survived`")
  expect_bad_input(probability(fit, "Age", list(Clas = "Crew")), "`Class`")
  expect_bad_input(probability(fit, "Age", list(Class = "crew")), c("`crew`", "`Crew`"))
  expect_bad_input(probability(fit, "Age", list(Class = NA)), "not NA")
  expect_bad_input(probability(fit, "Age", "Age"), "twice")
  expect_bad_input(probability(fit), "`of`")
  expect_bad_input(probability(Titanic, "Age"), "a fit of categorical data")
  expect_bad_input(
    probability(fit, "Survived", list(Class = "Crew", Age = "Child")),
    c("`Class` and `Age`", "probability zero")
  )
  expect_true(is.na(probability(fit, "Survived", c("Class", "Age"))["No", "Crew", "Child"]))
})
