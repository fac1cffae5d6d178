# A fit as it is saved: exact weights, and rounded numbers to fill gaps and refuse values ----

nudge <- 1e-6 # so that no tie is decided by a rounding error
tidy <- function(v) replace(v, TRUE, as.numeric(sprintf("%.12g", v)))
nearest <- function(v, unit) tidy(floor(v / unit + 0.5 + nudge) * unit)
three_digits <- function(v) nearest(v, 10^floor(log10(abs(v) + (v == 0)) + nudge - 2))
unit_below <- function(size) { # the largest of ... 0.5, 1, 2, 5, 10 ... within it
  size <- (size + (size == 0)) * (1 + nudge)
  power <- 10^floor(log10(size))
  power * ifelse(size >= 5 * power, 5, ifelse(size >= 2 * power, 2, 1))
}
coarse_mean <- function(mean, sd) nearest(mean, unit_below(0.7 * sd))
coarse_log_mean <- function(mean, sd) log(nearest(exp(mean), unit_below(pmin(0.7 * sd, 1) * exp(mean))))
outwards <- function(end, side) tidy(side * ceiling(side * end / unit_below(abs(end) / 4) - nudge) * unit_below(abs(end) / 4))

# One column's range for a value, and for a cohort's median size.
plausible_ends <- function(values, logged) {
  side <- c(-1, 1)
  moments <- function(v, coarse) {
    s <- if (all(is.na(v))) list(z = v, mean = 0, sd = 1) else standardise(cbind(v))
    c(s, list(centre = coarse(s$mean, s$sd), farthest = side * range(0, s$z, na.rm = TRUE) * s$sd, skew = sum(s$z^3, na.rm = TRUE)))
  }
  around <- function(s, reach) s$centre + side * reach * pmax(ceiling(1.5 * s$farthest / reach), 1)
  plain <- moments(values, coarse_mean)
  logs <- moments(log(replace(abs(values), values == 0, NA)), coarse_log_mean)
  linear <- around(plain, 10 * plain$sd)
  ends <- exp(around(logs, pmax(c(8, 7) * logs$sd, pmin(log(c(20, 5)), 20 * logs$sd))))
  lowest <- min(values, Inf, na.rm = TRUE)
  if (lowest == 0) ends[1] <- 0
  if (-logs$skew > abs(plain$skew) + nudge && !logged && plain$mean < 4 * plain$sd) ends[1] <- linear[1]
  median <- exp(logs$centre + side * max(2 * logs$sd, min(log(4), 8 * logs$sd)))
  unname(c(outwards(if (lowest < 0) linear else ends, side), outwards(median, side)))
}

learn_loadings <- function(values) {
  k <- seq_len(max(min(3, dim(values) - 1), 0))
  if (!length(k)) return(matrix(0, ncol(values), 0))
  z <- pmin(pmax(standardise(values)$z, -3), 3)
  found <- svd(replace(z, is.na(z), 0) / sqrt(nrow(z)), nu = 0)
  variances <- pmax(found$d^2, 1e-12)
  axes <- found$v[, k, drop = FALSE]
  nearest(t(t(axes) * ifelse(colSums(axes) + axes[1, ] < 0, -1, 1) * sqrt(variances[k] - variances[length(k) + 1])), 0.2)
}

