norm_mle <- function(x) {
  prepared <- norm::prelim.norm(x)
  norm::getparam.norm(prepared, norm::em.norm(prepared, criterion = 1e-8, showits = FALSE))
}

agrees_with_norm <- function(ours, theirs) {
  near(ours$mean, theirs$mu, 1e-5) && near(ours$cov, theirs$sigma, 1e-5)
}

rows[["4"]] <- function() {
  x <- dropout(normal(1e6, 30))
  data <- as.data.frame(x)
  race(
    "4 lci_fit, dropout 1e6 x 30", function() lci_fit(data),
    "norm", function() norm_mle(x), 250, agrees_with_norm
  )
}

rows[["5"]] <- function() {
  complete <- normal(1e6, 30)
  data <- as.data.frame(dropout(complete))
  race(
    "5 lci_fit, dropout 1e6 x 30", function() lci_fit(data),
    "crossprod", function() crossprod(complete), 1,
    function(ours, theirs) near(ours$cov[1] + ours$mean[1]^2, theirs[1] / 1e6)
  )
}
