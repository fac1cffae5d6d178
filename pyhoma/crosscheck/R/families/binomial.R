# An outcome of two classes ----

binomial_family <- list(
  name = "binomial",
  read = function(table) {
    cells <- column(table, settings$outcome)
    if (length(settings$classes)) level_of(cells, settings$classes) - 1 else numbers(cells)
  },
  target = function(value, train) {
    if (length(settings$classes)) return(list(y = value, cutoff = NA))
    cutoff <- c(settings$cutoff, train$cutoff, median(value))[1]
    list(y = as.numeric(value > cutoff), cutoff = cutoff)
  },
  strata = identity,
  units_to_tune = function(y, unit) min(colSums(table(unit, factor(y, 0:1)) > 0)),
  regress = function(x, y, part) unpenalised(x, y, binomial(), part, certain_beyond = 20),
  response = plogis,
  link = function(p) logit(p),
  rounded = function(p) round(p, 12), # so that rounding errors rank nobody
  threshold = function(y) c(settings$threshold, mean(y))[1],
  counts = function(people, model) list(n_positive = sum(people$y), cutoff = people$cutoff, threshold = model$threshold),

  metric = "auc",
  measure = function(s) area_under_curve(s),
  other_measures = function(s) {
    called <- s$predicted > s$threshold + 1e-9
    c(
      sensitivity = over_repeats(s, function(v) mean(v[s$y == 1]), called),
      specificity = over_repeats(s, function(v) mean(!v[s$y == 0]), called),
      brier = mean((s$y - s$predicted)^2),
      calibration_intercept = over_repeats(s, function(p) {
        uniroot(function(a) sum(s$y - plogis(a + logit(p))), c(-70, 70), tol = 1e-13)$root
      }),
      calibration_slope = over_repeats(s, function(p) {
        fit <- unpenalised(logit(p), s$y, binomial())
        overlap <- min(tapply(p, s$y, max)) > max(tapply(p, s$y, min))
        if (overlap && fit$converged && diff(range(logit(p))) >= 1e-9) fit$coefficients else NA
      })
    )
  },
  # DeLong's interval, or over folds the corrected resampled t. With no overlap at all, an exact bound.
  interval = function(s) {
    if (is.null(s$folds) && s$grouped) return(NULL)
    value <- area_under_curve(s)
    bound <- 0.025^(1 / min(table(s$y)))
    if (value > 1 - 1e-12) return(c(bound, 1))
    if (is.null(s$folds)) return(if (value == 0) c(0, 1 - bound) else pROC::ci.auc(roc_curve(s))[-2])
    aucs <- fold_aucs(s)
    k <- lengths(aucs)
    se <- sqrt(mean(sapply(aucs, var) * (1 / (k * length(k)) + 1 / (k - 1))))
    pmin(pmax(value + c(-1, 1) * qt(0.975, min(k) - 1) * se, 0), 1)
  },
  compare = function(s, other) {
    if (s$grouped) return(NULL)
    test <- pROC::roc.test(roc_curve(s), roc_curve(other), method = "delong", paired = TRUE)
    data.frame(
      method = paste0("paired DeLong", if (length(s$folds)) ", first repeat pooled"),
      value = test$estimate[[1]], other_value = test$estimate[[2]], p_value = test$p.value
    )
  },
  refit = function(z, y) NULL
)

logit <- function(p) qlogis(pmin(pmax(p, 1e-15), 1 - 1e-15))
roc_curve <- function(s) pROC::roc(s$y, s$predicted[, 1], levels = c(0, 1), direction = "<", quiet = TRUE)

# For each repeat, the AUC of each fold that holds both classes.
fold_aucs <- function(s) {
  lapply(seq_len(ncol(s$folds)), function(r) {
    rows <- ave(s$y, s$folds[, r]) %% 1 > 0
    cvAUC::cvAUC(s$predicted[rows, r], s$y[rows], c(0, 1), folds = s$folds[rows, r])$fold.AUC
  })
}
area_under_curve <- function(s) if (is.null(s$folds)) as.numeric(roc_curve(s)$auc) else mean(sapply(fold_aucs(s), mean))
