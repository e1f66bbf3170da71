# The margins of a table whose cells are too many to fetch.

# Up to this many rows, grouping by all the variables is quick however sparse the table is.
few_rows <- 1e6

# NULL if incomplete rows are to be used, which margins cannot describe. `sizes` are the numbers of
# levels as far as they are known. A caller that asks for the total deals with such rows itself.
database_margins <- function(source, sizes, named, na.action, sets) {
  variables <- names(sizes)
  rows <- count_rows(source, limit = few_rows + 1)
  bundles <- bundle_sets(c(sets, as.list(variables)), sizes, rows / 128)
  groups <- count_bundles(source, bundles, variables)
  tables <- encode_groups(source, groups, variables, named)
  levels <- do.call(c, lapply(tables, `[[`, "levels"))[variables]
  data <- list(variables = variables, levels = levels)
  if (!all(lengths(sets) > 0L)) {
    return(c(data, list(margins = margins_among(tables, sets, variables))))
  }
  values <- cleaned_sql(source, groups, tables, variables)
  complete <- NULL
  if (any(vapply(tables, function(table) anyNA(table$columns, recursive = TRUE), NA))) {
    complete <- sql_complete(values)
    kinds <- query_groups(source, sql_completeness(values), group_budget(1, 1, "", ""))
    incomplete <- sum(kinds$weights[kinds$keys[[1L]] == 1])
    if (incomplete > 0) {
      if (!omits_incomplete(na.action)) {
        # A function that refuses missing values does so before any cells are counted.
        lapply(tables[!is.null(na.action)], function(table) omitted_rows(table$columns, na.action))
        return(NULL)
      }
      if (!any(kinds$keys[[1L]] == 0)) {
        check_complete_cases(0, variables)
      }
      data$omitted <- incomplete
      kept <- count_bundles(source, bundles, variables, complete)
      tables <- encode_groups(source, c(kept, groups), variables, variables)[seq_along(kept)]
    }
  }
  data$margins <- margins_among(tables, sets, variables)
  total <- sum(data$margins[[1L]]$cells)
  if (total > 0 && (rows <= few_rows || prod(lengths(levels)) <= total)) {
    data$saturated <- saturated_in_database(source, values, complete, total)
  }
  data
}

# Unites sets while their table has at most `most` cells, as an engine's work grows with the number
# of sets far more than with their size.
bundle_sets <- function(sets, sizes, most) {
  sets <- maximal_sets(sets[lengths(sets) > 0L], names(sizes))
  logs <- log(unname(sizes))
  sets <- position_sets(sets, names(sizes))
  owner <- rep(seq_along(sets), lengths(sets))
  members <- unlist(sets)
  left <- rep(TRUE, length(sets))
  bundles <- list()
  while (any(left)) {
    bundle <- sets[[which(left)[1L]]]
    repeat {
      growth <- rowsum(logs[members] * !members %in% bundle, owner)[, 1L]
      left <- left & growth > 0
      best <- which(left)[which.min(growth[left])]
      if (!length(best) || sum(logs[bundle]) + growth[best] > log(most)) break
      bundle <- union(bundle, sets[[best]])
    }
    bundles <- c(bundles, list(names(sizes)[sort(bundle)]))
  }
  maximal_sets(bundles, names(sizes))
}

