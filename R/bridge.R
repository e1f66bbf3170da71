# The one way into Rust.

# `variables` are the names behind the numbers by which Rust refers to them.
rust <- function(routine, ..., variables = NULL) {
  result <- call_routine(routine, runtime_settings(), ...)
  if (inherits(result, "closedform_failure")) {
    raise_failure(result, variables)
  }
  result
}

call_routine <- function(...) .Call(...)

runtime_settings <- function() {
  threads <- getOption("closedform.threads", 2)
  if (!is_number(threads) || threads < 1) {
    bad_input("The option `closedform.threads` must be a number, 1 or more.")
  }
  c(min(threads, 256), isTRUE(getOption("closedform.progress", interactive())), mem.maxVSize())
}

# Rust derives all its streams from this one draw, so random results follow `set.seed()`.
draw_seed <- function() sample.int(2^50, 1L)
