# The queries that are sent to a database. Each one is a SELECT of aggregates, or asks for a plan.

# The rows from which a query is planned. No result depends on their being typical.
pilot_rows <- 10000L

# Statistics of this many values are always fetched, and of this many never.
few_statistics <- 1e5
most_statistics <- 5e7

run_query <- function(source, sql) {
  fetch <- function(sql) {
    # RPostgreSQL's `dbGetQuery()` turns an error into a warning.
    result <- source$dialect$send(sql)
    on.exit(DBI::dbClearResult(result))
    DBI::dbFetch(result, n = -1)
  }
  tryCatch(fetch(sql), error = function(error) {
    said <- strtrim(trimws(conditionMessage(error)), 400L)
    if (inherits(try(source$dialect$ping(fetch), silent = TRUE), "try-error")) {
      abort(
        "connection_lost", "The connection to the database is closed or lost. Connect again, and ",
        "make the table anew with `tbl()`. The driver said: ", said
      )
    }
    abort(
      "query_failed", "The database could not compute the statistics. Check that the table can ",
      "be read, as with `collect(head(data))`. The database said: ", said
    )
  })
}

# Whether another scan costs only the reading of its columns, and no join or parsing of text.
is_stored_by_column <- function(source) {
  plan <- if (!is.null(source$dialect$explain)) {
    sql <- paste(source$dialect$explain, "SELECT * FROM", source$from)
    tryCatch(run_query(source, sql)[[2L]], closedform_query_failed = function(error) NULL)
  }
  steps <- unlist(regmatches(plan, gregexpr('(?<="name": ")\\w+', plan, perl = TRUE)))
  cheap <- c("PROJECTION", "FILTER", "SEQ_SCAN", "READ_PARQUET", "PARQUET_SCAN")
  length(steps) > 0L && all(steps %in% cheap)
}

# A subquery of named `expressions` in the table's columns.
sql_rows <- function(source, expressions, where = NULL, limit = NULL) {
  paste0(
    "(SELECT ", sql_aliases(expressions), " FROM ", source$from,
    if (length(where)) paste(" WHERE", sql_join(where, "AND")),
    if (is.null(limit)) source$dialect$fence else sprintf(" LIMIT %.0f", limit), ") r"
  )
}

query_numbers <- function(source, aggregates, from) {
  aggregates <- numbered(sql_double(source, aggregates), "a")
  found <- run_query(source, paste("SELECT", sql_aliases(aggregates), "FROM", from))
  vapply(found, as.double, 0, USE.NAMES = FALSE)
}

# A data frame with a row for each expression, and a column for each aggregate of `#`.
profile_columns <- function(source, expressions, aggregates, where = NULL, limit = NULL) {
  profile <- function(batch) {
    batch <- numbered(batch, "x")
    wanted <- unlist(lapply(names(batch), sql_about, aggregates))
    query_numbers(source, wanted, sql_rows(source, batch, where, limit))
  }
  batches <- in_batches(expressions, source$dialect$width %/% length(aggregates))
  found <- matrix(
    as.double(unlist(lapply(batches, profile))), ncol = length(aggregates), byrow = TRUE
  )
  `names<-`(as.data.frame(found), names(aggregates))
}

count_rows <- function(source, where = NULL, limit = NULL) {
  query_numbers(source, "COUNT(*)", sql_rows(source, c(x = "1"), where, limit))
}

# The numbers of distinct `keys` and of rows, and the rows of the smallest and the largest group.
count_groups <- function(source, keys, where = NULL, limit = NULL) {
  keys <- numbered(keys, "k")
  groups <- paste(
    "(SELECT COUNT(*) AS n FROM", sql_rows(source, keys, where, limit), "GROUP BY",
    sql_list(names(keys)), ") g"
  )
  aggregates <- c("COUNT(*)", sprintf("COALESCE(%s(n), 0)", c("SUM", "MIN", "MAX")))
  found <- query_numbers(source, aggregates, groups)
  `names<-`(as.list(found), c("groups", "rows", "least", "most"))
}

# What decides whether groups are worth fetching: the values in a group, and in a row of the data.
group_budget <- function(per_group, per_row, what, remedy) {
  most <- max(1, most_statistics %/% per_group)
  list(
    most = most, free = min(most, few_statistics %/% per_group), share = per_row / per_group / 2,
    per_group = per_group, what = what, remedy = remedy
  )
}

check_budget <- function(budget, groups, rows) {
  if (groups > budget$most) {
    abort(
      "too_large", "The table has more than ", format_count(budget$most), " ", budget$what,
      ", whose statistics would pass the limit of ", format_count(most_statistics), " values, so ",
      "they were not fetched. ", budget$remedy, ", or `collect()` a sample of the rows."
    )
  }
  if (groups > max(budget$free, budget$share * rows)) {
    abort(
      "too_large", "The table has ", format_count(groups), " ", budget$what, ", whose statistics ",
      "would be about as large as the data or larger, so they were not fetched. ", budget$remedy,
      ", or bring the rows into R with `collect()`."
    )
  }
}

