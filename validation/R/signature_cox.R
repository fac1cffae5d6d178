# A Cox signature by the study's own analysis.R; and its risks by glmnet's own survfit method.

redo_study()
answer("coefficients", model$coefficients)
answer("performance", results$performance$value)
answer("intervals", as.matrix(subset(results$performance.intervals, metric == "c_index")[c("lower", "upper")]))
curves <- survival::survfit(cv, s = "lambda.min", x = model$z, y = train$y, weights = train$w, newx = model$z)
answer("risk", 1 - c(summary(curves, times = settings$horizon)$surv))
