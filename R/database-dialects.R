# What differs between the engines, and the pieces of SQL that depend on it.

# `width` is the most aggregates in one query, which leaves room for its keys. `no_number` is the
# value besides NULL that stands for a missing number. `fence` keeps an engine from copying a
# subquery's expressions into each aggregate that uses them. `is_integer` tests the type of `#`,
# where integers are packed into one key. `explain` asks for a plan, where more scans may be faster.
# `logarithm` names the natural one, and `ping` fails only if the connection is lost.
database_dialect <- function(connection) {
  standard <- list(
    double = "DOUBLE", text = "VARCHAR", width = 1500L, no_number = "CAST('NaN' AS DOUBLE)",
    bytewise = " COLLATE \"C\"", logarithm = function(source) "LN",
    ping = function(fetch) fetch("SELECT 1"),
    fence = "", grouping_sets = TRUE, typed = TRUE, trim = "TRIM(BOTH %2$s FROM %1$s)",
    quote = function(text) as.character(DBI::dbQuoteString(connection, text)),
    quote_name = function(name) DBI::dbQuoteIdentifier(connection, name),
    send = function(sql) DBI::dbSendQuery(connection, sql)
  )
  own <- if (inherits(connection, "duckdb_connection")) {
    list(width = 4000L, explain = "EXPLAIN (FORMAT JSON)", is_integer = "TYPEOF(#) LIKE '%INT%'")
  } else if (inherits(connection, c("PqConnection", "PostgreSQLConnection"))) {
    list(
      double = "FLOAT8", no_number = "CAST('NaN' AS FLOAT8)", fence = " OFFSET 0",
      # A transaction that has failed takes no query but an empty one.
      ping = function(fetch) DBI::dbClearResult(standard$send(";"))
    )
  } else if (inherits(connection, "spark_connection")) {
    list(
      text = "STRING", bytewise = "", width = 1000L, quote = quote_as_bytes,
      quote_name = function(name) {
        check_spark_name(name)
        standard$quote_name(name)
      },
      # sparklyr would read the quotes and question marks inside names.
      send = function(sql) DBI::dbSendQuery(connection, "?", DBI::SQL(sql))
    )
  } else if (inherits(connection, "SQLiteConnection")) {
    list(
      bytewise = " COLLATE BINARY",
      logarithm = function(source) sqlite_logarithm(source, connection),
      fence = " LIMIT -1 OFFSET 0", grouping_sets = FALSE, typed = FALSE,
      trim = "TRIM(%1$s, %2$s)", is_integer = "TYPEOF(#) = 'integer'"
    )
  } else {
    bad_input(
      "A lazy table must be in DuckDB, PostgreSQL, Spark or SQLite, but its connection is ",
      describe_class(connection), ". Bring the rows into R with `collect()`."
    )
  }
  utils::modifyList(standard, own)
}

# An SQLite that was built without mathematical functions gets them from its driver.
sqlite_logarithm <- function(source, connection) {
  has <- function(name) {
    sql <- sprintf("SELECT %s(1)", name)
    !is.null(tryCatch(run_query(source, sql), closedform_query_failed = function(error) NULL))
  }
  if (has("LN")) {
    return("LN")
  }
  if (!has("LOG")) {
    RSQLite::initExtension(connection)
  }
  "LOG"
}

# sparklyr leaves some names with a backtick unquoted, and refuses the rest.
check_spark_name <- function(name) {
  if (grepl("`", name, fixed = TRUE)) {
    bad_column(name, "has a backtick in its name, which sparklyr cannot quote. Rename it.")
  }
}

# Spark reads backslashes and `${}` inside quotes, and does not read a doubled quote.
quote_as_bytes <- function(text) {
  hex <- vapply(enc2utf8(text), function(one) paste(charToRaw(one), collapse = ""), "")
  sprintf("CAST(UNHEX('%s') AS STRING)", hex)
}

sql_list <- function(parts, separator = ", ") paste(parts, collapse = separator)

# Puts `sql` in place of each `#`.
sql_about <- function(sql, template) {
  regmatches(template, gregexpr("#", template, fixed = TRUE)) <- sql
  template
}