# The groups of each bundle. One scan serves as many as the engine allows: Spark groups by at most
# 64 columns at once.
count_bundles <- function(source, bundles, variables, where = NULL) {
  ranges <- digit_ranges(source, variables)
  # A few packed keys are counted fastest one at a time, if that reads few columns twice.
  singly <- length(bundles) %in% 2:8 && all(variables %in% rownames(ranges)) &&
    sum(lengths(bundles)) <= 1.5 * length(variables) && is_stored_by_column(source)
  most <- if (singly || !source$dialect$grouping_sets) 1L else 64L
  scans <- list(bundles[1L])
  for (bundle in bundles[-1L]) {
    shared <- c(scans[[length(scans)]], list(bundle))
    fits <- length(shared) <= most && length(unique(unlist(shared))) <= 64L
    scans[[length(scans) + !fits]] <- if (fits) shared else list(bundle)
  }
  scan <- function(bundles) {
    width <- length(unique(unlist(bundles))) + 1
    budget <- group_budget(
      width, width * length(variables) / sum(lengths(bundles)), "cells in the model's margins",
      "Use smaller generators"
    )
    query_cells(source, bundles, budget, where, ranges)
  }
  groups <- do.call(c, lapply(scans, scan))
  check_unchanged(length(unique(vapply(groups, function(table) sum(table$rows), 0))) == 1L)
  groups
}

# The margin of each set, from the first table that holds it. A table's variables are in order.
margins_among <- function(tables, sets, variables) {
  lapply(sets, function(set) {
    table <- Find(function(table) all(set %in% table$variables), tables)
    own <- list(sort(match(set, table$variables)))
    list(
      variables = sort(match(set, variables)),
      cells = rust(wrap__count_margins, table, own, variables = table$variables)[[1L]]
    )
  })
}

# The SQL of each variable, in which the values that R reads as one level, or as missing, are so.
cleaned_sql <- function(source, groups, tables, variables) {
  cleaned <- function(name) {
    i <- Position(function(table) name %in% table$variables, tables)
    raw <- groups[[i]]$keys[[name]]
    codes <- tables[[i]]$columns[[name]]
    if (!holds_text(source, name)) {
      return(if (anyNA(codes)) sql_values(source, name) else sql_column(source, name))
    }
    raw <- as.character(raw)
    clean <- replace(raw[match(codes, codes)], is.na(codes), NA)
    changed <- which(!duplicated(raw) & !is.na(raw) & (is.na(clean) | clean != raw))
    if (!length(changed)) {
      return(sql_column(source, name))
    }
    text <- sql_text(source, name)
    quote <- source$dialect$quote
    to <- vapply(clean[changed], function(label) if (is.na(label)) "NULL" else quote(label), "")
    cases <- sql_list(paste("WHEN", quote(raw[changed]), "THEN", to), " ")
    paste("CASE", text, cases, "ELSE", text, "END")
  }
  vapply(variables, cleaned, "", USE.NAMES = FALSE)
}

# The log-likelihood of the saturated model, summed over the cells by the engine.
saturated_in_database <- function(source, values, where, total) {
  values <- numbered(values, "k")
  count <- sql_double(source, if (is.null(source$weight)) "COUNT(*)" else "SUM(w)")
  cells <- paste(
    "(SELECT", count, "AS n FROM", sql_rows(source, c(values, w = source$weight), where),
    "GROUP BY", sql_list(names(values)), ") g WHERE n > 0"
  )
  if (source$dialect$typed) {
    return(
      query_numbers(source, sprintf("SUM(n * LN(n / %s))", sql_constant(source, total)), cells)
    )
  }
  # SQLite may lack logarithms, so it tells how many cells have each count.
  counts <- run_query(source, paste("SELECT n, 1.0 * COUNT(*) AS cells FROM", cells, "GROUP BY n"))
  sum(counts$cells * counts$n * log(counts$n / total))
}

# Stops unless `data` can give the margin of each of `sets`.
require_margins <- function(data, sets) {
  known <- lapply(data[["margins"]], function(margin) data$variables[margin$variables])
  is_unknown <- function(set) !any(vapply(known, function(margin) all(set %in% margin), NA))
  lacking <- if (length(known)) Find(is_unknown, sets)
  if (length(lacking)) {
    bad_input(
      "The fit holds only its own model's margins, and not that of ", format_names(lacking),
      ". Fit the larger model to the lazy table, or `collect()` the data and fit them again.",
      variables = lacking
    )
  }
}
