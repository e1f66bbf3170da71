# The one way into Rust, and the conditions that both languages raise.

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
  c(min(threads, 256), isTRUE(getOption("closedform.progress", interactive())))
}

# Rust derives all its streams from this one draw, so random results follow `set.seed()`.
draw_seed <- function() sample.int(2^50, 1L)

# Puts names in place of each `<list 0,2>`, `<set 0,2>`, `<path 0,2>` and `<cycle 0,2>`, and writes
# out each `<count 2000>`.
raise_failure <- function(failure, variables) {
  if (failure$kind == "interrupt") {
    resignal_interrupt()
  }
  message <- failure$message
  counts <- gregexpr("<count [0-9a-z]+>", message)
  numbers <- as.double(gsub("<count |>", "", regmatches(message, counts)[[1]]))
  regmatches(message, counts) <- list(vapply(numbers, format_count, ""))
  slots <- gregexpr("<(list|set|path|cycle) [0-9,]*>", message)
  words <- strsplit(regmatches(message, slots)[[1]], "[<> ,]")
  names <- lapply(words, function(slot) as.character(variables)[as.integer(slot[-(1:2)]) + 1L])
  show <- function(slot, names) {
    switch(slot[2],
      list = format_names(names),
      set = format_set(names),
      path = format_members(names, 30L, " - "),
      cycle = format_cycle(names)
    )
  }
  regmatches(message, slots) <- list(as.character(Map(show, words, names)))
  abort(failure$kind, message, variables = unlist(names[1]))
}

# Rust consumed the interrupt in order to stop its threads. This does what R would have done.
resignal_interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

abort <- function(kind, ..., variables = NULL) {
  stop(new_condition("error", kind, paste0(...), variables))
}

warn <- function(kind, ..., variables = NULL) {
  warning(new_condition("warning", kind, paste0(...), variables))
}

# Lets through only the first warning of each kind, where many refits would give the same.
each_warning_once <- function(code) {
  seen <- character()
  withCallingHandlers(code, closedform_warning = function(warning) {
    if (class(warning)[1L] %in% seen) {
      invokeRestart("muffleWarning")
    }
    seen <<- c(seen, class(warning)[1L])
  })
}

bad_input <- function(..., variables = NULL) {
  abort("bad_input", ..., variables = variables)
}

new_condition <- function(severity, kind, message, variables) {
  class <- c(paste0("closedform_", c(kind, severity)), severity, "condition")
  `class<-`(list(message = message, call = NULL, variables = variables), class)
}
