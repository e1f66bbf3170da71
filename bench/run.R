# Runs every benchmark, or those named on the command line, as in `make bench ROWS="1 4"`.
library(closedform)
source("bench/data.R")
source("bench/measure.R")

rows <- list()
for (file in list.files("bench/rows", full.names = TRUE)) {
  source(file)
}
chosen <- commandArgs(trailingOnly = TRUE)
# These need another R or another allocator, or take long.
apart <- c("8", "20", "21", "memory", "memory-search", "tenfold", "sweep")
if (!length(chosen)) {
  chosen <- setdiff(names(rows)[order(suppressWarnings(as.integer(names(rows))))], apart)
}
cat(R.version.string, "with", basename(extSoftVersion()[["BLAS"]]), "\n")
for (name in chosen) {
  set.seed(1)
  rows[[name]]()
}
