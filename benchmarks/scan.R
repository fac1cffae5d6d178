# Usage: Rscript scan.R N_ROWS. Writes the seconds, then each feature's estimate and standard error.

library(survival)
values <- matrix(readBin("table", "double", file.size("table") / 8), as.numeric(commandArgs(TRUE)), byrow = TRUE)
d <- setNames(as.data.frame(values[, 1:6]), c("age", "sex", "bmi", "y", "event", "time"))
fits <- list(
  lm = function(d) lm(y ~ x + age + sex + bmi, d),
  glm = function(d) glm(event ~ x + age + sex + bmi, binomial, d),
  coxph = function(d) coxph(Surv(time, event) ~ x + age + sex + bmi, d)
)
for (name in names(fits)) {
  seconds <- system.time(found <- sapply(7:ncol(values), function(j) {
    d$x <- as.vector(scale(log(values[, j])))
    fit <- fits[[name]](d)
    c(coef(fit)["x"], sqrt(vcov(fit)["x", "x"]))
  }))[["elapsed"]]
  writeBin(c(seconds, found), name)
}
