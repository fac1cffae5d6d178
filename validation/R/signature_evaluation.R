# A model's scores of one cohort, judged with base R.

y <- input("y")
p <- input("p")
value <- input("value")
other <- input("other")
called <- p > input("threshold")
link <- qlogis(p)
exact <- glm.control(epsilon = 1e-14)

# The sandwich standard error of a logistic fit's last coefficient, with a t interval.
robust <- function(fit) {
  x <- model.matrix(fit)
  bread <- solve(crossprod(x * sqrt(fitted(fit) * (1 - fitted(fit)))))
  parts <- ((x * (y - fitted(fit))) %*% bread)[, ncol(x)]
  tail(coef(fit), 1) + c(0, -1, 1) * qt(0.975, length(y) - 1) * sd(parts) * sqrt(length(y))
}
wilson <- function(hits) {
  c(mean(hits), suppressWarnings(prop.test(sum(hits), length(hits), correct = FALSE))$conf.int)
}

answer("sensitivity", wilson(called[y == 1]))
answer("specificity", wilson(!called[y == 0]))
answer("brier", c(mean((y - p)^2), pmax(t.test((y - p)^2)$conf.int, 0)))
answer("calibration_intercept", robust(glm(y ~ 1, binomial, offset = link, control = exact)))
answer("calibration_slope", robust(glm(y ~ link, binomial, control = exact)))
answer("net_benefit", sapply(1:99 / 100, function(t) {
  mean(p >= t & y == 1) - mean(p >= t & y == 0) * t / (1 - t)
}))

r2 <- function(predicted) 1 - sum((value - predicted)^2) / sum((value - mean(value))^2)
correlation <- cor.test(value, link)
answer("r2", r2(link))
answer("r2_difference", r2(link) - r2(other))
answer("rmse", sqrt(mean((value - link)^2)))
answer("r", c(correlation$estimate, correlation$conf.int))
answer("refit_adjusted_r2", summary(lm(value ~ link + other + I(link - other)))$adj.r.squared)
