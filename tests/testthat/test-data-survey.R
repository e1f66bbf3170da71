test_that("a regression is svyglm's, under every kind of design", {
  model <- api00 ~ ell + meals + yr.rnd
  designs <- school_designs()
  for (name in names(designs)) {
    fit <- mvn_lm(model, designs[[name]])
    reference <- survey::svyglm(model, designs[[name]])
    expect_equal(coef(summary(fit)), coef(summary(reference)), info = name)
    expect_equal(vcov(fit), vcov(reference), ignore_attr = TRUE, info = name)
    expect_equal(drop1(fit, "meals")$`Pr(>F)`, c(survey::regTermTest(reference, ~meals)$p))
  }
  fit <- mvn_lm(api00 ~ ell + meals + mobility, designs$stratified)
  expect_equal(round(standard_errors(fit)[["ell"]], 6), 0.391973)
  expect_match(printed(fit), "200 cases Weighted by a survey design with 3 strata and a finite")
})

test_that("means and proportions are svymean's, and a two-way test is svychisq's", {
  for (design in school_designs()) {
    reference <- survey::svymean(~ api00 + ell, design)
    fit <- mvn_mle(design[, c("api00", "ell")])
    expect_equal(coef(fit), coef(reference))
    expect_equal(vcov(fit), vcov(reference), ignore_attr = TRUE)
    shares <- lci_fit(design[, "stype"], family = "categorical")
    expect_equal(vcov(shares), vcov(survey::svymean(~stype, design))[-1, -1], ignore_attr = TRUE)
    expect_equal(
      independence_test(design, "stype", "comp.imp")$p.value,
      unname(survey::svychisq(~ stype + comp.imp, design)$p.value),
      tolerance = 1e-6
    )
  }
  expect_equal(
    independence_test(health_design(), "HI_CHOL", "race")$p.value, 0.0587, tolerance = 1e-3
  )
})

test_that("a log-linear model is svyloglin's", {
  design <- health_design()
  design <- design[!is.na(design$variables$HI_CHOL), ]
  small <- ~ HI_CHOL * agecat + RIAGENDR * agecat
  large <- ~ (HI_CHOL + RIAGENDR + agecat)^2
  for (model in c(small, large)) {
    fit <- hierarchical_mle(model, design)
    reference <- survey::svyloglin(model, design)
    # Its coefficients are for sum contrasts.
    cells <- model.matrix(model, model.frame(reference$model))
    to_ours <- qr.solve(cells, model.matrix(reference$model))[-1, -1]
    terms <- rownames(to_ours)
    expect_equal(coef(fit)[terms], drop(to_ours %*% coef(reference)), tolerance = 1e-6)
    expect_equal(
      vcov(fit)[terms, terms], to_ours %*% vcov(reference) %*% t(to_ours), tolerance = 1e-5
    )
  }
  design <- design[design$variables$agecat != "(0,19]", ]
  models <- c(~ HI_CHOL + RIAGENDR * race, ~ HI_CHOL * RIAGENDR + RIAGENDR * race)
  fits <- lapply(models, function(model) {
    list(ours = hierarchical_mle(model, design), theirs = survey::svyloglin(model, design))
  })
  reference <- anova(fits[[1]]$theirs, fits[[2]]$theirs)
  expect_equal(p_of(anova(fits[[1]]$ours, fits[[2]]$ours)), reference$dev$p[3], tolerance = 1e-4)
})

