library(closedform)

show <- function(call) {
  cat("\n> ", deparse(substitute(call), width.cutoff = 100L), "\n", sep = "")
  print(call)
}

options(warn = 1)
show(decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions))

# Two files share the cars' weights, and half of the cars are in both.
cars <- mtcars[c("wt", "mpg", "drat")]
cars$mpg[seq(1, 32, 4)] <- NA
cars$drat[seq(2, 32, 4)] <- NA
show(lci_fit(cars))
