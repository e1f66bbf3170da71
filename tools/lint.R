# lintr resolves names in the installed package, which `make lint` has just built.
lints <- c(
  lintr::lint_package(),
  lintr::lint_dir("bench", relative_path = FALSE),
  lintr::lint_dir("tools", relative_path = FALSE)
)
invisible(lapply(lints, print))
quit(status = as.integer(length(lints) > 0L))