test_that("incomplete rows count, with the variance of their influence", {
  schools <- survey_data("apiclus1")[1:90, c("dnum", "pw", "api00", "avg.ed", "sch.wide", "stype")]
  schools$pw <- schools$pw * (1 + 1:90 %% 3)
  schools$avg.ed[1:90 %% 7 == 0] <- schools$api00[1:90 %% 11 == 0] <- NA
  schools$sch.wide[1:90 %% 5 == 0] <- NA
  design <- survey::svydesign(~dnum, weights = ~pw, data = schools)
  fitters <- list(
    function(...) mvn_lm(api00 ~ avg.ed, ...),
    function(...) decomposable_mle(~ sch.wide * stype, ...),
    function(...) decomposable_mle(~ stype * api00, family = "mixed", ...)
  )
  for (fitter in fitters) {
    fit <- fitter(design)
    estimate <- function(weights) coef(fitter(changed(schools, pw = weights), weights = pw))[-1]
    values <- numerical_influence(estimate, schools$pw, 0.01)
    expect_equal(
      vcov(fit)[-1, -1],
      vcov(survey::svytotal(values, design)),
      tolerance = 1e-3,
      ignore_attr = TRUE
    )
    expect_gt(nobs(fit), 85)
  }
})

test_that("large strata of single rows have survey's variance, in a domain too", {
  skip_if_not_installed("survey")
  set.seed(1)
  rows <- cbind(draw_normal(900, 3), draw_chain(900, c(3, 3)), stratum = rep(1:3, 2:4 * 100))
  rows$size <- c(200, 1000, 9000)[rows$stratum]
  rows$w <- runif(900, 1, 3)
  design <- survey::svydesign(~1, strata = ~stratum, weights = ~w, fpc = ~size, data = rows)
  # The last has only one row of the second stratum.
  for (own in list(design, design[rows$v3 > 0, ], design[-(202:500), ])) {
    expect_equal(vcov(mvn_lm(v1 ~ v2 + a, own)), vcov(survey::svyglm(v1 ~ v2 + a, own)))
    expect_equal(
      independence_test(own, "a", "b")$p.value, unname(survey::svychisq(~ a + b, own)$p.value)
    )
  }
  expect_equal(
    tidy(mvn_lm(v1 ~ v2, design, subset = v3 > 0))$std.error,
    unname(survey::SE(survey::svyglm(v1 ~ v2, design[rows$v3 > 0, ])))
  )
})

test_that("many estimates have the variance that few have", {
  set.seed(1)
  rows <- cbind(draw_normal(600, 12), cluster = 1:60, stratum = 1:60 %/% 7, w = runif(600, 1, 3))
  rows$clusters <- 20 + rows$stratum %% 2
  design <- survey::svydesign(
    ~cluster, strata = ~stratum, weights = ~w, fpc = ~clusters, data = rows
  )
  fit <- mvn_mle(design)
  expect_named(fit$mean, paste0("v", 1:12))
  expect_equal(vcov(fit, c("mean", "cov"))[1:12, 1:12], vcov(fit))
  expect_equal(tidy(fit, type = c("mean", "cov"))$std.error[1:12], unname(standard_errors(fit)))
})

test_that("every test and search takes a design as it takes the same weights", {
  set.seed(1)
  population <- cbind(draw_chain(400, c(2, 3, 2)), with_gaps(draw_normal(400, 3), 0.1))
  weights <- runif(400, 1, 5)
  calls <- list(
    function(data, ...) glance(decomposable_mle(~ a * b + b * c, data, ...)),
    function(data, ...) add1(decomposable_mle(~ v1 * v2 + v2 * v3, data, "gaussian", ...), ~ v1:v3),
    function(data, ...) drop1(decomposable_mle(~ a * b + b * v1, data, "mixed", ...)),
    function(data, ...) independence_test(data, "v1", "v3", "v2", ...)$p.value,
    function(data, ...) tidy(simpson(data, "a", "c", "b", ...)),
    function(data, ...) lci_test(lci_fit(data[, 4:6], test = FALSE, ...))$p.value,
    function(data, ...) little_test(data[, 4:6], ...)$p.value,
    function(data, ...) tidy(missing_patterns(data[, 4:6], ...)),
    function(data, ...) BIC(decomposable_search(data[, 1:3], ...)),
    function(data, ...) format(decomposable_search(data[, 4:6], "gaussian", ...)$model)
  )
  design <- survey::svydesign(~1, weights = weights, data = population)
  for (call in calls) {
    expect_equal(call(design), call(population, weights = weights), tolerance = 1e-6)
  }
})

