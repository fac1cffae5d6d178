cvauc_interval <- function(events, scores, folds, level) {
  # Lists by fold: given `folds`, cvAUC lets sapply() choose their shape.
  fit <- cvAUC::ci.cvAUC(
    split(scores, folds), split(events, folds),
    label.ordering = c(0, 1), confidence = level
  )
  list(auc = fit$cvAUC, se = fit$se, lower = fit$ci[1], upper = fit$ci[2])
}
