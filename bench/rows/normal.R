norm_mle <- function(x) {
  prepared <- norm::prelim.norm(x)
  norm::getparam.norm(prepared, norm::em.norm(prepared, criterion = 1e-8, showits = FALSE))
}

agrees_with_norm <- function(ours, theirs) {
  near(ours$mean, theirs$mu, 1e-5) && near(ours$cov, theirs$sigma, 1e-5)
}

closed_forms <- function(data) {
  list(lci_fit = function() lci_fit(data), mvn_mle = function() mvn_mle(data))
}

rows[["4"]] <- function() {
  x <- dropout(normal(1e6, 30))
  calls <- closed_forms(as.data.frame(x))
  race(
    paste("4", names(calls), "dropout 1e6 x 30"), calls, "norm", function() norm_mle(x), 250,
    agrees_with_norm
  )
}

rows[["5"]] <- function() {
  complete <- normal(1e6, 30)
  calls <- closed_forms(as.data.frame(dropout(complete)))
  race(
    paste("5", names(calls), "dropout 1e6 x 30"), calls,
    "crossprod", function() crossprod(complete), 1,
    function(ours, theirs) near(ours$cov[1] + ours$mean[1]^2, theirs[1] / 1e6)
  )
}

rows[["6"]] <- function() {
  for (share in c(0.1, 0.3)) {
    x <- holes(normal(20000, 30), share)
    data <- as.data.frame(x)
    race(
      paste0("6 mvn_mle, 20,000 x 30, holes ", 100 * share, "%"), function() mvn_mle(data),
      "norm", function() norm_mle(x), 10, agrees_with_norm
    )
  }
}

rows[["7"]] <- function() {
  data <- as.data.frame(holes(normal(5000, 20), 0.1))
  race(
    "7 little_test, 5,000 x 20", function() little_test(data),
    "mcar_test", function() naniar::mcar_test(data), 50,
    # naniar stops EM at a change of 1e-4.
    function(ours, theirs) {
      near(ours$statistic / theirs$statistic, 1, 1e-4) && ours$parameter == theirs$df
    }
  )
}

rows[["8"]] <- function() {
  data <- as.data.frame(holes(normal(5000, 20), 0.1))
  race(
    "8 mvn_mle and 20 imputations, 5,000 x 20", function() impute_missing(mvn_mle(data), m = 20),
    "amelia", function() Amelia::amelia(data, m = 20, p2s = 0), 20,
    function(ours, theirs) {
      near(cov(ours[ours$.imp > 0, -(1:2)]), cov(do.call(rbind, theirs$imputations)), 0.01)
    }
  )
}

rows[["large"]] <- function() {
  wide <- holes(normal(5000, 200), 0.1)
  report_time("mvn_mle, 5,000 x 200, holes 10%", function() mvn_mle(wide))
  fit <- mvn_mle(wide[, 1:100])
  report_time("errors of 100 means", function() vcov(fit))
  report_time("errors of their 5,050 covariances", function() confint(fit, type = "cov"))
}
