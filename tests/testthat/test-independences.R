test_that("statements are short, in any locale", {
  text <- function(x) in_c_locale(format(independences(x)))
  expect_identical(text(lci_lattice("[13][124][125]")), c("2 _||_ 3 | 1", "3 _||_ 4 _||_ 5 | 1, 2"))
  expect_identical(text(lci_lattice("[12][13][123]")), "2 _||_ 3 | 1")
  fit <- lci_fit(airquality[1:4], test = FALSE)
  expect_identical(text(fit), "Ozone _||_ Solar.R | Wind, Temp")
  expect_identical(text(missing_patterns(airquality[1:4])), "Ozone _||_ Solar.R | Wind, Temp")
  expect_identical(text("[A][B][C]"), "A _||_ B _||_ C")
  expect_length(independences("[12][23][34][14]"), 2)
  expect_output(print(independences(lci_lattice("[1][12][123]"))), "No independence")
  expect_s3_class(independences("[12][23][34][14]")[2], "closedform_independences")
})

test_that("a graph's statements hold in it, and part every pair that is not joined", {
  set.seed(7)
  for (trial in 1:30) {
    model <- model_graph(switch(trial %% 3 + 1,
      random_class(8, 10),
      random_decomposable(8),
      random_decomposable(50)
    ))
    unparted <- as.matrix(model) * 0 + 1 - diag(length(model$variables))
    for (statement in independences(model)) {
      for (i in seq_along(statement$parts)) {
        others <- unlist(statement$parts[-i])
        expect_true(is_separated(model, statement$parts[[i]], others, statement$given))
        unparted[statement$parts[[i]], others] <- 0
      }
    }
    expect_equal(unparted, as.matrix(model) + 0)
  }
})

test_that("a lattice's statements hold in its fitted covariance", {
  set.seed(8)
  for (trial in 1:10) {
    data <- matrix(rnorm(1200), 200) + rnorm(200)
    for (rows in split(21:200, 1:3)) {
      data[rows, sample(6, 2)] <- NA
    }
    fit <- lci_fit(as.data.frame(data), test = FALSE)
    for (statement in independences(fit)) {
      inverse <- solve(fit$cov[unlist(statement), unlist(statement)])
      expect_lt(max(abs(inverse[statement$parts[[1]], unlist(statement$parts[-1])])), 1e-9)
    }
  }
})

test_that("many statements print briefly", {
  statements <- independences(chain_of(1:2000))
  expect_length(statements, 1998)
  expect_lt(length(unlist(statements)), 2000 * 15)
  expect_lt(length(capture.output(print(statements))), 45)
  expect_bad_input(print(independences("[1][2]"), most = 0), "`most`")
})
