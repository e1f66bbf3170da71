# More designs for the grid of `make calibrate`: unequal variances, clusters and survey samples.
# lintr does not see the helpers of `helper-calibration.R`.
# nolint start: object_usage_linter.

# Clusters of about `size` rows from `draw`, which keep its distribution. Numbers have a cluster's
# share `within` of their variance, and factors that much correlation.
draw_clusters <- function(draw, count, size, within = 0.2) {
  sizes <- if (size > 1) 1 + rpois(count, (size - 1) * rgamma(count, 6, 6)) else rep(1, count)
  cluster <- rep(seq_len(count), sizes)
  data <- draw(length(cluster) + count)
  shared <- data[length(cluster) + cluster, ]
  data <- data[seq_along(cluster), ]
  numbers <- vapply(data, is.numeric, NA)
  data[numbers] <- sqrt(within) * shared[numbers] + sqrt(1 - within) * data[numbers]
  copies <- runif(nrow(data)) < sqrt(within)
  data[copies, !numbers] <- shared[copies, !numbers]
  cbind(data, cluster)
}

# About half the rows of `data`, whose chances depend on the first two variables together. With
# `strata`, which are of whole clusters, the sample is a design.
draw_sample <- function(data, strata = 0, missing = 0) {
  score <- function(column) drop(scale(as.numeric(column)))
  data$w <- 1 / plogis(0.4 * score(data[[1]]) * sign(score(data[[2]])) + 0.6 * rnorm(nrow(data)))
  own <- setdiff(names(data), c("cluster", "w"))
  data[own] <- with_gaps(data[own], missing, TRUE)
  data <- data[runif(nrow(data)) < 1 / data$w, ]
  if (strata == 0) {
    return(list(data = data[own], weights = data$w))
  }
  numbers <- match(data$cluster, unique(data$cluster))
  data$stratum <- numbers %% min(strata, max(numbers) %/% 2)
  list(data = survey::svydesign(~cluster, strata = ~stratum, weights = ~w, data = data))
}

# The errors' standard deviation grows with a predictor, by this `power`.
unequal_design <- function(rows, size, missing, power = 0.5) {
  function() {
    data <- cbind(draw_normal(rows, size), group = factor(seq_len(rows) %% 3))
    data$y <- data$v1 + data$v2 + rnorm(rows, sd = exp(power * data$v1))
    numbers <- names(data) != "group"
    data[numbers] <- with_gaps(data[numbers], missing)
    fit <- mvn_lm(y ~ ., data)
    list(
      slope = covers(confint(fit, "v1", errors = "robust"), 1),
      `other slope` = covers(confint(fit, "v2", errors = "robust"), 1),
      anova = p_of(drop1(fit, "group", errors = "robust"), 1)
    )
  }
}

# Each row is scaled at random, which keeps correlations and makes the tails heavy.
heavy_tails_design <- function(rows, missing) {
  function() {
    data <- with_gaps(draw_normal(rows, 3) * sqrt(rgamma(rows, 4, 4)), missing)
    terms <- c("v2", "var(v2)", "cor(v2,v3)")
    limits <- confint(mvn_mle(data), terms, type = c("mean", "cov", "cor"), errors = "robust")
    chain <- decomposable_mle(links(data), data, "gaussian")
    c(
      setNames(as.list(covers(limits, c(0, 1, 0.5))), c("mean", "variance", "correlation")),
      fit = p_of(anova(chain, errors = "robust"))
    )
  }
}

# A trial in which whole clusters are `treated`.
cluster_trial_design <- function(count, size, treated = count / 2, missing = 0) {
  function() {
    data <- draw_clusters(function(rows) draw_normal(rows, 3), count, size)
    data[1:3] <- with_gaps(data[1:3], missing, TRUE)
    data$arm <- factor(data$cluster <= treated)
    data$high <- factor(data$v1 > 0.3)
    limits <- confint(mvn_lm(v2 ~ arm + v1 + v3, data), cluster = data$cluster)
    table <- decomposable_mle(~ arm * high, data)
    mixed <- decomposable_mle(~ arm * v1, data, "mixed")
    list(
      `arm effect` = covers(limits["armTRUE", , drop = FALSE], 0),
      slope = covers(limits["v3", , drop = FALSE], 0.4),
      `log odds ratio` = covers(confint(table, 4, cluster = data$cluster), 0),
      `cell mean` = covers(confint(mixed, "v1~arm=TRUE", cluster = data$cluster), 0)
    )
  }
}

cluster_table_design <- function(count, size, levels, missing = 0) {
  function() {
    data <- draw_clusters(function(rows) draw_chain(rows, levels), count, size)
    cluster <- data$cluster
    data <- with_gaps(data[seq_along(levels)], missing, TRUE)
    fit <- decomposable_mle(links(data), data)
    first <- confint(lci_fit(data[1], family = "categorical"), 1, cluster = cluster)
    list(
      fit = p_of(anova(fit, cluster = cluster)), add1 = p_of(add1(fit, ~ a:c, cluster = cluster)),
      probability = covers(first, 1 / levels[1])
    )
  }
}

