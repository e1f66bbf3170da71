set.seed(1)
visits <- draw_normal(63, 3)
visits$v3[c(1:5, 61:63)] <- NA

site_trial <- function(baseline = "A") {
  cbind(visits, site = relevel(factor(rep(c("A", "B", "C"), c(30, 30, 3))), baseline))
}

expect_unidentified <- function(code, text) {
  testthat::expect_warning(value <- code, text, class = "closedform_not_identified")
  value
}

test_that("a site with no last visit loses that one coefficient", {
  data <- site_trial()
  for (missed in list(NULL, 7)) {
    data$v2[missed] <- NA
    fit <- expect_unidentified(mvn_mle(data, ~site), "`v3` is never observed where `site` is \"C\"")
    found <- tidy(fit, conf.int = TRUE)
    expect_identical(found$term[!complete.cases(found)], "v3:siteC")
    expect_equal(unname(confint(fit)[1:3, ]), unname(confint(lm(v1 ~ site, data))))
    expect_identical(which(is.na(suppressWarnings(fitted(fit)))), 2L * 63L + 61:63)
  }
  # Given the earlier visits, the last is that of the other sites alone.
  block <- function(fit) tidy(fit, type = "blocks")$estimate
  others <- mvn_mle(site_trial()[1:60, ], ~site)
  fit <- suppressWarnings(mvn_mle(site_trial(), ~site))
  expect_equal(tail(block(fit), 3), tail(block(others), 3))
  expect_equal(fit$df, others$df + 2)
})

test_that("if that site is the baseline, no coefficient of the visit is identified", {
  fit <- expect_unidentified(lci_fit(site_trial("C"), covariates = ~site), "`site` is \"C\"")
  expect_identical(unname(colSums(is.na(fit$coefficients))), c(0, 0, 3))
  expect_false(anyNA(fit$cov))
  predicted <- expect_unidentified(predict(fit, data.frame(site = c("A", "C")), "v3"), "is NA")
  usual <- suppressWarnings(lci_fit(site_trial(), covariates = ~site))
  expect_equal(predicted, c(usual$coefficients[1, 3], NA))
})

test_that("a group that never observes the response does not block the other coefficients", {
  set.seed(1)
  data <- cbind(draw_normal(400, 4), g = rep(0:1, c(300, 100)))
  data$v1[data$g == 1] <- NA
  complete <- expect_unidentified(mvn_lm(v1 ~ ., data), "`v1` is observed only where `g` is 0")
  expect_equal(coef(summary(complete))[1:4, ], coef(summary(lm(v1 ~ ., data))))
  data[2:4] <- with_gaps(data, 0.2)[2:4]
  fit <- expect_unidentified(mvn_lm(v1 ~ ., data), "`v1`.*`g`")
  alone <- mvn_lm(v1 ~ . - g, data[1:300, ])
  expect_identical(unname(is.na(coef(fit))), 1:5 == 5)
  expect_near(coef(fit)[1:4], coef(alone), 0.02)
  expect_near(diag(vcov(fit, complete = FALSE)) / diag(vcov(alone)), rep(1, 4), 0.05)
})

test_that("a redundant column has the coefficient NA, as in lm()", {
  cars <- transform(mtcars, cyl = factor(cyl), gear = factor(gear), double = 2 * wt + 1)
  for (formula in c(mpg ~ cyl * gear + wt, mpg ~ wt + double + hp)) {
    fit <- expect_unidentified(mvn_lm(formula, cars), "`cyl:gear`|`double`")
    reference <- lm(formula, cars)
    expect_equal(confint(fit), confint(reference))
    expect_equal(c(BIC(fit), predict(fit, cars)), unname(c(BIC(reference), fitted(reference))))
    covariates <- formula[-2]
    both <- cars[c("qsec", all.vars(formula))]
    joint <- expect_unidentified(mvn_mle(both, covariates), "NA")
    expect_equal(joint$coefficients[, "mpg"], coef(reference))
    expect_near(is.na(tail(coef(joint), length(coef(fit)))), is.na(coef(reference)))
    expect_equal(confint(joint, "mpg:wt")[1, ], confint(reference)["wt", ])
  }
  unlike <- transform(cars[1:2, ], double = double + 0:1)
  expect_identical(is.na(expect_unidentified(predict(fit, unlike), "1 row")), c(FALSE, TRUE))
})

test_that("nothing is predicted across variables that are never observed together", {
  fit <- suppressWarnings(mvn_mle(two_files))
  shared <- setdiff(fit$variables, c("a", "b"))
  rows <- cbind(two_files[1:2, shared, drop = FALSE], b = c(NA, 1))
  found <- expect_unidentified(predict(fit, rows, "a"), "`a` and `b`")
  expect_equal(found, c(predict(lci_fit(two_files), rows, "a")[1], NA), tolerance = 1e-6)
  expect_silent(predict(fit, rows[1, ], "a"))
  densities <- expect_unidentified(predict(fit, cbind(rows, a = 0), type = "logdensity"), "NA")
  expect_identical(is.na(densities), c(FALSE, TRUE))

  set.seed(1)
  files <- draw_chain(200, c(2, 2, 2))
  files$a[1:100] <- files$c[101:200] <- NA
  table <- suppressWarnings(decomposable_mle(~ a * b * c, files))
  expect_true(all(is.na(expect_unidentified(probability(table, "a", "c"), "lci_fit"))))
  assumed <- lci_fit(files, family = "categorical")
  expect_near(probability(table, "a", "b"), probability(assumed, "a", "b"), 1e-6)
  expect_false(anyNA(probability(assumed, "a", "c")))
  rows <- data.frame(b = 1, c = c(NA, 1))
  classes <- expect_unidentified(predict(table, rows, "a", "class"), "NA")
  expect_identical(is.na(classes), c(FALSE, TRUE))
})

