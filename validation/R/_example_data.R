# The data sets of the examples, as numbers.

for (name in paste0(c("QuickStart", "Binomial", "Cox", "Multinomial", "Poisson", "MultiGaussian"), "Example")) {
  data(list = name, package = "glmnet", envir = environment())
  answer(paste0(name, "_x"), get(name)$x)
  answer(paste0(name, "_y"), drop(get(name)$y))
}

data(aSAH, package = "pROC", envir = environment())
answer("aSAH", cbind(aSAH$outcome == "Poor", aSAH$s100b, aSAH$ndka, aSAH$wfns, aSAH$gos6))

data(ROCR.xval, package = "ROCR", envir = environment())
folds <- rep(seq_along(ROCR.xval$labels), lengths(ROCR.xval$labels))
answer("xval", cbind(unlist(ROCR.xval$labels), unlist(ROCR.xval$predictions), folds))
