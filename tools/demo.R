library(closedform)

show <- function(call) {
  cat("\n> ", deparse(substitute(call), width.cutoff = 100L), "\n", sep = "")
  print(call)
}

options(warn = 1)
show(decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions))
show(lci_fit(airquality[1:4]))
