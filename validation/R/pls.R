# PLS by the pls package; target projection and the component rule from their definitions.

x <- input("x")
y <- input("y")
most <- input("max_components")
scaled <- input("scale") == 1
n <- nrow(x)
# Neither side's answers depend on the origin, but pls's predictions lose digits far from it.
x <- sweep(x, 2, x[1, ])

fit <- function(rows, count) {
  rows <- data.frame(y = y[rows], x = I(x[rows, , drop = FALSE]))
  pls::plsr(y ~ x, ncomp = count, data = rows, scale = scaled, method = "oscorespls")
}

feature_values <- function(rows, count) {
  model <- fit(rows, count)
  seen <- scale(x[rows, ], scale = scaled)
  b <- drop(coef(model))
  # This is `seen %*% b`, which would magnify the rounding in b where features are near-collinear.
  score <- drop(model$scores %*% t(model$Yloadings)) / sqrt(sum(b^2))
  loading <- drop(crossprod(seen, score)) / sum(score^2)
  explained <- colSums(outer(score, loading)^2)
  fraction <- explained / colSums(seen^2)
  gains <- drop(model$Yloadings)^2 * colSums(model$scores^2)
  correlation <- sign(loading) * sqrt(fraction * sum(gains) / sum(scale(y[rows], scale = FALSE)^2))
  list(
    model = model, loading = loading, gains = gains,
    selectivity_ratio = sign(loading) * explained / colSums((seen - outer(score, loading))^2),
    selectivity_fraction = sign(loading) * fraction,
    multivariate_correlation = correlation,
    multivariate_covariance = correlation * sd(y[rows]) / apply(x[rows, ], 2, sd),
    vip = sqrt(ncol(x) * drop(unclass(model$loading.weights)^2 %*% gains) / sum(gains))
  )
}
quantities <- c(
  "selectivity_fraction", "multivariate_correlation", "multivariate_covariance", "vip"
)

# The whole data, at every count.
whole <- lapply(seq_len(most), function(count) feature_values(seq_len(n), count))
for (name in c("selectivity_ratio", quantities)) answer(name, sapply(whole, `[[`, name))
answer("target_loadings", sapply(whole, `[[`, "loading"))
largest <- whole[[most]]
units <- if (scaled) apply(x, 2, sd) else 1
answer("coefficients", largest$model$coefficients[, 1, ] / units)
answer("variance_by_component", c(largest$gains / var(y) / (n - 1), pls::explvar(largest$model) / 100))

# Monte Carlo validation.
set.seed(input("seed"))
size <- floor(n * input("calibration_fraction"))
splits <- replicate(1 + input("n_splits"), sample(n, size), simplify = FALSE)[-1]
residuals <- lapply(splits, function(rows) {
  predicted <- predict(fit(rows, most), x[-rows, , drop = FALSE])[, 1, ]
  y[-rows] - cbind(mean(y[rows]), predicted)
})
squared <- t(sapply(residuals, function(e) colMeans(e^2)))
errors <- if (input("loss") == "rmsep") sqrt(squared) else t(sapply(residuals, \(e) colMeans(abs(e))))
medians <- apply(errors, 2, median)
fractions <- sapply(seq_len(most), function(a) mean(errors[, a + 1] >= medians[a]))
count <- which.min(medians) - 1
while (count > 0 && fractions[count] > 0.5) count <- count - 1
answer("split_errors", errors)
answer("component_rule", c(count, fractions))
answer("q2", 1 - colSums(squared) / sum(squared[, 1]))

per_split <- lapply(splits, feature_values, count)
band <- function(v) c(median(v), quantile(v, c(0.025, 0.975), type = 3))
answer("bands", do.call(rbind, lapply(quantities, function(name) {
  apply(sapply(per_split, `[[`, name), 1, band)
})))