test_that("a prediction's spread is not mistaken for the error of its mean", {
  fit <- mvn_mle(mtcars[c("mpg", "hp", "wt")], ~wt)
  rows <- data.frame(wt = 2:3, hp = c(NA, 100))
  error <- function(formula, row) predict(lm(formula, mtcars), rows[row, ], se.fit = TRUE)$se.fit
  found <- predict(fit, rows, "mpg", se.fit = "mean")
  expect_equal(found$se.fit, c(error(mpg ~ wt, 1), error(mpg ~ wt + hp, 2)))
  expect_match(printed(predict(fit, rows, se.fit = TRUE)), "standard deviation of a new value")
})

test_that("a normal graph is fitted from few rows wherever the estimate exists", {
  set.seed(1)
  sides <- split(paste0("v", 1:30), gl(2, 15))
  bipartite <- Map(c, rep(sides[[1]], 15), rep(sides[[2]], each = 15), USE.NAMES = FALSE)
  for (case in list(list(bipartite, 15, 30), list(cycle_model(paste0("v", 1:6)), 3, 6))) {
    data <- draw_normal(case[[2]], case[[3]], 0)
    fit <- hierarchical_mle(case[[1]], data, "gaussian")
    joined <- as.matrix(fit$model) > 0 | diag(case[[3]]) > 0
    expect_near(fit$cov[joined], cov(data)[joined] * (1 - 1 / nrow(data)))
    expect_lt(max(abs(cov2cor(solve(fit$cov))[!joined])), 1e-6)
  }
})

test_that("a concave likelihood converges to its one maximum", {
  set.seed(1)
  for (complete in c(20, 50)) {
    cells <- expand.grid(a = 1:2, b = c(1:2, NA), c = c(1:2, NA))[1:16, ]
    cells$n <- ifelse(complete.cases(cells), rpois(16, complete / 8), rpois(16, 25000))
    expect_silent(fit <- decomposable_mle(~ a * b * c, cells, weights = n))
    # At the maximum, no cell's probability has a gradient above the number of cases.
    compatible <- sapply(seq_len(8), function(cell) {
      colSums(t(cells[1:3]) != c(arrayInd(cell, c(2, 2, 2))), na.rm = TRUE) == 0
    })
    shares <- compatible %*% c(fitted(fit)) / nobs(fit)
    gradient <- colSums((compatible * c(cells$n / shares))[cells$n > 0, ])
    expect_lt(max(gradient) - nobs(fit), 1e-4)
  }
})

test_that("the highest of a sparse table's maxima is found", {
  text <- c(
    "__ca acbb _aab _b_b __c_ _b_b a_b_ baca ac_a _b_a",
    "bbbb a__a __c_ _c_a _caa _c_b _ca_ bc__ __ab"
  )
  rows <- do.call(rbind, strsplit(unlist(strsplit(text, " ")), ""))
  rows <- setNames(as.data.frame(replace(rows, rows == "_", NA)), LETTERS[1:4])
  expect_warning(fit <- decomposable_mle("[AB][AC][AD]", rows), "more than one maximum")
  expect_near(logLik(fit), -36.864, 1e-3)
})

test_that("only a structural zero is imputed as a certainty", {
  set.seed(1)
  data <- data.frame(g = gl(2, 50), y = c(rep("no", 5), rep(NA, 45), rep(c("no", "yes"), 25)))
  share <- function(fit) with(impute_missing(fit, 400), mean(y[.imp > 0 & .id %in% 6:50] == "yes"))
  # The posterior is beta(1/2, 5).
  expect_near(share(decomposable_mle(~ g * y, data)), 1 / 11, 0.02)
  expect_near(share(lci_fit(data, family = "categorical")), 1 / 11, 0.02)
  zeros <- data.frame(g = 1, y = "yes")
  expect_identical(share(hierarchical_mle(~ g * y, data, structural_zeros = zeros)), 0)
})

test_that("a term is tested by the contrasts that are identified, however it is coded", {
  set.seed(1)
  data <- data.frame(s = factor(rep(c("A", "B", "C"), c(3, 30, 30))), x = rnorm(63))
  data$y <- replace((data$s == "C") + rnorm(63), 1:3, NA)
  expected <- drop1(lm(y ~ s + x, data), test = "F")[-1, c("Df", "F value", "Pr(>F)")]
  for (coded in list(data$s, relevel(data$s, "B"), as.ordered(data$s))) {
    fit <- expect_unidentified(mvn_lm(y ~ s + x, transform(data, s = coded)), "`s`")
    expect_equal(drop1(fit)[names(expected)], expected, ignore_attr = TRUE)
  }
})

test_that("a flat ridge of a normal likelihood is not called many maxima", {
  set.seed(1)
  data <- with_patterns(draw_normal(300, 4), list(1:2, 2:3, 3:4, c(1, 4)))
  expect_match(capture_warnings(mvn_mle(data)), "never observed together")
})
