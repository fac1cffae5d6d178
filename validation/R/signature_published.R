# The published protocol, by the study's own analysis.R; and its scores judged by pROC or cor.test.

redo_study()
answer("coefficients", c(model$intercept, model$coefficients))
answer("leave_one_out", scores$signature$internal$predicted)
answer("change", as.matrix(results$change[c("auc", "baseline_auc")]))
answer("performance", t(sapply(scores$signature, function(s) {
  if (settings$family == "binomial") return(pROC::ci.auc(roc_curve(s))[c(2, 1, 3)])
  with(cor.test(s$y, s$predicted[, 1]), c(estimate, conf.int))
})))
