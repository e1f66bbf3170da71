# Fits of Parquet files in DuckDB, in turn with hand-written queries for the same statistics.
# `make bench-engines SIZE=1e7` sets the rows. The default needs about 8 GB of disk.
library(closedform)
rows <- as.double(c(commandArgs(TRUE), 1e8)[1L])
connection <- DBI::dbConnect(duckdb::duckdb(), config = list(threads = "2", memory_limit = "1GB"))
v <- paste0("v", 1:20)

parquet <- function(columns, from) {
  file <- DBI::dbQuoteString(connection, tempfile(fileext = ".parquet"))
  select <- toString(paste(columns, "AS", v))
  DBI::dbExecute(connection, sprintf("COPY (SELECT %s FROM %s) TO %s", select, from, file))
  DBI::dbExecute(connection, sprintf("CREATE OR REPLACE VIEW cases AS FROM read_parquet(%s)", file))
  dplyr::tbl(connection, "cases")
}

# The least time of each query and of the fit, whose result is returned.
compare <- function(label, fit, queries) {
  seconds <- function(code) system.time(code)[["elapsed"]]
  own <- theirs <- Inf
  for (round in seq_len(if (rows < 5e7) 2L else 1L)) {
    for (query in queries) theirs <- min(theirs, seconds(DBI::dbGetQuery(connection, query)))
    own <- min(own, seconds(result <- fit()))
  }
  peak <- as.double(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
  cat(sprintf(
    "%-13s %6.2f s, by hand %6.2f s, ratio %.2f (target 1.5), peak %.0f MB (target 2000)\n",
    label, own, theirs, own / theirs, peak / 1024
  ))
  stopifnot(nobs(result) == rows)
}

codes <- sprintf("CAST(hash(i * 20 + %d) %% 3 AS INTEGER)", 1:20)
cases <- parquet(codes, sprintf("range(%.0f) r(i)", rows))
cliques <- lapply(1:18, function(j) v[j + 0:2])
counts <- function(sets) {
  sets <- toString(sprintf("(%s)", vapply(sets, toString, "")))
  sprintf("SELECT %s, COUNT(*) FROM cases GROUP BY GROUPING SETS (%s)", toString(v), sets)
}
compare(
  "decomposable", function() decomposable_mle(cliques, cases),
  c(counts(cliques), counts(list(v[1:8], v[7:14], v[13:20])))
)

# Half the rows are complete, and the others stop after a uniform number of columns.
cases <- parquet(
  sprintf("CASE WHEN stop >= %d THEN CAST(shared + random() AS FLOAT) END", 1:20),
  sprintf("(SELECT 1 + hash(i) %% 38 AS stop, random() AS shared FROM range(%.0f) r(i))", rows)
)
pairs <- which(upper.tri(diag(20), diag = TRUE), arr.ind = TRUE)
moments <- sprintf(
  "SELECT pattern, COUNT(*), %s FROM (SELECT %s AS pattern, %s FROM cases) GROUP BY pattern",
  toString(sprintf("SUM(%s)", c(v, paste(v[pairs[, 1L]], "*", v[pairs[, 2L]])))),
  paste(sprintf("CAST(%s IS NULL AS INTEGER)", v), collapse = " + "),
  toString(sprintf("CAST(%1$s AS DOUBLE) - 1 AS %1$s", v))
)
compare("dropout", function() lci_fit(cases), moments)
DBI::dbDisconnect(connection, shutdown = TRUE)
