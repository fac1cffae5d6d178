# missForest with the forest and node sizes of version 1.4, on a data frame as users give it.

library(missForest)
kind <- c(rejection = "Rejection", rounding = "Rounding")[[input("kind")]]
suppressWarnings(set.seed(input("seed"), sample.kind = kind))
fit <- missForest(as.data.frame(input("x")), backend = "randomForest", nodesize = c(1, 5))
answer("imputed_values", as.matrix(fit$ximp))
answer("out_of_bag_error", fit$OOBerror)
