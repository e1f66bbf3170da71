# The model, or NULL if it is refused as it should be.
parsed_or_refused <- function(model, data = NULL) {
  tryCatch(
    withCallingHandlers(model_graph(model, data), warning = function(warning) stop(warning)),
    closedform_bad_input = function(error) NULL, closedform_too_large = function(error) NULL
  )
}

is_sound_model <- function(model) {
  is.null(model) || setequal(unlist(model$generators), model$variables) &&
    !anyNA(model$variables) && all(nzchar(model$variables)) &&
    identical(model_graph(model$generators)$generators, model$generators)
}

fuzz_count <- as.integer(Sys.getenv("CLOSEDFORM_FUZZ", "300"))

random_expression <- function(depth, operators, leaves) {
  if (depth == 0 || runif(1) < 0.2) {
    return(sample(leaves, 1)[[1]])
  }
  operator <- sample(operators, 1)
  operand <- function(i) random_expression(depth - 1, operators, leaves)
  if (operator == "^2") {
    return(call("^", call("(", operand()), 2))
  }
  as.call(c(as.name(operator), lapply(seq_len(if (operator == "(") 1 else 2), operand)))
}

test_that("any text gives a sound model or a refusal", {
  set.seed(1)
  pieces <- c(
    rep(c("[", "]", "][", "A", "B"), 4), "1", "2", "0", "99999999999", ",", " ", "*", ":", "+", "~",
    "^", ".", "-", "(", ")", "`", "\\", "%s", "\n", "\u00e9", "\xe9", "Admit", "NA", "\"", ""
  )
  sound <- vapply(seq_len(fuzz_count), function(i) {
    text <- paste(sample(pieces, sample.int(8, 1), TRUE), collapse = "")
    forms <- c(text, paste0("[", text, "]"), paste0("~", text))
    models <- c(lapply(forms, parsed_or_refused), lapply(forms, parsed_or_refused, c("A", "B")))
    all(vapply(models, is_sound_model, NA))
  }, NA)
  expect_true(all(sound))
})

test_that("any formula gives a sound model or a refusal", {
  set.seed(2)
  leaves <- c(
    lapply(c("A", "B", "C", "A", "B", ".", "a b", "+", "..."), as.name),
    list(0, 1, 2, -1, 1e10, NA, Inf, NULL, "A", TRUE, 1:3, quote(-A), quote(f()), quote(f()(A)))
  )
  operators <- c("+", "+", "-", "*", ":", "^", "^2", "/", "%in%", "(", "|", "~", "log")
  sound <- vapply(seq_len(fuzz_count), function(i) {
    formula <- structure(call("~", random_expression(3, operators, leaves)), class = "formula")
    is_sound_model(parsed_or_refused(formula)) &&
      is_sound_model(parsed_or_refused(formula, c("A", "B", "C")))
  }, NA)
  expect_true(all(sound))
})

test_that("a formula has the generators that R's own expansion gives", {
  set.seed(3)
  leaves <- lapply(LETTERS[1:6], as.name)
  agree <- vapply(seq_len(fuzz_count), function(i) {
    expr <- random_expression(3, c("+", "+", "*", ":", "^2", "/", "("), leaves)
    formula <- as.formula(paste("~", deparse1(expr)))
    expanded <- strsplit(attr(terms(formula), "term.labels"), ":")
    identical(set_keys(model_graph(formula)$generators), set_keys(model_graph(expanded)$generators))
  }, NA)
  expect_true(all(agree))
})

test_that("any list or matrix gives a sound model or a refusal", {
  set.seed(4)
  members <- list(
    "A", c("A", "B"), c(x = "B", y = "B"), 1:2, 3, 0, -1, 1.5, 1e10, NA, NA_character_, "", NULL,
    factor("B"), list("A"), TRUE, sum, quote(A), matrix(c("A", "B")), Sys.Date()
  )
  sound <- vapply(seq_len(fuzz_count), function(i) {
    sets <- sample(members, sample(0:3, 1), TRUE)
    side <- sample(0:3, 1)
    entries <- matrix(sample(c(0, 1, 1, 1, 1, NA, -2), side^2, TRUE), side, side)
    models <- list(sets, entries, structure(list(generators = sets), class = "model_graph"))
    models <- c(lapply(models, parsed_or_refused), lapply(models, parsed_or_refused, c("A", "B")))
    all(vapply(models, is_sound_model, NA))
  }, NA)
  expect_true(all(sound))
})

test_that("a model_graph that has been edited is read for what it says", {
  model <- model_graph(~ Admit * Dept + Gender * Dept)
  expected <- logLik(decomposable_mle(model, UCBAdmissions))
  model$generators <- c(list("Dept", c("Dept", "Admit")), model$generators)
  expect_equal(logLik(decomposable_mle(model, UCBAdmissions)), expected)
  expect_equal(logLik(hierarchical_mle(model, UCBAdmissions)), expected)
  expect_true(is_graphical(model))
  model$generators <- list(c("Admit", "Gender"))
  expect_equal(deviance(decomposable_mle(model, UCBAdmissions)), 0)
})

test_that("whatever its names, a model is refused or is read back from its print and its formula", {
  skip_if_not(l10n_info()[["UTF-8"]])
  set.seed(5)
  results <- random_round_trips(6L * fuzz_count)$results
  expect_setequal(results, c("kept", "refused"))
  expect_gt(mean(results == "kept"), 0.25)
})

test_that("a print has backticks and commas only where they are needed", {
  shown <- function(...) trimws(capture.output(print(model_graph(list(...))))[2L])
  expect_equal(shown(c("A", "B"), c("B", "C")), "[AB][BC]")
  expect_equal(shown("Admit", "Sex"), "[Admit][Sex]")
  expect_equal(shown(c("Hair color", "a*b")), "[Hair color,a*b]")
  expect_equal(shown(c("A", "b")), "[A,b]")
  expect_equal(shown("AB"), "[`AB`]")
  expect_equal(shown(c("a,b", "c"), "x[1]"), "[`a,b`,c][`x[1]`]")
  expect_equal(model_graph("[`a b`*c][`\\``]")$generators, list(c("a b", "c"), "`"))
})

test_that("a formula that R can hold but not write is refused", {
  expect_bad_input(model_graph(~ `+`(, B)), "lacks an operand") # nolint: spaces_inside_linter.
  expect_bad_input(model_graph("~ `*`(A, )"), "lacks an operand")
  expect_bad_input(model_graph("~ A - `(`()"), "cannot hold")
  expect_bad_input(formula(model_graph(list(c(".", "A")))), "`.` cannot be a name")
  expect_bad_input(formula(model_graph(list(strrep("a", 2e4)))), "cannot be a name")
})
