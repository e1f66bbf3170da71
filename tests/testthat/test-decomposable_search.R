# Each new factor copies the ends of an earlier edge, or is uniform.
two_tree_cases <- function(rows, size) {
  columns <- list(sample.int(3, rows, TRUE))
  child <- function(a, b) {
    ifelse(runif(rows) < 0.3, a, ifelse(runif(rows) < 3 / 7, b, sample.int(3, rows, TRUE)))
  }
  columns[[2]] <- child(columns[[1]], columns[[1]])
  edges <- list(1:2)
  cliques <- list()
  for (v in 3:size) {
    ends <- edges[[sample.int(length(edges), 1)]]
    columns[[v]] <- child(columns[[ends[1]]], columns[[ends[2]]])
    edges <- c(edges, list(c(ends[1], v), c(ends[2], v)))
    cliques <- c(cliques, list(c(ends, v)))
  }
  list(data = list2DF(setNames(columns, paste0("V", seq_len(size)))), cliques = cliques)
}

edge_keys <- function(fit) set_keys(Map(c, fit$strength$from, fit$strength$to))

# The BIC of a graph, or Inf if the family refuses it.
graph_bic <- function(adjacency, data, family) {
  tryCatch(
    BIC(decomposable_mle(adjacency, data, family)), closedform_not_decomposable = function(e) Inf
  )
}

toggled <- function(adjacency, pairs) {
  both <- rbind(pairs, pairs[, 2:1, drop = FALSE])
  replace(adjacency, both, 1 - adjacency[both])
}

test_that("a handful of variables give the best of all graphs", {
  set.seed(1)
  pairs <- t(combn(4, 2))
  for (family in rep(c("categorical", "gaussian", "mixed"), 2)) {
    data <- family_cases(family, 150, 4)
    empty <- matrix(0, 4, 4)
    bics <- vapply(0:63, function(k) {
      graph_bic(toggled(empty, pairs[intToBits(k)[1:6] > 0, , drop = FALSE]), data, family)
    }, 0)
    fit <- decomposable_search(data, family)
    expect_equal(BIC(fit), min(bics))
    expect_true(fit$exact)
  }
})

test_that("no single move improves a larger search, and its path adds up", {
  set.seed(2)
  for (family in c("categorical", "gaussian", "mixed")) {
    data <- family_cases(family, 600, 10)
    for (start in list(~., ~ V1 * V2 * V3 + V3 * V9 + V9 * V10)) {
      fit <- decomposable_search(data, family, start = start)
      pairs <- t(combn(10, 2))
      near <- apply(pairs, 1, function(p) {
        graph_bic(toggled(as.matrix(fit$model), rbind(p)), data, family)
      })
      expect_gte(min(near), BIC(fit) - 1e-6)
      graph <- as.matrix(model_graph(
        c(model_graph(start, data)$generators, names(data)), names(data)
      ))
      for (step in seq_len(nrow(fit$path))) {
        graph <- toggled(graph, as.matrix(fit$path[step, c("from", "to")]))
        expect_equal(graph_bic(graph, data, family), fit$path$criterion[step])
      }
      expect_equal(graph, as.matrix(fit$model))
    }
  }
})

test_that("a 2-tree is matched or bettered, alike on any number of threads", {
  set.seed(3)
  for (rows in c(1000, 5000)) {
    tree <- two_tree_cases(rows, 60)
    fit <- decomposable_search(tree$data)
    expect_lte(BIC(fit), BIC(decomposable_mle(tree$cliques, tree$data)) + 1e-6)
  }
  old <- options(closedform.threads = 1)
  on.exit(options(old))
  expect_identical(decomposable_search(tree$data)$path, fit$path)
})

test_that("a clique size of 2 gives the best forest", {
  skip_if_not_installed("igraph")
  set.seed(4)
  data <- random_normal(100, 25)
  gains <- pmax(-100 * log(1 - (cor(data) - diag(25))^2) - log(100), 0)
  graph <- igraph::graph_from_adjacency_matrix(gains, "upper", weighted = TRUE)
  forest <- igraph::as_edgelist(igraph::mst(graph, weights = -igraph::E(graph)$weight))
  fit <- decomposable_search(data, "gaussian", max_clique = 2)
  expect_equal(unname(edge_keys(fit)), unname(set_keys(asplit(forest, 1))))
  expect_equal(sum(fit$strength$strength - log(100)), sum(gains[forest]))
})

