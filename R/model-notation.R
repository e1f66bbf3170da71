# Every notation for a model becomes a list of terms, each a character vector.

# `available` holds the data's variables, if there are data.
model_terms <- function(model, available = NULL) {
  if (inherits(model, "closedform_fit")) {
    if (!is_graph(check_fit(model))) {
      bad_input("This fit has a lattice and no graph. See `independences()` and `lci_lattice()`.")
    }
    model <- model$model
  }
  terms <- if (inherits(model, "formula")) {
    formula_terms(model, available)
  } else if (inherits(model, "model_graph")) {
    list_terms(model$generators, available)
  } else if (inherits(model, "closedform_decomposition")) {
    list_terms(model$cliques, available)
  } else if (inherits(model, "igraph")) {
    igraph_terms(model)
  } else if (is.matrix(model) || inherits(model, "Matrix")) {
    adjacency_terms(as.matrix(model))
  } else if (is_string(model)) {
    text_terms(model, available)
  } else if (is.list(model) && !is.data.frame(model)) {
    list_terms(model, available)
  } else {
    bad_input(
      "`model` must be a formula such as `~ A*B + B*C`, a string such as \"[AB][BC]\", a list ",
      "of variable sets, an adjacency matrix or a graph, not ", describe_class(model), "."
    )
  }
  terms <- terms[lengths(terms) > 0L]
  if (!length(terms)) {
    bad_input("The model names no variable.")
  }
  terms
}

describe_class <- function(x) paste0("an object of class `", class(x)[1L], "`")

list_terms <- function(sets, available) {
  sets <- unname(unclass(sets))
  if (!all(vapply(sets, is.character, NA)) || length(unlist(lapply(sets, attributes)))) {
    sets <- named_sets(sets, available)
  }
  names <- unlist(sets)
  if (anyNA(names) || !all(nzchar(names))) {
    bad_input("A variable's name in the model is NA or empty.")
  }
  sets
}

named_sets <- function(sets, available) {
  positional <- vapply(sets, is.numeric, NA)
  positions <- unlist(sets[positional])
  if (length(positions) && !isTRUE(all(positions >= 1 & positions < 2^31 & positions %% 1 == 0))) {
    bad_input("Positions in a model must be whole numbers, 1 or more.")
  }
  if (length(available) && any(positions > length(available))) {
    bad_input(
      "The model names position ", max(positions), ", but the data have ",
      count_of(length(available), "variable"), "."
    )
  }
  sets[positional] <- lapply(sets[positional], function(set) available[set] %||% as.integer(set))
  is_name_set <- function(set) is.null(set) || is.character(set) || is.factor(set)
  if (!all(vapply(sets[!positional], is_name_set, NA))) {
    bad_input("Each element of a model list must be a vector of names or of positions.")
  }
  lapply(sets, as.character)
}

text_terms <- function(text, available) {
  if (!is_readable(text)) {
    refuse_text(text)
  }
  if (grepl("~", sub("\\[.*", "", text), fixed = TRUE)) {
    expr <- parse_text(text)
    if (operator_of(expr) == "~" && length(expr) == 2L) {
      return(formula_terms(expr, available))
    }
  }
  bracket_text_terms(text, available) %||% refuse_text(text)
}

parse_text <- function(text) tryCatch(str2lang(text), condition = function(condition) NULL)

refuse_text <- function(text) {
  bad_input(
    "The model \"", format_members(strsplit(encodeString(text), "")[[1L]], 60L, ""),
    "\" cannot be read. Write it as \"[AB][BC]\", as \"[Admit,Dept][Gender,Dept]\" or as ",
    "a formula, with odd names in backticks."
  )
}

# This and the next are NULL for text that is not in brackets.
bracket_text_terms <- function(text, available) {
  if (grepl("`", text, fixed = TRUE)) {
    return(quoted_terms(text))
  }
  contents <- bracket_contents(text)
  if (!is.null(contents)) bracket_terms(contents, available)
}

bracket_contents <- function(text) {
  if (!grepl("\\S", gsub("\\[[^][]*\\][,+]?", "", text))) {
    pieces <- grep("[", strsplit(text, "]", fixed = TRUE)[[1L]], fixed = TRUE, value = TRUE)
    trimws(sub(".*\\[", "", pieces))
  }
}

