# Sums a table of fitted or observed counts onto some variables.
sum_onto <- function(table, variables) c(apply(table, variables, sum))

fit_by_loglin <- function(table, generators) {
  positions <- lapply(generators, match, names(dimnames(table)))
  loglin(table, positions, fit = TRUE, eps = 1e-10, iter = 2000, print = FALSE)$fit
}

subsets_of <- function(names) {
  unlist(lapply(seq_along(names), combn, x = names, simplify = FALSE), recursive = FALSE)
}

# Charig et al. (1986), British Medical Journal 292, 879-882.
kidney_stones <- function() {
  levels <- list(
    outcome = c("success", "failure"), treatment = c("open", "PCNL"), size = c("small", "large")
  )
  as.table(array(c(81, 6, 234, 36, 192, 71, 55, 25), c(2, 2, 2), levels))
}

long_names <- function(count) paste0("household_income_before_tax_wave_", seq_len(count))

chain_of <- function(names) unname(Map(c, names[-length(names)], names[-1]))

# Draws on a device that keeps nothing, and checks that the drawing leaves its settings alone.
drawn <- function(code, width = 7, height = 7) {
  grDevices::pdf(NULL, width, height)
  on.exit(grDevices::dev.off())
  before <- graphics::par(no.readonly = TRUE)
  testthat::expect_silent(result <- code)
  testthat::expect_equal(graphics::par(no.readonly = TRUE), before)
  result
}

expect_no_overlap <- function(boxes, width = 7, height = 7) {
  apart <- function(centres, sizes) {
    abs(outer(centres, centres, "-")) >= outer(sizes, sizes, "+") / 2
  }
  clear <- apart(boxes$x, boxes$width) | apart(boxes$y, boxes$height)
  testthat::expect_true(all(clear[upper.tri(clear)]))
  testthat::expect_true(all(abs(boxes$x - width / 2) + boxes$width / 2 <= width / 2 + 1e-9))
  testthat::expect_true(all(abs(boxes$y - height / 2) + boxes$height / 2 <= height / 2 + 1e-9))
}

printed <- function(x, ...) gsub("\\s+", " ", paste(capture.output(print(x, ...)), collapse = " "))

in_c_locale <- function(code) {
  before <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", before))
  Sys.setlocale("LC_CTYPE", "C")
  code
}
