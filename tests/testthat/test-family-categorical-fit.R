test_that("a fit is updated from its own data, and keeps its structural zeros", {
  zeros <- data.frame(Class = "Crew", Age = "Child")
  for (data in list(Titanic, as.data.frame(Titanic))) {
    fit <- hierarchical_mle(~ .^2, data, structural_zeros = zeros)
    for (model in c(~ Class + Sex * Age * Survived, ~ Age + Class * Survived, ~ Class + Sex)) {
      kept <- if ("Age" %in% all.vars(model)) zeros
      direct <- hierarchical_mle(model, data, structural_zeros = kept)
      expect_equal(fitted(update(fit, model)), fitted(direct))
      expect_equal(df.residual(update(fit, model)), df.residual(direct))
    }
  }
})

test_that("anova(), confint(), tidy() and glance() agree with glm()", {
  small <- decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions)
  large <- update(small, ~ . + Admit:Gender)
  test <- anova(small, large)[2, ]
  expect_near(c(test$Df, test$Deviance), c(1, 21.735507 - 20.204275), 1e-5)
  cells <- as.data.frame(UCBAdmissions)
  reference <- glm(update(formula(large), Freq ~ .), poisson, cells, epsilon = 1e-12)
  expect_equal(confint(large), confint.default(reference), tolerance = 1e-6)
  expect_near(tidy(large)$p.value, coef(summary(reference))[, 4], 1e-6)
  expect_near(glance(large)$deviance, deviance(reference))
})

test_that("imputations keep what was observed, and are proper", {
  set.seed(1)
  counts <- crime_survey()[1:8, ]
  fit <- decomposable_mle(~ V1 * V2, counts)
  long <- impute_missing(fit, 400)
  original <- long[long$.imp == 0, c("V1", "V2")]
  expect_equal(original, counts[rep(1:8, counts$Freq), 1:2], ignore_attr = TRUE)
  copies <- long[long$.imp > 0, ]
  expect_false(anyNA(copies))
  expect_true(all(copies$V2 == original$V2[copies$.id], na.rm = TRUE))
  expect_near(proportions(table(copies[c("V1", "V2")])), fitted(fit) / 641, 0.002)

  # Rubin's rules must give the observed information's variance, which needs drawn parameters.
  rows <- data.frame(A = factor(rep(1:2, 200)), B = factor(c(rep(1:2, each = 40), rep(NA, 320))))
  long <- impute_missing(decomposable_mle(~ A + B, rows), 400)
  shares <- tapply(long$B == 1, long$.imp, mean)[-1]
  expect_equal(sqrt(var(shares) + 0.25 / 400), sqrt(0.25 / 80), tolerance = 0.1)
})

test_that("every kind of categorical fit imputes, within its support and by the seed", {
  set.seed(2)
  rows <- with_holes(as_cases(lettered_table(c(0, 14, 19, 17, 0, 13, 15, 18, 0), c(3, 3))), 0.2)
  fit <- hierarchical_mle(~ A + B, rows, structural_zeros = diag(3) == 1)
  long <- with_seed(1, impute_missing(fit, 20))
  expect_true(with(long[long$.imp > 0, ], all(A != B)))
  expect_identical(with_seed(1, impute_missing(fit, 20)), long)

  rows <- with_holes(sticky_chain(200, 4), 0.2)
  fits <- list(lci_fit(rows, family = "categorical", test = FALSE), hierarchical_mle(~ .^2, rows))
  for (fit in fits) {
    expect_equal(sum(is.na(impute_missing(fit, 2))), sum(is.na(rows)))
  }
  expect_equal(nrow(impute_missing(decomposable_mle(~., HairEyeColor), 1)), 2 * 592)
})
