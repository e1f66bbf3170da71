admissions <- ~ Admit * Dept + Gender * Dept

expect_test <- function(fit, deviance, df) {
  testthat::expect_equal(deviance(fit), deviance, tolerance = 1e-7)
  testthat::expect_equal(df.residual(fit), df)
}

test_that("UCBAdmissions gives the published fit from a table, counts and cases", {
  for (data in list(UCBAdmissions, as.data.frame(UCBAdmissions), as_cases(UCBAdmissions))) {
    fit <- decomposable_mle(admissions, data)
    expect_test(fit, 21.735507, 6)
    expect_equal(c(logLik(fit)), -13069.6918, tolerance = 1e-8)
    expect_equal(c(attr(logLik(fit), "df"), nobs(fit), fit$iterations), c(17, 4526, 0))
    expect_equal(BIC(fit), -2 * c(logLik(fit)) + 17 * log(4526))
    expect_identical(dimnames(fitted(fit)), dimnames(UCBAdmissions))
  }
  expect_output(print(fit), "n(Admit,Dept) n(Gender,Dept) / n(Dept)", fixed = TRUE)
  expect_output(print(fit), "21.74 on 6 df, p = 0.0014", fixed = TRUE)
  expect_test(decomposable_mle(~ Admit + Gender, UCBAdmissions), 93.449407, 1)
})

test_that("degrees of freedom are adjusted for zeros", {
  titanic <- decomposable_mle(~ Class * Sex * Age + Class * Sex * Survived, Titanic)
  expect_test(titanic, 66.238476, 6)
  expect_equal(summary(titanic)$df_nominal, 8)
  strata <- function(counts, dim) decomposable_mle("[AC][BC]", lettered_table(counts, dim))
  expect_test(strata(c(10, 5, 5, 5, 10, 5, 8, 2, 0, 2, 8, 0), c(3, 2, 2)), 11.107771, 3)
  expect_test(strata(c(10, 5, 5, 10, 0, 0, 0, 0), c(2, 2, 2)), 3.397981, 1)
  corners <- strata(c(5, 0, 0, 0, 0, 0, 0, 7), c(2, 2, 2))
  expect_test(corners, 0, 0)
  expect_equal(summary(corners)$p_value, 1)
})

test_that("fits agree with loglin(), and df with the rank of the design", {
  set.seed(1)
  for (i in 1:40) {
    size <- sample(2:6, 1)
    cliques <- random_decomposable(size)
    table <- random_table(size, mean = sample(c(0.7, 20), 1))
    table[1] <- table[1] + 1
    reference <- loglin(table, cliques, fit = TRUE, eps = 1e-10, iter = 500, print = FALSE)
    cells <- as.data.frame(table)[c(reference$fit) > 0, ]
    design <- model.matrix(formula(model_graph(cliques)), cells)
    for (data in list(table, as.data.frame(table), as_cases(table))) {
      fit <- decomposable_mle(cliques, data)
      expect_equal(c(fitted(fit)), c(reference$fit), tolerance = 1e-9)
      expect_equal(deviance(fit), reference$lrt, tolerance = 1e-7)
      expect_equal(df.residual(fit), nrow(design) - qr(design)$rank)
    }
  }
})

test_that("every way of counting agrees with table(), on any number of threads", {
  set.seed(2)
  draw <- function(levels) factor(sample.int(levels, 70001, replace = TRUE))
  data <- data.frame(A = draw(2), B = draw(3), C = draw(8), D = draw(9), E = draw(300))
  cliques <- list(c("A", "B", "C"), c("C", "D"), c("A", "E"))
  weights <- rexp(nrow(data))
  for (w in list(rep(1, nrow(data)), weights)) {
    given <- if (any(w != 1)) I(w)
    fit <- decomposable_mle(cliques, data, weights = given)
    counts <- xtabs(w ~ ., data)
    for (clique in cliques) {
      expect_equal(c(marginSums(fitted(fit), clique)), c(marginSums(counts, clique)))
    }
    old <- options(closedform.threads = 1)
    expect_identical(decomposable_mle(cliques, data, weights = given)$blocks, fit$blocks)
    options(old)
  }
})

test_that("thousands of variables need no full table", {
  set.seed(3)
  names <- paste0("V", 1:2000)
  data <- list2DF(setNames(lapply(names, function(name) factor(sample(rep(1:2, 25)))), names))
  fit <- decomposable_mle(Map(c, names[-2000], names[-1]), data)
  entropy <- function(...) sum(log(ave(rep(1, 50), ..., FUN = sum) / 50))
  pairs <- sum(mapply(entropy, data[-2000], data[-1]))
  expect_equal(c(logLik(fit)), pairs - 1998 * 50 * log(0.5))
  expect_equal(deviance(fit), 2 * (50 * log(1 / 50) - c(logLik(fit))))
  expect_output(print(fit), "too sparse")
  expect_error(fitted(fit), class = "closedform_too_large")
})

test_that("other models are refused with a witness", {
  table <- lettered_table(1:16, rep(2, 4))
  refusal <- function(model) {
    expect_error(decomposable_mle(model, table), class = "closedform_not_decomposable")
  }
  expect_match(conditionMessage(refusal("[AB][BC][CD][DA]")), "A - B - C - D - A.*hierarchical_mle")
  expect_equal(refusal("[AB][BC][AC]")$variables, c("A", "B", "C"))
})
