trial_rows <- function() {
  set.seed(1)
  rows <- data.frame(
    arm = sample(c("low", "high", "none", " low"), 300, TRUE), site = sample(3, 300, TRUE),
    age = runif(300, 20, 70), y1 = rnorm(300), Freq = sample(0:3, 300, TRUE)
  )
  rows$y2 <- replace(rows$y1 + rows$age / 20 + rnorm(300), 1:60, NA)
  rows[61:63, c("age", "y1", "y2")] <- NA
  rows[64:66, c("arm", "y1", "y2")] <- NA
  rows
}

test_that("factors, measurements and their interactions are covariates", {
  rows <- trial_rows()
  table <- lazy_table(rows)
  for (covariates in list(
    ~ arm + age + site, ~ arm * age + factor(site), ~ arm + I(age^2) + age:site + I(site / 2),
    ~ arm:age + pmin(site, 2) + I(site > 1):age
  )) {
    both <- on_both(table, function(data) mvn_mle(data, covariates, Freq))
    expect_both(
      both, coef, vcov, logLik, function(fit) fit$mean, function(fit) predict(fit, rows[1:5, ])
    )
  }
  few <- dplyr::select(table, "arm", "y1", "y2")
  expect_both(on_both(few, function(data) lci_fit(data, covariates = ~arm)), coef, logLik)
})

test_that("a covariate's offset costs no accuracy", {
  table <- lazy_table(transform(trial_rows(), age = age + 1e9, arm = NULL, site = NULL))
  both <- list(lazy = mvn_mle(table, ~age, Freq), rows = mvn_mle(dplyr::collect(table), ~age, Freq))
  expect_both(both, logLik, function(fit) fit$cov, function(fit) fit$coefficients["age", ])
})

test_that("covariates that are missing, or depend on other rows, are refused", {
  rows <- trial_rows()[c("site", "age", "y1", "y2")]
  table <- lazy_table(rows)
  for (covariates in list(~ age + scale(site), ~ age + poly(site, 2),
    ~ age + I(site > median(site)))) {
    expect_error(mvn_mle(table, covariates), "other rows", class = "closedform_bad_input")
  }
  rows$age[1:2] <- NA
  expect_error(mvn_mle(lazy_table(rows), ~ age + site), "`age` is missing in 2 rows")
})

test_that("covariates take settings from the workspace, and compute with their own values", {
  rows <- trial_rows()[c("site", "age", "y1", "y2")]
  table <- lazy_table(transform(rows, site = as.character(site^2)))
  centre <- 40
  chosen <- c("1", "4")
  for (covariates in list(~ I(age - centre) + as.numeric(site), ~ age + I(site %in% chosen))) {
    expect_both(on_both(table, function(data) mvn_mle(data, covariates)), coef, logLik)
  }
})
