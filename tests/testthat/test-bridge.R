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

test_that("a time limit is an ordinary error", {
  set.seed(2)
  data <- with_holes(random_normal(6000, 300), 0.4)
  outcome <- in_new_process(data = data, {
    cleaned <- FALSE
    limited <- function() {
      setTimeLimit(elapsed = 0.5, transient = TRUE)
      on.exit(cleaned <<- TRUE)
      repeat mvn_mle(data)
    }
    said <- tryCatch(limited(), error = conditionMessage)
    list(said, cleaned, nobs(mvn_mle(airquality)))
  })
  expect_equal(outcome, list(gettext("reached elapsed time limit", domain = "R"), TRUE, 153))
})

test_that("R's cap on memory is an ordinary error, and nothing leaks", {
  skip_if_not(file.exists("/proc/self/statm"))
  outcome <- in_new_process({
    megabytes <- function() gc()[2L, 2L] * c(1, 0) + c(0, scan("/proc/self/statm", 0)[2L] / 256)
    fits <- list(mvn_mle(mtcars[1:5]), decomposable_mle(~., mtcars[8:11]))
    mem.maxVSize(100)
    fail <- function(fit) tryCatch(nrow(simulate(fit, 8e6)), error = conditionMessage)
    first <- lapply(fits, fail)
    before <- megabytes()
    later <- lapply(rep(fits, 3), fail)
    list(said = unlist(c(first, later)), grown = megabytes() - before)
  })
  expect_match(outcome$said, "vector memory")
  expect_lt(outcome$grown[1], 5)
  expect_lt(outcome$grown[2], 150)
})
