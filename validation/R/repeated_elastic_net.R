# Paper 2's procedure: a plain loop over cv.glmnet, each run read at lambda.min.

library(glmnet)
x <- input("x")
y <- input("y")
if (ncol(x) == 1) x <- cbind(x, 0)  # glmnet wants two columns
features <- 1 + seq_len(ncol(input("x")))
penalty <- input("penalty_factors")
if (is.null(penalty)) penalty <- rep(1, ncol(x))

kind <- c(rejection = "Rejection", rounding = "Rounding")[[input("sample_kind")]]
suppressWarnings(set.seed(input("seed"), sample.kind = kind))
runs <- lapply(seq_len(input("n_runs")), function(run) {
  cv.glmnet(
    x, y,
    family = input("family"), alpha = input("l1_ratio"), penalty.factor = penalty,
    nfolds = input("n_folds"), type.measure = input("loss")
  )
})
fits <- t(sapply(runs, function(cv) as.vector(coef(cv, s = "lambda.min"))))
slopes <- fits[, features, drop = FALSE]

answer("lambda_min", sapply(runs, function(cv) cv$lambda.min))
answer("lambda_1se", sapply(runs, function(cv) cv$lambda.1se))
answer("intercepts", fits[, 1])
answer("coefficients", slopes)
answer("consistent_model", apply(slopes, 2, function(b) if (all(b != 0)) median(b) else 0))
answer("curve", runs[[1]]$cvm)
answer("curve_se", runs[[1]]$cvsd)
