rows[["20"]] <- function() {
  design <- survey_sample(two_tree(1e5, 6)$data, clusters = 500, strata = 50)
  model <- ~ (V1 + V2 + V3 + V4 + V5 + V6)^2
  # svyloglin's coefficients are for sum contrasts, and ours for treatment contrasts.
  same_errors <- function(ours, theirs) {
    cells <- expand.grid(lapply(design$variables[all.vars(model)], levels))
    to_ours <- qr.solve(model.matrix(model, cells), model.matrix(theirs$model))[-1L, -1L]
    errors <- sqrt(diag(to_ours %*% vcov(theirs) %*% t(to_ours)))
    near(coef(ours)[names(errors), "Std. Error"] / errors, 1, 1e-4)
  }
  race(
    "20 hierarchical_mle, design, with summary",
    function() summary(hierarchical_mle(model, design)),
    "svyloglin", function() survey::svyloglin(model, design), 100, same_errors
  )
}

rows[["21"]] <- function() {
  data <- as.data.frame(holes(normal(5000, 20), 0.1))
  model <- paste("V1 ~", paste(names(data)[-1L], collapse = " + "))
  # lavaan has no correction for leverage, which adds about 0.2% here.
  same_errors <- function(ours, theirs) {
    slopes <- lavaan::parameterEstimates(theirs)[1:19, ]
    own <- coef(ours)[slopes$rhs, ]
    near(own[, "Estimate"], slopes$est, 1e-5) && near(own[, "Std. Error"] / slopes$se, 1, 0.005)
  }
  race(
    "21 mvn_lm, 5,000 x 20, with robust summary",
    function() summary(mvn_lm(V1 ~ ., data), errors = "robust"),
    "lavaan",
    function() lavaan::sem(model, data, estimator = "MLR", missing = "ml", fixed.x = FALSE),
    2000, same_errors
  )
}
