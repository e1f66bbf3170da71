test_that("a quick part of the grid holds its levels", {
  skip_on_cran()
  quick <- c(
    "strata_design(200, c(5, 5, 25))", "graph_design(15, 8)", "mixed_design(40, c(2, 3), 5)",
    "simpson_design(6, 15)", "two_way_design(100, c(3, 3, 3))", "lattice_design(50, 6, 0.15)",
    "little_design(60, 6, 0.15)", "moments_design(30, 3, 0.2)", "trial_design(10)",
    "unequal_design(300, 3, 0.15, power = 1)", "cluster_trial_design(10, 20)",
    "survey_table_design(400, 0.5, 0, c(2, 2, 2))"
  )
  numbers <- match(quick, vapply(calibration_grid, deparse1, ""))
  rates <- do.call(rbind, lapply(numbers, calibrate, runs = 300))
  # Each has a standard error of 0.013, and their mean of about 0.004.
  expect_lt(max(rates$rate), 0.09)
  expect_lt(abs(mean(rates$rate) - 0.05), 0.012)
  expect_lt(max(rates$unanswered), 0.02)
})

test_that("well-filled tables keep their textbook p-values", {
  for (model in c(~ Admit * Dept + Gender * Dept, ~ (Admit + Gender + Dept)^2)) {
    fit <- hierarchical_mle(model, UCBAdmissions)
    cells <- as.data.frame(UCBAdmissions)
    reference <- glm(update(model, Freq ~ .), poisson, cells, epsilon = 1e-12)
    p_value <- pchisq(deviance(reference), df.residual(reference), lower.tail = FALSE)
    expect_equal(glance(fit)$p.value, p_value)
    expect_equal(glance(fit)$pearson, sum(residuals(reference, "pearson")^2))
    expect_equal(glance(update(fit, data = as_cases(UCBAdmissions))), glance(fit))
  }
  expect_output(print(fit), "p = 0.0011 by .{2,11}\nPearson's X.{1,2} = 18.82")
})

test_that("a sparse table gets the exact p-value, whichever way it is asked", {
  counts <- as.table(matrix(c(4, 1, 0, 1, 3, 1, 0, 1, 4, 1, 0, 2), 3))
  names(dimnames(counts)) <- c("a", "b")
  set.seed(1)
  sum_of_logs <- function(table) sum(table * log(pmax(table, 1)))
  tables <- r2dtable(2e4, rowSums(counts), colSums(counts))
  exact <- mean(vapply(tables, sum_of_logs, 0) >= sum_of_logs(counts) - 1e-9)
  fit <- decomposable_mle(~ a + b, counts)
  saturated <- update(fit, ~ a * b)
  found <- c(
    independence_test(counts, "a", "b")$p.value, glance(fit)$p.value, p_of(anova(fit)),
    p_of(anova(saturated, fit)), p_of(add1(fit)), p_of(drop1(saturated))
  )
  expect_near(found, rep(exact, 6), 0.012)
  expect_near(p_of(anova(fit, replicates = 1e5)), exact, 0.004)
  expect_gt(exact, 1.5 * independence_test(counts, "a", "b", method = "asymptotic")$p.value)
})

test_that("a sparse table can reject a model whose G-squared is below its df", {
  set.seed(1)
  data <- draw_chain(400, rep(4, 6), stay = 0.4)
  fit <- decomposable_mle(~., data)
  expect_lt(deviance(fit), df.residual(fit))
  expect_lt(glance(fit)$p.value, 1e-6)
})

test_that("a simulated p-value is repeatable, and leaves the random numbers alone", {
  set.seed(1)
  data <- with_gaps(draw_chain(80, c(3, 2, 3)), 0.1)
  fit <- decomposable_mle(~ a * b + b * c, data)
  before <- .Random.seed
  expect_output(print(fit), paste(format_p(glance(fit)$p.value), "by [0-9,]+ simulations"))
  expect_identical(.Random.seed, before)
  expect_identical(glance(update(fit, data = data[80:1, ]))$p.value, glance(fit)$p.value)
  saved <- options(closedform.threads = 1)
  alone <- glance(fit)$p.value
  options(saved)
  expect_identical(alone, glance(fit)$p.value)
})

