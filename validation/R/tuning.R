# cv.glmnet's deviance with sample weights, and for the time to an event with Breslow's ties.

y <- input("y")
if (!is.null(input("time"))) y <- do.call(survival::Surv, Filter(length, list(input("entry"), input("time"), y)))
cv <- glmnet::cv.glmnet(
  input("x"), y,
  family = input("family"), alpha = 0.5, foldid = input("folds"), weights = input("weights"), cox.ties = "breslow"
)
answer("lambdas", c(cv$lambda.min, cv$lambda.1se))
answer("curve", c(cv$cvm, cv$cvsd))
answer("coefficients", unname(cv$glmnet.fit$beta[, cv$index[1]]))
