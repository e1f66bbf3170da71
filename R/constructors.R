# Plain R objects, made without the checks of base R's own constructors, which take longer than a
# small fit does.

new_frame <- function(columns, rows = if (length(columns)) NROW(columns[[1L]]) else 0L) {
  attributes(columns) <- list(
    names = as.character(names(columns)), class = "data.frame", row.names = .set_row_names(rows)
  )
  columns
}

new_factor <- function(codes, levels, class = NULL) {
  `attributes<-`(codes, list(levels = levels, class = c(class, "factor")))
}

# A data frame of factors, from columns of codes.
factor_frame <- function(columns, levels, class = NULL) {
  for (j in seq_along(columns)) {
    columns[[j]] <- new_factor(columns[[j]], levels[[j]], class)
  }
  new_frame(`names<-`(columns, names(levels)))
}

new_table <- function(cells, levels) {
  `attributes<-`(cells, list(dim = lengths(levels, FALSE), dimnames = levels, class = "table"))
}

# Rust lays a table out by increasing variable. This gives its dimensions the order of `positions`.
arrange_table <- function(cells, positions, levels) {
  table <- new_table(cells, levels[sort(positions)])
  if (is.unsorted(positions)) aperm(table, rank(positions)) else table
}
