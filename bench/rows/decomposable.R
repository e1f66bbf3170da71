rows[["1"]] <- function() {
  tree <- two_tree(1e6, 50)
  dag <- bnlearn::empty.graph(names(tree$data))
  arcs <- lapply(tree$cliques, function(clique) cbind(clique[1:2], clique[3]))
  bnlearn::arcs(dag) <- do.call(rbind, c(list(c("V1", "V2")), arcs))
  race(
    "1 decomposable_mle, 1e6 x 50", function() decomposable_mle(tree$cliques, tree$data),
    "bn.fit", function() bnlearn::bn.fit(dag, tree$data), 12,
    function(ours, theirs) near(logLik(ours), logLik(theirs, tree$data), 0.01)
  )
}

rows[["2"]] <- function() {
  tree <- two_tree(1e6, 20, levels = 2L)
  counts <- table(tree$data)
  race(
    "2 decomposable_mle and fitted, 2^20 table",
    function() fitted(decomposable_mle(tree$cliques, counts)),
    "loglin", function() loglin(counts, tree$cliques, eps = 1e-6, fit = TRUE, print = FALSE), 20,
    function(ours, theirs) near(ours, theirs$fit)
  )
}

rows[["3"]] <- function() {
  race(
    "3 decomposable_mle, UCBAdmissions",
    function() decomposable_mle(~ Admit * Dept + Gender * Dept, UCBAdmissions),
    "loglm", function() MASS::loglm(~ Admit * Dept + Gender * Dept, UCBAdmissions), 5,
    function(ours, theirs) near(deviance(ours), theirs$lrt)
  )
}
