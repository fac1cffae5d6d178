# Calls into pROC. A worker keeps no curve, so each call builds it again from `source`.

# Left to itself, pROC picks the direction that gives the better curve, which flatters noise.
proc_curve <- function(source) {
  curve <- pROC::roc(
    source$events, source$scores,
    levels = c(0, 1), direction = source$direction, quiet = TRUE,
    partial.auc = source$partial_auc, partial.auc.focus = source$partial_auc_focus,
    partial.auc.correct = source$partial_auc_correct
  )
  how <- source$smoothing
  if (is.null(how)) curve else pROC::smooth(curve, method = how$method, n = how$n, bw = how$bw)
}

proc_roc <- function(source, level) {
  curve <- proc_curve(source)
  values <- list(
    auc = as.numeric(curve$auc), thresholds = as.numeric(curve$thresholds),
    sensitivities = unname(curve$sensitivities), specificities = unname(curve$specificities)
  )
  if (is.null(level)) return(values)
  interval <- pROC::ci.auc(curve, conf.level = level, method = "delong")
  se <- sqrt(pROC::var(curve, method = "delong"))
  c(values, list(se = se, lower = interval[1], upper = interval[3]))
}

# The function `name` of pROC, of one or two curves.
proc_apply <- function(name, sources, arguments, seed, sample_kind) {
  curves <- lapply(sources, proc_curve)
  called <- getExportedValue("pROC", name)
  use_seed(seed, sample_kind)
  # By name, as a test would otherwise deparse its curves.
  symbols <- lapply(seq_along(curves), function(i) call("[[", quote(curves), i))
  proc_plain(do.call(called, c(symbols, arguments)))
}

proc_plain <- function(value) {
  if (is.data.frame(value)) return(`rownames<-`(value, NULL))
  if (inherits(value, "ci.thresholds")) value$at <- attr(value, "thresholds")
  if (is.list(value)) {
    return(lapply(unclass(value)[!names(value) %in% c("roc1", "roc2")], proc_plain))
  }
  if (is.language(value)) return(NULL)
  if (is.character(value)) return(unname(value))
  as.double(value)
}

proc_multiclass <- function(classes, scores, direction) {
  found <- if (is.matrix(scores)) {
    pROC::multiclass.roc(classes, scores, direction = direction)
  } else {
    pROC::multiclass.roc(classes, scores, direction = direction, quiet = TRUE)
  }
  area <- function(pair) if (inherits(pair, "roc")) pROC::auc(pair)[1] else mean(sapply(pair, area))
  list(auc = as.numeric(found$auc), pairs = unname(sapply(found$rocs, area)))
}
