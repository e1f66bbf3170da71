# Puts every data frame, matrix and table that R and the suggested packages ship through the rules
# about suspect data, and lists each that is not simply fitted. Further packages are arguments.
library(closedform)
options(width = 200L)

suggested <- strsplit(gsub("\\([^)]*\\)|\\s", "", read.dcf("DESCRIPTION", "Suggests")), ",")[[1L]]
standard <- rownames(installed.packages(priority = c("base", "recommended")))
packages <- unique(c(standard, suggested, commandArgs(TRUE)))

shipped <- function(package) {
  items <- suppressWarnings(data(package = package))$results[, "Item"]
  sets <- new.env()
  files <- sub(".*\\((.*)\\)", "\\1", items)
  suppressMessages(do.call(data, list(list = files, package = package, envir = sets)))
  is_data <- function(x) is.data.frame(x) || is.array(x) && is.numeric(x)
  sets <- Filter(is_data, as.list(sets))
  setNames(sets, sprintf("%s::%s", package, names(sets)))
}

# The calls that a user might make, each with the number of cases that it must find.
calls_for <- function(data) {
  if (is.table(data) || length(dim(data)) > 2L) {
    return(list(table = list(function() decomposable_mle(~., data), sum(data))))
  }
  frame <- as.data.frame(data)
  sizes <- vapply(frame, function(x) if (is.null(dim(x))) length(unique(x[!is.na(x)])) else 0, 0)
  is_category <- vapply(frame, function(x) is.factor(x) || is.character(x) || is.logical(x), NA)
  categories <- names(frame)[is_category & sizes %in% 2:30]
  numbers <- head(names(frame)[vapply(frame, is.numeric, NA) & sizes > 1], 50L)
  cases <- function(names, counts = 1) {
    filled <- lapply(frame[names], function(x) !is.na(x) & nzchar(trimws(x)))
    sum(counts * Reduce(`|`, filled, FALSE))
  }
  categorical <- function(names) {
    list(function() decomposable_mle(as.list(names), frame), cases(names, frame[["Freq"]] %||% 1))
  }
  normal <- function(model, data) {
    list(function() decomposable_mle(model, data, "gaussian"), cases(numbers))
  }
  c(
    if (length(categories)) list(categories = categorical(categories)),
    if (length(categories) > 2L) list(pair = categorical(categories[1:2])),
    if (length(numbers)) {
      list(named = normal(as.list(numbers), data), dot = normal(~., frame[numbers]))
    }
  )
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

verdict <- function(call) {
  found <- tryCatch(
    withCallingHandlers(nobs(call[[1L]]()), warning = function(warning) {
      if (!inherits(warning, "closedform_suspect_data")) invokeRestart("muffleWarning")
    }),
    condition = identity
  )
  if (is.numeric(found)) {
    return(if (isTRUE(all.equal(found, call[[2L]]))) c("fitted", "") else c("MISCOUNTED", found))
  }
  c(sub("closedform_", "", class(found)[1L]), substr(conditionMessage(found), 1L, 90L))
}

sets <- do.call(c, lapply(packages, shipped))
rows <- Map(function(name, data) {
  calls <- calls_for(data)
  found <- vapply(calls, verdict, character(2L))
  data.frame(
    name = rep(name, ncol(found)), call = names(calls), kind = found[1L, ], said = found[2L, ]
  )
}, names(sets), sets)
results <- do.call(rbind, unname(rows))
others <- results[results$kind != "fitted", ]
print(
  others[order(others$kind, sub("^`[^ ]*", "", others$said)), ], right = FALSE, row.names = FALSE
)
cat("\n", length(sets), "data sets,", nrow(results), "calls\n")
print(table(results$kind))
