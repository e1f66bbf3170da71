#' Search for a decomposable model
#'
#' Finds the decomposable model with the least BIC, or another criterion, among thousands of
#' variables, and fits it.
#'
#' With up to 7 variables, dynamic programming finds the best. With more, the search takes whichever
#' single edge, added or deleted, gains most and keeps the model decomposable. An edge's gain
#' depends only on the common neighbours of its ends, so each move rescores few pairs. At a local
#' optimum it tries, all over the graph, a few moves that lose followed by any that gain, and keeps
#' what improves the model. The result is then good, but need not be the best: an interaction of
#' three variables that leaves each pair independent goes unseen. It does not depend on the seed.
#'
#' Incomplete rows of categorical or normal data count, by structural EM: the data are completed
#' under the current model, searched, and the new model is kept if the observed data prefer it.
#' Edges left in doubt are then tried one by one on the observed likelihood, as far as the size of
#' the data allows. That search is never exhaustive. Mixed data must be complete.
#'
#' With [sampling weights or a design][closedform_surveys], the statistics and the number of cases
#' are divided by a typical design effect of the association of two variables, if that is over 1. An
#' edge whose own effect is greater pays that much more for the parameters of its pair. Where the
#' pairs are too many to measure each, all have the mean effect of a sample of them. There is then
#' no `criterion` in the path.
#'
#' The standard errors and p-values of the result take no account of the search.
#'
#' @inheritParams decomposable_mle
#' @inheritParams closedform_data
#' @param penalty `"BIC"`, `"AIC"`, or the number that each parameter adds to \eqn{-2} times the
#'   log-likelihood. With `"significance"`, an edge is in the model if its test is significant at
#'   `level` divided by the number of pairs, so that about that share of searches have a false
#'   edge. The tests have Bartlett's or Williams's correction, and that search is greedy.
#' @param start A decomposable model from which to start, in any notation. By default there are no
#'   edges.
#' @param required,forbidden Edges that the model must have, or must not. Either a model, which
#'   stands for its edges, or a data frame with the two ends of an edge in each row. Chords are
#'   added to a cycle of required edges.
#' @param max_clique The most variables in a clique. With 2, the result is the best forest.
#' @param level The error rate for `penalty = "significance"`.
#' @return A fit, as from [decomposable_mle()], with:
#'   * `path`, a data frame of the moves from the start, each with its likelihood ratio `statistic`
#'     and `df`, and the `criterion` after it;
#'   * `strength`, a data frame of the edges, each with its likelihood ratio given the rest of its
#'     clique (the least, if it is in several). [plot()][plot.closedform_fit] shows it as width;
#'   * `exact`, whether no decomposable model is better.
#'
#'   With incomplete rows, the statistics are those of the completed data, and there is no
#'   `criterion`.
#' @references Petitjean, F. and Webb, G. I. (2015). Scaling log-linear analysis to datasets with
#'   thousands of variables. *Proceedings of the SIAM International Conference on Data Mining*,
#'   469--477.
#'
#'   Kangas, K., Niinimaki, T. and Koivisto, M. (2014). Learning chordal Markov networks by dynamic
#'   programming. *Advances in Neural Information Processing Systems*, 27.
#'
#'   Friedman, N. (1997). Learning belief networks in the presence of missing values and hidden
#'   variables. *Proceedings of the 14th International Conference on Machine Learning*, 125--133.
#' @examples
#' fit <- decomposable_search(HairEyeColor)
#' fit
#' fit$path
#'
#' plot(decomposable_search(mtcars, family = "gaussian", required = ~ mpg:wt))
#' @export
decomposable_search <- function(data, family = "categorical", penalty = "BIC", start = NULL,
                                required = NULL, forbidden = NULL, max_clique = Inf, level = 0.05,
                                weights = NULL, na.action = NULL, variables = NULL) {
  family <- match_choice(family, families)
  if (!identical(max_clique, Inf)) {
    check_count(max_clique)
  }
  source <- open_data(data, family, substitute(weights), parent.frame())
  require_columns(source, "A search")
  source <- choose_variables(source, variables)
  data <- family_data(family, source, offered_variables(source), source[["named"]], na.action)
  require_inference(data)
  request <- c(
    search_penalty(penalty, level, data),
    search_bounds(data, start, required, forbidden, min(max_clique, length(data$variables)))
  )
  cases <- as_cases(data)
  if (is_sampled(data)) {
    effects <- search_design_effects(data)
    cases$weights <- cases$weights / min(effects$effect, max(1, data$sampling$cases / 8))
    request$surcharges <- effects[["surcharges"]]
  }
  found <- rust(wrap__search_decomposable, cases, request, variables = data$variables)
  model <- new_model_graph(data$variables, name_sets(found$cliques, data$variables))
  model$generators <- model$generators[junction_tree(model)$order]
  fit <- fit_decomposable(family, model, data, match.call())
  with_names <- function(edges) lapply(edges[c("from", "to")], function(ends) data$variables[ends])
  fit$path <- search_path(found$path, with_names(found$path), found$penalty, fit)
  fit$strength <- new_frame(c(with_names(found$strength), found$strength["strength"]))
  fit$exact <- found$exact
  fit
}

