#' A model's generating class and graph
#'
#' A hierarchical model is given by its generators, the largest sets of variables that interact.
#' Its graph joins the variables that share a generator. The model is *graphical* if its generators
#' are exactly the cliques of its graph, and *decomposable* if it is graphical and every cycle of
#' four or more variables has a chord.
#'
#' @section Model notation:
#' Every function takes a model in any of these forms.
#'
#' * A formula. `~ A*B + B*C` and `~ A:B + B:C` are the same model. `~ (A + B + C)^2` has all
#'   two-way terms. With data, `.` is every variable: `~ .` is independence, and `~ .^.` is
#'   saturated. `- A:B` takes away that term and all that hold it. `Freq ~ ...` names the counts.
#' * A list of character vectors, or of positions as [loglin()] takes.
#' * Brackets: `"[12][23]"`, `"[AB][BC]"` or `"[Admit,Dept][Gender,Dept]"`. If no bracket holds a
#'   comma, each character is a variable, unless the brackets hold names from the data or words
#'   such as `Admit` and `X1`. With data, numbers that are not names are positions. A name in
#'   backticks is taken whole, with R's escapes, and prints use them wherever they are needed.
#' * An adjacency matrix or an undirected igraph graph, which stands for its cliques.
#' * A `model_graph`, a [decomposition()] or a fit.
#'
#' A model is about the variables that it names. Any others in the data are summed out.
#'
#' @param model A model, in any notation: see [model_graph()].
#' @param data Optional data, or the names of their variables, to give a meaning to `.` and to
#'   positions.
#' @param x A `model_graph`.
#' @param ... Not used.
#' @return `model_graph()` returns a list with the `variables` and the `generators`. It converts
#'   with [formula()], [as.matrix()] (the adjacency matrix) and `igraph::as.igraph()`.
#'   `is_graphical()` and `is_decomposable()` return `TRUE` or `FALSE`.
#' @references Lauritzen, S. L. (1996). *Graphical Models*. Oxford University Press.
#'
#'   Tarjan, R. E. and Yannakakis, M. (1984). Simple linear-time algorithms to test chordality of
#'   graphs, test acyclicity of hypergraphs, and selectively reduce acyclic hypergraphs. *SIAM
#'   Journal on Computing*, 13, 566--579.
#' @examples
#' model_graph(~ Admit * Dept + Gender * Dept)
#' model_graph("[126][234][45][56]")
#'
#' # The graph is a triangle, but the triangle is no generator.
#' is_graphical("[12][13][23]")
#' is_decomposable("[12][26][235][345]")
#' @export
model_graph <- function(model, data = NULL) {
  if (is.null(data)) {
    return(as_model(model))
  }
  if (is.character(data) && is.null(dim(data))) {
    return(as_model(model, data))
  }
  as_model(model, open_data(data, "categorical", counts = formula_counts(model))$variables)
}

# With `available`, the model's variables come in the data's order.
as_model <- function(model, available = NULL) {
  ready <- is_intact_model(model)
  terms <- if (ready) model$generators else model_terms(model, available)
  variables <- if (ready) model$variables else unique.default(unlist(terms))
  if (!is.null(available)) {
    if (anyNA(match(variables, available))) {
      terms <- resolve_positions(terms, variables, available)
      variables <- unlist(terms)
    }
    variables <- available[match(available, variables, 0L) > 0L]
  } else if (!ready) {
    variables <- own_order(model, variables)
  }
  new_model_graph(variables, if (ready) terms else maximal_sets(terms, variables))
}

# A `model_graph` is not read again, unless its variables are no longer those of its generators.
is_intact_model <- function(model) {
  if (!inherits(model, "model_graph") || !is.list(model) || !is.list(model[["generators"]])) {
    return(FALSE)
  }
  members <- unlist(model$generators, recursive = FALSE)
  positions <- if (is.character(members)) match(members, as.character(model[["variables"]]))
  length(positions) > 0L && !anyNA(positions) && all(lengths(model$generators) > 0L) &&
    all(tabulate(positions, length(model$variables)) > 0L)
}

new_model_graph <- function(variables, generators) {
  `class<-`(list(variables = variables, generators = generators), "model_graph")
}

# A graph keeps the order of its vertices, and numbers are put in theirs.
own_order <- function(model, variables) {
  order <- if (inherits(model, "igraph")) {
    igraph::vertex_attr(model, "name")
  } else if (inherits(model, c("model_graph", "closedform_fit"))) {
    model[["variables"]]
  } else {
    colnames(model) %||% rownames(model)
  }
  if (length(order) && setequal(order, variables)) {
    return(as.character(order))
  }
  if (all(grepl("^[0-9]+$", variables))) variables[order(as.double(variables))] else variables
}

# "[12][23]" counts the data's variables, as "[AB][BC]" does where they have no names.
resolve_positions <- function(terms, variables, available) {
  unnamed <- identical(available, paste0("Var", seq_along(available)))
  for (aliases in c(list(seq_along(available)), if (unnamed) list(LETTERS[seq_along(available)]))) {
    if (all(variables %in% aliases)) {
      return(name_sets(position_sets(terms, aliases), available))
    }
  }
  match_names(variables, available)
}

