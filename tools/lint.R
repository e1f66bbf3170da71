# lintr resolves names in the installed package, which `make lint` has just built.
lints <- c(
  lintr::lint_package(),
  lintr::lint_dir("bench", relative_path = FALSE),
  lintr::lint_dir("tools", relative_path = FALSE)
)
invisible(lapply(lints, print))

# R lets a second definition replace the first without a word.
defined <- lapply(list.files("R", full.names = TRUE), function(file) {
  assignments <- Filter(function(e) is.call(e) && identical(e[[1L]], quote(`<-`)), parse(file))
  vapply(assignments, function(e) as.character(e[[2L]]), "")
})
twice <- unique(unlist(defined)[duplicated(unlist(defined))])
if (length(twice)) {
  stop("Defined more than once: ", toString(twice))
}
quit(status = as.integer(length(lints) > 0L))
