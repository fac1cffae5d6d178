# The time to an event, with Efron's rule for ties ----

cox_family <- list(
  name = "cox",
  read = function(table) {
    event <- level_of(column(table, settings$outcome), settings$classes) - 1
    times <- lapply(c(settings$entry, settings$time), function(name) numbers(column(table, name)))
    do.call(survival::Surv, c(times, list(event)))
  },
  target = function(value, train) list(y = survival::aeqSurv(value)),
  strata = function(y) y[, "status"],
  units_to_tune = function(y, unit) length(unique(unit[y[, "status"] == 1])),
  regress = function(x, y, w, part) {
    if (!ncol(x)) return(list(intercept = 0, coefficients = numeric(), certain = FALSE))
    b <- unname(coef(suppressWarnings(cox_fit(y, x, w))))
    b[is.na(b)] <- 0
    certain <- diff(range(x %*% b)) > 20
    if (certain) separated <<- union(separated, part)
    list(intercept = 0, coefficients = b, certain = certain)
  },
  residuals = function(y, w, link) residuals(survival::coxph(y ~ offset(link), weights = w, ties = "breslow", robust = FALSE)),
  response = identity,
  link = identity,
  rounded = function(p) round(p, 12), # so that rounding errors rank nobody
  threshold = function(y, w) NULL,
  baseline = function(y, w, link) baseline_hazard(y, w, link),
  counts = function(people, model) list(n_events = sum(people$y[, "status"]), horizon = settings$horizon),

  metric = "c_index",
  measure = function(s) concordance_of(s)[1],
  other_measures = function(s) {
    known <- at_horizon(s)
    c(
      hazard_ratio = exp(cox_slope(s, per_sd = TRUE)[1]),
      adjusted_hazard_ratio = adjusted_ratio(s)[1],
      if (length(known)) c(auc = concordance_of(known)[1]),
      if (length(known) && length(s$risk)) c(
        brier = over_repeats(s, function(risk) weighted.mean((known$y - risk)^2, known$w), s$risk),
        observed_to_expected = exp(over_repeats(s, function(risk) log(weighted.mean(known$y, known$w) / weighted.mean(risk, s$w)), s$risk))
      ),
      calibration_slope = cox_slope(s)[1]
    )
  },
  intervals = function(s) {
    known <- at_horizon(s)
    rbind(
      c_index = concordance_of(s), hazard_ratio = exp(cox_slope(s, per_sd = TRUE)), calibration_slope = cox_slope(s),
      adjusted_hazard_ratio = adjusted_ratio(s), auc = if (length(known)) weighted_area(known)
    )[, -1]
  },
  compare = function(s, other) NULL
)

cox_fit <- function(y, x, w, ...) survival::coxph(y ~ x, weights = w, eps = 1e-12, toler.chol = 1e-13, iter.max = 50, ...)

# The coefficient of the score, with its limits.
cox_slope <- function(s, per_sd = FALSE, covariates = NULL) {
  found <- sapply(seq_len(ncol(s$predicted)), function(r) {
    score <- s$predicted[, r]
    if (s$mostly_empty || diff(range(score)) < 1e-9) return(c(NA, NA))
    if (per_sd) score <- score / sqrt(drop(cov.wt(cbind(score), s$w)$cov))
    fit <- suppressWarnings(cox_fit(s$y, cbind(score, covariates), s$w, robust = FALSE))
    if (fit$var[1] * var(score) > 100) return(c(NA, NA)) # the coefficient is infinite
    c(coef(fit)[1], sum(rowsum(cbind(residuals(fit, "dfbeta"))[, 1], if (length(s$folds)) s$folds[, r] else s$unit)^2))
  })
  with_limits(s, found[1, ], found[2, ])
}
adjusted_ratio <- function(s) {
  if (length(s$of_features)) exp(cox_slope(modifyList(s, list(predicted = s$of_features)), TRUE, s$covariates))
}

# The cumulative hazard at a score of 0, kept at round times only: tenths of the horizon, or longer steps.
baseline_hazard <- function(y, w, link) {
  fit <- survival::coxph(y ~ offset(link), weights = w, robust = FALSE)
  curve <- survival::survfit(fit, data.frame(link = 0), se.fit = FALSE)
  ends <- c(if (ncol(y) == 3) min(y[, 1]) else 0, max(y[, ncol(y) - 1])) / settings$horizon
  steps <- c(1, 2, 5) * rep(10^(0:4), each = 3) / 10
  step <- min(steps[diff(ends) <= 100 * steps], 1000)
  tenths <- floor(ends[1] / step + 1e-9):ceiling(ends[2] / step - 1e-9) * round(10 * step)
  times <- sort(union(tenths * settings$horizon / 10, if (ends[1] == 0 && step > 1) settings$horizon))
  list(times = times, hazards = stepfun(curve$time, c(0, curve$cumhaz))(times))
}

# The risk of the event within the horizon. NULL for the other families.
risk_of <- function(fit, y, link) {
  if (is.null(fit$baseline)) return(NULL)
  hazard <- approxfun(fit$baseline$times, fit$baseline$hazards, rule = 2)
  start <- if (ncol(y) == 3) y[, 1] else 0
  -expm1((hazard(start) - hazard(start + settings$horizon)) * exp(link))
}

# The scores beside whether the event came within the horizon, weighted by the inverse chance of
# staying uncensored. Events come just before the censorings of their time.
at_horizon <- function(s) {
  followed <- if (ncol(s$y) == 3) round(s$y[, 2] - s$y[, 1], 9) else s$y[, 1]
  event <- s$y[, "status"]
  case <- event == 1 & followed <= settings$horizon
  control <- !case & followed >= settings$horizon
  if (!any(case) || !any(control)) return(NULL)
  times <- sort(unique(c(followed, settings$horizon)))
  lost <- survival::survfit(survival::Surv(match(followed, times) - event / 2, 1 - event) ~ 1, weights = s$w)
  uncensored <- stepfun(lost$time, c(1, lost$surv), right = TRUE)(match(pmin(followed, settings$horizon), times))
  modifyList(s, list(y = as.numeric(case), w = ifelse(case | control, s$w / uncensored, 0)))
}
