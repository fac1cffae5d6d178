# What the families share ----

family_named <- function(name) get(paste0(name, "_family"))

# One model's scores of one cohort: participants x repeats.
scored <- function(people, predicted, threshold = NULL, folds = NULL) {
  list(y = people$y, predicted = cbind(predicted), threshold = threshold, folds = folds, grouped = isTRUE(people$grouped))
}
over_repeats <- function(s, measure, values = s$predicted) mean(apply(values, 2, measure))

# If a model's columns separate two classes, it has no finite solution, and each program stops at a
# point of its own. The parts of the study that met this go into separated.csv.
separated <- NULL
unpenalised <- function(x, y, family, part = NULL, certain_beyond = Inf) {
  x <- cbind(1, x)
  fit <- suppressWarnings(glm.fit(x, y, start = numeric(ncol(x)), family = family, control = list(epsilon = 1e-14)))
  b <- unname(replace(fit$coefficients, is.na(fit$coefficients), 0))
  certain <- any(abs(fit$linear.predictors) > certain_beyond)
  if (certain) separated <<- union(separated, part)
  list(intercept = b[1], coefficients = b[-1], converged = fit$converged, certain = certain)
}
