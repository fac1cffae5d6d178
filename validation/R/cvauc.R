# cvAUC called as its help page does, with a vector of folds.

fit <- cvAUC::ci.cvAUC(
  input("scores"), input("events"),
  label.ordering = 0:1, folds = input("folds"), confidence = input("level")
)
answer("mean_auc", fit$cvAUC)
answer("mean_auc_by_scikit_learn", fit$cvAUC)
answer("standard_error", fit$se)
answer("interval", fit$ci)

# The influence curve of LeDell, Petersen and van der Laan (2015), with a tie counted as half.
prevalence <- mean(input("events"))
squares <- sapply(split(data.frame(y = input("events"), p = input("scores")), input("folds")), function(fold) {
  wins <- (sign(outer(fold$p[fold$y == 1], fold$p[fold$y == 0], "-")) + 1) / 2
  mean(c((rowMeans(wins) - mean(wins)) / prevalence, (colMeans(wins) - mean(wins)) / (1 - prevalence))^2)
})
answer("standard_error_with_ties", sqrt(mean(squares) / length(input("events"))))
