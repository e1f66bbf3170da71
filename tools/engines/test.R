# Runs the package's database tests against one engine. `test.sh` prepares it.
arguments <- commandArgs(TRUE)
tests <- normalizePath("tests/testthat")
setwd(arguments[2L])

write_table <- function(connection, name, data) {
  DBI::dbWriteTable(connection, name, data, row.names = FALSE)
  dplyr::tbl(connection, name)
}

duckdb <- list(
  connect = function() DBI::dbConnect(duckdb::duckdb()), store = write_table,
  version = "SELECT version()", nan = "CAST('NaN' AS DOUBLE)"
)

engine <- switch(arguments[1L],
  duckdb = duckdb,
  parquet = modifyList(duckdb, list(store = function(connection, name, data) {
    write_table(connection, name, data)
    file <- DBI::dbQuoteString(connection, file.path(arguments[2L], paste0(name, ".parquet")))
    DBI::dbExecute(connection, sprintf("COPY %s TO %s", name, file))
    dplyr::tbl(connection, dplyr::sql(sprintf("SELECT * FROM read_parquet(%s)", file)))
  })),
  postgres = list(
    connect = function() {
      DBI::dbConnect(
        RPostgreSQL::PostgreSQL(),
        host = "127.0.0.1", port = Sys.getenv("PGPORT"), dbname = "postgres", user = "closedform",
        password = Sys.getenv("PGPASSWORD")
      )
    },
    store = write_table, version = "SELECT version()", nan = "CAST('NaN' AS FLOAT8)",
    setup = paste(
      "CREATE COLLATION nocase",
      "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    ),
    sever = function(connection) {
      try(DBI::dbSendQuery(connection, "SELECT pg_terminate_backend(pg_backend_pid())"), TRUE)
    }
  ),
  spark = list(
    connect = function() {
      config <- sparklyr::spark_config()
      config[c("spark.ui.enabled", "spark.sql.shuffle.partitions")] <- list("false", 1L)
      config[c("spark.driver.bindAddress", "spark.driver.host")] <- "127.0.0.1"
      config[["sparklyr.gateway.address"]] <- "127.0.0.1"
      config[["sparklyr.shell.driver-memory"]] <- "3G"
      sparklyr::spark_connect("local[2]", spark_home = Sys.getenv("SPARK_HOME"), config = config)
    },
    store = function(connection, name, data) {
      # sparklyr rewrites odd names, so they are given back afterwards.
      plain <- paste0("c", seq_along(data))
      sparklyr::sdf_copy_to(
        connection, setNames(data, plain), paste0(name, "_plain"), repartition = 1L
      )
      columns <- paste0(plain, " AS `", gsub("`", "``", names(data)), "`", collapse = ", ")
      view <- sprintf("CREATE TEMPORARY VIEW %1$s AS SELECT %2$s FROM %1$s_plain", name, columns)
      DBI::dbGetQuery(connection, "?", DBI::SQL(view))
      dplyr::tbl(connection, name)
    },
    disconnect = sparklyr::spark_disconnect, version = "SELECT version()",
    nan = "CAST('NaN' AS DOUBLE)"
  ),
  stop("The engines are postgres, duckdb, parquet and spark.")
)

engine$connection <- engine$connect()
for (sql in engine$setup) DBI::dbExecute(engine$connection, sql)
message(arguments[1L], ": ", DBI::dbGetQuery(engine$connection, engine$version)[[1L]])
options(closedform.test_engine = engine)
testthat::test_dir(
  tests,
  filter = Sys.getenv("CLOSEDFORM_TESTS", "^database"), package = "closedform",
  load_package = "installed", reporter = "check"
)
