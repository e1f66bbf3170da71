# Random models in each notation, with names that the notations themselves make awkward.

odd_characters <- c(
  "A", "B", "a", "b", "1", "2", "0", " ", ",", "[", "]", "`", "*", ":", "~", ".", "_", "+", "-",
  "^", "(", ")", "\\", "\"", "'", "#", "%", "\n", "\t", "\u00e9", "\u00c9", "\u4e2d", "\u2003"
)

odd_words <- c(
  "Ab", "AB", "ab", "X1", "12", "01", "Admit", "Hair color", "NA", "TRUE", "NULL", "if", "Inf",
  "function", "...", "..1", "1e5", "1.5L", "%in%", "`1`", "\\u00e9", "Freq", "\xe9"
)

random_name <- function() {
  switch(sample.int(4L, 1L),
    sample(odd_characters[1:7], 1L),
    sample(odd_characters, 1L),
    sample(odd_words, 1L),
    paste(sample(odd_characters, sample(2:4, 1L), TRUE), collapse = "")
  )
}

random_name_sets <- function() {
  names <- replicate(sample.int(4L, 1L), random_name())
  if (runif(1L) < 0.1) {
    names <- c(names[1L], sample(c(LETTERS, letters, 0:9), 15L))
  }
  replicate(sample.int(3L, 1L), sample(names, sample.int(length(names), 1L)), simplify = FALSE)
}

random_text <- function() {
  pieces <- c(odd_characters, odd_words, rep(c("[", "]", "][", ",", "`", "A", "B"), 4L))
  text <- paste(sample(pieces, sample.int(7L, 1L), TRUE), collapse = "")
  paste0(sample(c("", "[", "[", "[`", "~", "~`"), 1L), text, sample(c("", "]", "]", "`]", "`"), 1L))
}

random_call <- function(depth) {
  if (depth == 0L || runif(1L) < 0.25) {
    if (runif(1L) < 0.85) {
      return(as.name(random_name()))
    }
    return(sample(list(0, 1, 2, -1, NA, NULL, "A", 1:2, quote(.), quote(f()), sum), 1L)[[1L]])
  }
  operators <- c(rep(c("+", "*", ":"), 3L), "-", "-", "^", "/", "%in%", "(", "~", "I")
  count <- sample(0:3, 1L, prob = c(1, 4, 40, 1))
  operands <- lapply(seq_len(count), function(i) random_call(depth - 1L))
  call <- as.call(c(as.name(sample(operators, 1L)), operands))
  if (count > 0L && runif(1L) < 0.01) {
    call[[sample.int(count, 1L) + 1L]] <- formals(function(empty) NULL)$empty
  }
  call
}

random_formula <- function() {
  sides <- lapply(seq_len(sample(0:2, 1L, prob = c(1, 90, 9))), function(i) random_call(3L))
  structure(as.call(c(quote(`~`), sides)), class = "formula")
}

# "refused", "kept" if the model is read back from all that shows it, or what went wrong.
round_trip <- function(input, data = NULL) {
  step <- "input"
  check <- function(model, shown) {
    if (!identical(model_graph(shown)$generators, model$generators)) stop("read as another model")
  }
  trip <- function() {
    model <- tryCatch(model_graph(input, data), closedform_error = function(error) NULL)
    if (is.null(model)) {
      return("refused")
    }
    step <<- "print"
    lines <- utils::capture.output(print(model))
    verdict <- grep("^(Decomposable|Graphical|Not graphical)", lines, useBytes = TRUE)[1L]
    shown <- paste(lines[2L:(verdict - 1L)], collapse = "\n")
    if (!grepl("\\.\\.\\. [0-9]+ more", shown, useBytes = TRUE)) {
      check(model, shown)
    }
    step <<- "formula"
    names <- model$variables
    if (any(names == "." | !validEnc(names) | enc2native(names) != names)) {
      return(tryCatch(class(formula(model)), closedform_bad_input = function(error) "kept"))
    }
    check(model, formula(model))
    step <<- "deparse"
    check(model, deparse1(formula(model)))
    "kept"
  }
  fault <- function(condition) paste0(step, ": ", conditionMessage(condition))
  tryCatch(trip(), error = fault, warning = fault)
}

random_round_trips <- function(count) {
  makers <- list(random_name_sets, random_text, random_formula)
  inputs <- lapply(rep_len(makers, count), function(make) make())
  data <- function() if (runif(1L) < 0.3) unique(replicate(4L, random_name()))
  list(inputs = inputs, results = vapply(inputs, function(input) round_trip(input, data()), ""))
}
