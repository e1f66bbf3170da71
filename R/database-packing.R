# Columns of small integers as the digits of one key, by which an engine groups far faster.

# The `least` and `greatest` of each column of integers among the first rows. One that has a single
# value there is left out, as the table is probably sorted by it.
digit_ranges <- function(source, variables) {
  plain <- vapply(source$types[variables], function(x) is.numeric(x) && !is.object(x), NA)
  if (is.null(source$dialect$is_integer) || !any(plain)) {
    return(NULL)
  }
  aggregates <- c(
    least = "MIN(#)", greatest = "MAX(#)",
    whole = sprintf("MIN(CASE WHEN # IS NULL OR %s THEN 1 ELSE 0 END)", source$dialect$is_integer)
  )
  columns <- sql_stored(source, variables[plain])
  found <- profile_columns(source, columns, aggregates, limit = pilot_rows)
  rownames(found) <- variables[plain]
  small <- pmax(-found$least, found$greatest) < 2^key_bits
  found[which(found$whole == 1 & found$least < found$greatest & small), ]
}

# The `sql` of the keys that stand for some columns, and a function to `read` the columns from
# them. It gives NULL if a row was outside the `ranges`.
packed_keys <- function(names, source, ranges) {
  ranges <- ranges[intersect(names, rownames(ranges)), ]
  # The last digit of each column stands for NULL.
  bases <- ranges$greatest - ranges$least + 2
  digits <- which(cumprod(bases) <= 2^key_bits)
  if (length(digits) < 2L) {
    return(list(sql = sql_column(source, names), read = function(keys) `names<-`(keys, names)))
  }
  ranges <- ranges[digits, ]
  bases <- bases[digits]
  places <- cumprod(bases) / bases
  packed <- rownames(ranges)
  others <- setdiff(names, packed)
  columns <- sql_stored(source, packed)
  # DuckDB drops this test where a file's own statistics settle it.
  within <- sprintf(
    "(%1$s BETWEEN %2$.0f AND %3$.0f AND %4$s OR %1$s IS NULL)", columns, ranges$least,
    ranges$greatest, vapply(columns, sql_about, "", template = source$dialect$is_integer)
  )
  terms <- sprintf(
    "COALESCE(CAST(%s AS INTEGER) - (%.0f), %.0f) * %.0f", columns, ranges$least, bases - 1, places
  )
  read <- function(keys) {
    unpack <- function(least, base, place) {
      digit <- keys[[1L]] %/% place %% base
      as.integer(replace(digit + least, digit == base - 1, NA))
    }
    if (!anyNA(keys[[1L]])) {
      `names<-`(c(Map(unpack, ranges$least, bases, places), keys[-1L]), c(packed, others))[names]
    }
  }
  key <- sprintf("CASE WHEN %s THEN %s END", sql_join(within, "AND"), sql_join(terms, "+"))
  list(sql = c(key, sql_column(source, others)), read = read)
}

# One scan, for the groups of each of `bundles`, whose `keys` are named columns. If the first rows
# misled about the ranges, the scan is repeated without them.
query_cells <- function(source, bundles, budget, where = NULL,
                        ranges = digit_ranges(source, unique(unlist(bundles)))) {
  keys <- lapply(bundles, packed_keys, source, ranges)
  sql <- unique(unlist(lapply(keys, `[[`, "sql")))
  sets <- lapply(keys, function(own) match(own$sql, sql))
  found <- query_groups(source, sql, budget, where = where, sets = sets)
  tables <- lapply(seq_along(sets), function(i) {
    own <- found$set == i
    columns <- keys[[i]]$read(lapply(found$keys[sets[[i]]], `[`, own))
    list(keys = columns, rows = found$rows[own], weights = found$weights[own])
  })
  out_of_range <- any(vapply(tables, function(table) is.null(table$keys), NA))
  if (out_of_range) query_cells(source, bundles, budget, where, ranges = NULL) else tables
}
