# The glmnet fits behind pyhoma's own cross-validation. `y` holds values; or 0 and 1; or the
# columns of Surv(). Only the columns that a path uses are sent back.

# A path for each of `left_out`, without the rows of that fold. Fold 0 holds no row.
paths_without <- function(x, y, weights, folds, left_out, steps, ratio, ...) {
  paths <- Map(function(fold, steps, ratio) {
    if (fold == 0) return(one_path(x, y, weights, nlambda = steps, lambda.min.ratio = ratio, ...))
    kept <- folds != fold
    one_path(
      x[kept, , drop = FALSE], if (is.matrix(y)) y[kept, ] else y[kept], weights[kept],
      nlambda = steps, lambda.min.ratio = ratio, as_counts = TRUE, ...
    )
  }, left_out, steps, ratio)
  parts <- names(paths[[1]])
  sapply(parts, function(part) unlist(lapply(paths, `[[`, part)), simplify = FALSE)
}

# Given as counts per class, an outcome is not turned into a factor and tabulated.
one_path <- function(x, y, weights, family, as_counts = FALSE, ...) {
  fit <- function(y, ...) glmnet::glmnet(x, y, family, weights = weights, ...)
  path <- if (family == "cox") {
    y <- do.call(survival::Surv, unname(asplit(y, 2)))
    # Breslow's rule is the only one before glmnet 5, and no longer the default from 5.1.
    chooses <- "cox.ties" %in% names(formals(glmnet::glmnet))
    if (chooses) fit(y, cox.ties = "breslow", ...) else do.call(fit, c(list(y), same_steps(...)))
  } else {
    fit(if (as_counts && family == "binomial") cbind(1 - y, y) else y, ...)
  }
  steps <- length(path$lambda)
  rows <- path$beta@i + 1L
  used <- sort.int(unique.default(rows))
  slopes <- matrix(0, length(used), steps)
  slopes[cbind(match(rows, used), rep.int(seq_len(steps), diff(path$beta@p)))] <- path$beta@x
  list(
    steps = steps, n_used = length(used), lambdas = path$lambda, used = used, slopes = c(slopes),
    intercepts = if (is.null(path$a0)) numeric(steps) else unname(path$a0[seq_len(steps)])
  )
}

# glmnet 4's Cox solver rounds 1 / (nlambda - 1) to single precision, so a path of fewer steps needs
# its ratio adjusted to fall as the whole one does.
same_steps <- function(...) {
  given <- list(...)
  if (is.null(given$lambda.min.ratio)) return(given)
  rounding <- function(steps) steps * readBin(writeBin(1 / steps, raw(), size = 4), "double", size = 4)
  given$lambda.min.ratio <- given$lambda.min.ratio^(rounding(99) / rounding(given$nlambda - 1))
  given
}
