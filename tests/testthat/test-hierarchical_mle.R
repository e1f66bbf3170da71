test_that("published fits have the right deviance and degrees of freedom", {
  fit <- hierarchical_mle(~ .^2, UCBAdmissions)
  expect_near(c(deviance(fit), df.residual(fit)), c(20.204275, 5), 1e-6)
  expect_true(fit$converged && fit$iterations > 0)
  expect_near(fitted(hierarchical_mle(~ .^2, proportions(UCBAdmissions))) * 4526, fitted(fit))

  fit <- hierarchical_mle(~ .^2, Titanic)
  expect_near(c(deviance(fit), df.residual(fit)), c(116.588033, 10), 1e-6)
  expect_equal(summary(fit)$df_nominal, 13)
  expect_output(print(fit), "Hierarchical model.*proportional fitting.*1 parameter")
})

test_that("a decomposable model takes its closed form", {
  model <- ~ Admit * Dept + Gender * Dept
  fit <- hierarchical_mle(model, UCBAdmissions)
  expect_identical(fit$iterations, 0L)
  expect_identical(fitted(fit), fitted(decomposable_mle(model, UCBAdmissions)))
})

test_that("fits agree with loglin() on positive tables, whatever form the data have", {
  set.seed(1)
  for (i in 1:60) {
    size <- sample(3:8, 1)
    table <- random_table(size) + 1
    model <- random_class(size, size + 2)
    fit <- hierarchical_mle(model, if (i %% 2) table else as.data.frame(table))
    reference <- tight_loglin(table, model)
    expect_near(fitted(fit), reference$fit)
    expect_near(deviance(fit), reference$lrt)
    expect_equal(df.residual(fit), reference$df)
    expect_equal(attr(logLik(fit), "df"), length(table) - 1 - reference$df)
  }
})

test_that("Haberman's table is fitted exactly, on the boundary", {
  table <- lettered_table(c(0, 5, 7, 9, 6, 8, 4, 0), c(2, 2, 2))
  for (scale in c(1e-6, 1, 1e9)) {
    expect_silent(fit <- hierarchical_mle(~ .^2, table * scale))
    expect_near(fitted(fit) / scale, table)
    expect_identical(fitted(fit)[c(1, 8)], c(0, 0))
    expect_identical(c(deviance(fit), df.residual(fit)), c(0, 0))
  }
})

test_that("sparse tables get the limit of the likelihood, and the rank of the design", {
  set.seed(2)
  hidden <- 0
  for (i in 1:120) {
    size <- sample(3:5, 1)
    table <- random_table(size, mean = runif(1, 0.3, 1.5))
    table[1] <- 1
    model <- if (i %% 2) combn(paste0("V", 1:size), 2, simplify = FALSE) else random_class(size, 7)
    expect_silent(fit <- hierarchical_mle(model, table))
    design <- full_design(table, model)
    basis <- design[, qr(design)$pivot[seq_len(qr(design)$rank)]]
    limit <- suppressWarnings(
      glm.fit(basis, c(table), family = poisson(), control = list(epsilon = 1e-11, maxit = 60))
    )$fitted.values
    positive <- c(fitted(fit)) > 0
    expect_near(fitted(fit), limit, 1e-6)
    expect_true(all(fitted(fit)[positive] > 1e-9))
    expect_equal(df.residual(fit), sum(positive) - qr(design[positive, , drop = FALSE])$rank)
    swept <- suppressWarnings(loglin(table, model, iter = 1, fit = TRUE, print = FALSE))$fit
    hidden <- hidden + any(swept > 0 & !positive)
  }
  expect_gt(hidden, 5)
})

test_that("large sparse tables, on which plain fitting is slow, agree with glm()", {
  set.seed(6)
  for (order in c(2, 2, 2, 3, 3)) {
    size <- if (order == 2) 10 else 8
    table <- table(sticky_chain(if (order == 2) 25 else 70, size, levels = 2L))
    model <- combn(names(dimnames(table)), order, simplify = FALSE)
    expect_silent(fit <- hierarchical_mle(model, table))
    design <- full_design(table, model)
    positive <- c(fitted(fit)) > 0
    basis <- qr(design[positive, ])
    on_face <- suppressWarnings(glm.fit(
      design[positive, basis$pivot[seq_len(basis$rank)]], table[positive],
      family = poisson(), control = list(epsilon = 1e-11, maxit = 50)
    ))
    expect_near(crossprod(design, c(fitted(fit) - table)), numeric(ncol(design)))
    expect_near(fitted(fit)[positive], on_face$fitted.values)
    expect_equal(fit$rank, basis$rank)
    # No fit is likelier, so no cell was emptied that should not be.
    swept <- suppressWarnings(loglin(table, model, iter = 100, eps = 0, print = FALSE))
    expect_lt(deviance(fit), swept$lrt + 1e-8)
  }
})