encode_model <- function(model) encode_sets(model$generators, model$variables)

# A matrix with a row for each edge, holding the positions of its ends.
model_edges <- function(model) rust(wrap__class_edges, encode_model(model))

# The sets of variables with which a routine answers a question about a model.
ask_sets <- function(routine, model, ...) {
  name_sets(rust(routine, encode_model(model), ...), model$variables)
}

#' @rdname model_graph
#' @export
is_graphical <- function(model) rust(wrap__class_is_graphical, encode_model(as_model(model)))

#' @rdname model_graph
#' @export
is_decomposable <- function(model) rust(wrap__class_is_decomposable, encode_model(as_model(model)))

# The members of each set, run together if every variable is one character.
format_terms <- function(sets, variables) {
  separator <- if (all(nchar(variables, allowNA = TRUE) %in% 1L)) "" else ","
  vapply(sets, format_members, "", most = if (nzchar(separator)) 12L else 62L, separator)
}

format_generators <- function(model, most = 20L) {
  sets <- utils::head(model$generators, most)
  shown <- format_terms(sets, model$variables)
  if (!reads_back(shown, sets)) {
    is_split <- any(lengths(sets) > 1L)
    shown <- vapply(sets, function(set) format_members(quote_odd(set, is_split), 12L, ","), "")
  }
  shorten(paste0("[", shown, "]"), most, length(model$generators))
}

# Whether the text `shown` for some `sets` would be read in brackets as those sets.
reads_back <- function(shown, sets) {
  names <- unlist(sets)
  if (!any(grepl("[^A-Za-z0-9._]", names, perl = TRUE, useBytes = TRUE))) {
    if (any(grepl(",", shown, fixed = TRUE))) {
      return(TRUE)
    }
  } else if (!all(are_printable(names))) {
    return(FALSE)
  }
  if (any(lengths(sets) > 12L)) {
    sets <- lapply(sets, utils::head, if (all(nchar(names) == 1L)) 62L else 12L)
    shown <- format_terms(sets, names)
  }
  identical(bracket_text_terms(paste0("[", shown, "]", collapse = ""), NULL), sets)
}

are_printable <- function(names) is_readable(names) & encodeString(names) == names

# Puts in backticks the names that hold a mark of the notation. Unless the text `is_split` by
# commas, any word could be taken for its letters.
quote_odd <- function(names, is_split) {
  odd <- !are_printable(names)
  marks <- if (is_split) "[][,`]|^[[:space:]]|[[:space:]]$" else "[][,`*:[:space:]]|.."
  odd[!odd] <- grepl(marks, names[!odd])
  replace(names, odd, encodeString(names[odd], quote = "`"))
}

#' @rdname model_graph
#' @export
print.model_graph <- function(x, ...) {
  check_unused(..., accepts = print_arguments)
  cat("Model of ", count_of(length(x$variables), "variable"), "\n", sep = "")
  cat_field("  ", format_generators(x), separator = "")
  verdict <- tryCatch(
    {
      junction_tree(x)
      "Decomposable."
    },
    closedform_not_decomposable = function(refusal) {
      if (is_graphical(x)) {
        paste("Graphical, but not decomposable:", format_cycle(refusal$variables), "has no chord.")
      } else {
        paste("Not graphical: the clique", format_set(refusal$variables), "is no generator.")
      }
    }
  )
  cat_text(verdict)
  invisible(x)
}

#' @rdname model_graph
#' @export
formula.model_graph <- function(x, ...) {
  check_unused(..., accepts = "env")
  check_operands(max(length(x$generators), lengths(x$generators)))
  check_symbols(x$variables)
  join <- function(operator, operands) Reduce(function(a, b) call(operator, a, b), operands)
  terms <- lapply(x$generators, function(generator) join("*", lapply(generator, as.name)))
  structure(call("~", join("+", terms)), class = "formula", .Environment = globalenv())
}

# R has no symbol for some names, and in a formula `.` is not a name.
check_symbols <- function(names) {
  is_unfit <- names == "." | nchar(names, "bytes") > 8000L | !is_readable(names)
  is_unfit[!is_unfit] <- enc2native(names[!is_unfit]) != names[!is_unfit]
  if (any(is_unfit)) {
    bad_column(
      names[is_unfit][1L], "cannot be a name in a formula, as it is `.`, very long, or not text ",
      "in this locale. Rename the variable, or give models as lists of names."
    )
  }
}

#' @rdname model_graph
#' @export
as.matrix.model_graph <- function(x, ...) {
  check_unused(..., accepts = "rownames.force")
  size <- length(x$variables)
  check_limit(size^2, 4e8, "The adjacency matrix is too large", "entries", "Use igraph.")
  edges <- model_edges(x)
  adjacency <- matrix(0L, size, size, dimnames = list(x$variables, x$variables))
  adjacency[rbind(edges, edges[, 2:1])] <- 1L
  adjacency
}

#' @exportS3Method igraph::as.igraph
as.igraph.model_graph <- function(x, ...) { # nolint: object_name_linter.
  check_unused(...)
  graph <- igraph::make_empty_graph(length(x$variables), directed = FALSE)
  igraph::set_vertex_attr(igraph::add_edges(graph, t(model_edges(x))), "name", value = x$variables)
}
