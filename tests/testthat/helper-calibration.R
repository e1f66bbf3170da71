# The grid of `make calibrate`. Each design draws one data set under a true hypothesis, and returns
# the p-value of each test, or whether each interval covers.

# A Markov chain of factors, in which each repeats the last with probability `stay`. Each level is
# `skew` times as common as the one before.
draw_chain <- function(rows, levels, skew = 1, stay = 0.3) {
  fresh <- function(count) sample.int(count, rows, TRUE, skew^seq_len(count))
  columns <- list(fresh(levels[1]))
  for (count in levels[-1]) {
    last <- (columns[[length(columns)]] - 1) %% count + 1
    columns <- c(columns, list(ifelse(runif(rows) < stay, last, fresh(count))))
  }
  as.data.frame(lapply(setNames(columns, letters[seq_along(levels)]), factor))
}

# A normal Markov chain with unit variances.
draw_normal <- function(rows, size, correlation = 0.5) {
  values <- matrix(rnorm(rows * size), rows) %*% chol(correlation^abs(outer(1:size, 1:size, "-")))
  setNames(as.data.frame(values), paste0("v", seq_len(size)))
}

links <- function(data) unname(Map(c, head(names(data), -1), names(data)[-1]))

# Every column but the first loses about a `share` of its values. With `at_random`, more are lost
# where the first is high.
with_gaps <- function(data, share, at_random = FALSE) {
  tilt <- if (at_random) drop(scale(as.numeric(data[[1]]))) else 0
  for (j in seq_along(data)[-1][share > 0]) {
    data[[j]][runif(nrow(data)) < plogis(qlogis(share) + tilt)] <- NA
  }
  data
}

# Four visits, and dropout that depends on the last value seen. The arms differ by 1 at each visit.
draw_trial <- function(size, dropout = 0.3) {
  arm <- rep(0:1, size)
  data <- draw_normal(2 * size, 4, 0.7)
  for (visit in 2:4) {
    last <- data[[visit - 1]]
    leaves <- is.na(last) | runif(2 * size) < plogis(qlogis(dropout / 3) + 0.5 * last)
    data[[visit]][leaves] <- NA
  }
  cbind(data + arm, arm)
}

covers <- function(limits, truth) limits[, 1] <= truth & truth <= limits[, 2]

p_of <- function(table, row = 2) table[[ncol(table)]][row]

strata_design <- function(rows, levels, skew = 1) {
  function() {
    test <- independence_test(draw_chain(rows, levels[c(1, 3, 2)], skew), "a", "c", "b")
    c(independence_test = test$p.value, Pearson = test$pearson$p.value)
  }
}

table_design <- function(rows, levels, skew = 1, missing = 0, nested = TRUE) {
  function() {
    data <- with_gaps(draw_chain(rows, levels, skew), missing, TRUE)
    fit <- decomposable_mle(links(data), data)
    if (!nested) {
      return(c(fit = glance(fit)$p.value))
    }
    larger <- update(fit, ~ . + a:b:c + b:c:d)
    c(
      fit = glance(fit)$p.value, anova = p_of(anova(fit, larger)),
      add1 = p_of(add1(fit, ~ a:c)), drop1 = p_of(drop1(update(fit, ~ . + a:b:c), "a:c"))
    )
  }
}

two_way_design <- function(rows, levels, skew = 1) {
  function() {
    fit <- hierarchical_mle(~ .^2, draw_chain(rows, levels, skew))
    c(fit = glance(fit)$p.value, drop1 = p_of(drop1(fit, "a:c")))
  }
}

# Strata of `size` cases and as many `controls` for each, with an odds ratio of 3.
simpson_design <- function(strata, size, controls = 1) {
  function() {
    odds <- exp(rnorm(strata, -1, 0.7))
    exposed <- rbind(
      rbinom(strata, size * controls, odds / (1 + odds)),
      rbinom(strata, size, 3 * odds / (1 + 3 * odds))
    )
    counts <- array(rbind(c(size * controls, size) - exposed, exposed), c(2, 2, strata))
    dimnames(counts) <- list(case = 0:1, exposed = 0:1, stratum = seq_len(strata))
    found <- simpson(as.table(counts), "case", "exposed", "stratum")
    limits <- found$intervals[found$intervals$kind == "common", c("lower", "upper")]
    list(homogeneity = found$homogeneity$p.value, `common ratio` = covers(limits, 3))
  }
}

graph_design <- function(rows, size, missing = 0, cycle = FALSE, correlation = 0.5) {
  function() {
    data <- with_gaps(draw_normal(rows, size, correlation), missing, TRUE)
    model <- c(links(data), if (cycle) list(names(data)[c(1, size)]))
    fit <- hierarchical_mle(model, data, family = "gaussian")
    larger <- update(fit, c(model, list(names(data)[1:4])))
    c(
      fit = glance(fit)$p.value, anova = p_of(anova(fit, larger)),
      add1 = p_of(add1(fit, ~ v1:v3)), drop1 = p_of(drop1(larger, "v1:v4"))
    )
  }
}

