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
  if (validEnc(text) && grepl("~", sub("\\[.*", "", text), fixed = TRUE)) {
    expr <- tryCatch(str2lang(text), error = function(error) NULL)
    if (operator_of(expr) == "~" && length(expr) == 2L) {
      return(formula_terms(expr, available))
    }
  }
  if (!validEnc(text) || grepl("\\S", gsub("\\[[^][]*\\][,+]?", "", text))) {
    bad_input(
      "The model \"", format_members(strsplit(encodeString(text), "")[[1L]], 60L, ""),
      "\" cannot be read. Write it as \"[AB][BC]\", as \"[Admit,Dept][Gender,Dept]\" or as ",
      "a formula."
    )
  }
  contents <- trimws(sub(".*\\[", "", grep("[", strsplit(text, "]", fixed = TRUE)[[1L]],
    fixed = TRUE, value = TRUE
  )))
  bracket_terms(contents, available)
}

bracket_terms <- function(contents, available) {
  if (all(contents %in% available)) {
    return(as.list(contents))
  }
  for (separator in c(",", "[*:]", "\\s+")) {
    if (any(grepl(separator, contents))) {
      names <- lapply(strsplit(contents, separator), trimws)
      return(lapply(names, function(term) term[nzchar(term)]))
    }
  }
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
