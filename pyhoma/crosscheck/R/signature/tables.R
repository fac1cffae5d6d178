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
model_tables <- function(model, refits) {
  feature <- colnames(model$z)
  forced <- !feature %in% design$features
  coefficients <- data.frame(feature, coefficient = model$coefficients, selected = model$coefficients != 0 | forced)
  if (length(refits)) {
    coefficients[c("median", "lower", "upper")] <- t(apply(refits, 2, quantile, c(0.5, 0.025, 0.975)))
    coefficients$selection_frequency <- pmax(colMeans(refits != 0), forced)
  }
  # An axis of the imputer may change its sign, so it is the product of the axes that is compared.
  axes <- model$imputer$axes
  list(
    coefficients = coefficients,
    tuning = stack_rows(function(run) run$summary, model$runs),
    model_constants = data.frame(as.list(c(intercept = model$intercept, threshold = model$threshold))),
    model_columns = data.frame(
      feature, model[c("coefficients", "mean", "sd")],
      usual_low = apply(model$z, 2, quantile, 0.025), usual_high = apply(model$z, 2, quantile, 0.975),
      detection_limits = model$detection_limits, imputer = model$imputer[c("low", "high", "bend", "mean", "sd")],
      imputer.axes_diagonal = rowSums(axes^2), imputer.axes_sums = c(axes %*% colSums(axes)), row.names = NULL
    )
  )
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
    predictions = stack_named(cohorts, "cohort", function(people) score_people(people$table)),
    separated = data.frame(part = separated)
  )
}
