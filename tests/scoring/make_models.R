# Models of simulated data as R users save them, and R's own predictions by each.

library(glmnet)
set.seed(1)
names <- c("Val", "Leu", "PC(16:0)", "Gly", "\u03b1-KG", "TG 50:1")
x <- matrix(rlnorm(720, sd = 0.4), 120, dimnames = list(NULL, names))
link <- drop(log(x) %*% c(2, -2, 1, 0, 0.5, 0))
y <- list(
  gaussian = link + rnorm(120),
  binomial = factor(ifelse(link + rlogis(120) > 0, "case", "control"), c("control", "case")),
  cox = survival::Surv(rexp(120, exp(link)), rbinom(120, 1, 0.8))
)
expected <- list()
for (family in names(y)) {
  cv <- suppressWarnings(cv.glmnet(x, y[[family]], family = family, alpha = 0.7, nfolds = 3))
  saveRDS(cv, paste0(family, ".rds"))
  type <- if (family == "cox") "link" else "response"
  penalties <- list(min = "lambda.min", "1se" = "lambda.1se", "0.0123" = 0.0123, "0" = 0, "99" = 99)
  for (s in names(penalties)) expected[[paste(family, s)]] <- predict(cv, x, s = penalties[[s]], type = type)
}

by_family <- glmnet(scale(log2(x)), y$binomial == "case", family = binomial(), lambda = 0.02)
expected$by_family <- predict(by_family, scale(log2(x)), type = "response")
probit <- glmnet(x, y$binomial == "case", family = binomial("probit"), lambda = 0.02)
offset <- glmnet(x, y$gaussian, offset = link)
quoted <- glmnet(model.matrix(~., as.data.frame(x))[, -1], y$gaussian, lambda = 0.02)
expected$quoted <- predict(quoted, x)
inner <- compiler::cmpfun(function(a) a + 1)
outer <- compiler::cmpfun(eval(bquote(function(a) .(inner)(a)))) # compiled code in compiled code
save(quoted, outer, file = "quoted.RData")
relaxed <- glmnet(x, y$gaussian, relax = TRUE, nlambda = 3)
counts <- glmnet(x, rpois(120, 2), family = "poisson")
path <- glmnet(x, y$gaussian)
save(by_family, probit, offset, relaxed, counts, path, x, file = "several.RData", compress = "xz")
saveRDS(list(fit = path, note = "a list"), "listed.rds", version = 2, ascii = TRUE)
expected$listed <- predict(path, x, s = 0.05)
saveRDS(lm(y$gaussian ~ x), "lm.rds")
write.csv(as.matrix(coef(path, s = 0.05)), "coef.csv", fileEncoding = "UTF-8")

people <- data.frame(x, sex = factor(rep(c("m", "f"), 60)), check.names = FALSE)
if (requireNamespace("caret", quietly = TRUE)) {
  train <- function(...) {
    caret::train(
      y ~ ., cbind(people, y = y$binomial), method = "glmnet", ...,
      tuneGrid = data.frame(alpha = 0.5, lambda = 0.01), trControl = caret::trainControl("none")
    )
  }
  saveRDS(model <- train(preProcess = c("center", "scale")), "caret.rds")
  expected$caret <- predict(model, people, type = "prob")$case
  saveRDS(train(preProcess = "BoxCox"), "boxcox.rds")
}
saveRDS(people, "people.rds")
saveRDS(list2DF(lapply(expected, as.numeric)), "expected.rds")
