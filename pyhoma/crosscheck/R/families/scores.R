# What the families share ----

family_named <- function(name) get(paste0(name, "_family"))

# One model's scores of one cohort: participants x repeats.
scored <- function(people, predicted, threshold = NULL, folds = NULL, risk = NULL, mostly_empty = FALSE) {
  list(
    y = people$y, w = people$w, weighted = people$weighted, unit = people$unit, grouped = isTRUE(people$grouped),
    predicted = cbind(predicted), threshold = threshold, folds = folds, risk = cbind(risk), mostly_empty = mostly_empty
  )
}
over_repeats <- function(s, measure, values = s$predicted) mean(apply(values, 2, measure))

# The mean of a value per repeat, with its t limits. `squares` is each repeat's sum of squared
# influences, over its k folds or else over participants or groups. Folds get Nadeau and Bengio's correction.
with_limits <- function(s, values, squares, k = if (length(s$folds)) apply(s$folds, 2, max) else max(s$unit)) {
  overlap <- if (length(s$folds)) 1 / length(k) + k / (k - 1) else 1
  mean(values) + c(0, -1, 1) * qt(0.975, min(k) - 1) * sqrt(mean(overlap * k / (k - 1) * squares))
}
fold_means <- function(s, values) {
  with_limits(s, sapply(values, mean), sapply(values, function(v) sum((v - mean(v))^2) / length(v)^2), lengths(values))
}

# Harrell's C, which for two classes is the AUC, with its limits. Over folds, the mean of those that have one.
concordance_of <- function(s) {
  of <- function(rows, r) {
    survival::concordancefit(s$y[rows], s$predicted[rows, r], weights = s$w[rows], cluster = s$unit[rows], reverse = inherits(s$y, "Surv"))
  }
  found <- if (is.null(s$folds)) {
    whole <- of(seq_along(s$y), 1)
    with_limits(s, whole$concordance, whole$var)
  } else {
    fold_means(s, lapply(seq_len(ncol(s$folds)), function(r) {
      Filter(is.finite, sapply(split(seq_along(s$y), s$folds[, r]), function(rows) of(rows, r)$concordance))
    }))
  }
  unname(pmin(pmax(found, 0), 1))
}

# With no overlap at all between the classes, an exact bound.
weighted_area <- function(s) {
  found <- concordance_of(s)
  if (isTRUE(found[1] > 1 - 1e-12)) c(1, 0.025^(1 / min(table(s$y[s$w > 0]))), 1) else found
}

# If a model's columns separate two classes, it has no finite solution, and each program stops at a
# point of its own. The parts of the study that met this go into separated.csv.
separated <- NULL
unpenalised <- function(x, y, w, family, part = NULL, certain_beyond = Inf) {
  x <- cbind(1, x)
  fit <- suppressWarnings(glm.fit(x, y, w, start = numeric(ncol(x)), family = family, control = list(epsilon = 1e-14)))
  b <- unname(replace(fit$coefficients, is.na(fit$coefficients), 0))
  certain <- any(abs(fit$linear.predictors) > certain_beyond)
  if (certain) separated <<- union(separated, part)
  list(intercept = b[1], coefficients = b[-1], converged = fit$converged, certain = certain)
}