test_that("the generators' margins alone give the same fit", {
  set.seed(3)
  for (i in 1:25) {
    table <- random_table(4, mean = 1, levels = rep(2:3, 2))
    model <- model_graph(if (i %% 2) ~ .^2 else "[12][23][34][14]", table)
    margin <- function(set) {
      variables <- sort(match(set, model$variables))
      list(variables = variables, cells = as.double(marginSums(table, variables)))
    }
    data <- list(
      variables = model$variables, levels = dimnames(table),
      margins = lapply(model$generators, margin)
    )
    fit <- fit_categorical_graph(model, data, NULL)
    reference <- hierarchical_mle(model, table)
    expect_near(fitted(fit), fitted(reference))
    expect_equal(fit[c("loglik", "df", "df_residual")], reference[c("loglik", "df", "df_residual")])
  }
})

test_that("a long cycle matches its margins, and a wide model is refused", {
  set.seed(4)
  data <- sticky_chain(500, 200)
  fit <- hierarchical_mle(cycle_model(names(data)), data)
  expect_true(fit$converged)
  expect_equal(fit$df, 200 * (2 + 4))
  for (pair in list(c("V1", "V200"), c("V77", "V78"))) {
    expect_near(probability(fit, pair), proportions(table(data[pair])), 1e-9)
  }
  expect_error(hierarchical_mle(~ .^2, data[1:40]), "tree width", class = "closedform_too_large")
})

test_that("structural zeros give quasi-independence, in either notation", {
  table <- lettered_table(c(0, 4, 9, 7, 0, 3, 5, 8, 0), c(3, 3))
  fit <- hierarchical_mle(~ A + B, table, structural_zeros = diag(3) == 1)
  expect_near(fitted(fit), tight_loglin(table, list(1, 2), 1 - diag(3))$fit)
  expect_equal(c(df.residual(fit), summary(fit)$df_nominal, fit$df), c(1, 1, 4))
  zeros <- data.frame(B = 1:3, A = 1:3)
  listed <- hierarchical_mle(~ A + B, as_cases(table), structural_zeros = zeros)
  expect_near(fitted(listed), fitted(fit))
  expect_bad_input(
    hierarchical_mle(~ A + B, table + 1, structural_zeros = diag(3) == 1),
    c("`A` and `B`", "positive count")
  )
})

test_that("random structural zeros agree with loglin() and the design's rank", {
  set.seed(5)
  for (i in 1:40) {
    table <- random_table(4) + 1
    set <- sample(4, sample(2:4, 1))
    zeros <- marginSums(table, set) < 0
    zeros[sample(length(zeros), length(zeros) %/% 4)] <- TRUE
    table <- sweep(table, set, !zeros, "*")
    model <- random_class(4, 4)
    fit <- hierarchical_mle(model, table, structural_zeros = zeros)
    expect_near(fitted(fit), tight_loglin(table, model, 1 * (table > 0))$fit)
    rank <- qr(full_design(table, model)[c(table) > 0, ])$rank
    expect_equal(c(df.residual(fit), fit$df), c(sum(table > 0) - rank, rank - 1))
  }
})

test_that("structural zeros may leave variables open, or have ones that are summed out", {
  zeros <- Titanic < 0
  zeros["Crew", , "Child", ] <- TRUE
  model <- ~ Class * Sex + Age * Sex
  by_array <- hierarchical_mle(model, Titanic, structural_zeros = zeros)
  open <- data.frame(Class = "Crew", Sex = NA, Age = "Child")
  expect_equal(fitted(hierarchical_mle(model, Titanic, structural_zeros = open)), fitted(by_array))
  expect_equal(sum(fitted(by_array) == 0), 2)
  expect_null(hierarchical_mle(~ Class + Sex, Titanic, structural_zeros = zeros)$structural_zeros)
})

test_that("bad structural zeros are named", {
  fit <- function(zeros) hierarchical_mle(~ Admit + Dept, UCBAdmissions, structural_zeros = zeros)
  expect_bad_input(fit(1:3), "logical array")
  expect_bad_input(fit(data.frame(Dpet = "A")), "`Dept`")
  expect_bad_input(fit(data.frame(Dept = "Z")), c("`Z`", "`Dept`"))
  expect_bad_input(fit(data.frame(Dept = NA)), "all NA")
  expect_bad_input(fit(diag(2) == 1), c("`Dept`", "2 levels"))
  expect_bad_input(fit(array(TRUE, c(2, 2, 2, 2))), "4 dimensions")
  expect_bad_input(fit(UCBAdmissions > 0), "positive count")
  expect_bad_input(fit(matrix(TRUE, 2, 5)), "`Dept`")
})