# For BIC this is empty, as Rust counts the cases.
search_penalty <- function(penalty, level, data) {
  if (is_number(penalty) && penalty >= 0) {
    return(list(penalty = penalty))
  }
  if (!is.character(penalty)) {
    bad_input("`penalty` must be \"BIC\", \"AIC\", \"significance\" or a number, 0 or more.")
  }
  check_level(level)
  counts <- data[["table"]] %||% data$weights
  if (!is.null(counts) && sum(counts) > 0 && sum(counts) < 2) {
    bad_input("A search needs counts, and these add up to less than 2. Are they proportions?")
  }
  pairs <- max(1, choose(length(data$variables), 2))
  switch(match_choice(penalty, c("BIC", "AIC", "significance")),
    BIC = list(),
    AIC = list(penalty = 2),
    significance = list(critical = qchisq(level / pairs, 1:1000, lower.tail = FALSE))
  )
}

# The `start`, the `fixed` pairs and the `largest` clique, checked against each other.
search_bounds <- function(data, start, required, forbidden, largest) {
  variables <- data$variables
  if (!length(start) && !length(required) && !length(forbidden)) {
    return(list(start = as.list(seq_along(variables)), largest = largest))
  }
  required <- edge_positions(required, variables)
  forbidden <- edge_positions(forbidden, variables)
  cliques <- if (!is.null(start)) decomposition(as_model(start, variables))$cliques
  sets <- c(cliques, pair_terms(required, variables), as.list(variables))
  start <- new_model_graph(variables, maximal_sets(sets, variables))
  if (nrow(required)) {
    start <- decomposable_cover(start, variables[lengths(data[["levels"]]) > 0L])
  }
  key <- function(edges) paste(edges[, 1L], edges[, 2L])
  clash <- if (nrow(forbidden)) which(key(forbidden) %in% key(model_edges(start)))
  if (length(clash)) {
    ends <- variables[forbidden[clash[1L], ]]
    bad_input(
      "The edge between ", format_names(ends), " is forbidden, but is required, is in `start`, or ",
      "is a chord that those need. Allow it, or give a decomposable `start` without it.",
      variables = ends
    )
  }
  widest <- start$generators[[which.max(lengths(start$generators))]]
  if (length(widest) > largest) {
    bad_input(
      "`start` and `required` make the clique ", format_set(widest), ", which is larger than ",
      "`max_clique`. Raise that.",
      variables = widest
    )
  }
  list(start = encode_model(start)$sets, fixed = rbind(required, forbidden), largest = largest)
}

# A matrix with a row for each edge, with the smaller position first.
edge_positions <- function(edges, variables) {
  if (!length(edges)) {
    return(matrix(integer(), 0L, 2L))
  }
  if (is.data.frame(edges) || is.matrix(edges) && is.character(edges)) {
    if (ncol(edges) != 2L) {
      bad_input("A table of edges must have two columns, one for each end.")
    }
    ends <- lapply(as.data.frame(edges), as.character)
    edges <- c(unname(Map(c, ends[[1L]], ends[[2L]])), variables[1L])
  } else if (is.character(edges) && length(edges) > 1L) {
    edges <- list(edges)
  }
  model_edges(new_model_graph(variables, as_model(edges, variables)$generators))
}

# For mixed data, the graph must stay chordal with one more vertex joined to the discrete ones.
decomposable_cover <- function(model, discrete) {
  variables <- model$variables
  extra <- make.unique(c(variables, "*"))[length(variables) + 1L]
  spokes <- if (length(discrete) < length(variables)) lapply(discrete, c, extra)
  cliques <- lapply(chordal_cover(c(model$generators, spokes))$generators, setdiff, extra)
  new_model_graph(variables, maximal_sets(cliques, variables))
}

search_path <- function(moves, ends, penalty, fit) {
  path <- new_frame(c(
    list(move = c("delete", "add")[moves$adds + 1L]), ends, moves[c("statistic", "df")]
  ))
  if (!is.null(penalty) && fit$incomplete == 0 && !is_sampled(fit$data)) {
    gains <- (path$statistic - penalty * path$df) * ifelse(moves$adds, 1, -1)
    path$criterion <- penalty * fit$df - 2 * fit$loglik + rev(cumsum(rev(gains))) - gains
  }
  path
}
