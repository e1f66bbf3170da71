# Timing, and the lines of the report.

# The median seconds a call takes, over about `budget` seconds. Quick calls are timed in batches.
median_time <- function(call, budget = 1.5) {
  batch_time <- function(size) {
    start <- Sys.time()
    for (i in seq_len(size)) call()
    as.double(Sys.time() - start, units = "secs") / size
  }
  invisible(gc())
  once <- batch_time(1)
  if (once > 5) {
    return(once)
  }
  size <- ceiling(0.01 / min(once, batch_time(1)))
  median(replicate(max(3, min(51, budget %/% (once * size))), batch_time(size)))
}

format_time <- function(seconds) {
  if (seconds < 1) paste(signif(1000 * seconds, 3), "ms") else paste(signif(seconds, 3), "s")
}

report <- function(label, figures, met) {
  cat(sprintf("%-46s %s%s\n", label, figures, if (met) "" else "  MISSED"))
}

report_time <- function(label, call) {
  report(label, sprintf("%9s", format_time(median_time(call))), TRUE)
}

# `ours` is a call or a list of calls, with a label for each. `agree` takes both answers, and calls
# that disagree are not timed.
race <- function(label, ours, peer_name, peer, target, agree) {
  start <- Sys.time()
  answer <- peer()
  once <- as.double(Sys.time() - start, units = "secs")
  theirs <- if (once > 5) once else median_time(peer)
  for (i in seq_along(label)) {
    call <- c(ours)[[i]]
    stopifnot("the answers differ" = isTRUE(agree(call(), answer)))
    own <- median_time(call)
    figures <- sprintf(
      "%9s  %-11s %9s  %7.1fx (target %gx)",
      format_time(own), peer_name, format_time(theirs), theirs / own, target
    )
    report(label[i], figures, theirs / own >= target)
  }
}

near <- function(a, b, tolerance = 1e-6) max(abs(as.vector(a) - as.vector(b))) < tolerance

# How far the process's resident memory rises during a call, in bytes. This needs Linux, and an
# allocator that gives freed memory back, as `make bench` arranges.
peak_memory <- function(call) {
  read <- function(field) {
    1024 * as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }
  invisible(gc())
  cat("5", file = "/proc/self/clear_refs")
  before <- read("VmRSS")
  call()
  read("VmHWM") - before
}
