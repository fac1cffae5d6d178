# Somebody else's model: glmnet's own predictions, and the outcome regressed on them.

invisible(loadNamespace("glmnet"))
cv <- readRDS(file.path(folder, "model.rds"))
family <- input("family")
x <- input("x")
y <- input("y")
type <- if (family == "cox") "link" else "response"
penalties <- list("lambda.min", "lambda.1se", 0.0123)
answer("scores", sapply(penalties, function(s) predict(cv, x, s = s, type = type)))

link <- drop(predict(cv, x, s = "lambda.min"))
covariate <- input("covariate")
regress <- function(score) {
  fit <- switch(family,
    gaussian = lm(y ~ score + covariate),
    binomial = glm(y ~ score + covariate, binomial, epsilon = 1e-14),
    cox = survival::coxph(survival::Surv(y[, 2], y[, 1]) ~ score + covariate, eps = 1e-12, toler.chol = 1e-13)
  )
  table <- coef(summary(fit))
  table[startsWith(rownames(table), "score"), c(1, if (family == "cox") 3 else 2, ncol(table)), drop = FALSE]
}
answer("per_sd", drop(regress(drop(scale(link)))))
answer("quartiles", regress(factor(floor(4 * (rank(link, ties.method = "min") - 1) / length(link)))))
answer("discrimination", switch(family,
  gaussian = cor(y, link),
  binomial = pROC::auc(y, link, levels = 0:1, direction = "<"),
  cox = survival::concordance(survival::Surv(y[, 2], y[, 1]) ~ link, reverse = TRUE)$concordance
))
