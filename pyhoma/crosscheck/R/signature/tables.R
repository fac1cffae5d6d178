# A signature's tables, with the names, rows and columns of those in tables/ ----

# `scores` is by model, and then by cohort.
score_tables <- function(scores) {
  by_cohort <- function(some, f) stack_named(some, "cohort", f)
  by_model <- function(models, f) stack_named(models, "model", function(some) by_cohort(some, f))
  main <- function(s) data.frame(metric = family$metric, value = family$measure(s))
  ours <- scores$signature
  list(
    performance = by_cohort(ours, function(s) {
      others <- family$other_measures(s)
      rbind(main(s), data.frame(metric = names(others), value = unname(others)))
    }),
    performance.intervals = by_cohort(ours, function(s) {
      ends <- family$intervals(s)
      if (length(ends)) data.frame(metric = rownames(ends), lower = ends[, 1], upper = ends[, 2])
    }),
    other_models = by_model(scores[-1], main),
    comparisons = stack_named(scores[-1], "other_model", function(theirs) by_cohort(Map(family$compare, ours, theirs), identity)),
    scores = by_model(scores, function(s) {
      observed <- if (inherits(s$y, "Surv")) s$y[, "status"] else s$y
      rows <- data.frame(fold = if (is.null(s$folds)) NA else c(s$folds), observed, score = c(s$predicted))
      rows$risk <- c(s$risk)
      rows
    })
  )
}

# `refits` has the coefficients of a resample or run in each row.
model_tables <- function(model, refits, selected = refits != 0) {
  feature <- colnames(model$z)
  forced <- !feature %in% design$features
  coefficients <- data.frame(feature, coefficient = model$coefficients, selected = model$coefficients != 0 | forced)
  if (length(refits)) {
    coefficients[c("median", "lower", "upper")] <- t(apply(refits, 2, quantile, c(0.5, 0.025, 0.975)))
    coefficients$selection_frequency <- pmax(colMeans(selected), forced)
  }
  saved <- saved_model(model)
  tables <- list(
    coefficients = coefficients,
    tuning = stack_rows(function(run) run$summary, model$runs),
    model_constants = data.frame(as.list(c(intercept = saved$intercept, threshold = model$threshold)))
  )
  if (!length(saved$weights)) return(tables)
  # A factor may change its sign, so it is the product of the loadings that is compared.
  c(tables, list(model_columns = with(saved, data.frame(
    feature = columns, weights, coefficients, mean, sd, plausible = plausible, plausible_median = plausible_median, detection_limits = detection_limits,
    loadings_diagonal = rowSums(loadings^2), loadings_sums = c(loadings %*% colSums(loadings)), row.names = NULL
  ))))
}

# Each cohort's counts, and its scores by the saved model.
cohort_tables <- function(cohorts, model) {
  source(file.path(folder, "score.R"), local = TRUE)
  list(
    cohorts = stack_named(cohorts, "cohort", function(people) {
      x <- take(people$x, TRUE, model$kept)
      counts <- list(n = length(people$y), n_imputed = sum(unknown(x)), n_below_limit = sum(!is.na(x$limits)))
      data.frame(c(counts, family$counts(people, model)))
    }),
    predictions = stack_named(cohorts, "cohort", function(people) {
      tryCatch(score_people(people$table), other_units = function(error) NULL)
    }),
    separated = data.frame(part = separated)
  )
}
