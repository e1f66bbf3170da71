generators <- function(...) set_keys(model_graph(...)$generators)

test_that("every notation gives the same model", {
  expected <- c("A,B", "B,C")
  adjacency <- matrix(c(0, 1, 0, 1, 0, 1, 0, 1, 0), 3, dimnames = rep(list(LETTERS[1:3]), 2))
  notations <- list(
    ~ A * B + B * C, ~ A:B + B:C, ~ B * (A + C), ~ (A + B + C)^2 - A:C,
    Freq ~ A * B + B * C + A - 1,
    ~ A / B + C %in% B, "[AB][BC]", " [A,B] [B, C] ", "[A*B][B:C]", "~ A*B + B*C",
    list(c("A", "B"), c("C", "B"), "B", c("B", "A")), adjacency, adjacency + diag(3), adjacency > 0,
    model_graph("[AB][BC]"), decomposition("[AB][BC]"),
    decomposable_mle("[AB][BC]", lettered_table(1:8, c(2, 2, 2)))
  )
  for (model in notations) {
    expect_equal(generators(model), expected)
  }
  for (model in list(~ .^2 - A:C, "[12][23]", list(1:2, 2:3), unname(adjacency))) {
    expect_equal(generators(model, LETTERS[1:3]), expected)
  }
  skip_if_not_installed("igraph")
  graph <- igraph::as.igraph(model_graph("[AB][BC][D]"))
  expect_equal(generators(graph), c(expected, "D"))
})

test_that("dots, powers and removals follow the data", {
  abc <- LETTERS[1:3]
  expect_equal(generators(~., abc), abc)
  expect_equal(generators(~ .^1, abc), abc)
  expect_equal(generators(~ .^., abc), "A,B,C")
  expect_equal(generators(~ . - B, abc), c("A", "C"))
  expect_equal(generators(~ A * B * C - A:B:C), c("A,B", "A,C", "B,C"))
  expect_equal(generators(~ A * B * C - A:B), c("A,C", "B,C"))
  expect_equal(generators(~., as.data.frame(HairEyeColor)), c("Eye", "Hair", "Sex"))
})

test_that("sums of products agree with R's own terms()", {
  set.seed(1)
  build <- function(depth) {
    if (depth == 0) {
      return(as.name(sample(LETTERS[1:6], 1)))
    }
    operator <- sample(c("+", "+", "*", ":", "^"), 1)
    call("(", call(operator, build(depth - 1), if (operator == "^") 2 else build(depth - 1)))
  }
  for (i in 1:100) {
    formula <- eval(call("~", build(3)))
    expected <- strsplit(attr(terms(formula), "term.labels"), ":")
    expect_equal(generators(formula), generators(expected))
  }
})

test_that("brackets hold letters or words", {
  expect_equal(generators("[Admit][Sex]"), c("Admit", "Sex"))
  expect_equal(generators("[X1][X2]"), c("X1", "X2"))
  expect_equal(generators("[ad][acg]"), c("a,c,g", "a,d"))
  expect_equal(generators("[age][sex]", c("sex", "age")), c("age", "sex"))
  expect_equal(generators(~ `100% sure %s` * `a b`), "100% sure %s,a b")
})

test_that("long formulas and large cliques are read without expansion", {
  names <- paste0("V", 1:5000)
  chain <- as.formula(paste("~", paste(names[-1], names[-5000], sep = "*", collapse = "+")))
  expect_length(model_graph(chain)$generators, 4999)
  clique <- as.formula(paste("~", paste(names, collapse = "*")))
  expect_equal(lengths(model_graph(clique)$generators), 5000)
  expect_true(is_decomposable(clique))
  expect_error(model_graph(~ .^4, names), class = "closedform_too_large")
})

test_that("a model converts to a formula and a matrix, and back", {
  model <- model_graph(list(c("a b", "c"), c("c", "d", "e"), "f"))
  expect_equal(model_graph(formula(model)), model)
  expect_equal(generators(as.matrix(model)), set_keys(model$generators))
  expect_equal(sum(as.matrix(model)), 8)
})

test_that("graphical and decomposable models are told apart", {
  for (model in c("[12][26][235][345][245]", "[12][13][23]")) {
    expect_false(is_graphical(model))
    expect_false(is_decomposable(model))
  }
  for (model in c("[126][234][45][56]", "[512][523][534][541]")) {
    expect_true(is_graphical(model))
    expect_false(is_decomposable(model))
  }
  expect_output(print(model_graph("[126][234][45][56]")), "2 - 4 - 5 - 6 - 2", fixed = TRUE)
  expect_output(print(model_graph("[12][13][23]")), "{1, 2, 3} is no generator", fixed = TRUE)
})

test_that("the verdicts and their witnesses agree with igraph", {
  skip_if_not_installed("igraph")
  set.seed(2)
  for (i in 1:200) {
    model <- model_graph(random_class(sample(4:9, 1), largest = sample(2:3, 1)))
    graph <- igraph::as.igraph(model)
    cliques <- set_keys(lapply(igraph::max_cliques(graph), names))
    graphical <- identical(cliques, set_keys(model$generators))
    expect_equal(generators(graph), cliques)
    expect_equal(is_graphical(model), graphical)
    expect_equal(is_decomposable(model), graphical && igraph::is_chordal(graph)$chordal)
    witness <- tryCatch(decomposition(model), closedform_not_decomposable = identity)
    if (inherits(witness, "error") && graphical) {
      cycle <- witness$variables
      joined <- as.matrix(model)[cycle, cycle]
      expect_gte(length(cycle), 4)
      expect_true(
        all(rowSums(joined) == 2) && all(joined[cbind(cycle, c(cycle[-1], cycle[1]))] == 1)
      )
    } else if (inherits(witness, "error")) {
      expect_true(set_keys(list(witness$variables)) %in% setdiff(cliques, generators(model)))
    }
  }
})

test_that("a bad model is refused with its cause", {
  expect_bad_input(model_graph(~ log(A) + B), "log(A)")
  expect_bad_input(model_graph(~.), "`.`")
  expect_bad_input(model_graph(~ A * B - C), "`C`")
  expect_bad_input(model_graph("[AB][BC"), "cannot be read")
  expect_bad_input(model_graph(list(0, 1)), "whole numbers")
  expect_bad_input(model_graph(list(1:4), c("A", "B")), "position 4")
  expect_bad_input(model_graph(matrix(c(0, 1, 0, 0), 2)), "not symmetric")
  expect_bad_input(model_graph(~1), "no variable")
  expect_bad_input(model_graph(UCBAdmissions), "`model` must be")
})
