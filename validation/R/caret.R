# caret's folds, and a tuned glmnet, from one seed.

data(BinomialExample, package = "glmnet", envir = environment())
table <- with(BinomialExample, data.frame(x[, 1:8], class = factor(c("no", "yes")[y + 1])))
loadNamespace("caret")
set.seed(3)
folds <- caret::createFolds(table$class, k = 4)
control <- caret::trainControl("cv", 4, classProbs = TRUE, summaryFunction = caret::twoClassSummary)
fit <- caret::train(class ~ ., table, method = "glmnet", metric = "ROC", tuneLength = 2, trControl = control)
answer("folds_and_train", unlist(c(folds, fit$results, fit$bestTune, predict(fit, table, type = "prob"))))
