# Inference ----

# Each group's residuals, grown by what it gave to the fit (Bell and McCaffrey 2002).
restored_residuals <- function(y, terms, groups) {
  fit <- span(terms, length(y))
  basis <- qr.Q(fit)[, seq_len(fit$rank), drop = FALSE]
  unsplit(lapply(split(seq_along(y), groups), function(rows) {
    s <- svd(basis[rows, , drop = FALSE])
    left <- ifelse(1 - s$d^2 > 1e-7, 1 - s$d^2, Inf)
    y[rows] + drop(s$u %*% ((left^-0.5 - 1) * crossprod(s$u, y[rows])))
  }), groups)
}

# Freedman and Lane's test, and Westfall and Young's step-down correction over the features.
permutation_test <- function(data, terms) {
  x <- adjust(data$x, terms)
  y <- drop(adjust(data$y, terms))
  if (length(y) - span(terms, length(y))$rank < 2 || all(x == 0) || all(y == 0)) return(NULL)
  restart()
  shuffled <- if (data$grouped) {
    restored <- restored_residuals(y, terms, data$unit)
    replicate(settings$n_permutations, restored * sample(c(-1, 1), max(data$unit), TRUE)[data$unit])
  } else {
    replicate(settings$n_permutations, y[sample(length(y))])
  }
  outcomes <- cbind(y, adjust(shuffled, terms))
  r2 <- stack_rows(function(y) {
    ratio(squares(pls_path(x, y, settings$max_components, scaled = FALSE)$predict(x)[, -1, drop = FALSE]), sum(y^2))
  }, split(outcomes, col(outcomes)))
  spread <- apply(r2, 2, sd)
  statistics <- apply((t(r2) - colMeans(r2)) / ifelse(spread > 1e-9, spread, Inf), 2, max)

  r <- abs(correlations(x, outcomes))
  rising <- order(r[, 1])
  beaten <- rowMeans(matrix(apply(r[rising, , drop = FALSE], 2, cummax), nrow(r)) >= r[rising, 1] - 1e-9)
  list(
    model = data.frame(
      n_permutations = length(statistics) - 1, statistic = statistics[1],
      null_95 = quantile(statistics[-1], 0.95), p_value = mean(statistics >= statistics[1] - 1e-9)
    ),
    features = data.frame(
      feature = colnames(x), p_value = rowMeans(r >= r[, 1] - 1e-9),
      p_familywise = rev(cummax(rev(beaten)))[order(rising)], row.names = NULL
    )
  )
}

# Each half of the participants is scored by the other half's model, before and after the added
# covariates. The share compares the scores' squared semi-partial correlations with the outcome.
share_accounted_for <- function(data, before, after, count, draws, wider) {
  halves <- draw_splits(data$unit, settings$halvings, 0.5)
  scores <- lapply(list(before, after), function(terms) {
    x <- adjust(data$x, terms)
    y <- drop(adjust(data$y, terms))
    from <- function(rows) pls_path(x[rows, , drop = FALSE], y[rows], count)$predict(x)[, count + 1] - mean(y[rows])
    sapply(halves, function(half) replace(from(half), half, from(-half)[half]))
  })
  semi_partial <- function(pair, rows) {
    given <- function(terms) adjust(pair[rows, ], lapply(terms, function(term) term[rows, , drop = FALSE]))
    y <- data$y[rows] - mean(data$y[rows])
    c(correlations(given(before), y)[1], max(correlations(given(after), y)))
  }
  r <- semi_partial(sapply(scores, rowMeans), seq_along(data$y))
  kept <- if (r[1] > 0) r[2] / r[1] else NA
  drawn <- mapply(draws, rep_len(seq_along(halves), length(draws)), FUN = function(rows, h) {
    semi_partial(sapply(scores, function(score) score[, h]), rows)
  })
  reach <- wider * quantile(abs(drawn[2, ] / pmax(drawn[1, ], 1e-6) - kept), 0.975, na.rm = TRUE, names = FALSE)
  lost <- function(kept) 1 - max(kept, 0)^2
  data.frame(
    explained_before = max(r[1], 0)^2, explained_after = max(r[2], 0)^2,
    share = lost(kept), lower = lost(kept + reach), upper = lost(kept - reach)
  )
}

# Each resample of the participants, or groups, redoes the scaling, the scores and the stages, at the study's counts.
bootstrap <- function(data, terms, counts, block_counts) {
  stages <- settings$stages
  refit <- function(rows) {
    take <- function(v) standardise(as.matrix(v)[rows, , drop = FALSE])$z
    x <- take(data$x)
    y <- drop(take(data$y))
    terms <- lapply(data$covariates, take)
    terms[names(block_counts)] <- Map(terms[names(block_counts)], block_counts, f = function(block, count) {
      switch(settings$block_adjustment,
        target = pls_path(block, y, count)$predict(block)[, count + 1] - mean(y),
        components = prcomp(block)$x[, seq_len(count), drop = FALSE],
        span = block
      )
    })
    Map(stages, counts, f = function(stage, count) {
      path <- pls_path(adjust(x, terms[stage]), drop(adjust(y, terms[stage])), max(counts))
      fitted <- path$seen %*% path$b
      r <- c(correlations(path$seen, fitted[, count + 1]))
      list(z = atanh(pmin(pmax(r, 1e-15 - 1), 1 - 1e-15)))
    })
  }
  n <- length(data$y)
  members <- split(seq_len(n), data$unit)
  draw <- function() unlist(members[sample(length(members), replace = TRUE)], use.names = FALSE)
  restart()
  draws <- replicate(settings$n_bootstrap, draw(), simplify = FALSE)
  fits <- lapply(c(list(seq_len(n)), draws), refit)
  df <- length(members) - 1 # With few groups, the spread is too small and itself unsure.
  wider <- if (data$grouped) qt(0.975, df) / qnorm(0.975) * sqrt((df + 1) / df) else 1

  # The estimate, plus or minus the 95% quantile of the resamples' distances from it.
  interval <- function(statistic) {
    values <- stack_rows(statistic, fits)
    reach <- wider * apply(values, 2, function(v) if (anyNA(v)) NA else quantile(abs(v[-1] - v[1]), 0.95))
    data.frame(value = values[1, ], lower = values[1, ] - reach, upper = values[1, ] + reach)
  }
  sr <- function(z) selectivity_ratio(tanh(z))
  feature <- colnames(data$x)
  results <- list(features.intervals = stack_rows(names(stages), seq_along(stages), f = function(stage, a) {
    z <- interval(function(fit) fit[[a]]$z)
    data.frame(stage, feature, bootstrap_lower = sr(z$lower), bootstrap_upper = sr(z$upper))
  }))
  for (a in which(counts > 0)) for (b in seq_along(stages)) {
    if (!all(stages[[a]] %in% stages[[b]]) || all(stages[[b]] %in% stages[[a]])) next
    pair <- data.frame(before = names(stages)[a], after = names(stages)[b])
    change <- interval(function(fit) sr(fit[[b]]$z) - sr(fit[[a]]$z))
    share <- share_accounted_for(data, terms[stages[[a]]], terms[stages[[b]]], counts[a], draws, wider)
    results$changes <- rbind(results[["changes"]], cbind(pair, n_components = counts[a], share))
    results$feature_changes <- rbind(results[["feature_changes"]], cbind(pair, feature, change = change$value, change[-1]))
  }
  results
}
