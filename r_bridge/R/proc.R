# Left to itself, pROC picks the direction that gives the better curve, which flatters noise.
proc_curve <- function(events, scores) {
  pROC::roc(events, scores, levels = c(0, 1), direction = "<", quiet = TRUE)
}

proc_roc <- function(events, scores, level) {
  curve <- proc_curve(events, scores)
  values <- curve[c("auc", "thresholds", "sensitivities", "specificities")]
  if (is.null(level)) return(values)
  interval <- pROC::ci.auc(curve, conf.level = level, method = "delong")
  se <- sqrt(pROC::var(curve, method = "delong"))
  c(values, list(se = se, lower = interval[1], upper = interval[3]))
}

proc_paired_test <- function(events, scores, other_scores, level) {
  test <- pROC::roc.test(
    proc_curve(events, scores), proc_curve(events, other_scores),
    method = "delong", paired = TRUE, conf.level = level
  )
  list(
    auc = test$estimate[1], other_auc = test$estimate[2],
    lower = test$conf.int[1], upper = test$conf.int[2],
    z = test$statistic, p_value = test$p.value
  )
}
