# Structural zeros become tables over as few variables as will do, with 1 where a cell is allowed.

# A list of data frames without NAs, each listing impossible combinations of its columns. A column
# holds labels, or else positions among the levels, with their number as the attribute `extent`.
zero_frames <- function(zeros, source, variables) {
  if (is.null(zeros)) {
    return(NULL)
  }
  if (is.data.frame(zeros)) {
    return(split_zero_frame(zeros, variables))
  }
  if (!is.array(zeros) || !is.logical(zeros) || anyNA(zeros)) {
    bad_input(
      "`structural_zeros` must be a logical array like the table, TRUE at the impossible cells ",
      "and with no NA, or a data frame of impossible combinations of levels."
    )
  }
  if (any(zeros)) zero_array_frame(zeros, zero_dimensions(zeros, source, variables), variables)
}

split_zero_frame <- function(zeros, variables) {
  # `as.data.frame(table)` leaves a column of counts.
  zeros <- as.list(zeros)[names(zeros) != "Freq" | names(zeros) %in% variables]
  match_names(names(zeros), variables, "the model, but `structural_zeros` has it")
  if (anyDuplicated(names(zeros)) || !all(vapply(zeros, is.atomic, NA))) {
    bad_input("`structural_zeros` must have one plain column for each of its variables.")
  }
  zeros <- new_frame(Map(value_levels, zeros, names(zeros)))
  given <- !is.na(zeros)
  if (any(rowSums(given) == 0)) {
    bad_input("A row of `structural_zeros` is all NA, which would make every cell impossible.")
  }
  alike <- split(seq_len(nrow(zeros)), do.call(paste, unname(as.data.frame(given))))
  lapply(unname(alike), function(rows) zeros[rows, given[rows[1L], ], drop = FALSE])
}

# The variable of each dimension.
zero_dimensions <- function(zeros, source, variables) {
  names <- names(dimnames(zeros))
  if (length(names) && all(nzchar(names)) && !anyDuplicated(names)) {
    match_names(names, source$variables, "the data, but `structural_zeros` has it")
    return(names)
  }
  for (names in list(source$variables, variables)) {
    if (length(names) == length(dim(zeros))) {
      return(names)
    }
  }
  bad_input(
    "`structural_zeros` has ", count_of(length(dim(zeros)), "dimension"), ", but the model has ",
    count_of(length(variables), "variable"), ". Name its dimensions with `dimnames()`."
  )
}

# A cell of a margin is impossible if all that it sums are. So a dimension can go if it is not in
# the model, or if nothing varies along it.
zero_array_frame <- function(zeros, names, variables) {
  extents <- dim(zeros)
  labels <- dimnames(zeros) %||% vector("list", length(extents))
  for (j in c(which(!names %in% variables), which(names %in% variables))) {
    shape <- c(prod(extents[seq_len(j - 1L)]), extents[j], prod(extents[-seq_len(j)]))
    count <- colSums(aperm(array(zeros, shape), c(2L, 1L, 3L)))
    if (!names[j] %in% variables || !all(zeros) && all(count == 0 | count == extents[j])) {
      zeros <- count == extents[j]
      extents[j] <- 1L
      names[j] <- NA
    }
  }
  cells <- arrayInd(which(zeros), extents)
  column <- function(j) labels[[j]][cells[, j]] %||% structure(cells[, j], extent = extents[j])
  kept <- which(!is.na(names))
  if (nrow(cells) && length(kept)) list(`names<-`(lapply(kept, column), names[kept]))
}

allowed_tables <- function(zeros, levels) {
  if (length(zeros)) lapply(zeros, allowed_table, levels)
}

allowed_table <- function(zeros, levels) {
  positions <- sort(match(names(zeros), names(levels)))
  levels <- levels[positions]
  check_limit(
    prod(lengths(levels)), 5e7, "The table of structural zeros is too large", "cells",
    "List them in a data frame, with NA for the variables that do not matter."
  )
  codes <- function(name) {
    column <- zeros[[name]]
    if (is.character(column)) {
      return(match_levels(column, levels[[name]], name))
    }
    if (attr(column, "extent") != length(levels[[name]])) {
      bad_input(
        "`structural_zeros` has ", count_of(attr(column, "extent"), "level"), " for ",
        format_names(name), ", but the data have ", length(levels[[name]]), ".",
        variables = name
      )
    }
    column
  }
  cells <- array(1, lengths(levels))
  cells[do.call(cbind, lapply(names(levels), codes))] <- 0
  list(variables = positions, cells = as.vector(cells))
}

match_levels <- function(labels, levels, variable) {
  match_names(labels, levels, format_names(variable), "level")
}

# A fit's structural zeros in the margin of `variables`.
keep_allowed <- function(fit, variables) {
  margin <- function(table) {
    table <- sum_out(table, fit$levels, match(variables, fit$variables))
    table$cells <- as.double(table$cells > 0)
    table
  }
  tables <- Filter(function(table) any(table$cells == 0), lapply(fit[["structural_zeros"]], margin))
  if (length(tables)) tables
}
