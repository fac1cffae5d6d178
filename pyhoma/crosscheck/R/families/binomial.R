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
  regress = function(x, y, w, part) unpenalised(x, y, w, binomial(), part, certain_beyond = 20),
  residuals = function(y, w, link) y - plogis(link),
  response = plogis,
  link = function(p) logit(p),
  rounded = function(p) round(p, 12), # so that rounding errors rank nobody
  threshold = function(y, w) c(settings$threshold, weighted.mean(y, w))[1],
  baseline = function(y, w, link) NULL,
  counts = function(people, model) list(n_positive = sum(people$y), cutoff = people$cutoff, threshold = model$threshold),

  metric = "auc",
  measure = function(s) area_under_curve(s),
  other_measures = function(s) {
    called <- s$predicted > s$threshold + 1e-9
    c(
      sensitivity = over_repeats(s, function(v) weighted.mean(v, s$w * s$y), called),
      specificity = over_repeats(s, function(v) weighted.mean(!v, s$w * (1 - s$y)), called),
      brier = over_repeats(s, function(p) weighted.mean((s$y - p)^2, s$w)),
      calibration_intercept = over_repeats(s, function(p) {
        uniroot(function(a) sum(s$w * (s$y - plogis(a + logit(p)))), c(-70, 70), tol = 1e-13)$root
      }),
      calibration_slope = over_repeats(s, function(p) {
        fit <- unpenalised(logit(p), s$y, s$w, binomial())
        overlap <- min(tapply(p, s$y, max)) > max(tapply(p, s$y, min))
        if (!s$mostly_empty && overlap && fit$converged && diff(range(logit(p))) >= 1e-9) fit$coefficients else NA
      })
    )
  },
  intervals = function(s) rbind(auc = area_limits(s)),
  compare = function(s, other) {
    if (s$grouped || isTRUE(s$weighted)) return(NULL)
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
    if (requireNamespace("cvAUC", quietly = TRUE)) {
      return(cvAUC::cvAUC(s$predicted[rows, r], s$y[rows], c(0, 1), folds = s$folds[rows, r])$fold.AUC)
    }
    by_fold <- unname(split(which(rows), s$folds[rows, r]))
    sapply(by_fold, function(i) pROC::auc(s$y[i], s$predicted[i, r], levels = c(0, 1), direction = "<"))
  })
}
area_under_curve <- function(s) {
  if (isTRUE(s$weighted)) return(concordance_of(s)[1])
  if (is.null(s$folds)) as.numeric(roc_curve(s)$auc) else mean(sapply(fold_aucs(s), mean))
}

# DeLong's interval where it holds. With no overlap at all, an exact bound.
area_limits <- function(s) {
  if (length(s$folds) || s$grouped || s$weighted) return(weighted_area(s)[-1])
  value <- area_under_curve(s)
  bound <- 0.025^(1 / min(table(s$y)))
  if (value == 1) c(bound, 1) else if (value == 0) c(0, 1 - bound) else pROC::ci.auc(roc_curve(s))[-2]
}
