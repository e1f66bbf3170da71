variable_names <- function(count) paste0("V", seq_len(count))

coin_flips <- function(size, rows = 10) {
  set.seed(1)
  flips <- rbind(TRUE, FALSE, matrix(runif(rows * size) < 0.5, rows))
  as.data.frame(flips)
}

test_that("a formula that is too long, too deep or too large is refused", {
  long <- paste("~", paste(variable_names(60000), collapse = "+"))
  expect_too_large(model_graph(long), "50,000")
  expect_too_large(model_graph(gsub("+", "/", long, fixed = TRUE)), "too deep")
  expect_bad_input(model_graph(paste0(sub("~", "~ log(", long), ")")), "log(...)")
  deep <- Reduce(function(inner, i) call("(", inner), 1:200, quote(A))
  expect_too_large(model_graph(as.formula(call("~", deep))), "too deep")
  expect_too_large(model_graph(~ .^3, variable_names(1000)), "2,000,000")
  expect_too_large(model_graph(~ .^4999, variable_names(5000)), "20,000,000")
  expect_too_large(model_graph(~ . * ., variable_names(5000)), "2,000,000")
  expect_too_large(formula(model_graph(as.list(variable_names(60000)))), "50,000")
})

test_that("a clique or a fitted table that is too large is refused, and nothing else", {
  coins <- coin_flips(70)
  expect_too_large(decomposable_mle(~ .^., coins), "limit is 200,000,000")
  expect_too_large(hierarchical_mle(~ .^2, coins), "closedform_limits")
  expect_too_large(lci_fit(coins, family = "categorical"), "limit is 200,000,000")
  expect_too_large(simpson(coins, 1, 2, 3:70), "20,000,000")
  fit <- decomposable_mle(chain_model(names(coins)), coins)
  expect_too_large(fitted(fit), "limit is 200,000,000")
  expect_too_large(residuals(fit), "limit is 200,000,000")
  expect_too_large(probability(fit, names(coins)), "closedform_limits")
  expect_equal(c(probability(fit, "V70")), c(proportions(table(coins$V70))))
})

test_that("a graph with too many cliques or edges is refused", {
  expect_too_large(as.matrix(model_graph(as.list(variable_names(20001)))), "400,000,000")
  expect_too_large(model_edges(model_graph(list(variable_names(20000)))), "limit is 50,000,000")
  skip_on_cran()
  # Twenty groups of three, with no edge inside a group, have 3^20 cliques.
  group <- rep(1:20, each = 3)
  expect_too_large(model_graph(outer(group, group, "!=")), "too many cliques")
})

test_that("a regression that expands too far is refused", {
  set.seed(1)
  expect_too_large(mvn_lm(V1 ~ .^30, random_normal(50, 31)), "50,000")
  crossed <- data.frame(y = rnorm(4000), a = gl(400, 10), b = gl(400, 1, 4000))
  expect_too_large(mvn_lm(y ~ a * b, crossed), "`a:b`")
  expect_too_large(mvn_mle(crossed, covariates = ~ a * b), "1,000,000,000")
})

test_that("where memory runs short below the limits, R gets an error and goes on", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  outcomes <- in_new_process(kilobytes = 1e6, {
    names <- paste0("V", 1:20000)
    requests <- expression(
      independences(Map(c, names, c(names[-1], names[1]))), as.matrix(model_graph(list(1:9000))),
      simulate(mvn_mle(cars), 2e8), missing_patterns(matrix(1, 2, 19000))
    )
    outcome <- function(request) tryCatch(eval(request), error = function(error) class(error)[1])
    c(lapply(requests, outcome), nobs(mvn_mle(cars)))
  })
  expect_equal(outcomes, c(rep(list("closedform_too_large"), 4), 50))
})

test_that("a lattice with too many elements is not listed", {
  lattice <- lci_lattice(as.list(variable_names(60)))
  expect_length(lattice$blocks, 60)
  expect_too_large(lattice_elements(lattice), "limit is 100,000")
})

test_that("a result with too many values is refused", {
  table <- decomposable_mle(~., Titanic)
  for (fit in list(table, mvn_mle(air), mvn_lm(Ozone ~ Wind, air))) {
    expect_too_large(simulate(fit, 1e12), "values, and the limit")
  }
  expect_too_large(impute_missing(mvn_mle(air), 1e9), "1,000,000,000")
  expect_too_large(impute_missing(decomposable_mle(~., Titanic * 1e9)), "1,000,000,000")
  expect_too_large(
    independence_test(Titanic, 1, 2, method = "monte-carlo", replicates = 1e12), "replicates"
  )
  expect_too_large(mvn_mle(matrix(rnorm(3 * 30000), 3), ridge = 1), "limit is 400,000,000")
})

test_that("each other limit refuses within a cap on memory", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  messages <- in_new_process(kilobytes = 2e6, {
    set.seed(1)
    codes <- function(rows, size, levels = 2) {
      as.data.frame(lapply(as.data.frame(matrix(sample(levels, rows * size, TRUE), rows)), factor))
    }
    numbers <- function(rows, size) as.data.frame(matrix(rnorm(rows * size), rows))
    chain <- Map(c, paste0("V", 1:22), c(paste0("V", 2:22), "y"))
    mixed <- decomposable_mle(chain, cbind(codes(500, 22), y = rnorm(500)), "mixed")
    holed <- numbers(2000, 170)
    holed[matrix(runif(2000 * 170) < 0.02, 2000)] <- NA
    requests <- expression(
      decomposable_mle(lapply(1:30, `+`, 0:24), codes(100, 54)),
      hierarchical_mle(~., codes(20, 27), structural_zeros = codes(1, 27)),
      coef(decomposable_mle(~ .^., codes(100, 23))),
      coef(decomposable_mle(~ .^., codes(1e5, 2, 2500))),
      vcov(decomposable_mle(~ .^., codes(1e5, 2, 80))),
      add1(decomposable_mle(~., codes(20, 500))),
      plot(decomposable_mle(~., codes(500, 3, 20)), vars = 1:3),
      independence_test(Titanic * 1e7, 1, 2, method = "monte-carlo"),
      tidy(mvn_mle(numbers(500, 260)), type = "cor"),
      vcov(mvn_mle(holed)),
      predict(mixed, data.frame(y = 1), "V1"),
      impute_missing(mvn_mle(airquality[1:4]), 1e6)
    )
    outcome <- function(request) tryCatch(eval(request), closedform_too_large = conditionMessage)
    vapply(requests, outcome, "")
  })
  expected <- c(
    "tables are too large together", "structural zeros", "too many terms", "too many coefficients",
    "covariance matrix", "too many changes", "mosaic", "stratum", "too many standard errors",
    "information matrix", "lacks too many", "not enough memory"
  )
  expect_length(messages, length(expected))
  Map(expect_match, messages, expected)
})