# `fit` has the intercept, and a coefficient, mean and SD for each column of `x`.
saved_model <- function(fit, x = fit$x) {
  used <- fit$coefficients != 0 | !is_feature(x)
  x <- take(x, TRUE, used)
  weights <- unname(fit$coefficients / fit$sd)[used]
  model <- list(design = design, columns = colnames(x$values), weights = weights, intercept = fit$intercept - sum(weights * fit$mean[used]))
  model$coefficients <- fit$coefficients[used]
  model$signature_mean <- sum((weights * fit$mean[used])[is_feature(x)])
  if (!any(used)) return(model)
  steps <- learn_transform(x)
  logged <- logged_in(x, model)
  shifted <- with_offset(x, model)
  ends <- sapply(seq_along(weights), function(j) plausible_ends(shifted[, j], logged[j]))
  bound <- steps$detection_limits$bound
  step <- three_digits(steps$detection_limits$step)
  unit <- unit_below(pmin(step, ifelse(bound > 0, bound, abs(bound + design$offset * logged)) / 2))
  sd <- three_digits(fit$sd[used])
  values <- transformed(x, steps)
  # Where all but one or two people have one value, the SD would tell theirs.
  lone <- is_feature(x) & apply(values, 2, function(v) min(sum(na.omit(v) > min(v, na.rm = TRUE)), sum(na.omit(v) < max(v, na.rm = TRUE))) <= 2)
  sd[lone] <- unit_below(sd[lone])
  model$coefficients[lone] <- (weights * sd)[lone]
  mean <- coarse_mean(fit$mean[used], sd)
  of_logs <- logged & !model$columns %in% names(steps$curves)
  mean[of_logs] <- coarse_log_mean(fit$mean[used][of_logs], sd[of_logs])
  # Without a log, a skewed feature's range is so long that one value could swamp the score.
  bare <- is_feature(x) & !logged & !model$columns %in% names(steps$curves)
  reach <- pmax(sqrt(sum(model$coefficients^2)) / abs(model$coefficients), 20)
  ends[2, bare] <- pmin(ends[2, bare], outwards(pmax(mean + sd * reach, 5 * mean)[bare], 1))
  # So could a logged one, if it varies much. An end that training values pass is left alone.
  reach <- pmax(sd * pmax(2 * sqrt(sum(model$coefficients^2)) / abs(model$coefficients), 6), log(20))
  for (j in which(is_feature(x) & of_logs & reach <= 100)) {
    if (min(values[, j], na.rm = TRUE) >= mean[j] - reach[j]) ends[1, j] <- max(ends[1, j], outwards(exp(mean[j] - reach[j]), -1))
    if (max(values[, j], na.rm = TRUE) <= mean[j] + reach[j]) ends[2, j] <- min(ends[2, j], outwards(exp(mean[j] + reach[j]), 1))
  }
  c(model, list(
    mean = mean, sd = sd,
    plausible = list(low = ends[1, ], high = ends[2, ]), plausible_median = list(low = ends[3, ], high = ends[4, ]),
    detection_limits = list(bound = tidy((ceiling(bound / unit - nudge) - 1) * unit) * (bound != 0), step = step),
    loadings = learn_loadings(values), curves = steps$curves
  ))
}
# A model from its file, as saved_model() gives it. One of format 1 has further columns.
used_part <- function(model, x) {
  used <- counts_in(x, model)
  for (name in c("weights", "coefficients", "mean", "sd")) model[[name]] <- model[[name]][used]
  for (name in c("plausible", "plausible_median", "detection_limits")) model[[name]] <- lapply(model[[name]], `[`, used)
  c(model, list(columns = colnames(x$values)[used]))
}
own_columns <- function(x, model) take(x, TRUE, colnames(x$values) %in% model$columns)
link_by <- function(model, x) if (length(model$weights)) link_of(own_columns(x, model), model) else rep(model$intercept, nrow(x$values))

# The features' terms about their training mean, and scores that have these and the covariates beside them.
features_alone <- function(model) {
  modifyList(model, list(intercept = -model$signature_mean, weights = model$weights * model$columns %in% design$features))
}
with_parts <- function(s, of_features, model, x) {
  if (!length(settings$covariates)) return(s)
  x <- own_columns(x, model)
  c(s, list(of_features = cbind(of_features), covariates = transformed(x, model)[, !is_feature(x), drop = FALSE]))
}

# For a cohort in other units: its features by its own means and SDs.
scaled_to <- function(model, x) {
  x <- own_columns(x, model)
  if (!length(model$weights)) return(model)
  theirs <- is_feature(x)
  found <- standardise(transformed(x, learn_transform(x)))
  own <- saved_model(x = x, list(
    intercept = model$intercept + model$signature_mean, coefficients = ifelse(theirs, model$coefficients, model$weights * model$sd),
    mean = found$mean * theirs, sd = ifelse(theirs, found$sd, model$sd)
  ))
  fixed <- setdiff(names(own$curves), design$features)
  own$curves[fixed] <- model$curves[fixed]
  own$mean <- ifelse(theirs, own$mean, model$mean)
  for (part in c("plausible", "plausible_median", "detection_limits")) own[[part]] <- Map(ifelse, list(theirs), own[[part]], model[[part]]) |> setNames(names(own[[part]]))
  own
}

# A cohort without those whom the model gives no score.
scored_part <- function(people, model) {
  if (!length(model$weights)) return(people)
  rows <- is.na(refusals(own_columns(people$x, model), model))
  for (part in c("value", "y", "w", "unit")) people[[part]] <- people[[part]][rows]
  people[c("table", "x", "unit")] <- list(people$table[rows, , drop = FALSE], take(people$x, rows), codes_of(people$unit))
  people
}