# The complete bipartite graph, in which no edge has a triangle, with strong partial correlations.
bipartite_design <- function(rows, side) {
  joined <- kronecker(1 - diag(2), matrix(0.9 / side, side, side))
  joined[1, side + 1] <- joined[side + 1, 1] <- 0
  root <- chol(solve(diag(2 * side) - joined))
  edges <- unname(Map(c, rep(1:side, side), rep(side + 1:side, each = side)))
  function() {
    data <- as.data.frame(matrix(rnorm(rows * 2 * side), rows) %*% root)
    fit <- hierarchical_mle(edges, data, family = "gaussian")
    c(fit = glance(fit)$p.value, drop1 = p_of(drop1(fit, list(c("V1", paste0("V", side + 1))))))
  }
}

mixed_design <- function(rows, levels, size, skew = 1) {
  function() {
    data <- cbind(draw_chain(rows, levels, skew), draw_normal(rows, size))
    data$v1 <- data$v1 + as.integer(data$a)
    factors <- data[seq_along(levels)]
    model <- c(links(factors), links(data[-seq_along(levels)]), list(c("a", "v1", "v2")))
    fit <- decomposable_mle(model, data, family = "mixed")
    list(
      fit = glance(fit)$p.value, add1 = p_of(add1(fit, ~ b:v1)),
      variance = covers(confint(fit, "v3~~v3"), 0.75),
      slope = covers(confint(fit, "v3~v2"), 0.5)
    )
  }
}

# Given the first variable the others are independent, so the generated lattice holds.
lattice_design <- function(rows, size, missing, family = "gaussian") {
  function() {
    first <- rnorm(rows)
    data <- data.frame(first, 0.6 * first + 0.8 * matrix(rnorm(rows * (size - 1)), rows))
    if (family == "categorical") {
      data <- data.frame(first = factor(first > 0), lapply(data[-1], function(x) {
        cut(rnorm(rows, first > 0), c(-Inf, 0, 1, Inf))
      }))
    }
    fit <- lci_fit(with_gaps(data, missing, TRUE), family = family, test = FALSE)
    c(lci_test = lci_test(fit)$p.value)
  }
}

little_design <- function(rows, size, missing) {
  function() c(little_test = little_test(with_gaps(draw_normal(rows, size), missing))$p.value)
}

moments_design <- function(rows, size, missing, correlation = 0.5) {
  function() {
    fit <- mvn_mle(with_gaps(draw_normal(rows, size, correlation), missing, TRUE))
    terms <- c("v2", "var(v2)", "cov(v2,v3)", "cor(v2,v3)")
    limits <- confint(fit, terms, type = c("mean", "cov", "cor"))
    found <- covers(limits, c(0, 1, correlation, correlation))
    as.list(setNames(found, c("mean", "variance", "covariance", "correlation")))
  }
}

regression_design <- function(rows, size, missing) {
  function() {
    data <- draw_normal(rows, size)
    new <- data[1, ]
    fit <- mvn_lm(v2 ~ ., with_gaps(data[-1, ], missing, TRUE))
    smaller <- update(fit, . ~ v1 + v3)
    interval <- function(kind) predict(fit, new, interval = kind)[, -1, drop = FALSE]
    list(
      slope = covers(confint(fit, "v3"), 0.4), anova = p_of(anova(smaller, fit)),
      mean = covers(interval("confidence"), 0.4 * (new$v1 + new$v3)),
      prediction = covers(interval("prediction"), new$v2)
    )
  }
}

trial_design <- function(size, missed = 0) {
  function() {
    data <- draw_trial(size)
    data[cbind(seq_len(missed), 1 + seq_len(missed))] <- NA
    list(`arm effect` = covers(confint(lci_fit(data, covariates = ~arm), "v4:arm"), 1))
  }
}

# The probability is drawn too, as coverage at any one jumps about with the number of cases.
proportion_design <- function(rows, most) {
  function() {
    share <- runif(1, most / 4, most)
    data <- data.frame(a = factor(runif(rows) < share, c(FALSE, TRUE)))
    list(probability = covers(confint(lci_fit(data, family = "categorical")), share))
  }
}

log_linear_design <- function(rows, missing) {
  function() {
    data <- with_gaps(draw_chain(rows, c(2, 2, 3)), missing, TRUE)
    limits <- confint(decomposable_mle(links(data), data), "a2:b2")
    list(`log odds ratio` = covers(limits, 2 * log(0.65 / 0.35)))
  }
}

