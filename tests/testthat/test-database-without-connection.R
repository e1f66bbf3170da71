test_that("a fit outlives its connection, whose loss is a clear error", {
  engine <- test_engine()
  # Spark has one connection for each session, so this file comes last.
  connection <- engine$connect()
  table <- lazy_table(airquality[1:4], connection)
  fit <- mvn_mle(table)
  (engine$sever %||% engine$disconnect %||% DBI::dbDisconnect)(connection)
  expect_error(mvn_mle(table), "Connect again", class = "closedform_connection_lost")
  held <- function(x) stop("The fit holds an environment or a pointer.")
  saved <- unserialize(serialize(fit, NULL, refhook = held))
  expect_equal(vcov(saved), vcov(mvn_mle(airquality[1:4])), tolerance = 1e-6)
})
