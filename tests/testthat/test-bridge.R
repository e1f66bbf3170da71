test_that("forked workers do not hang after threads have run", {
  skip_on_os("windows")
  set.seed(1)
  data <- with_holes(random_normal(3000, 15), 0.1)
  expected <- mvn_mle(data)$loglik
  found <- parallel::mclapply(1:2, function(i) mvn_mle(data)$loglik, mc.cores = 2)
  expect_equal(unlist(found), rep(expected, 2))
})

test_that("an interrupt stops a long call, and arrives as an interrupt", {
  skip_on_os("windows")
  skip_on_cran()
  set.seed(2)
  data <- with_holes(random_normal(6000, 300), 0.4)
  session <- Sys.getpid()
  sender <- parallel::mcparallel({
    Sys.sleep(0.5)
    tools::pskill(session, tools::SIGINT)
  })
  outcome <- tryCatch(repeat mvn_mle(data), interrupt = function(condition) "interrupted")
  parallel::mccollect(sender)
  expect_equal(outcome, "interrupted")
  expect_equal(nobs(mvn_mle(air)), 153)
})

test_that("a bad number of threads is refused", {
  old <- options(closedform.threads = "all")
  on.exit(options(old))
  expect_bad_input(mvn_mle(air), "closedform.threads")
})