sql_aliases <- function(expressions) sql_list(paste(expressions, "AS", names(expressions)))

numbered <- function(values, stem) `names<-`(values, sprintf("%s%d", stem, seq_along(values)))

# Arithmetic is all in doubles, so no integer overflows, and a 64-bit count reaches R as a number.
sql_double <- function(source, sql) sprintf("CAST(%s AS %s)", sql, source$dialect$double)

sql_constant <- function(source, x) sql_double(source, sprintf("%.17e", as.double(x)))

sql_stored <- function(source, names) {
  sprintf("t.%s", source[["aliases"]][names] %||% vapply(names, source$dialect$quote_name, ""))
}

# The columns, with values that are equal only if they are so in R. Text is compared by its bytes,
# whatever its collation, and SQLite may have blanks among numbers.
sql_column <- function(source, names) {
  columns <- sql_stored(source, names)
  text <- vapply(source$types[names], is.character, NA)
  columns[text] <- sql_text(source, names[text])
  loose <- holds_numbers(source, names) & !source$dialect$typed
  columns[loose] <- sprintf("NULLIF(%s, '')", columns[loose])
  columns
}

sql_number <- function(source, names) {
  number <- sql_double(source, sql_column(source, names))
  if (source$dialect$typed) sprintf("NULLIF(%s, %s)", number, source$dialect$no_number) else number
}

sql_text <- function(source, names) {
  dialect <- source$dialect
  sprintf("(CAST(%s AS %s)%s)", sql_stored(source, names), dialect$text, dialect$bytewise)
}

# The columns, with NULL for every value that is missing: NaN and blank text too.
sql_values <- function(source, names) {
  values <- sql_column(source, names)
  numbers <- holds_numbers(source, names)
  values[numbers] <- sql_number(source, names[numbers])
  text <- holds_text(source, names) & !source$literal
  if (any(text)) {
    wide <- c(0x85, 0xa0, 0x1680, 0x180e, 0x2000:0x200a, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000)
    spaces <- source$dialect$quote(intToUtf8(c(9:13, 32L, if (l10n_info()[["UTF-8"]]) wide)))
    trimmed <- sprintf(source$dialect$trim, sql_text(source, names[text]), spaces)
    values[text] <- sprintf("NULLIF(%s, '')", trimmed)
  }
  values
}

# In halves, as engines limit the depth of an expression.
sql_join <- function(parts, operator) {
  if (length(parts) <= 16L) {
    return(paste0("(", sql_list(parts, paste0(" ", operator, " ")), ")"))
  }
  halves <- split(parts, seq_along(parts) > length(parts) / 2)
  sql_join(vapply(halves, sql_join, "", operator), operator)
}

sql_complete <- function(values) sql_join(paste(values, "IS NOT NULL"), "AND")

sql_empty <- function(values) sql_join(paste(values, "IS NULL"), "AND")

# 0 for a complete row, 1 for an incomplete one, and 2 for one that observes nothing.
sql_completeness <- function(values) {
  sprintf("CASE WHEN %s THEN 0 WHEN %s THEN 2 ELSE 1 END", sql_complete(values), sql_empty(values))
}

# An integer key has at most this many bits, which every driver reads without loss.
key_bits <- 30L

sql_pattern <- function(values) {
  bit <- 2^((seq_along(values) - 1L) %% key_bits)
  flags <- sprintf("CASE WHEN %s IS NULL THEN %.0f ELSE 0 END", values, bit)
  unname(vapply(in_batches(flags, key_bits), sql_join, "", "+"))
}

# Whether each pattern observes each of `count` values, from the columns of `sql_pattern()`.
read_patterns <- function(keys, count) {
  observes <- function(j) as.double(keys[[j %/% key_bits + 1L]]) %/% 2^(j %% key_bits) %% 2
  matrix(unlist(lapply(seq_len(count) - 1L, observes)) == 0, ncol = count)
}

in_batches <- function(x, size) unname(split(x, (seq_along(x) - 1L) %/% size))
