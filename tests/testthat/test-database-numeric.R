normal_parts <- function(fit) fit[c("mean", "cov", "loglik", "df", "nobs", "incomplete", "test")]

test_that("normal fits, tests and standard errors are those of the collected rows", {
  table <- lazy_table(plain_air[1:4])
  lci <- on_both(table, lci_fit)
  expect_equal(lci$lazy$test$statistic, 6.8091, tolerance = 1e-4)
  expect_both(lci, normal_parts, vcov, function(fit) fit$blocks)
  full <- on_both(table, mvn_mle)
  expect_both(full, normal_parts, vcov, function(fit) predict(fit, plain_air[1:6, ]))
  expect_both(on_both(table, function(data) little_test(data)), identity)
  expect_both(on_both(table, missing_patterns), identity)
  expect_both(on_both(table, lci_lattice), identity)
  weighted <- dplyr::mutate(lazy_table(plain_air[1:5]), Month = Month - 5)
  expect_both(on_both(weighted, function(data) mvn_mle(data, weights = Month)), normal_parts, vcov)
})

test_that("normal graphs are fitted, with or without the incomplete rows", {
  table <- lazy_table(plain_air[1:5])
  chain <- ~ Ozone * Solar + Ozone * Temp + Temp * Wind
  cycle <- ~ Ozone * Solar + Ozone * Temp + Temp * Wind + Wind * Solar
  with_ozone <- function(frame) frame[!is.na(frame$Ozone), ]
  for (call in list(
    function(data) decomposable_mle(chain, data, "gaussian"),
    function(data) decomposable_mle(chain, data, "gaussian", weights = Month, na.action = na.omit),
    function(data) hierarchical_mle(cycle, data, "gaussian", na.action = "na.pass"),
    function(data) hierarchical_mle(cycle, data, "gaussian", na.action = with_ozone)
  )) {
    expect_both(
      on_both(table, call), normal_parts, vcov, deviance, function(fit) fit$data$omitted,
      function(fit) normal_parts(update(fit, ~ Ozone * Temp + Solar))
    )
  }
  expect_same_refusal(table, function(data) decomposable_mle(cycle, data, "gaussian"))
  expect_same_refusal(table, function(data) {
    hierarchical_mle(cycle, data, "gaussian", na.action = na.fail)
  })
})

test_that("counts from which the weights are computed are no variable", {
  table <- dplyr::rename(lazy_table(plain_air[2:5]), n = "Month")
  both <- on_both(table, function(data) mvn_mle(data, weights = n / 2))
  expect_named(both$lazy$mean, c("Solar", "Wind", "Temp"))
})

test_that("complete rows that are summed apart lose nothing, even to a late NaN", {
  skip_if(is.null(database_dialect(test_engine()$connection)$explain), "one scan is used")
  set.seed(5)
  rows <- as.data.frame(matrix(rnorm(12000 * 12), 12000))
  rows$V12[runif(12000) < 0.4] <- NA
  rows$V1[11000:11020] <- 99
  table <- lazy_table(rows)
  expect_match(watch_queries(mvn_mle(table))$sql, "UNION ALL", all = FALSE)
  expect_false(any(grepl("UNION ALL", watch_queries(mvn_mle(dplyr::distinct(table)))$sql)))
  nan <- dplyr::sql(sprintf("CASE WHEN V1 = 99 THEN %s ELSE V1 END", test_engine()$nan))
  for (data in list(table, dplyr::filter(table, V12 > -9), dplyr::mutate(table, V1 = !!nan))) {
    expect_both(on_both(data, mvn_mle), normal_parts)
    omitting <- function(data) decomposable_mle(~ .^., data, "gaussian", na.action = na.omit)
    expect_both(on_both(data, omitting), normal_parts)
  }
  weighted <- function(data) mvn_mle(data, weights = ifelse(V2 > 0, 2, 0))
  expect_both(on_both(table, weighted), normal_parts)
})

test_that("an offset costs no accuracy, and integers do not overflow", {
  set.seed(1)
  count <- 10500
  rows <- data.frame(x = rnorm(count) + 1e9, big = sample(2e9L, count), late = rnorm(count) - 1e9)
  rows$big <- as.integer(rows$big)
  rows$late[1:10100] <- NA
  both <- on_both(lazy_table(rows), mvn_mle)
  expect_both(both, function(fit) diag(fit$cov) / c(1, 1e17, 1), function(fit) cov2cor(fit$cov))
  # The first rows are far from where nearly all the weight lies.
  rows <- data.frame(x = rnorm(count) + 1e6 * (seq_len(count) > 10000), y = rnorm(count))
  rows$Freq <- ifelse(seq_len(count) > 10000, 1, 1e-14)
  expected <- cov.wt(rows[1:2], rows$Freq, method = "ML")$cov
  expect_equal(mvn_mle(lazy_table(rows), weights = Freq)$cov, expected, tolerance = 1e-8)
})

test_that("NaN is missing, and counts may pass 32 bits", {
  table <- lazy_table(plain_air[1:4])
  nan <- sprintf(
    "COALESCE(%s, %s)", DBI::dbQuoteIdentifier(test_engine()$connection, "Ozone"), test_engine()$nan
  )
  with_nan <- dplyr::mutate(table, Ozone = !!dplyr::sql(nan))
  expect_equal(
    normal_parts(mvn_mle(with_nan)), normal_parts(mvn_mle(plain_air[1:4])), tolerance = 1e-7
  )
  expect_equal(missing_patterns(with_nan), missing_patterns(plain_air[1:4]))
  heavy <- lazy_table(data.frame(a = c("x", "y"), x = c(1, 2, 4, 8), Freq = 2000000000L))
  expect_identical(nobs(decomposable_mle(~a, heavy)), 8e9)
  expect_identical(nobs(mvn_mle(dplyr::select(heavy, -"a"), weights = Freq)), 8e9)
})

test_that("products that outnumber a result's columns take several scans", {
  set.seed(2)
  size <- ceiling(sqrt(2 * database_dialect(test_engine()$connection)$width)) + 1
  rows <- as.data.frame(matrix(rnorm(400 * size), 400))
  rows[1:50, 29:size] <- NA
  rows[51:99, size] <- NA
  expect_both(on_both(lazy_table(rows), lci_fit), normal_parts)
})

test_that("statistics as large as the data are not fetched", {
  set.seed(3)
  for (count in c(400, 6000)) {
    values <- replace(rnorm(count * 24), runif(count * 24) < 0.3, NA)
    table <- lazy_table(as.data.frame(matrix(values, count)))
    queries <- watch_queries(
      expect_error(mvn_mle(table), "collect", class = "closedform_too_large")
    )
    expect_lte(max(queries$rows), 1L)
  }
  expect_error(missing_patterns(table), "as large as the data", class = "closedform_too_large")
})

test_that("columns that cannot be fitted are refused as in a data frame", {
  set.seed(4)
  table <- lazy_table(data.frame(
    x = rnorm(40), y = rnorm(40), same = 0.1, word = c("a", "b"), typed = c("1,5", "2,5"), id = 1:40
  ))
  for (column in c("same", "word", "id")) {
    expect_same_refusal(dplyr::select(table, dplyr::all_of(c("x", "y", column))), mvn_mle)
  }
  expect_error(
    mvn_mle(dplyr::select(table, "x", "typed")), "`typed` holds numbers that were read as text"
  )
  expect_same_refusal(lazy_table(data.frame(x = c(1, 2, 4, 7), y = c(2, Inf, 1, 5))), mvn_mle)
})
