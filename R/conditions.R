# The package's errors and warnings.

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

bad_column <- function(name, ...) bad_input(format_names(name), " ", ..., variables = name)

new_condition <- function(severity, kind, message, variables) {
  class <- c(paste0("closedform_", c(kind, severity)), severity, "condition")
  `class<-`(list(message = message, call = NULL, variables = variables), class)
}
