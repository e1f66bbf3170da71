# Two small studies, and everything that the package can say about each.

# Cases with holes. `dose` has the same order as text and as numbers.
clinic <- function(rows = 240) {
  set.seed(11)
  sex <- sample(c("f", "m"), rows, TRUE)
  dose <- sample(c("1", "2", "3"), rows, TRUE)
  cured <- ifelse(runif(rows) < 0.25 + 0.15 * as.integer(dose), "yes", "no")
  cured[seq(5, rows, by = 12)] <- NA
  data.frame(sex, dose, cured, stringsAsFactors = TRUE)
}

# `weight` has decimals and holes, and `pulse` is whole.
checkups <- function(rows = 60) {
  set.seed(12)
  height <- round(rnorm(rows, 170, 9), 1)
  weight <- round(height - 100 + rnorm(rows, 0, 6), 1)
  weight[seq(4, rows, by = 9)] <- NA
  data.frame(
    height, weight,
    pulse = round(rnorm(rows, 70, 9)), arm = factor(rep_len(c("a", "b", "c"), rows))
  )
}

observed_counts <- function(patterns) patterns$counts[rowSums(patterns$patterns) > 0]

# Numbers that depend on neither the names nor the labels of the three variables.
category_results <- function(data, names = c("sex", "dose", "cured"), ...) {
  model <- list(names[1:2], names[2:3])
  fit <- decomposable_mle(model, data, ...)
  pairs <- hierarchical_mle(c(model, list(names[-2])), data, ...)
  odds <- simpson(data, names[3], names[1], names[2], ...)
  unname(c(
    logLik(fit), fit$df, nobs(fit), deviance(fit), df.residual(fit), logLik(pairs),
    logLik(decomposable_mle(model, data, na.action = na.omit, ...)),
    logLik(decomposable_mle(~., data, ...)),
    logLik(lci_fit(data, family = "categorical", ...)), logLik(decomposable_search(data, ...)),
    independence_test(data, names[1], names[3], names[2], ...)$statistic,
    odds$marginal, odds$common, observed_counts(missing_patterns(data, ...))
  ))
}

# The same for cases, with predictions of their first rows.
case_results <- function(data, names = c("sex", "dose", "cured")) {
  fit <- decomposable_mle(list(names[1:2], names[2:3]), data)
  set.seed(1)
  copies <- matrix(as.integer(impute_missing(fit, 2)[[names[3]]]), ncol = 3)
  c(
    category_results(data, names), predict(fit, data[1:6, ], type = "logdensity"),
    predict(fit, data[1, ], type = "logdensity"), predict(fit, type = "logdensity")[1:6],
    lengths(lci_lattice(data)$blocks), sum(is.na(copies[, -1])),
    sum(copies[, -1] == copies[, 1], na.rm = TRUE)
  )
}

number_results <- function(data, names = c("height", "weight", "pulse", "arm"), ...) {
  terms <- paste0("`", names, "`")
  numbers <- as.data.frame(data)[names[1:3]]
  fit <- mvn_mle(data, covariates = reformulate(terms[4]), ...)
  mixed <- decomposable_mle(list(names[c(1, 4)], names[c(1, 3)]), data, "mixed", ...)
  regression <- mvn_lm(reformulate(terms[-3], as.name(names[3])), data, ...)
  unname(c(
    fit$mean, fit$cov, nobs(fit), coef(regression), sqrt(diag(vcov(regression))),
    logLik(lci_fit(data, covariates = reformulate(terms[4]), ...)),
    logLik(decomposable_mle(list(names[1:2], names[2:3]), data, "gaussian", ...)),
    logLik(hierarchical_mle(list(names[1:2]), data, "gaussian", na.action = na.omit, ...)),
    logLik(decomposable_search(numbers, "gaussian")),
    logLik(decomposable_search(data, "mixed", na.action = na.omit, ...)),
    logLik(mixed), predict(mixed, data[1:5, ], names[4], "logdensity"),
    predict(mixed, data[4, ], names[3]),
    little_test(numbers)$statistic,
    independence_test(data, names[1], names[2], names[3], ...)$statistic,
    predict(fit, data[1:5, ], names[2]), predict(fit, data[4, ], names[2]),
    predict(regression, data[1:5, ]), predict(regression, data[4, ]),
    observed_counts(missing_patterns(data, ...))
  ))
}

changed <- function(data, ...) {
  changes <- eval(substitute(list(...)), data, parent.frame())
  for (name in names(changes)) {
    data[[name]] <- changes[[name]]
  }
  data
}

# The data as `write.csv()` writes them, after `edit` has changed the lines.
reread <- function(data, edit = identity, read = utils::read.csv, write = utils::write.csv,
                   row.names = FALSE, na = "NA", ...) {
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  write(data, file, row.names = row.names, na = na, quote = FALSE)
  writeLines(edit(readLines(file)), file)
  read(file, ...)
}

expect_too_large <- function(object, text) {
  testthat::expect_error(object, text, class = "closedform_too_large")
}

# Runs `code` in a new R process that has the package, and returns its value. `kilobytes` caps its
# memory.
in_new_process <- function(code, ..., kilobytes = NULL) {
  files <- tempfile(fileext = c(".rds", ".R"))
  on.exit(unlink(files))
  saveRDS(list(code = substitute(code), values = list(...), libraries = .libPaths()), files[1])
  writeLines(c(
    "local({", "file <- commandArgs(TRUE)", "job <- readRDS(file)", ".libPaths(job$libraries)",
    "library(closedform)", "saveRDS(list(value = eval(job$code, job$values)), file)", "})"
  ), files[2])
  command <- c(file.path(R.home("bin"), "Rscript"), files[2:1])
  if (!is.null(kilobytes)) {
    cap <- sprintf("ulimit -v %.0f; OPENBLAS_NUM_THREADS=1 exec \"$@\"", kilobytes)
    command <- c("sh", "-c", cap, "sh", command)
  }
  output <- system2(command[1], shQuote(command[-1]), stdout = TRUE, stderr = TRUE)
  if (!is.null(attr(output, "status"))) {
    stop(paste(output, collapse = "\n"))
  }
  readRDS(files[1])$value
}
