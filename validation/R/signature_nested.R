# The nested protocol, by the study's own analysis.R; and the corrected resampled t test of the
# signature against the covariate alone, which that script leaves out.

redo_study()
answer("coefficients", model$coefficients)
answer("scores", t(scores$signature$internal$predicted))
answer("internal_estimate", results$performance$value[1])
answer("covariates_only", t(scores[["covariates only"]]$internal$predicted))
answer("coefficient_intervals", as.matrix(results$coefficients[c("median", "lower", "upper")]))
answer("selection_frequency", results$coefficients$selection_frequency)
answer("permuted", results$permutation_null$value)

if (settings$family == "binomial") {
  answer("auc_interval", unlist(results$performance.intervals[c("lower", "upper")]))
  aucs <- lapply(scores, function(by_cohort) simplify2array(fold_aucs(by_cohort$internal)))
  gaps <- aucs$signature - aucs[["covariates only"]]
  df <- nrow(gaps) - 1
  se <- sqrt(mean(apply(gaps, 2, var)) * (1 / length(gaps) + 1 / df))
  answer("comparison_p", 2 * pt(-abs(mean(gaps) / se), df))
}
