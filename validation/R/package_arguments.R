# The arguments and functions of glmnet and pROC that the manuals' examples leave out.

if (!exists("answer_example")) source(file.path(dirname(arguments[1]), "_example_objects.R"))
beta <- function(fit, ...) lapply(c(coef(fit, ...)), as.vector)
w <- rep(1:2, 50)
cx <- CoxExample$x[1:200, 1:8]
time <- ceiling(CoxExample$y[1:200, "time"] * 4)
status <- CoxExample$y[1:200, "status"]
mx <- MultinomialExample$x[1:150, 1:6]
my <- MultinomialExample$y[1:150]
seeded <- function(value) {
  set.seed(3)
  value
}
test <- function(...) seeded(roc.test(..., boot.n = 50))[c("statistic", "p.value")]

answer_example(alist(
  sparse = beta(glmnet(Matrix::Matrix(x * (x > 1), sparse = TRUE), y), s = 0.1),
  offset = predict(glmnet(x, y, offset = x[, 1], intercept = FALSE), x, c(0.3, 0.1), newoffset = x[, 2]),
  exclude = deviance(glmnet(x, y, exclude = c(1, 3), dfmax = 6, lambda.min.ratio = 0.1, type.gaussian = "naive")),
  counts = predict(glmnet(bx, cbind(w, by), "binomial", type.logistic = "modified.Newton"), bx, 0.02),
  relaxed = {
    cv <- seeded(cv.glmnet(x, y, alpha = 0.8, nlambda = 12, nfolds = 3, relax = TRUE, gamma = c(0, 0.5)))
    c(beta(cv), predict(cv$glmnet.fit, x, 0.2, gamma = 0.3), cv$relaxed$statlist[[2]]$cvm)
  },
  given_lambdas = seeded(cv.glmnet(x, y, w, lambda = c(1, 0.1, 0.01), type.measure = "mae", grouped = FALSE))[c("cvm", "cvsd", "nzero")],
  fraction = seeded(cv.glmnet(x, y, nfolds = 4, alignment = "fraction"))$cvm,
  cox_strata = {
    outcome <- stratifySurv(survival::Surv(time / 3, time, status), rep(1:2, 100))
    beta(glmnet(cx, outcome, "cox", lambda = 0.05), s = 0.05)
  },
  cox_assess = {
    fit <- glmnet(cx, cbind(time, status), "cox", weights = rep(w, 2))
    c(predict(fit, cx, 0.05, "response"), assess.glmnet(fit, cx, cbind(time, status), s = 0.05))
  },
  multinomial = {
    fit <- glmnet(mx, my, "multinomial", nlambda = 8)
    c(beta(fit, s = 0.02), predict(fit, mx, c(0.1, 0.02), "response"), as.numeric(predict(fit, mx, 0.02, "class")), assess.glmnet(fit, mx, my))
  },
  several_outcomes = {
    fit <- glmnet(x, cbind(y, x[, 1] * 9), "mgaussian", standardize.response = TRUE)
    c(beta(fit, s = 0.1), assess.glmnet(fit, x, cbind(y, x[, 1] * 9), s = 0.1))
  },
  prevalidated = {
    cv <- seeded(cv.glmnet(bx, by, family = "binomial", nlambda = 6, nfolds = 3, keep = TRUE))
    c(cv$foldid, assess.glmnet(cv$fit.preval, newy = by, family = "binomial"))
  },
  coords = coords(s, c(0.8, 0.9), "specificity", c("sensitivity", "ppv")),
  direction = coords(roc(aSAH$outcome, -aSAH$s100b, direction = ">", quiet = TRUE), "best", best.method = "closest.topleft"),
  corrected_area = seeded(ci.auc(auc(s, c(1, 0.8), "sensitivity", TRUE), boot.n = 50, method = "bootstrap", boot.stratified = FALSE)),
  ci_sp = seeded(ci.sp(s, boot.n = 50, conf.level = 0.9)),
  ci_thresholds = seeded(ci.thresholds(s, thresholds = c(0.1, 0.3), boot.n = 50))[c("specificity", "sensitivity")],
  ci_coords = unclass(seeded(ci.coords(s, c(0.1, 0.3), ret = c("ppv", "npv"), boot.n = 50))),
  smoothed = c(smooth(s, "density", n = 64)$sensitivities, test(smooth(s), smooth(nd), "bootstrap")),
  at_specificity = test(s, nd, "specificity", specificity = 0.8),
  at_sensitivity = test(s, nd, "sensitivity", sensitivity = 0.8, paired = FALSE),
  variances = c(var(s, "obuchowski"), seeded(cov(s, nd, "bootstrap", boot.n = 50))),
  sample_sizes = c(
    power.roc.test(s)$power, power.roc.test(s, nd, power = 0.9)$ncases,
    power.roc.test(ncases = 41, ncontrols = 72, power = 0.9)$auc,
    power.roc.test(auc = 0.7, ncases = 41, ncontrols = 72, power = 0.9, sig.level = NULL)$sig.level
  ),
  class_probabilities = multiclass.roc(my, `colnames<-`(mx[, 1:3], 1:3))$auc
))
