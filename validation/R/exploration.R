# Correlations, normal probability plots, principal components and the cohort table.

x <- input("x")
group <- input("group")
covariates <- cbind(input("covariate"), model.matrix(~ factor(group))[, -1])

# Taking off a value of the column is exact, and spares R's own rounding at a large offset.
near_zero <- function(v) v - v[!is.na(v)][1]

pair <- function(columns, method) {
  both <- apply(na.omit(cbind(x[, columns], covariates)), 2, near_zero)
  two <- apply(x[, columns], 2, near_zero)
  plain <- cor.test(two[, 1], two[, 2], method = method, exact = FALSE)
  if (method == "spearman") both <- apply(both, 2, rank)
  adjusted <- lm(both[, 1:2] ~ both[, -(1:2)])
  slope <- summary(lm(both[, 1] ~ both[, -1]))$coefficients[2, ]
  c(plain$estimate, plain$p.value, cor(resid(adjusted))[1, 2], slope[4], nrow(both))
}
for (method in c("pearson", "spearman")) {
  pairs <- combn(min(ncol(x), 6), 2, pair, method = method)
  answer(method, pairs[1, ])
  answer(paste0(method, "_p"), pairs[2, ])
  answer(paste0(method, "_p_adjusted"), p.adjust(pairs[2, ], "BH"))
  answer(paste0(method, "_partial"), pairs[3, ])
  answer(paste0(method, "_partial_p"), pairs[4, ])
  answer(paste0(method, "_partial_n"), pairs[5, ])
}

plots <- apply(x, 2, function(v) qqnorm(sort(v), plot.it = FALSE), simplify = FALSE)
answer("normal_quantiles", unlist(lapply(plots, `[[`, "x")))
answer("straightness", sapply(plots, function(p) cor(p$x, near_zero(p$y))))
spreads <- apply(x, 2, function(v) IQR(near_zero(v), na.rm = TRUE))
answer("line_slope", spreads / diff(qnorm(c(0.25, 0.75))))

fit <- prcomp(apply(na.omit(x), 2, near_zero), scale. = as.logical(input("scale")), tol = 1e-10)
k <- min(5, ncol(fit$rotation))
signs <- apply(fit$rotation, 2, function(v) sign(v[which.max(abs(v))]))
scores <- sweep(fit$x, 2, signs, `*`)[, 1:k]
orthogonal <- sqrt(rowSums(fit$x[, -(1:k), drop = FALSE]^2))
answer("scores", scores)
answer("loadings", sweep(fit$rotation, 2, signs, `*`)[, 1:k])
answer("variance_shares", (fit$sdev^2 / sum(fit$sdev^2))[1:k])
answer("score_distance", sqrt(mahalanobis(scores, rep(0, k), cov(scores))))
answer("orthogonal_distance", orthogonal)
power <- orthogonal^(2 / 3)
answer("limits", c(sqrt(qchisq(0.975, k)), (median(power) + qnorm(0.975) * mad(power))^1.5))

describe <- function(v) c(mean(v), sd(v), quantile(v, c(0.5, 0.25, 0.75)))
welch <- function(v) if (max(group) == 2) t.test(v ~ group) else oneway.test(v ~ group)
first <- x[, 1:3]
answer("summaries", t(do.call(cbind, apply(first, 2, function(v) {
  sapply(split(v, group), function(part) describe(na.omit(part)))
}, simplify = FALSE))))
answer("welch_p", apply(first, 2, function(v) welch(near_zero(v))$p.value))
answer("chi_squared_p", apply(input("categories"), 2, function(v) {
  suppressWarnings(chisq.test(table(v, group)))$p.value
}))
