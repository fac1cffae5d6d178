# The published protocol, from the missing-value filter to the analyses of change.

family <- input("family")
seed <- input("seed")
often_missing <- function(x) colMeans(is.na(x)) >= 0.2
kept <- !(often_missing(input("x")) | often_missing(input("new_x")))

prepare <- function(x) {
  set.seed(seed)
  scale(missForest::missForest(x[, kept], backend = "randomForest", nodesize = c(1, 5))$ximp)
}
code <- function(value) if (family == "binomial") as.numeric(value > median(value)) else value
tune <- function(z, y) {
  glmnet::cv.glmnet(z, y, family = family, alpha = 0.5, nfolds = 4, type.measure = "mse")
}
curve <- function(y, score) pROC::roc(y, score, levels = c(0, 1), direction = "<")

z <- prepare(input("x"))
y <- code(input("value"))
new_z <- prepare(input("new_x"))
new_y <- code(input("new_value"))

set.seed(seed)
runs <- replicate(5, as.numeric(coef(tune(z, y), s = "lambda.min")))
weights <- apply(runs, 1, median) * c(TRUE, apply(runs[-1, ] != 0, 1, all))
link <- drop(cbind(1, new_z) %*% weights)
answer("coefficients", weights)

set.seed(seed)
left_out <- sapply(seq_along(y), function(i) {
  predict(tune(z[-i, ], y[-i]), z[i, , drop = FALSE], s = "lambda.min", type = "response")
})
answer("leave_one_out", left_out)

judge <- function(y, score) {
  if (family == "binomial") return(pROC::ci.auc(curve(y, score))[c(2, 1, 3)])
  with(cor.test(y, score), c(estimate, conf.int))
}
answer("performance", rbind(judge(y, left_out), judge(new_y, link)))

baseline <- input("new_value")
change <- input("later") - baseline
higher <- as.numeric(change > median(change))
weight <- input("weight_change")
area <- function(formula) pROC::auc(curve(higher, fitted(glm(formula, binomial))))
answer("change", cbind(
  c(area(higher ~ link), area(higher ~ link + weight), area(higher ~ link + weight + baseline)),
  c(area(higher ~ baseline), area(higher ~ baseline + weight), area(higher ~ weight + baseline))
))
