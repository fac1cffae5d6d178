cvauc_interval <- function(events, scores, folds, ids, level) {
  # Lists by fold: given `folds`, cvAUC lets sapply() choose their shape.
  scores <- split(scores, folds)
  events <- split(events, folds)
  fit <- if (is.null(ids)) {
    cvAUC::ci.cvAUC(scores, events, label.ordering = c(0, 1), confidence = level)
  } else {
    cvAUC::ci.pooled.cvAUC(scores, events, c(0, 1), ids = split(ids, folds), confidence = level)
  }
  list(auc = fit$cvAUC, se = fit$se, lower = fit$ci[1], upper = fit$ci[2])
}

cvauc_by_fold <- function(events, scores, folds) {
  as.list(cvAUC::cvAUC(split(scores, folds), split(events, folds), c(0, 1))$fold.AUC)
}