test_that("required and forbidden edges hold, with few variables or many", {
  set.seed(5)
  for (size in c(6, 12)) {
    data <- two_tree_cases(2000, size)$data
    fit <- decomposable_search(
      data,
      required = ~ V3:V4 + V4:V5 + V5:V6 + V6:V3, forbidden = data.frame("V1", c("V2", "V3")),
      max_clique = 3
    )
    expect_true(all(c("V3,V4", "V4,V5", "V5,V6", "V3,V6") %in% edge_keys(fit)))
    expect_false(any(c("V1,V2", "V1,V3") %in% edge_keys(fit)))
    expect_lte(max(lengths(fit$model$generators)), 3)
  }
  expect_bad_input(decomposable_search(data, required = ~ V1:V2, forbidden = ~ V1:V2), "forbidden")
  expect_bad_input(decomposable_search(data, start = ~ V1:V2:V3, max_clique = 2), "`max_clique`")
  expect_bad_input(decomposable_search(data, penalty = -1), "`penalty`")
  expect_error(
    decomposable_search(data, start = "[12][23][13]"), class = "closedform_not_decomposable"
  )
})

test_that("significance keeps out false edges, and finds true ones", {
  set.seed(6)
  false <- replicate(100, {
    nrow(decomposable_search(matrix(rnorm(4000), 200), "gaussian", "significance")$strength) > 0
  })
  expect_lte(mean(false), 0.12)
  tree <- two_tree_cases(5000, 15)
  fit <- decomposable_search(tree$data, penalty = "significance")
  expect_equal(logLik(fit), logLik(decomposable_mle(tree$cliques, tree$data)))
})

test_that("tables, counts and cases give one model", {
  fits <- lapply(list(Titanic, as.data.frame(Titanic), as_cases(Titanic)), decomposable_search)
  expect_equal(fits[[2]]$path, fits[[1]]$path)
  expect_equal(fits[[3]]$path, fits[[1]]$path)
})

test_that("incomplete rows count", {
  set.seed(7)
  tree <- two_tree_cases(4000, 12)
  holed <- with_holes(tree$data, 0.2)
  fit <- decomposable_search(holed)
  expect_lte(BIC(fit), BIC(decomposable_mle(tree$cliques, holed)) + 1e-4)
  chain <- with_holes(as.data.frame(t(apply(matrix(rnorm(10000), 10), 2, cumsum))), 0.25)
  fit <- decomposable_search(chain, "gaussian")
  expect_lte(BIC(fit), BIC(decomposable_mle(Map(c, 1:9, 2:10), chain, "gaussian")) + 1e-4)
  expect_bad_input(decomposable_search(cbind(chain, a = gl(2, 500)), "mixed"), "na.action")
})

test_that("mlbench's data work as they are", {
  skip_if_not_installed("mlbench")
  utils::data("DNA", "HouseVotes84", "Soybean", package = "mlbench", envir = environment())
  expect_lt(BIC(decomposable_search(DNA)), 515474)
  expect_equal(nobs(decomposable_search(HouseVotes84)), 435)
  expect_equal(nobs(suppressWarnings(decomposable_search(Soybean))), 683)
})

test_that("heavy missingness hides no strong edge, and keeps no false one", {
  set.seed(8)
  x <- rnorm(1000)
  data <- data.frame(x, y = 0.8 * x + 0.6 * rnorm(1000), z = rnorm(1000))
  data$x[1:450] <- NA
  data$y[451:900] <- NA
  expect_equal(unname(edge_keys(decomposable_search(data, "gaussian"))), "x,y")
  expect_equal(unname(edge_keys(decomposable_search(as.data.frame(data > 0)))), "x,y")
  series <- t(apply(matrix(rnorm(12000), 12), 2, filter, 0.6, "recursive"))
  holed <- with_holes(as.data.frame(series), 0.7)
  chain <- decomposable_mle(Map(c, 1:11, 2:12), holed, "gaussian")
  expect_lte(BIC(decomposable_search(holed, "gaussian")), BIC(chain) + 1e-4)
})

test_that("significance holds its level with few rows, and with sparse tables", {
  set.seed(9)
  has_edge <- function(...) nrow(decomposable_search(..., penalty = "significance")$strength) > 0
  expect_lte(mean(replicate(100, has_edge(matrix(rnorm(500), 10), "gaussian"))), 0.12)
  expect_lte(mean(replicate(100, has_edge(matrix(sample(letters[1:10], 6000, TRUE), 300)))), 0.12)
})

test_that("a number that is constant within a factor's levels is named with it", {
  data <- transform(iris, code = I(as.double(Species)))
  expect_error(decomposable_search(data, "mixed"), "`Species` and `code`.*within each cell")
})
