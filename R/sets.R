# Lists of variable sets, between their names in R and their positions in Rust.

encode_sets <- function(sets, variables) {
  list(size = length(variables), sets = position_sets(sets, variables))
}

position_sets <- function(sets, variables) {
  # One `match()` hashes the names once, which matters only when there are many.
  if (length(sets) < 8L || length(sets) < 32L && length(variables) < 32L) {
    for (i in seq_along(sets)) {
      sets[[i]] <- match(sets[[i]], variables)
    }
    return(sets)
  }
  split_by_lengths(match(unlist(sets), variables), lengths(sets))
}

# As `setdiff()`, but it keeps repeats, and takes a fifth of the time.
without <- function(x, unwanted) if (length(unwanted)) x[is.na(match(x, unwanted))] else x

name_sets <- function(sets, variables) lapply(sets, function(set) variables[set])

split_by_lengths <- function(x, lengths) {
  owner <- rep.int(seq_along(lengths), lengths)
  `names<-`(split.default(x, new_factor(owner, as.character(seq_along(lengths)))), NULL)
}

# The sets that lie in no other, in their order, without repeated names.
maximal_sets <- function(sets, variables) {
  positions <- match(unlist(sets), variables)
  owners <- rep.int(seq_along(sets), lengths(sets))
  if (anyDuplicated.default(positions + as.double(length(variables)) * owners)) {
    return(maximal_sets(lapply(sets, unique.default), variables))
  }
  # A set lies in no other if it has a variable of its own.
  sharing <- tabulate(positions, length(variables))[positions]
  if (!anyNA(match(seq_along(sets), owners[sharing == 1L]))) {
    return(sets)
  }
  sets[rust(wrap__class_maximal, encode_sets(sets, variables))]
}