# Rubin's rules, with the degrees of freedom of Rubin and Schenker (1986).
imputation_design <- function(rows, missing) {
  function() {
    long <- impute_missing(mvn_mle(with_gaps(draw_normal(rows, 3), missing, TRUE)), m = 20)
    copies <- split(long[c("v2", "v3")], long$.imp)[-1]
    slopes <- vapply(copies, function(copy) cov(copy)[2] / var(copy$v2), 0)
    variance <- function(x) (1 - cor(x)[2]^2) * var(x$v3) / var(x$v2) / (rows - 2)
    within <- mean(vapply(copies, variance, 0))
    between <- (1 + 1 / 20) * var(slopes)
    reach <- qt(0.975, 19 * (1 + within / between)^2) * sqrt(within + between)
    list(`pooled slope` = abs(mean(slopes) - 0.5) < reach)
  }
}

calibration_grid <- alist(
  strata_design(1000, c(5, 5, 25)), strata_design(3200, c(5, 5, 25)),
  strata_design(200, c(5, 5, 25)), strata_design(600, c(6, 6, 10), skew = 0.5),
  strata_design(60, c(3, 3, 2)), strata_design(150, c(2, 2, 2)), strata_design(3000, c(4, 4, 3)),
  table_design(100, c(3, 3, 3, 3)), table_design(400, c(4, 3, 4, 5), skew = 0.6),
  table_design(120, c(2, 2, 2, 2)), table_design(400, c(2, 2, 2, 2)), table_design(300, rep(3, 6)),
  table_design(120, c(2, 3, 2, 3), missing = 0.15),
  table_design(150, c(3, 3, 3, 3), skew = 0.7, missing = 0.15, nested = FALSE),
  table_design(2000, c(2, 2, 2, 2), missing = 0.2),
  two_way_design(100, c(3, 3, 3)), two_way_design(150, c(4, 4, 4, 4)),
  two_way_design(300, c(4, 4, 4), skew = 0.6), two_way_design(100, rep(2, 7)),
  two_way_design(200, c(3, 3, 3)), two_way_design(1000, c(2, 3, 2)),
  simpson_design(80, 1, controls = 2), simpson_design(30, 4), simpson_design(6, 15),
  simpson_design(5, 150),
  graph_design(200, 50), graph_design(15, 8), graph_design(500, 5),
  graph_design(20, 8, cycle = TRUE), graph_design(60, 20, cycle = TRUE, correlation = 0.8),
  bipartite_design(20, 4), bipartite_design(100, 6),
  graph_design(40, 5, missing = 0.2), graph_design(100, 10, missing = 0.1),
  graph_design(400, 8, missing = 0.2),
  mixed_design(189, c(2, 3, 2, 2, 4), 3, skew = 0.5), mixed_design(40, c(2, 3), 5),
  mixed_design(1000, c(2, 2, 2), 3),
  lattice_design(30, 3, 0.25), lattice_design(50, 6, 0.15), lattice_design(400, 3, 0.3),
  lattice_design(30, 12, 0.3), lattice_design(100, 4, 0.2, "categorical"),
  little_design(30, 3, 0.2), little_design(60, 6, 0.15), little_design(200, 12, 0.15),
  little_design(400, 3, 0.2),
  moments_design(10, 3, 0), moments_design(30, 3, 0.2), moments_design(30, 3, 0.2, 0),
  moments_design(30, 3, 0.2, 0.85), moments_design(60, 8, 0.2), moments_design(400, 3, 0.3),
  regression_design(15, 5, 0), regression_design(30, 4, 0.2), regression_design(60, 8, 0.15),
  regression_design(400, 4, 0.3),
  trial_design(10), trial_design(15), trial_design(150, missed = 2),
  proportion_design(20, 0.5), proportion_design(100, 0.1),
  log_linear_design(60, 0), log_linear_design(150, 0.25), imputation_design(100, 0.25)
)

calibration_grid <- c(calibration_grid, sampling_grid)

# Their statistics take so few values that an exact test may reject less often.
discrete_designs <- "simpson_design(80, 1, controls = 2)"

# A row for each test or interval of the design with this `number`: the share of `runs` in which a
# 5% test rejects or a 95% interval misses, and the share that gave no answer.
calibrate <- function(number, runs) {
  set.seed(number)
  design <- eval(calibration_grid[[number]])
  attempt <- function(run) {
    found <- tryCatch(suppressWarnings(design()), closedform_no_mle = function(error) NULL)
    if (length(found)) as.data.frame(lapply(found, unname), check.names = FALSE)
  }
  results <- do.call(rbind, lapply(seq_len(runs), attempt))
  errs <- function(column) if (is.logical(column)) !column else column < 0.05
  data.frame(
    design = deparse1(calibration_grid[[number]]), result = names(results),
    kind = ifelse(vapply(results, is.logical, NA), "interval", "test"),
    rate = vapply(results, function(column) mean(errs(column), na.rm = TRUE), 0),
    unanswered = 1 - colSums(!is.na(results)) / runs, row.names = NULL
  )
}
