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

# For a time to an event, the outcome's columns are the event, the time and any weight.
pbc <- survival::pbc
answer("pbc_x", data.matrix(pbc[c("age", "bili", "chol", "albumin", "copper", "alk.phos", "ast", "trig", "platelet", "protime")]))
answer("pbc_y", cbind(pbc$status == 2, pbc$time))
# The case-cohort sample: every relapse, and the others of the subcohort for all who did not relapse.
sampled <- subset(survival::nwtco, rel == 1 | in.subcohort)
others <- sum(survival::nwtco$rel == 0) / sum(sampled$rel == 0)
answer("nwtco_x", data.matrix(sampled[c("histol", "instit", "stage", "age", "study")]))
answer("nwtco_y", cbind(sampled$rel, sampled$edrel, ifelse(sampled$rel == 1, 1, others)))

data(admissions, package = "cvAUC", envir = environment())
answer("admissions_x", data.matrix(admissions[names(admissions) != "Y"]))
answer("admissions_y", admissions$Y)
