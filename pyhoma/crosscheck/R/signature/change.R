# Change over time: does the score predict a change above the median? ----

# `scores` is by cohort. Each logistic model is judged on held-out folds, or else on its own data.
change_table <- function(cohorts, scores, held_out) {
  stack_rows(settings$followed, f = function(cohort) {
    score <- rowMeans(scores[[cohort]]$predicted)
    score <- round(score / max(abs(score)), 12) * max(abs(score)) # so that rounding errors rank nobody
    cbind(cohort, change_analyses(cohorts[[cohort]], family$link(score), held_out))
  })
}

change_analyses <- function(people, score, held_out) {
  read <- function(name) numbers(column(people$table, name))
  later <- if (length(settings$followup)) {
    read(settings$followup)
  } else {
    homa_ir(people$table, settings$followup_glucose, settings$followup_insulin)
  }
  baseline <- on_outcome_scale(people$value)
  change <- on_outcome_scale(later) - baseline
  x <- cbind(score, baseline)
  adjusted_for <- list(raw = NULL, baseline = "baseline")
  if (sum(c(settings$weight, settings$followup_weight) %in% names(people$table)) == 2) {
    x <- cbind(x, weight = read(settings$followup_weight) - read(settings$weight))
    adjusted_for <- list(raw = NULL, weight = "weight", "weight and baseline" = c("weight", "baseline"))
  }
  rows <- complete.cases(x, change)
  x <- standardise(x[rows, ])$z
  y <- as.numeric(change[rows] > median(change[rows]))
  unit <- people$unit[rows]
  w <- people$w[rows]
  restart()
  folds <- if (held_out) replicate(settings$change_repeats, deal(y, unit, min(settings$change_folds, colSums(table(unit, y) > 0))))
  area <- function(names) {
    z <- x[, names, drop = FALSE]
    fitted <- function(on) plogis(linear_predictor(z, binomial_family$regress(z[on, , drop = FALSE], y[on], w[on], "change")))
    by_fold <- function(fold) unsplit(lapply(seq_len(max(fold)), function(k) fitted(fold != k)[fold == k]), fold)
    area_under_curve(scored(list(y = y, w = w, unit = unit, weighted = people$weighted), if (held_out) apply(folds, 2, by_fold) else fitted(TRUE), folds = folds))
  }
  stack_named(adjusted_for, "analysis", function(others) {
    data.frame(n = length(y), auc = area(c("score", others)), baseline_auc = area(union("baseline", others)))
  })
}
