# A score against the time to an event, judged with the survival package.

library(survival)
event <- input("event")
time <- input("time")
entry <- input("entry")
score <- input("score")
horizon <- input("horizon")
n <- length(time)
w <- if (is.null(input("weights"))) rep(1, n) else input("weights")
id <- if (is.null(input("groups"))) seq_len(n) else input("groups")
y <- if (is.null(entry)) Surv(time, event) else Surv(entry, time, event)
followed <- if (is.null(entry)) time else round(time - entry, 9)
k <- length(unique(id))
interval <- function(value, variance) value + c(0, -1, 1) * qt(0.975, k - 1) * sqrt(drop(variance) * k / (k - 1))

harrell <- concordance(y ~ score, weights = w, cluster = id, reverse = TRUE)
answer("c_index", interval(harrell$concordance, harrell$var))
answer("c_influence", concordance(y ~ score, weights = w, reverse = TRUE, influence = 1)$dfbeta)

fit <- coxph(y ~ score, weights = w, cluster = id, eps = 1e-12, toler.chol = 1e-13)
answer("calibration_slope", interval(coef(fit), fit$var))
answer("hazard_ratio", exp(interval(coef(fit), fit$var) * sqrt(drop(cov.wt(cbind(score), w)$cov))))

# The curve of a score of 0, with the score's coefficient held at 1.
fixed <- coxph(y ~ score, weights = w, init = 1, iter.max = 0, robust = FALSE)
curve <- survfit(fixed, data.frame(score = 0), se.fit = FALSE)
hazard_at <- stepfun(curve$time, c(0, curve$cumhaz))
start <- if (is.null(entry)) 0 else entry
risk <- 1 - exp((hazard_at(start) - hazard_at(start + horizon)) * exp(score))
answer("risk", risk)

half <- score > median(score)
km <- survfit(Surv(followed, event) ~ 1, weights = w, cluster = id, robust = TRUE, subset = half)
km <- summary(km, times = horizon * 1:2 / 2)
answer("incidence", c(1 - km$surv, km$std.err))

# Weights for censoring. Events come just before the censorings of their time.
nudge <- min(diff(sort(unique(followed)))) / 4
censoring <- survfit(Surv(followed - nudge * event, 1 - event) ~ 1, weights = w, timefix = FALSE)
uncensored <- stepfun(censoring$time, c(1, censoring$surv), right = TRUE)
case <- event == 1 & followed <= horizon
control <- !case & followed >= horizon
known <- ifelse(case | control, w / uncensored(pmin(followed, horizon)), 0)
area <- concordance(as.numeric(case) ~ score, weights = known, cluster = id)
answer("auc", interval(area$concordance, area$var))
answer("brier", weighted.mean((case - risk)^2, known))
everyone <- summary(survfit(Surv(followed, event) ~ 1, weights = w), times = horizon)
answer("observed_to_expected", (1 - everyone$surv) / weighted.mean(risk, w))
