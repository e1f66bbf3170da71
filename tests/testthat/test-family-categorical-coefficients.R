# A smaller `epsilon` would leave it to rounding which columns `glm()` finds aliased. Its `vcov()`
# is that of the step before the last, so it is run again from its own estimate.
poisson_glm <- function(model, cells) {
  model <- update(model, Freq ~ .)
  first <- coef(glm(model, poisson, cells))
  glm(model, poisson, cells, start = replace(first, is.na(first), 0))
}

test_that("coefficients and their covariance are those of glm()", {
  cells <- as.data.frame(UCBAdmissions)
  models <- c(~ Admit * Dept + Gender * Dept, ~ (Dept + Admit + Gender)^2, ~ Admit * Gender * Dept)
  for (model in models) {
    fit <- hierarchical_mle(model, UCBAdmissions)
    reference <- poisson_glm(model, cells)
    expect_equal(coef(fit), coef(reference), tolerance = 1e-7)
    expect_equal(vcov(fit), vcov(reference), tolerance = 1e-6)
    expect_equal(tidy(fit)$std.error, unname(sqrt(diag(vcov(fit)))))
  }
})

test_that("random models agree with glm()", {
  set.seed(1)
  for (i in 1:30) {
    table <- random_table(5) + 1
    fit <- hierarchical_mle(if (i %% 2) random_class(5, 6) else random_decomposable(5), table)
    reference <- poisson_glm(formula(fit), as.data.frame(table))
    expect_equal(coef(fit), coef(reference), tolerance = 1e-7)
    expect_equal(vcov(fit), vcov(reference), tolerance = 1e-6)
    expect_equal(tidy(fit)$std.error, unname(sqrt(diag(vcov(fit)))))
  }
})

test_that("a coefficient that runs off is infinite", {
  fit <- decomposable_mle(~ A * B, lettered_table(c(10, 5, 7, 0), c(2, 2)))
  expect_equal(coef(fit), c("(Intercept)" = log(10), A2 = log(0.5), B2 = log(0.7), "A2:B2" = -Inf))
  expect_equal(unname(diag(vcov(fit))), c(0.1, 0.1 + 0.2, 0.1 + 1 / 7, NA))

  haberman <- hierarchical_mle(~ .^2, lettered_table(c(0, 5, 7, 9, 6, 8, 4, 0), c(2, 2, 2)))
  expect_equal(unname(coef(haberman)), c(-1, 1, 1, 1, -1, -1, -1) * Inf)

  # The ratio of two empty cells can tend to anything.
  fit <- decomposable_mle(~ A * B, lettered_table(c(0, 0, 3, 4, 2, 5), c(3, 2)))
  expect_identical(coef(fit)[["A2"]], NA_real_)
})

test_that("on the boundary, just the estimable coefficients are finite, and agree with glm()", {
  set.seed(2)
  for (i in 1:40) {
    table <- random_table(4, mean = 1.5)
    if (any(vapply(1:4, function(j) any(marginSums(table, j) == 0), NA))) next
    fit <- hierarchical_mle(random_class(4, 5), table)
    cells <- as.data.frame(table)
    positive <- c(fitted(fit)) > 0
    design <- model.matrix(formula(fit), cells)
    estimable <- colSums(abs(qr.resid(qr(t(design[positive, ])), diag(ncol(design))))) < 1e-8
    expect_equal(unname(is.finite(coef(fit))), estimable)
    reference <- glm(cells$Freq[positive] ~ design[positive, ] - 1, poisson, epsilon = 1e-10)
    expect_equal(unname(coef(fit))[estimable], unname(coef(reference))[estimable], tolerance = 1e-6)
    expect_equal(
      unname(vcov(fit))[estimable, estimable], unname(vcov(reference))[estimable, estimable],
      tolerance = 1e-4
    )
    runaway <- coef(suppressWarnings(glm.fit(design, cells$Freq, family = poisson())))
    infinite <- is.infinite(coef(fit))
    expect_equal(sign(coef(fit)[infinite]), sign(runaway[infinite]))
  }
})

test_that("structural zeros alias what glm() does, and unused levels have no coefficient", {
  zeros <- data.frame(Class = "Crew", Age = "Child")
  model <- ~ Class * Age + Sex * Survived + Class * Sex
  fit <- hierarchical_mle(model, Titanic, structural_zeros = zeros)
  reference <- poisson_glm(model, subset(as.data.frame(Titanic), Class != "Crew" | Age != "Child"))
  expect_equal(coef(fit), coef(reference), tolerance = 1e-7)
  expect_equal(vcov(fit), vcov(reference), tolerance = 1e-6)

  cells <- subset(as.data.frame(HairEyeColor), Hair != "Black")
  names(cells)[2] <- "eye colour"
  model <- ~ Hair * `eye colour` + Hair * Sex
  fit <- decomposable_mle(model, cells)
  expect_equal(coef(fit), coef(poisson_glm(model, cells)), tolerance = 1e-7)
})

test_that("with incomplete rows the covariance inverts the likelihood's curvature", {
  set.seed(3)
  for (model in c(~ V1 * V2 + V2 * V3 + V3 * V4, ~ (V1 + V2 + V3)^2 + V4)) {
    rows <- with_holes(as_cases(random_table(4, 3) + 2), 0.25)
    rows <- rows[rowSums(!is.na(rows)) > 0, ]
    fit <- hierarchical_mle(model, rows)
    agrees <- compatible_cells(rows, fit$levels)
    design <- model.matrix(model, expand.grid(fit$levels))
    loss <- function(theta) sum(exp(design %*% theta)) - sum(log(agrees %*% exp(design %*% theta)))
    expect_equal(vcov(fit), solve(optimHess(coef(fit), loss)), tolerance = 1e-4)
  }
})