# Each name in backticks gives way to its number while the text is split.
quoted_terms <- function(text) {
  pieces <- split_at_backticks(text)
  is_inside <- seq_along(pieces) %% 2L == 0L
  if (is_inside[length(pieces)]) {
    return(NULL)
  }
  names <- vapply(pieces[is_inside], unescape_name, "", USE.NAMES = FALSE)
  numbers <- sprintf("`%d`", seq_along(names))
  contents <- bracket_contents(paste(replace(pieces, is_inside, numbers), collapse = ""))
  terms <- separated_terms(contents) %||% as.list(contents[nzchar(contents)])
  members <- as.character(unlist(terms))
  places <- match(members, numbers)
  is_quoted <- grepl("`", members, fixed = TRUE)
  members[is_quoted] <- names[places[is_quoted]]
  if (!is.null(contents) && !anyNA(members)) split_by_lengths(members, lengths(terms))
}

# At those that no backslash escapes. A regular expression would take quadratic time.
split_at_backticks <- function(text) {
  characters <- strsplit(text, "")[[1L]]
  places <- seq_along(characters)
  backslashes <- places - cummax(places * (characters != "\\"))
  is_mark <- characters == "`" & c(0L, backslashes)[places] %% 2L == 0L
  sizes <- diff(c(0L, which(is_mark), length(characters) + 1L)) - 1L
  vapply(split_by_lengths(characters[!is_mark], sizes), paste, "", collapse = "")
}

# It is read as a string, in which R allows more escapes than in a name. NA if it is no name.
unescape_name <- function(inner) {
  if (grepl("\\", inner, fixed = TRUE)) {
    escaped <- gsub("(?s)\\\\.(*SKIP)(*FAIL)|\"", "\\\\\"", inner, perl = TRUE)
    inner <- parse_text(paste0("\"", escaped, "\""))
  }
  if (is_string(inner) && nzchar(inner)) inner else NA_character_
}

# NULL if the brackets hold no separator.
separated_terms <- function(contents) {
  for (separator in c(",", "[*:]", "\\s+")) {
    if (any(grepl(separator, contents))) {
      names <- lapply(strsplit(contents, separator), trimws)
      return(lapply(names, function(term) term[nzchar(term)]))
    }
  }
}

bracket_terms <- function(contents, available) {
  if (all(contents %in% available)) {
    return(as.list(contents))
  }
  separated_terms(contents) %||% unseparated_terms(contents, available)
}

unseparated_terms <- function(contents, available) {
  letters <- strsplit(contents, "")
  # With no separator, "[Admit][Sex]" and "[X1][X2]" hold words, and "[AB][BC]" holds letters.
  are_words <- !all(unlist(letters) %in% available) && (
    any(grepl("[[:upper:]][[:lower:]]|[[:alpha:]][[:digit:]._]", contents)) ||
      any(vapply(letters, anyDuplicated, 0L) > 0L) ||
      any(contents[nchar(contents) > 1L] %in% available)
  )
  if (are_words) as.list(contents[nzchar(contents)]) else letters
}

adjacency_terms <- function(adjacency) {
  if (nrow(adjacency) != ncol(adjacency) || anyNA(adjacency) ||
    !(is.numeric(adjacency) || is.logical(adjacency))) {
    bad_input(
      "A matrix given as the model must be a square adjacency matrix of numbers, with no NA. ",
      "The model comes before the data."
    )
  }
  names <- colnames(adjacency) %||% rownames(adjacency) %||% seq_len(ncol(adjacency))
  if (!is.null(rownames(adjacency)) && !identical(rownames(adjacency), as.character(names))) {
    bad_input("The rows and columns of an adjacency matrix must have the same names, in order.")
  }
  arcs <- which(adjacency != 0, arr.ind = TRUE)
  one_way <- which(adjacency[arcs[, 2:1, drop = FALSE]] == 0)
  if (length(one_way)) {
    ends <- as.character(names[arcs[one_way[1L], ]])
    bad_input(
      "The adjacency matrix is not symmetric: it joins ", format_names(ends), " one way only. ",
      "A model's graph is undirected.",
      variables = ends
    )
  }
  clique_terms(names, arcs[arcs[, 1L] < arcs[, 2L], , drop = FALSE])
}

igraph_terms <- function(graph) {
  if (igraph::is_directed(graph)) {
    bad_input("A model's graph is undirected. Moralize this one, or drop its directions.")
  }
  names <- igraph::vertex_attr(graph, "name") %||% seq_len(igraph::vcount(graph))
  clique_terms(names, igraph::as_edgelist(graph, names = FALSE))
}

clique_terms <- function(names, edges) {
  names <- as.character(names)
  if (anyDuplicated(names) || anyNA(names) || !all(nzchar(names))) {
    bad_input("The vertices of a graph must have distinct names, none empty or NA.")
  }
  pairs <- split_by_lengths(as.integer(t(edges)), rep.int(2L, nrow(edges)))
  name_sets(rust(wrap__class_cliques, list(size = length(names), sets = pairs)), names)
}
