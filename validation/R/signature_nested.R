# The nested protocol on complete data: the model, the internal estimate, the resamples, a
# permutation test, and the comparison with the covariate alone. The last column is that covariate.

x <- input("x")
y <- input("y")
groups <- input("groups")
family <- input("family")
n <- nrow(x)
n_folds <- 4
penalty <- c(rep(1, ncol(x) - 1), 0)
strata <- if (family == "binomial") y else floor(4 * (rank(y, ties.method = "min") - 1) / n)

deal <- function(rows) {
  unit <- match(groups[rows], unique(groups[rows]))
  shuffled <- sample(max(unit))
  dealt <- shuffled[order(tapply(strata[rows], unit, mean)[shuffled], -tabulate(unit)[shuffled])]
  rep_len(seq_len(n_folds), max(unit))[order(dealt)][unit]
}

# An intercept and a slope per column, in the columns' own units.
fit <- function(x, rows, folds) {
  z <- scale(x[rows, ])
  runs <- lapply(input("l1_ratio"), function(alpha) {
    glmnet::cv.glmnet(z, y[rows], family = family, alpha = alpha, foldid = folds, penalty.factor = penalty)
  })
  rule <- paste0("lambda.", input("rule"))
  best <- runs[[which.min(sapply(runs, function(run) run$cvm[run$lambda == run[[rule]]]))]]
  weights <- as.numeric(coef(best, s = rule))
  slopes <- weights[-1] / attr(z, "scaled:scale")
  c(weights[1] - sum(slopes * attr(z, "scaled:center")), slopes)
}

held_out <- function(x, outer, inner) {
  link <- numeric(n)
  for (k in seq_len(n_folds)) {
    link[outer == k] <- cbind(1, x[outer == k, ]) %*% fit(x, which(outer != k), inner[[k]])
  }
  if (family == "binomial") plogis(link) else link
}

fold_aucs <- function(p, outer) cvAUC::cvAUC(p, y, c(0, 1), folds = outer)$fold.AUC
statistic <- function(p, outer) {
  if (family == "binomial") mean(fold_aucs(p, outer)) else 1 - sum((y - p)^2) / sum((y - mean(y))^2)
}

set.seed(input("seed"))
answer("coefficients", fit(x, 1:n, deal(1:n))[-1] * apply(x, 2, sd))

set.seed(input("seed"))
outer <- replicate(2, deal(1:n), simplify = FALSE)
inner <- lapply(outer, function(folds) lapply(seq_len(n_folds), function(k) deal(folds != k)))
scores <- Map(held_out, list(x), outer, inner)
answer("scores", do.call(rbind, scores))
answer("internal_estimate", mean(mapply(statistic, scores, outer)))

table <- data.frame(y = y, covariate = x[, ncol(x)])
plain <- lapply(outer, function(folds) {
  unsplit(lapply(seq_len(n_folds), function(k) {
    model <- glm(y ~ covariate, family, table[folds != k, ], control = list(epsilon = 1e-14))
    predict(model, table[folds == k, ], type = "response")
  }), folds)
})
answer("covariates_only", do.call(rbind, plain))

if (family == "binomial") {
  se <- function(by_fold) sqrt(mean(apply(by_fold, 2, var)) * (1 / length(by_fold) + 1 / (n_folds - 1)))
  aucs <- mapply(fold_aucs, scores, outer)
  gaps <- aucs - mapply(fold_aucs, plain, outer)
  answer("auc_interval", pmin(mean(aucs) + c(-1, 1) * qt(0.975, n_folds - 1) * se(aucs), 1))
  answer("comparison_p", 2 * pt(-abs(mean(gaps) / se(gaps)), n_folds - 1))
}

set.seed(input("seed"))
counts <- replicate(4, tabulate(sample(max(groups), replace = TRUE), max(groups))[groups])
refits <- apply(counts, 2, function(count) fit(x, rep(1:n, count), deal(rep(1:n, count))))
refits <- refits[-1, ] * apply(x, 2, sd)
answer("coefficient_intervals", t(apply(refits, 1, quantile, c(0.5, 0.025, 0.975))))
answer("selection_frequency", rowMeans(refits != 0))

set.seed(input("seed"))
moved <- sample(n)
if (max(groups) < n) {
  sizes <- tabulate(groups)[groups]
  moved[order(sizes, groups)] <- order(sizes, sample(max(groups))[groups], moved)
}
shuffled <- cbind(x[moved, -ncol(x)], x[, ncol(x)])
answer("permuted", statistic(held_out(shuffled, outer[[1]], inner[[1]]), outer[[1]]))
