# Around cv.glmnet ----

# glmnet wants two columns.
padded <- function(z) if (ncol(z) == 1) cbind(z, 0) else z

# glmnet 5 gives a fold's Cox deviance per participant, as pyhoma does, and glmnet 4 per event.
per_person <- function(cv, w) {
  by_fold <- attr(cv$fit.preval, "cvraw")
  if (is.null(by_fold)) return(cv)
  size <- as.vector(tapply(w, cv$foldid, sum))
  loss <- by_fold[, match(cv$lambda, cv$glmnet.fit$lambda), drop = FALSE] / size
  cv$cvm <- apply(loss, 2, weighted.mean, size)
  cv$cvsd <- sqrt(apply(sweep(loss, 2, cv$cvm)^2, 2, weighted.mean, size) / (length(size) - 1))
  cv[c("cvlo", "cvup")] <- list(cv$cvm - cv$cvsd, cv$cvm + cv$cvsd)
  best <- which.min(cv$cvm)
  cv$index[] <- c(best, match(TRUE, cv$cvm <= cv$cvup[best]))
  cv[c("lambda.min", "lambda.1se")] <- cv$lambda[cv$index]
  cv
}

# A run of cv.glmnet, read at lambda.min or lambda.1se.
at_lambda <- function(cv, alpha, penalised) {
  at <- match(cv[[paste0("lambda.", settings$lambda_rule)]], cv$lambda)
  coefficients <- unname(cv$glmnet.fit$beta[seq_along(penalised), at])
  list(
    cv = cv, intercept = unname(c(cv$glmnet.fit$a0[at], 0)[1]), coefficients = coefficients,
    summary = data.frame(
      l1_ratio = alpha, lambda_min = cv$lambda.min, lambda_1se = cv$lambda.1se, loss = cv$cvm[at],
      n_selected = sum(coefficients[penalised] != 0)
    ),
    curve = data.frame(l1_ratio = alpha, lambda = cv$lambda, mean = cv$cvm, se = cv$cvsd)
  )
}

# The nested protocol reads the curve until lambda has fallen to half of the best so far. It reads all
# of it if the columns still predict the last fit's residuals, or are too many to tell.
stopped_early <- function(cv, z, y, w) {
  best <- sapply(seq_along(cv$cvm), function(step) which.min(cv$cvm[1:step]))
  last <- match(TRUE, cv$lambda <= cv$lambda[best] / 2)
  if (is.na(last) || nrow(z) <= ncol(z) + 1) return(cv)
  best <- best[last]
  left <- w * family$residuals(y, w, predict(cv$glmnet.fit, padded(z))[, last])
  ols <- lm(left ~ z)
  left_out <- residuals(ols) / (1 - pmin(hatvalues(ols), 0.9))
  if (sum(left_out^2) < sum((left - mean(left))^2)) return(cv)
  for (part in c("lambda", "cvm", "cvsd", "cvup", "cvlo", "nzero")) cv[[part]] <- cv[[part]][1:last]
  cv$index[] <- c(best, match(TRUE, cv$cvm <= cv$cvup[best]))
  cv[c("lambda.min", "lambda.1se")] <- cv$lambda[cv$index]
  cv
}

# The run with the least loss. `runs` is evaluated only here, as the covariates' own fit stands in
# where there is no feature, and where cv.glmnet fails because the covariates separate the classes.
best_run <- function(runs, z, y, w, penalised, folds) {
  plain <- function(rows) family$regress(z[rows, !penalised, drop = FALSE], y[rows], w[rows], "covariates")
  if (!any(penalised)) return(plain(TRUE))
  certain <- !all(penalised) && any(sapply(unique(folds), function(k) plain(folds != k)$certain))
  runs <- tryCatch(runs, error = function(e) if (!certain) stop(e))
  if (is.null(runs)) return(within(plain(TRUE), coefficients <- c(numeric(sum(penalised)), coefficients)))
  c(runs[[which.min(sapply(runs, function(run) run$summary$loss))]], list(runs = runs))
}

# Folds and resamples ----

# Folds that are balanced in the strata and part no unit: shuffle, sort, and deal out in turn.
deal <- function(strata, unit, n_folds) {
  unit <- codes_of(unit)
  size <- tabulate(unit)
  shuffled <- sample(length(size))
  dealt <- shuffled[order((rowsum(strata, unit) / size)[shuffled], -size[shuffled])]
  rep_len(seq_len(n_folds), length(size))[order(dealt)][unit]
}

# Some of the participants, with the folds that tune lambda on them.
split_of <- function(train, rows) list(rows = rows, folds = deal(family$strata(train$y)[rows], train$unit[rows], settings$n_folds))

# The outer folds, participants x repeats; and for each of those folds, a split of the others.
draw_splits <- function(train) {
  restart()
  outer <- if (length(settings$folds)) {
    sapply(settings$folds, function(name) codes_of(column(train$table, name)))
  } else {
    replicate(settings$n_repeats, deal(family$strata(train$y), train$unit, settings$outer_folds))
  }
  inner <- lapply(seq_len(ncol(outer)), function(r) {
    lapply(seq_len(max(outer[, r])), function(k) split_of(train, which(outer[, r] != k)))
  })
  list(outer = outer, inner = inner)
}

# How often each participant is drawn, in the bootstrap resamples that glmnet can fit.
draw_resamples <- function(train, z) {
  restart()
  n <- max(train$unit)
  enough <- function(rows) {
    family$units_to_tune(train$y[rows], train$unit[rows]) >= settings$fewest_to_tune &&
      any(varies(z[rows, , drop = FALSE])) && (is.matrix(train$y) || varies(cbind(train$y[rows])))
  }
  Filter(function(count) enough(count > 0), replicate(settings$n_bootstrap, tabulate(sample(n, replace = TRUE), n)[train$unit], FALSE))
}

# The coefficients in one resample: at the chosen lambda, and at the stricter one that selects.
refit_to <- function(count, train, model) {
  rows <- count > 0
  z <- padded(model$z)[rows, ]
  path <- glmnet::glmnet(
    z, train$y[rows], family = family$name, alpha = model$summary$l1_ratio, weights = (train$w * count)[rows], cox.ties = "breslow",
    lambda = model$cv[[paste0("lambda.", settings$lambda_rule)]] * c(10, 5, 2.5, 1),
    penalty.factor = rep_len(as.numeric(is_feature(model$x)), ncol(z))
  )
  at <- function(step) unname(path$beta[seq_len(ncol(model$z)), min(step, length(path$lambda))])
  list(coefficients = at(4), selected = at(3) != 0)
}

# Orders of the participants. A group changes places with another of its size.
draw_orders <- function(train) {
  restart()
  size <- tabulate(train$unit)[train$unit]
  replicate(settings$n_permutations, simplify = FALSE, {
    moved <- sample(length(train$y))
    if (train$grouped) moved[order(size, train$unit)] <- order(size, sample(max(train$unit))[train$unit], moved)
    moved
  })
}

# The features in another order. The outcome and the covariates stay.
reordered <- function(train, moved) {
  features <- is_feature(train$x)
  for (part in names(train$x)) train$x[[part]][, features] <- train$x[[part]][moved, features]
  train
}
