survey_data <- function(name, set = "api") {
  testthat::skip_if_not_installed("survey")
  found <- new.env()
  utils::data(list = set, package = "survey", envir = found)
  found[[name]]
}

# One design of each kind, on the Californian schools.
school_designs <- function() {
  stratified <- survey::svydesign(
    ~1,
    strata = ~stype, weights = ~pw, fpc = ~fpc, data = survey_data("apistrat")
  )
  clustered <- survey::svydesign(~dnum, weights = ~pw, fpc = ~fpc, data = survey_data("apiclus1"))
  types <- data.frame(stype = c("E", "H", "M"), Freq = c(4421, 755, 1018))
  set.seed(1)
  list(
    stratified = stratified, clustered = clustered,
    two_stage = survey::svydesign(
      ~ dnum + snum,
      fpc = ~ fpc1 + fpc2, data = survey_data("apiclus2")
    ),
    post_stratified = survey::postStratify(clustered, ~stype, types),
    calibrated = survey::calibrate(clustered, ~ stype + api99, c(6194, 755, 1018, 3914069)),
    domain = stratified[stratified$variables$api99 > 550, ],
    jackknife = survey::as.svrepdesign(clustered),
    bootstrap = survey::as.svrepdesign(stratified, "bootstrap", replicates = 40, mse = TRUE)
  )
}

health_design <- function() {
  people <- survey_data("nhanes", "nhanes")
  codes <- c("race", "HI_CHOL", "RIAGENDR")
  people[codes] <- lapply(people[codes], factor)
  survey::svydesign(~SDMVPSU, strata = ~SDMVSTRA, weights = ~WTMEC2YR, nest = TRUE, data = people)
}

# A column for each estimate: the derivative of `estimate(weights)` by the weight of each row.
numerical_influence <- function(estimate, weights, step = 1e-3) {
  of_row <- function(row) {
    moved <- function(by) estimate(replace(weights, row, weights[row] * (1 + by)))
    (moved(step) - moved(-step)) / (2 * step * weights[row])
  }
  do.call(rbind, lapply(seq_along(weights), of_row))
}

standard_errors <- function(fit, ...) sqrt(diag(vcov(fit, ...)))
