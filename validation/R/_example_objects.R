# The objects that the examples share.

suppressPackageStartupMessages({
  library(glmnet)
  library(pROC)
  library(cvAUC)
})
data(ROCR.xval, package = "ROCR")
data(
  QuickStartExample, BinomialExample, CoxExample, MultinomialExample, PoissonExample,
  MultiGaussianExample, aSAH, admissions
)
x <- QuickStartExample$x
y <- QuickStartExample$y
bx <- BinomialExample$x
by <- BinomialExample$y
s <- roc(aSAH$outcome, aSAH$s100b, quiet = TRUE)
wf <- roc(aSAH$outcome, aSAH$wfns, quiet = TRUE)
nd <- roc(aSAH$outcome, aSAH$ndka, quiet = TRUE)

answer_example <- function(examples) {
  name <- input("example")
  answer(name, as.vector(unlist(eval(examples[[name]], parent.frame()))))
}
