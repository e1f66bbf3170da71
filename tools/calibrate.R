# Do the tests hold their level, and do the intervals cover? This runs the seeded grid of
# tests/testthat/helper-calibration.R, or the designs that match a pattern, and fails if a rate is
# out of bounds.
library(closedform)
options(closedform.threads = 1, width = 200)
source("tests/testthat/helper-calibration-sampling.R")
source("tests/testthat/helper-calibration.R")
runs <- 2000

numbers <- grep(c(commandArgs(TRUE), "")[1L], vapply(calibration_grid, deparse1, ""))
report <- function(number) {
  rates <- calibrate(number, runs) # nolint: object_usage_linter.
  message(rates$design[1L], ": ", toString(sprintf("%s %.1f%%", rates$result, 100 * rates$rate)))
  rates
}
rates <- do.call(rbind, parallel::mclapply(numbers, report, mc.preschedule = FALSE))
print(rates[order(rates$kind, rates$rate), ], digits = 3, row.names = FALSE)

most <- ifelse(rates$kind == "test", 0.065, 0.07)
least <- ifelse(rates$design %in% discrete_designs, 0, 0.03)
stopifnot(rates$rate >= least, rates$rate <= most, rates$unanswered < 0.02)
