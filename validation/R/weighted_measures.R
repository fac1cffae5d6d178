# A model's scores of a weighted sample, with intervals from each participant's influence.

y <- input("y")
p <- input("p")
value <- input("value")
w <- input("weights")
n <- length(y)
link <- qlogis(p)
interval <- function(estimate, influence) estimate + c(0, -1, 1) * qt(0.975, n - 1) * sd(influence) * sqrt(n)

# The influence is the weight times the derivative by it, which a complex step gives exactly.
influence_on <- function(f) sapply(seq_len(n), function(i) Im(f(replace(w + 0i, i, w[i] * (1 + 1e-20i)))) / 1e-20)
average <- function(v, w) sum(w * v) / sum(w)
spread <- function(a, b, w) average(a * b, w) - average(a, w) * average(b, w)
for (name in names(measures <- list(
  brier = function(w) average((y - p)^2, w),
  rmse = function(w) sqrt(average((value - link)^2, w)),
  r2 = function(w) 1 - average((value - link)^2, w) / spread(value, value, w)
))) answer(name, interval(measures[[name]](w), influence_on(measures[[name]])))

fisher <- function(w) atanh(spread(value, link, w) / sqrt(spread(value, value, w) * spread(link, link, w)))
answer("r", tanh(interval(fisher(w), influence_on(fisher))))

area <- survival::concordance(y ~ p, weights = w, influence = 1)
answer("auc", interval(area$concordance, area$dfbeta))

robust <- function(formula) {
  fit <- glm(formula, quasibinomial, weights = w, mustart = p, control = glm.control(epsilon = 1e-14))
  x <- model.matrix(fit)
  bread <- solve(crossprod(x * sqrt(w * fitted(fit) * (1 - fitted(fit)))))
  interval(tail(coef(fit), 1), ((x * w * (y - fitted(fit))) %*% bread)[, ncol(x)])
}
answer("calibration_intercept", robust(y ~ offset(link)))
answer("calibration_slope", robust(y ~ link))
answer("sensitivity", weighted.mean(p > input("threshold"), w * y))
answer("net_benefit", sapply(1:99 / 100, function(t) weighted.mean((p >= t) * (y - (1 - y) * t / (1 - t)), w)))
