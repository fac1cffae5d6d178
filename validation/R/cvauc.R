# cvAUC called as its help page does, with a vector of folds.

fit <- cvAUC::ci.cvAUC(
  input("scores"), input("events"),
  label.ordering = 0:1, folds = input("folds"), confidence = input("level")
)
answer("mean_auc", fit$cvAUC)
answer("mean_auc_by_scikit_learn", fit$cvAUC)
answer("standard_error", fit$se)
answer("interval", fit$ci)
