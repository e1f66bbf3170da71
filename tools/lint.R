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

refuse_any <- function(found, fault) {
  if (length(found)) {
    stop(fault, ": ", toString(unique(found)), call. = FALSE)
  }
}
refuse_any(unlist(defined)[duplicated(unlist(defined))], "Defined more than once")

files_in <- function(folders) list.files(folders, "[.](R|rs)$", full.names = TRUE, recursive = TRUE)
lines_of <- function(files) unlist(lapply(files, readLines, encoding = "UTF-8"))
matches <- function(pattern, text) unlist(regmatches(text, gregexpr(pattern, text, perl = TRUE)))
core <- function(path) file.path("src/rust/core/src", path)

# The core's causes and limits reach R by name.
errors <- lines_of(core("error.rs"))
causes <- matches("^    \\K[A-Z]\\w+(?=[,(]| [{])", errors)
worded <- matches("\\w+(?= = )", lines_of("R/conditions-core.R"))
limits <- matches("Limit::new[(]\"\\K\\w+", lines_of(core("limits.rs")))
refuse_any(setdiff(c(causes, limits), c(worded, "Refused")), "Not worded in R")

generic <- grep("/family/", files_in(core(".")), value = TRUE, invert = TRUE)
imports_family <- function(file) any(grepl("^use .*\\bfamily\\b", readLines(file)))
refuse_any(Filter(imports_family, generic), "Imports a family")

# A citation is known by the name before its year.
code <- lines_of(files_in(c("R", "src/rust/core", "src/rust/bridge", "tests", "tools", "bench")))
comments <- paste(matches("^\\s*(//[/!]?|#(?!'))\\s*\\K.*", code), collapse = " ")
cited <- matches("\\p{Lu}\\p{L}+( et al[.])? [(]?(19|20)\\d\\d\\b", comments)
entries <- strsplit(paste(lines_of("docs/bibliography.md"), collapse = "\n"), "\n[*] ")[[1L]]
is_listed <- function(citation) any(grepl(sub(" .*(\\d{4})", ",.*[(]\\1", citation), entries))
refuse_any(Filter(Negate(is_listed), cited), "Not in the bibliography")

quit(status = as.integer(length(lints) > 0L))
