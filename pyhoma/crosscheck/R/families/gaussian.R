# A continuous outcome ----

# A family holds all that differs between outcomes. `s` is one model's scores of one cohort.
gaussian_family <- list(
  name = "gaussian", # for glmnet
  read = function(table) numbers(column(table, settings$outcome)), # NA where it is unknown
  target = function(value, train) list(y = on_outcome_scale(value)), # what is fitted
  strata = function(y) floor(4 * (rank(y, ties.method = "min") - 1) / length(y)),
  units_to_tune = function(y, unit) length(unique(unit)),
  regress = function(x, y, part) unpenalised(x, y, gaussian(), part),
  response = identity,
  link = identity,
  rounded = identity,
  threshold = function(y) NULL,
  counts = function(people, model) NULL, # further columns of cohorts.csv

  metric = "r2",
  measure = function(s) 1 - mean((s$y - s$predicted)^2) / mean((s$y - mean(s$y))^2),
  other_measures = function(s) {
    c(
      rmse = over_repeats(s, function(p) sqrt(mean((s$y - p)^2))),
      r = over_repeats(s, function(p) if (varies(cbind(p))) cor(s$y, p) else NA)
    )
  },
  interval = function(s) NULL,
  compare = function(s, other) NULL,
  refit = function(z, y) data.frame(metric = "refit_adjusted_r2", value = summary(lm(y ~ cbind(1, z)))$adj.r.squared)
)
