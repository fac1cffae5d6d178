# PLS and target projection ----

# The models with 0 to `most` components. Once the data hold no more, the model stays as it is.
pls_path <- function(x, y, most, scaled = settings$scale) {
  centred <- t(t(x) - colMeans(x))
  centred[, squares(centred) <= 1e-13 * squares(x)] <- 0
  sds <- sqrt(squares(centred) / (nrow(x) - 1))
  units <- if (scaled) ratio(1, sds) else 1
  seen <- t(t(centred) * units)
  fit <- pls::oscorespls.fit(seen, y, max(most, 1))
  gains <- c(fit$Yloadings)^2 * squares(unclass(fit$scores))
  real <- is.finite(gains) & gains > 1e-24 * sum((y - mean(y))^2) & squares(unclass(fit$scores)) > 1e-20 * sum(seen^2)
  held <- seq_len(min(most, sum(cumprod(real))))
  # A component of nothing is NaN, which spreads to the coefficients of those before it.
  if (anyNA(fit$coefficients)) fit <- pls::oscorespls.fit(seen, y, max(held, 1))
  b <- cbind(0, matrix(fit$coefficients, ncol(x)))[, 1 + pmin(0:most, length(held)), drop = FALSE]
  slopes <- b * units
  list(
    seen = seen, sds = sds, y = y, b = b, gains = gains[held], x_gains = fit$Xvar[held],
    weights = unclass(fit$loading.weights)[, held, drop = FALSE],
    predict = function(new) mean(y) + t(t(new) - colMeans(x)) %*% slopes
  )
}

draw_splits <- function(unit, times, fraction) {
  restart()
  members <- split(seq_along(unit), unit)
  draw <- function() unlist(members[sample(length(members), floor(length(members) * fraction))], use.names = FALSE)
  replicate(1 + times, draw(), simplify = FALSE)[-1]
}

correlations <- function(x, y) ratio(crossprod(x, y), sqrt(outer(squares(x), squares(y))))
selectivity_ratio <- function(r) r * abs(r) / ifelse(1 - r^2 > 1e-12, 1 - r^2, 0)

# What the target component, which is the fitted outcome rescaled, says of each feature.
feature_values <- function(path, count) {
  r <- drop(correlations(path$seen, path$seen %*% path$b[, count + 1]))
  gains <- head(path$gains, count)
  through <- r * sqrt(ratio(sum(gains), sum((path$y - mean(path$y))^2)))
  importance <- path$weights[, seq_along(gains), drop = FALSE]^2 %*% ratio(gains, sum(gains))
  cbind(
    selectivity_ratio = selectivity_ratio(r), selectivity_fraction = r * abs(r),
    multivariate_correlation = through, multivariate_covariance = through * ratio(sd(path$y), path$sds),
    vip = sqrt(sum(path$sds > 0) * drop(importance))
  )
}

# Validate every count on the splits, choose one unless it is given, and fit all rows with it.
validated_model <- function(x, y, splits, count) {
  sizes <- svd(if (settings$scale) standardise(x)$z else x, 0, 0)$d
  most <- min(max(settings$max_components, count, na.rm = TRUE), sum(sizes > 1e-10 * sizes[1]), nrow(x) - 1)
  on_split <- function(rows, most) pls_path(x[rows, , drop = FALSE], y[rows], most)
  errors <- squared <- matrix(0, length(splits), most + 1)
  for (i in seq_along(splits)) {
    rows <- splits[[i]]
    missed <- y[-rows] - on_split(rows, most)$predict(x[-rows, , drop = FALSE])
    squared[i, ] <- squares(missed)
    errors[i, ] <- if (settings$loss == "mae") colMeans(abs(missed)) else sqrt(colMeans(missed^2))
  }
  medians <- apply(errors, 2, median)
  fractions <- vapply(seq_len(most), function(a) mean(errors[, a + 1] >= medians[a]), 0)
  if (is.na(count)) {
    count <- which.min(medians) - 1
    while (count > 0 && fractions[count] > settings$threshold) count <- count - 1
  }
  whole <- pls_path(x, y, min(count, most))
  count <- length(whole$gains)
  weight <- ratio(whole$b[, count + 1], sqrt(sum(whole$b[, count + 1]^2)))
  score <- drop(whole$seen %*% weight)
  features <- data.frame(
    feature = colnames(x), feature_values(whole, count), net_correlation = c(correlations(x, y)),
    weight, loading = ratio(c(score %*% whole$seen), sum(score^2)), row.names = NULL
  )
  by_split <- simplify2array(lapply(splits, function(rows) feature_values(on_split(rows, count), count)), except = NULL)
  for (name in colnames(by_split)) {
    band <- apply(by_split[, name, , drop = FALSE], 1, function(v) c(median(v), quantile(v, c(0.025, 0.975), type = 3)))
    features[paste0(name, c("_median", "_lower", "_upper"))] <- t(band)
  }
  q2 <- ratio(sum(squared[, 1]) - colSums(squared), sum(squared[, 1]))
  components <- data.frame(
    n_components = 0:most, chosen = 0:most == count, median_error = medians,
    error_lower = apply(errors, 2, quantile, 0.025), error_upper = apply(errors, 2, quantile, 0.975),
    fraction = c(NA, fractions), q2,
    r2_outcome = c(NA, whole$gains / sum(y^2))[0:most + 1],
    r2_features = c(NA, whole$x_gains / sum(whole$seen^2))[0:most + 1], row.names = NULL
  )
  list(
    count = count, score = score, r2 = ratio(sum(whole$gains), sum(y^2)), q2 = q2[count + 1],
    features = features, components = components
  )
}
