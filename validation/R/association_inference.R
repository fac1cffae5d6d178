# The permutation test and the bootstrap of a two-stage study (z; z and a block), as plain loops.

x <- scale(input("x"))
y <- drop(scale(input("y")))
z <- scale(input("z"))
block <- scale(input("block"))
groups <- input("groups")
n <- length(y)
counts <- input("n_components")
most <- input("max_components")
adjust <- function(m, covariates) qr.resid(qr(cbind(1, covariates)), m)
fitted_by_count <- function(x, y, count) {
  matrix(fitted(pls::plsr(y ~ x, ncomp = count, method = "oscorespls")), nrow(x))
}

block_scores <- function(block, y, adjustment) {
  count <- input("block_components")
  switch(adjustment,
    target = fitted_by_count(block, y, count)[, count],
    components = prcomp(block)$x[, seq_len(count)],
    span = block
  )
}

# The final stage's test, in which the whole block replaces a target score.
covariates <- cbind(z, block_scores(block, y, sub("target", "span", input("block_adjustment"))))
x_net <- adjust(x, covariates)
y_net <- adjust(y, covariates)
restored <- y_net
for (group in unique(groups)) { # (I - H)^(-1/2), within the group
  rows <- groups == group
  e <- eigen(adjust(diag(n), covariates)[rows, rows], symmetric = TRUE)
  restored[rows] <- e$vectors %*% (crossprod(e$vectors, y_net[rows]) / sqrt(e$values))
}
set.seed(input("seed"))
shuffled <- replicate(input("n_permutations"), {
  if (is.null(groups)) y_net[sample(n)] else restored * sample(c(-1, 1), max(groups), TRUE)[groups]
})
outcomes <- cbind(y_net, adjust(shuffled, covariates))
r2 <- t(apply(outcomes, 2, function(y) cor(fitted_by_count(x_net, y, most), y)^2))
statistics <- apply(scale(r2), 1, max)
answer("statistics", statistics)
answer("p_value", mean(statistics >= statistics[1] - 1e-9))

r <- abs(cor(outcomes, x_net))
answer("feature_p", colMeans(sweep(r, 2, r[1, ] - 1e-9, ">=")))
falling <- order(r[1, ], decreasing = TRUE)
stepped <- sapply(seq_along(falling), function(k) {
  mean(apply(r[, falling[k:ncol(r)], drop = FALSE], 1, max) >= r[1, falling[k]] - 1e-9)
})
answer("feature_p_familywise", cummax(stepped)[order(falling)])

refit <- function(rows) {
  x <- scale(x[rows, ])
  y <- drop(scale(y[rows]))
  score <- block_scores(scale(block[rows, ]), y, input("block_adjustment"))
  Map(list(z[rows, ], cbind(z[rows, ], score)), counts, f = function(covariates, count) {
    x_net <- adjust(x, covariates)
    fitted <- fitted_by_count(x_net, adjust(y, covariates), max(counts))
    list(z = drop(atanh(cor(x_net, fitted[, count]))))
  })
}
draw <- function() {
  if (is.null(groups)) return(sample(n, replace = TRUE))
  unlist(split(seq_len(n), groups)[sample(max(groups), replace = TRUE)])
}
set.seed(input("seed"))
draws <- replicate(input("n_bootstrap"), draw(), FALSE)
fits <- lapply(c(list(seq_len(n)), draws), refit)

df <- if (is.null(groups)) Inf else max(groups) - 1
wider <- qt(0.975, df) / qnorm(0.975) * sqrt(1 + 1 / df)
interval <- function(statistic) {
  values <- do.call(rbind, lapply(fits, statistic))
  distances <- abs(sweep(values[-1, , drop = FALSE], 2, values[1, ]))
  values[1, ] + outer(apply(distances, 2, quantile, 0.95), c(0, -wider, wider))
}
ratio <- function(z) sign(z) * tanh(z)^2 / (1 - tanh(z)^2)
answer("selectivity_ratio", ratio(interval(function(fit) c(fit[[1]]$z, fit[[2]]$z))))
answer("feature_change", interval(function(fit) ratio(fit[[2]]$z) - ratio(fit[[1]]$z)))

# The share: held-out scores from 20 halvings, and their semi-partial correlations with y.
stages <- list(z, cbind(z, block_scores(block, y, input("block_adjustment"))))
units <- if (is.null(groups)) seq_len(n) else groups
set.seed(input("seed"))
halves <- replicate(21, units %in% sample(max(units), max(units) %/% 2))[, -1]
scores <- lapply(stages, function(covariates) {
  net <- data.frame(y = adjust(y, covariates), x = I(adjust(x, covariates)))
  apply(halves, 2, function(half) {
    score <- numeric(n)
    for (side in list(half, !half)) {
      fit <- pls::plsr(y ~ x, ncomp = counts[1], data = net[side, ], method = "oscorespls")
      score[!side] <- predict(fit, net[!side, ], ncomp = counts[1]) - mean(net$y[side])
    }
    score
  })
})
kept <- function(first, second, rows) {
  r <- function(score, stage) cor(y[rows], resid(lm(score[rows] ~ stages[[stage]][rows, ])))
  max(r(first, 2), r(second, 2)) / max(r(first, 1), 1e-6)
}
estimate <- kept(rowMeans(scores[[1]]), rowMeans(scores[[2]]), seq_len(n))
drawn <- sapply(seq_along(draws), function(b) {
  kept(scores[[1]][, (b - 1) %% 20 + 1], scores[[2]][, (b - 1) %% 20 + 1], draws[[b]])
})
answer("share", 1 - pmax(estimate + c(0, wider, -wider) * quantile(abs(drawn - estimate), 0.975), 0)^2)