survey_table_design <- function(count, size, strata, levels, skew = 1, missing = 0) {
  function() {
    population <- draw_clusters(function(rows) draw_chain(rows, levels, skew), count, 2 * size)
    sample <- draw_sample(population, strata, missing)
    with_sample <- function(verb, ...) do.call(verb, c(list(...), sample))
    fit <- with_sample(decomposable_mle, model = links(population[seq_along(levels)]))
    found <- list(
      independence_test = with_sample(independence_test, a = "a", b = "c", given = "b")$p.value,
      fit = glance(fit)$p.value, anova = p_of(anova(fit, update(fit, ~ . + a:c)))
    )
    if (all(levels[1:2] == 2) && skew == 1) {
      found$`log odds ratio` <- covers(confint(fit, "a2:b2"), 2 * log(0.65 / 0.35))
      ratios <- with_sample(simpson, response = "a", exposure = "c", over = "b")
      found$`common ratio` <- covers(tidy(ratios)[4, c("conf.low", "conf.high")], 1)
    }
    found
  }
}

survey_normal_design <- function(count, size, strata, variables, missing = 0) {
  function() {
    population <- draw_clusters(function(rows) draw_normal(rows, variables), count, 2 * size)
    sample <- draw_sample(population, strata, missing)
    with_sample <- function(verb, ...) do.call(verb, c(list(...), sample))
    regression <- with_sample(mvn_lm, formula = v2 ~ .)
    chain <- links(population[seq_len(variables)])
    list(
      slope = covers(confint(regression, "v3"), 0.4),
      anova = p_of(anova(update(regression, . ~ v1 + v3), regression)),
      correlation = covers(confint(with_sample(mvn_mle), "cor(v2,v3)", type = "cor"), 0.5),
      fit = glance(with_sample(decomposable_mle, model = chain, family = "gaussian"))$p.value,
      independence_test = with_sample(independence_test, a = "v1", b = "v3", given = "v2")$p.value
    )
  }
}

# Given the first variable the others are independent, and are missing completely at random.
survey_missing_design <- function(count, size, strata, variables) {
  function() {
    population <- draw_clusters(function(rows) draw_normal(rows, variables, 0), count, 2 * size)
    own <- seq_len(variables)[-1]
    population[own] <- population[own] + population$v1
    complete <- population
    population[c(1, own)] <- with_gaps(population[c(1, own)], 0.15)
    population$v2 <- complete$v2
    sample <- draw_sample(population, strata)
    list(
      lci_test = lci_test(do.call(lci_fit, c(sample, test = FALSE)))$p.value,
      little_test = do.call(little_test, sample)$p.value
    )
  }
}

survey_mixed_design <- function(count, size, strata, levels) {
  function() {
    draw <- function(rows) cbind(draw_chain(rows, levels), draw_normal(rows, 3))
    population <- draw_clusters(draw, count, 2 * size)
    population$v1 <- population$v1 + as.integer(population$a)
    model <- c(links(population[seq_along(levels)]), list(c("a", "v1", "v2"), c("v2", "v3")))
    fit <- do.call(
      decomposable_mle, c(list(model, family = "mixed"), draw_sample(population, strata))
    )
    list(
      fit = glance(fit)$p.value, add1 = p_of(add1(fit, ~ b:v1)),
      slope = covers(confint(fit, "v3~v2"), 0.5)
    )
  }
}

# The variables are independent, and the last two are traits of whole clusters. A search that finds
# an edge counts as a rejection.
survey_search_design <- function(count, size, strata, family) {
  function() {
    draw <- function(rows) {
      if (family == "gaussian") draw_normal(rows, 6, 0) else draw_chain(rows, rep(2:3, 3), stay = 0)
    }
    population <- draw_clusters(draw, count, 2 * size)
    population[5:6] <- draw(count)[population$cluster, 5:6]
    settings <- list(family = family, penalty = "significance")
    found <- do.call(decomposable_search, c(settings, draw_sample(population, strata)))
    list(`false edge` = as.numeric(nrow(found$strength) == 0))
  }
}
# nolint end

sampling_grid <- alist(
  unequal_design(300, 3, 0.15, power = 1), unequal_design(40, 3, 0), unequal_design(60, 6, 0.15),
  heavy_tails_design(50, 0), heavy_tails_design(300, 0.2),
  cluster_trial_design(10, 20), cluster_trial_design(20, 10, treated = 4),
  cluster_trial_design(40, 5, missing = 0.2),
  cluster_table_design(20, 30, c(2, 2, 2)), cluster_table_design(80, 5, c(3, 3, 3), missing = 0.15),
  survey_table_design(30, 30, 15, c(2, 2, 2)), survey_table_design(100, 20, 10, c(3, 3, 3)),
  survey_table_design(100, 5, 10, c(4, 4, 4), skew = 0.6),
  survey_table_design(60, 10, 10, c(2, 2, 3), missing = 0.2),
  survey_table_design(400, 0.5, 0, c(2, 2, 2)),
  survey_table_design(600, 0.5, 0, c(4, 4, 4), skew = 0.7),
  survey_normal_design(30, 20, 15, 5), survey_normal_design(80, 5, 10, 5, missing = 0.15),
  survey_normal_design(200, 0.5, 0, 5), survey_normal_design(600, 0.5, 0, 12, missing = 0.1),
  survey_missing_design(80, 5, 10, 4), survey_missing_design(400, 0.5, 0, 4),
  survey_mixed_design(80, 8, 10, c(2, 3)), survey_mixed_design(400, 0.5, 0, c(2, 3, 2)),
  survey_search_design(100, 10, 10, "categorical"), survey_search_design(100, 10, 10, "gaussian")
)
