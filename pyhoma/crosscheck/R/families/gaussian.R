# A continuous outcome ----

# A family holds all that differs between outcomes. `s` is one model's scores of one cohort.
gaussian_family <- list(
  name = "gaussian", # for glmnet
  read = function(table) numbers(column(table, settings$outcome)), # NA where it is unknown
  target = function(value, train) list(y = on_outcome_scale(value)), # what is fitted
  strata = function(y) floor(4 * (rank(y, ties.method = "min") - 1) / length(y)),
  units_to_tune = function(y, unit) length(unique(unit)),
  regress = function(x, y, w, part) unpenalised(x, y, w, gaussian(), part),
  residuals = function(y, w, link) y - link,
  response = identity,
  link = identity,
  rounded = identity,
  threshold = function(y, w) NULL,
  baseline = function(y, w, link) NULL, # for risks by a time
  counts = function(people, model) NULL, # further columns of cohorts.csv

  metric = "r2",
  measure = function(s) {
    1 - over_repeats(s, function(p) weighted.mean((s$y - p)^2, s$w)) / weighted.mean((s$y - weighted.mean(s$y, s$w))^2, s$w)
  },
  other_measures = function(s) {
    flat <- s$mostly_empty && length(s$folds)
    c(
      rmse = over_repeats(s, function(p) sqrt(weighted.mean((s$y - p)^2, s$w))),
      r = over_repeats(s, function(p) if (!flat && varies(cbind(p))) cov.wt(cbind(s$y, p), s$w, cor = TRUE)$cor[1, 2] else NA)
    )
  },
  intervals = function(s) NULL, # a row of limits for each measure that has them here
  compare = function(s, other) NULL,
  refit = function(z, y) data.frame(metric = "refit_adjusted_r2", value = summary(lm(y ~ cbind(1, z)))$adj.r.squared)
)
