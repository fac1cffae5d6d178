# glmnet at a given lambda and along its own path, and cv.glmnet on given folds.

library(glmnet)
x <- input("x")
y <- input("y")
family <- input("family")
alpha <- input("alpha")
lambda <- input("lambda")

tight <- if (packageVersion("glmnet") >= "5.0") {
  glmnet(x, y, family, alpha = alpha, lambda = lambda, control = list(thresh = 1e-20))
} else {
  glmnet(x, y, family, alpha = alpha, lambda = lambda, thresh = 1e-20)
}
answer("at_lambda", as.vector(coef(tight)))
answer("by_scikit_learn", as.vector(coef(tight)))

cv <- cv.glmnet(x, y, family = family, alpha = alpha, foldid = input("folds"))
path <- cv$glmnet.fit
answer("lambdas", path$lambda)
answer("path", t(as.matrix(path$beta)))
answer("predictions", predict(path, x, s = c(1e3, lambda, 0), type = "response"))
answer("cross_validation", c(cv$lambda.min, cv$lambda.1se, cv$cvm, cv$cvsd))