test_that("a p-value that cannot be had is NA, with the way to one", {
  set.seed(1)
  vast <- decomposable_mle(~., draw_chain(100, rep(4, 20)))
  expect_identical(c(glance(vast)$p.value, p_of(anova(vast))), c(NA_real_, NA))
  expect_match(printed(vast), "no p-value.*add1")
  fractional <- independence_test(I(HairEyeColor / 20.5), "Hair", "Eye")
  expect_identical(fractional$p.value, NA_real_)
  expect_match(printed(fractional), "Round them")
  expect_identical(glance(decomposable_mle(~ Hair + Eye, I(HairEyeColor / 20.5)))$p.value, NA_real_)
  expect_identical(glance(mvn_mle(air))$p.value, NA_real_)
})

test_that("normal tests agree with the exact ones", {
  set.seed(1)
  data <- draw_normal(14, 5)
  fit <- decomposable_mle(~ v1 * v2 * v3 * v4 + v4 * v5, data, "gaussian")
  exact <- anova(lm(v5 ~ v4, data), lm(v5 ~ ., data))
  expect_equal(glance(fit)$p.value, p_of(exact), tolerance = 1e-3)
  edge <- coef(summary(lm(v1 ~ v2 + v3 + v4, data)))["v2", 4]
  expect_equal(drop1(fit)["v1:v2", "Pr(>Chi)"], edge)
  smaller <- update(fit, ~ . - v1:v2)
  expect_equal(p_of(anova(smaller, fit)), edge)
  expect_equal(add1(smaller)["v1:v2", "AIC"], AIC(fit))
  lacking <- update(fit, list(names(data)[-1], names(data)[-2]))
  expect_equal(drop1(mvn_mle(data))["v1:v2", "LRT"], deviance(lacking))

  data$group <- gl(3, 1, 14)
  nested <- anova(mvn_mle(data[1:2]), mvn_mle(data[c(1:2, 6)], ~group))
  wilks <- summary(manova(cbind(v1, v2) ~ group, data), test = "Wilks")$stats[1, 6]
  expect_equal(p_of(nested), wilks, tolerance = 1e-3)
})

test_that("the edges of a mixed model are tested where it stays decomposable", {
  set.seed(1)
  data <- cbind(draw_chain(24, c(3, 2)), draw_normal(24, 2))
  fit <- decomposable_mle(~ a * b + a * v1 * v2, data, "mixed")
  dropped <- drop1(fit)
  exact <- anova(lm(v1 ~ v2, data), lm(v1 ~ v2 + a, data))
  expect_equal(dropped["a:v1", "Pr(>Chi)"], p_of(exact), tolerance = 1e-3)
  expect_near(dropped["a:b", "Pr(>Chi)"], independence_test(data, "a", "b")$p.value, 0.04)
  added <- add1(update(fit, ~ a + b + a * v1 + v2))
  expect_identical(is.na(added$LRT), rownames(added) %in% c("<none>", "b:v1"))
  expect_match(printed(added), "would not be decomposable")
  data$v2[1:6] <- NA
  dropped <- drop1(update(fit, data = data))
  expect_identical(is.na(dropped$LRT), rownames(dropped) %in% c("<none>", "a:v1"))
})

test_that("the results of a search say that they ignore it, and have no stars", {
  fit <- decomposable_search(UCBAdmissions)
  for (shown in list(summary(fit), tidy(fit), drop1(fit), anova(fit))) {
    expect_match(printed(shown), "chosen by a search")
    expect_no_match(printed(shown), "**", fixed = TRUE)
  }
  expect_match(printed(drop1(update(fit))), "***", fixed = TRUE)
})
