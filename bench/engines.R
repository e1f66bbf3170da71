# Fits of Parquet files in DuckDB, in turn with hand-written queries for the same statistics.
# `make bench-engines SIZE=1e7` sets the rows. The default needs about 7 GB of disk.
#
# The hand-written queries use what a fit cannot know: that the codes are 0, 1 and 2, that the
# pattern is monotone, and that no value is NaN.
library(closedform)
rows <- as.double(c(commandArgs(TRUE), 1e8)[1L])
connection <- DBI::dbConnect(duckdb::duckdb(), config = list(threads = "2", memory_limit = "1GB"))
v <- paste0("v", 1:20)

parquet <- function(columns, from) {
  file <- DBI::dbQuoteString(connection, file.path(tempdir(), "cases.parquet"))
  select <- toString(paste(columns, "AS", v))
  DBI::dbExecute(connection, sprintf("COPY (SELECT %s FROM %s) TO %s", select, from, file))
  DBI::dbExecute(connection, sprintf("CREATE OR REPLACE VIEW cases AS FROM read_parquet(%s)", file))
  dplyr::tbl(connection, "cases")
}

run <- function(sql) {
  send <- if (startsWith(sql, "SELECT")) DBI::dbGetQuery else DBI::dbExecute
  send(connection, sql)
}

# The least time, in some `rounds`, of the fit and of each of the ways `by_hand`, which are vectors
# of statements. `agree` checks the fit against the results of the first way.
compare <- function(label, fit, by_hand, agree, rounds) {
  seconds <- function(code) {
    time <- system.time(code)
    c(time[["elapsed"]], time[["user.self"]] + time[["sys.self"]])
  }
  own <- c(Inf, Inf)
  theirs <- vapply(by_hand, function(way) own, own)
  found <- list()
  for (round in seq_len(rounds)) {
    for (way in names(by_hand)) {
      theirs[, way] <- pmin(theirs[, way], seconds(found[[way]] <- lapply(by_hand[[way]], run)))
    }
    own <- pmin(own, seconds(result <- fit()))
  }
  times <- rbind(t(theirs), fit = own, "ratio (target 1.5)" = own / apply(theirs, 1L, min))
  colnames(times) <- c("Seconds", "Of CPU")
  cat(label, "\n")
  print(round(times, 2L))
  peak <- as.double(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
  cat(sprintf("Peak memory %.0f MB (target 2000)\n\n", peak / 1024))
  stopifnot(nobs(result) == rows, agree(result, found[[1L]]))
}

codes <- sprintf("CAST(hash(i * 20 + %d) %% 3 AS INTEGER)", 1:20)
cases <- parquet(codes, sprintf("range(%.0f) r(i)", rows))

# Runs of `size` columns that hold every three in a row, and such runs as numbers in base 3.
runs <- function(size) lapply(seq(1, 18, size - 2), function(j) v[j:min(20, j + size - 1)])
packed <- function(size) {
  vapply(runs(size), function(run) paste(run, "*", 3^(seq_along(run) - 1), collapse = " + "), "")
}
one_scan <- function(keys, sets, from = "cases") {
  sets <- toString(sprintf("(%s)", vapply(sets, toString, "")))
  sprintf("SELECT %s, COUNT(*) FROM %s GROUP BY GROUPING SETS (%s)", toString(keys), from, sets)
}
scan_each <- function(keys) sprintf("SELECT %s AS k, COUNT(*) AS n FROM cases GROUP BY k", keys)
k <- paste0("k", 1:3)
compare(
  "decomposable", function() decomposable_mle(runs(3), cases),
  list(
    "a scan for each 7 packed columns" = scan_each(packed(7)),
    "a scan for each 11, with a larger perfect hash" = c(
      "SET perfect_ht_threshold = 20", scan_each(packed(11)), "RESET perfect_ht_threshold"
    ),
    "one scan, by 8 packed columns" =
      one_scan(k, k, sprintf("(SELECT %s FROM cases)", toString(paste(packed(8), "AS", k)))),
    "one scan, by 8 columns" = one_scan(v, runs(8)),
    "one scan, by each clique" = one_scan(v, runs(3))
  ),
  function(fit, found) {
    clique <- rowsum(found[[1L]]$n, found[[1L]]$k %% 27)
    isTRUE(all.equal(c(probability(fit, v[1:3])), c(clique) / rows))
  },
  rounds = 3L
)

# Half the rows are complete, and the others stop after a uniform number of columns.
cases <- parquet(
  sprintf("CASE WHEN stop >= %d THEN CAST(shared + random() AS FLOAT) END", 1:20),
  sprintf("(SELECT 1 + hash(i) %% 38 AS stop, random() AS shared FROM range(%.0f) r(i))", rows)
)

# The moments of the rows that stop at columns `first` to `last`, with no products beyond them.
band <- function(first, last) {
  x <- v[seq_len(last)]
  pairs <- which(upper.tri(diag(last), diag = TRUE), arr.ind = TRUE)
  sums <- sprintf("SUM(%s)", c(x, paste(x[pairs[, 1L]], "*", x[pairs[, 2L]])))
  stop <- paste(sprintf("WHEN v%1$d IS NOT NULL THEN %1$d", last:first), collapse = " ")
  paste0(
    "SELECT COUNT(*), ", toString(sums), if (first < last) sprintf(", CASE %s END AS stop", stop),
    " FROM (SELECT ", toString(sprintf("CAST(%1$s AS DOUBLE) - 1 AS %1$s", x)),
    " FROM cases WHERE v", first, " IS NOT NULL",
    if (last < 20) sprintf(" AND v%d IS NULL", last + 1), ")", if (first < last) " GROUP BY stop"
  )
}
bands <- function(...) unlist(Map(band, c(1, c(...) + 1), c(..., 20)))
compare(
  "dropout", function() lci_fit(cases),
  list("three scans" = bands(11, 19), "four scans" = bands(8, 14, 19), "one scan" = bands()),
  function(fit, found) {
    total <- function(j) sum(unlist(lapply(found, `[[`, j)))
    isTRUE(all.equal(fit$mean[["v1"]], 1 + total(2L) / total(1L)))
  },
  rounds = 2L
)
DBI::dbDisconnect(connection, shutdown = TRUE)
