# The data sets that come with the reference packages, as numbers.

data(gasoline, yarn, package = "pls", envir = environment())
answer("gasoline_x", unclass(gasoline$NIR))
answer("gasoline_y", gasoline$octane)
answer("yarn_x", unclass(yarn$NIR))
answer("yarn_y", yarn$density)

data(QuickStartExample, BinomialExample, package = "glmnet", envir = environment())
answer("QuickStartExample_x", QuickStartExample$x)
answer("QuickStartExample_y", drop(QuickStartExample$y))
answer("BinomialExample_x", BinomialExample$x)
answer("BinomialExample_y", BinomialExample$y)

data(aSAH, package = "pROC", envir = environment())
answer("aSAH_x", cbind(aSAH$s100b, aSAH$ndka, as.integer(aSAH$wfns)))
answer("aSAH_y", aSAH$outcome == "Poor")

data(admissions, package = "cvAUC", envir = environment())
answer("admissions_x", data.matrix(admissions[names(admissions) != "Y"]))
answer("admissions_y", admissions$Y)