# One scan. For each distinct value of `keys`, in their order: the `keys`, the `rows`, their
# `weights`, and a matrix of `sums`, which are aggregates of the named `values` and of `w`. With
# `sets` of keys, none inside another, there are groups for each, and `set` tells them apart.
# Rows that meet the condition `apart` are one group with their greatest keys, in a scan of its own.
query_groups <- function(source, keys, budget, values = NULL, sums = NULL, where = NULL,
                         sets = NULL, apart = NULL) {
  keys <- numbered(keys, "k")
  weighted <- !is.null(source$weight)
  totals <- c(n = "COUNT(*)", numbered(as.character(sums), "s"), if (weighted) {
    c(
      weight = "SUM(w)", faults = sprintf("SUM(CASE WHEN %s THEN 0 ELSE 1 END)", sql_is_weight("w"))
    )
  })
  selected <- `names<-`(c(names(keys), sql_double(source, totals)), c(names(keys), names(totals)))
  by <- sql_list(names(keys))
  if (length(sets) > 1L) {
    members <- lapply(sets, function(set) names(keys)[set])
    grouped <- vapply(members, function(set) sql_join(sprintf("GROUPING(%s) = 0", set), "AND"), "")
    selected["part"] <- paste(
      "CASE", sql_list(paste("WHEN", grouped, "THEN", seq_along(sets)), " "), "END"
    )
    by <- paste0("GROUPING SETS (", sql_list(sprintf("(%s)", vapply(members, sql_list, ""))), ")")
  }
  select <- function(selected, among) {
    rows <- sql_rows(source, c(keys, values, w = source$weight), c(where, among))
    paste("SELECT", sql_aliases(selected), "FROM", rows)
  }
  groups <- paste(select(selected, sprintf("NOT %s", apart)), "GROUP BY", by)
  if (!is.null(apart)) {
    selected[names(keys)] <- sprintf("MAX(%s)", names(keys))
    groups <- paste(groups, "UNION ALL", select(selected, apart), "HAVING COUNT(*) > 0")
  }
  found <- fetch_within(source, groups, budget)
  if (weighted && any(found$faults > 0)) {
    check_database_weights(source)
  }
  found <- found[do.call(order, c(unname(found[names(keys)]), method = "radix")), , drop = FALSE]
  weights <- as.double(found[[if (weighted) "weight" else "n"]])
  list(
    keys = unname(as.list(found[names(keys)])), rows = as.double(found[["n"]]),
    weights = replace(weights, is.na(weights), 0), set = found[["part"]] %||% rep(1L, nrow(found)),
    sums = matrix(
      as.double(unlist(found[sprintf("s%d", seq_along(sums))], FALSE, FALSE)), nrow(found)
    )
  )
}

# The engine counts the groups in the same scan, and sends only one if they are over the budget.
fetch_within <- function(source, groups, budget) {
  counted <- paste(
    "SELECT g.*,", sql_double(source, "COUNT(*) OVER ()"), "AS all_groups,",
    "SUM(n) OVER () AS all_rows, ROW_NUMBER() OVER (ORDER BY n) AS place",
    "FROM (", groups, sprintf("LIMIT %.0f", budget$most + 1), ") g"
  )
  found <- run_query(source, paste(
    "SELECT * FROM (", counted, ") s WHERE place = 1 OR",
    sprintf("all_groups <= %.0f OR all_groups <= %.0f AND", budget$free, budget$most),
    "all_groups <= all_rows *", sql_constant(source, budget$share)
  ))
  if (!nrow(found)) {
    bad_input("The data have no rows", if (!is.null(source$weight)) " with a positive weight", ".")
  }
  # If the engine held groups back, the check must fail however the two round.
  held_back <- nrow(found) < found$all_groups[1L]
  check_budget(budget, found$all_groups[1L], if (held_back) 0 else Inf)
  found
}

# As `query_groups()`, for any number of `sums`, in as many scans as the engine's width needs.
query_sums <- function(source, keys, budget, values, sums, where, apart = NULL) {
  # An engine holds all the sums of every group, so where the groups look many they are counted.
  if (count_groups(source, keys, where, pilot_rows)$groups > pilot_rows / 20) {
    size <- count_groups(source, keys, where)
    check_budget(budget, size$groups, size$rows)
  }
  scan <- function(batch) {
    used <- names(values) %in% unlist(strsplit(batch, "\\W+"))
    query_groups(source, keys, budget, values[used], batch, where, apart = apart)
  }
  batches <- in_batches(sums, source$dialect$width)
  if (length(batches) == 1L) {
    return(scan(sums))
  }
  check_unchanged(!source$is_random)
  # Each scan repeats the first sums, by which other rows would give themselves away.
  scans <- lapply(batches, function(batch) scan(c(sums[1:3], batch)))
  groups <- scans[[1L]]
  first <- replace(groups$sums[, 1:3], is.na(groups$sums[, 1:3]), 0)
  alike <- function(scan) {
    identical(scan[c("keys", "rows")], groups[c("keys", "rows")]) &&
      all(abs(scan$sums[, 1:3] - first) <= 1e-6 * max(abs(first)), na.rm = TRUE)
  }
  check_unchanged(all(vapply(scans, alike, NA)))
  groups$sums <- do.call(cbind, lapply(scans, function(scan) scan$sums[, -(1:3), drop = FALSE]))
  groups
}

check_unchanged <- function(unchanged) {
  if (!unchanged) {
    abort(
      "query_failed", "This fit takes several scans, and the table changed between them or is ",
      "drawn at random. Store it first with `compute()`, or fit it inside a transaction."
    )
  }
}
