# The curve, its area with DeLong's interval, and the paired test against a second score.

library(pROC)
curve_of <- function(name) roc(input("events"), input(name), levels = 0:1, direction = "<")
first <- curve_of("scores")
second <- curve_of("other_scores")

answer("auc", auc(first))
answer("auc_by_scikit_learn", auc(first))
answer("interval", ci.auc(first, conf.level = input("level"), method = "delong")[c(1, 3)])
answer("standard_error", sqrt(var(first, method = "delong")))
answer("curve", cbind(rev(first$thresholds), rev(first$specificities), rev(first$sensitivities)))

test <- roc.test(first, second, method = "delong", paired = TRUE, conf.level = input("level"))
answer("paired_test", c(test$statistic, test$p.value, test$conf.int))
