test_that("the lecture's examples come out right", {
  expect_true(is_separated("[12][23]", 1, 3, 2))
  expect_false(is_separated("[12][23]", 1, 3))
  expect_true(is_collapsible_over("[123][145]", over = 4:5, response = 2:3, given = 1))
  expect_false(is_collapsible_over("[123][145]", over = 1, response = 2:3, given = 4:5))
  expect_false(is_separated("[126][234][45][56]", c(1, 2, 6), c(3, 5), 4))
  expect_true(is_separated("[126][234][45][56]", 1, 3:5, c(2, 6)))
})

test_that("separation is independence in a fitted table", {
  set.seed(1)
  for (trial in 1:40) {
    model <- random_class(5, terms = 4)
    fit <- fit_by_loglin(random_table(5, 50, rep(2, 5)) + 1, model)
    names <- sample(paste0("V", 1:5), sample(2:5, 1))
    margin <- array(sum_onto(fit, names), c(2, 2, 2^(length(names) - 2)))
    log_ratios <- log(margin[1, 1, ] * margin[2, 2, ] / margin[1, 2, ] / margin[2, 1, ])
    expect_identical(
      is_separated(model, names[1], names[2], names[-(1:2)]), max(abs(log_ratios)) < 1e-9
    )
  }
})

test_that("variables are names, positions or formulas", {
  expect_true(is_separated(~ A * B + B * C, ~A, 3, factor("B")))
  expect_true(is_separated("[24][46]", 2, 6, 4))
  expect_true(is_separated(chain_of(1:100000), 1, 1e5, 500))
})

test_that("bad sets are refused by name", {
  model <- ~ Admit * Dept + Gender * Dept
  expect_bad_input(is_separated(model, "Admit", "Gendr"), c("`Gendr`", "Did you mean `Gender`"))
  expect_bad_input(is_separated(model, "Admit", "Dept", "Dept"), "`Dept` is in `b` and `given`")
  expect_bad_input(is_separated(model, "Admit", character()), "`b` must name at least one")
  expect_bad_input(is_separated(model, "Admit"), "`b`")
  expect_bad_input(is_separated(model, "Admit", 7), "from 1 to 3")
  expect_bad_input(is_separated(model, "Admit", TRUE), "`logical`")
  expect_bad_input(is_separated(model, "Admit", "100% sure %s"), "`100% sure %s`")
  expect_bad_input(is_separated("[24][46]", 1, 6), "`1`")
})