test_that("copies of each case within its cluster are no more evidence", {
  skip_if_not_installed("survey")
  set.seed(1)
  cases <- cbind(draw_chain(300, rep(2, 6)), id = 1:300, w = 1.5)
  copies <- cases[rep(1:300, 20), ]
  once <- survey::svydesign(~id, weights = ~w, data = cases)
  often <- survey::svydesign(~id, weights = ~w, data = copies)
  expect_equal(
    independence_test(often, "a", "c", "b")$p.value,
    independence_test(once, "a", "c", "b")$p.value,
    tolerance = 0.02
  )
  found <- decomposable_search(often)
  expect_identical(format(found$model), format(decomposable_search(cases[1:6])$model))
  expect_gt(decomposable_search(copies[1:6])$df, found$df)
  expect_equal(extractAIC(found)[1], 20 * found$df, tolerance = 0.05)
})

test_that("a design's fit is saved whole, without the design's other variables", {
  for (design in school_designs()[c("two_stage", "jackknife")]) {
    fit <- decomposable_mle(~ stype * sch.wide + yr.rnd, design)
    bytes <- serialize(fit, NULL)
    expect_length(grepRaw(design$variables$sname[1], bytes, fixed = TRUE), 0)
    expect_identical(summary(unserialize(bytes)), summary(fit))
    expect_equal(
      vcov(update(fit, ~ . + stype:yr.rnd)),
      vcov(decomposable_mle(~ stype * sch.wide + stype * yr.rnd, design))
    )
  }
})

test_that("what a design cannot give is refused, with the remedy", {
  design <- school_designs()$clustered
  expect_bad_input(mvn_lm(api00 ~ ell, design, weights = pw), "its own weights")
  expect_bad_input(vcov(mvn_lm(api00 ~ ell, design), cluster = ~dnum), "its own clusters")
  schools <- survey_data("apistrat")[1:60, ]
  schools$stratum <- c(1, rep(2:3, length.out = 59))
  lonely <- survey::svydesign(~1, strata = ~stratum, weights = ~pw, data = schools)
  fit <- mvn_lm(api00 ~ ell, lonely)
  expect_bad_input(vcov(fit), "survey.lonely.psu")
  saved <- options(survey.lonely.psu = "adjust")
  on.exit(options(saved))
  expect_equal(vcov(fit), vcov(survey::svyglm(api00 ~ ell, lonely)))
})

test_that("what no two clusters tell of has no error", {
  design <- school_designs()$clustered
  for (own in list(design, survey::as.svrepdesign(design))) {
    fit <- mvn_lm(api00 ~ ell, subset(own, dnum == 637))
    expect_warning(found <- tidy(fit), "single cluster")
    expect_identical(found$p.value, c(NA_real_, NA))
  }
  districts <- tapply(design$variables$dnum, design$variables$cname, function(x) length(unique(x)))
  expect_warning(found <- tidy(mvn_lm(api00 ~ cname, design)), "single cluster")
  expect_identical(is.na(found$std.error), districts[[1]] == 1 & as.vector(districts) == 1)
})

test_that("a replicate that is fitted exactly counts as it does in svyglm()", {
  design <- school_designs()$clustered
  set.seed(1)
  design <- subset(survey::as.svrepdesign(design, "bootstrap", replicates = 50), stype == "H")
  expect_equal(
    standard_errors(mvn_lm(api00 ~ ell + meals, design)),
    standard_errors(survey::svyglm(api00 ~ ell + meals, design)),
    tolerance = 1e-3
  )
})

test_that("designs that are not taken are named", {
  schools <- survey_data("apistrat")
  joint <- survey::svydesign(~1, fpc = ~ I(1 / pw), data = schools, pps = "overton")
  expect_bad_input(mvn_lm(api00 ~ ell, joint), "brewer")
  negative <- survey::calibrate(school_designs()$clustered, ~ api99 + ell, c(6194, 4.6e6, 6e4))
  expect_bad_input(mvn_lm(api00 ~ ell, negative), "raking")
})
