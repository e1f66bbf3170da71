lattice_fit <- function(data, lattice = NULL) lci_fit(data, lattice, "categorical", test = FALSE)

test_that("the crime survey's lattice is independence, and is rejected", {
  fit <- lattice_fit(crime_survey())
  expect_near(logLik(fit), -575.1943, 1e-4)
  expect_near(unlist(lci_test(fit)[c("statistic", "parameter")]), c(25.382, 1), 1e-3)
  expect_warning(lci_fit(crime_survey(), family = "categorical"), class = "closedform_lci_rejected")
  expect_near(fit$blocks[[1]]$probabilities, c(480, 123) / 603)
  expect_equal(fit$blocks[[1]]$n, 603)
  expect_equal(coef(fit), c("V1=2" = 123 / 603, "V2=2" = 100 / 599))
  expect_near(vcov(fit), diag(c(123 * 480 / 603^3, 100 * 499 / 599^3)))
  expect_output(print(fit), "LCI model of 2 categorical variables")
})

test_that("each block is estimated from the rows that observe it", {
  set.seed(1)
  rows <- as_cases(random_table(4, 10, c(2, 3, 2, 2)) + 20)
  patterns <- list(1, 2, c(1, 2, 3), c(1, 2, 4), 1:4)
  kind <- sample(5, nrow(rows), replace = TRUE)
  for (k in 1:4) rows[kind == k, -patterns[[k]]] <- NA
  fit <- lattice_fit(rows)
  expect_identical(fit$iterations, 0L)
  share <- function(j) proportions(table(rows[j]), seq_along(j)[-1])
  expect_near(fit$blocks[[3]]$probabilities, share(c(3, 1, 2)))
  joint <- with(expand.grid(fit$levels), {
    share(1)[V1] * share(2)[V2] * share(c(3, 1, 2))[cbind(V3, V1, V2)] *
      share(c(4, 1, 2))[cbind(V4, V1, V2)]
  })
  expect_near(fitted(fit) / nobs(fit), joint)
  expect_near(probability(fit, c("V3", "V4")), marginSums(fitted(fit), 3:4) / nobs(fit))
  expect_near(logLik(fit), sum(predict(fit, type = "logdensity")))
  test <- unrestricted_comparison(fit)
  expect_equal(test$df, 23 - (1 + 2 + 6 + 6))
  expect_near(test$statistic, 2 * (plain_em(rows, list(1:4), 150)$loglik - fit$loglik), 1e-5)
  expect_equal(coef(fit)[["V3=b | V1=a, V2=c"]], share(c(3, 1, 2))["b", "a", "c"])
})

test_that("matched files cannot be tested, and a chain is the unrestricted model", {
  set.seed(2)
  rows <- sticky_chain(300, 3)
  rows$V2[1:150] <- NA
  expect_equal(deviance(lattice_fit(rows)), 0)
  rows$V3[151:300] <- NA
  expect_equal(unrestricted_comparison(lattice_fit(rows)), list(statistic = 0, df = 0))
})

test_that("a lattice that lacks the pattern takes EM", {
  set.seed(3)
  rows <- with_holes(sticky_chain(300, 4), 0.2)
  fit <- lattice_fit(rows, lci_lattice(list(c("V2", "V1"), c("V2", "V3"))))
  expect_gt(fit$iterations, 0)
  expect_near(fitted(fit) / nobs(fit), plain_em(rows[1:3], list(1:2, 2:3), 60)$probabilities, 1e-8)
  expect_bad_input(vcov(fit), "Standard errors")
})

test_that("a table that is too sparse to test as a whole is tested block by block", {
  fit <- lci_fit(mlbench_data("HouseVotes84"), family = "categorical", test = FALSE)
  expect_near(probability(fit, "Class")[["democrat"]], 267 / 435)
  test <- lci_test(fit)
  expect_match(test$method, "strongest of 120 pairs")
  statistics <- combn(fit$variables[-1], 2, function(pair) {
    independence_test(mlbench_data("HouseVotes84"), pair[1], pair[2], "Class")$statistic
  })
  expect_near(min(abs(test$statistic - statistics)), 0)
  expect_lt(test$p.value, 1e-10)
})
