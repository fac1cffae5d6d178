# Preparing a table, for every study ----

design <- list(
  features = settings$features,
  numeric = setdiff(unlist(settings$covariates), names(settings$levels)),
  levels = settings$levels,
  logged = settings$log,
  offset = settings$log_offset
)
is_feature <- function(x) colnames(x$values) %in% design$features

without_totals <- function(table) if ("(summary)" %in% names(table)) table[table[["(summary)"]] == 0, , drop = FALSE] else table

# The participants who meet every condition of `where`. A missing cell equals nothing and has no order.
chosen_rows <- function(table) {
  table <- without_totals(table)
  for (condition in settings$where) {
    cells <- column(table, condition$name)
    met <- switch(condition$relation,
      missing = is.na(cells),
      "in" = !is.na(level_of(cells, condition$levels)) |
        nzchar(condition$pattern) & !is.na(cells) & grepl(condition$pattern, tolower(gsub("\\s", "", cells)), perl = TRUE),
      match.fun(condition$relation)(replace(numbers(cells), is_below(cells), -Inf), condition$number)
    )
    table <- table[which(met != condition$negated), , drop = FALSE]
  }
  # QC samples, blanks and standards are no participants.
  if ("(control)" %in% names(table)) table <- table[table[["(control)"]] == 0, , drop = FALSE]
  table
}

homa_ir <- function(table, glucose, insulin) {
  numbers(column(table, glucose)) * numbers(column(table, insulin)) / settings$homa_divisor
}

# The outcome is HOMA-IR, unless a cohort has it in place of glucose and insulin.
with_homa <- function(table) {
  if (sum(c(settings$glucose, settings$insulin) %in% names(table)) == 2) {
    table[[settings$outcome]] <- homa_ir(table, settings$glucose, settings$insulin)
  }
  table
}

on_outcome_scale <- function(value) {
  if (settings$outcome %in% settings$inverse_normal) return(normal_scores(value))
  if (settings$outcome %in% settings$log) log(value + settings$log_offset) else value
}

# What is drawn and dealt into folds: a group, or else a participant. NA if the group is unknown.
codes_of <- function(cells) match(cells, unique(cells[!is.na(cells)]))
is_grouped <- function(table) "(group)" %in% names(table)
units_of <- function(table) if (is_grouped(table)) codes_of(table[["(group)"]]) else seq_len(nrow(table))

varies <- function(x) {
  apply(x, 2, function(v) {
    v <- v[!is.na(v)]
    length(v) > 1 && diff(range(v)) > 8 * .Machine$double.eps * max(abs(v))
  })
}

# The filter of features: seldom missing, and not constant.
informative <- function(x) varies(x$values) | colSums(!is.na(x$limits)) > 0 & colSums(!is.na(x$values)) > 0
usable <- function(x) colSums(unknown(x)) / nrow(x$values) < settings$max_missing & informative(x)

# As scale(), but a constant column becomes zeros.
standardise <- function(x) {
  varying <- varies(x)
  mean <- apply(x, 2, mean, na.rm = TRUE)
  unit <- 2^floor(log2(apply(abs(x), 2, max, 0, na.rm = TRUE))) # so that no square leaves the range of a double
  sd <- ifelse(varying, apply(t(x) / unit, 1, sd, na.rm = TRUE) * unit, 1)
  list(z = t((t(x) - mean) / sd * varying), mean = mean, sd = sd)
}

# Blom's normal scores.
normal_scores <- function(v) qnorm((rank(v, na.last = "keep") - 3 / 8) / (sum(!is.na(v)) + 1 / 4))
transformed_whole <- function(x) {
  x <- transformed(x, learn_limits(x))
  for (j in which(colnames(x) %in% settings$inverse_normal)) x[, j] <- normal_scores(x[, j])
  x
}

# The step below a detection limit is half an SD.
learn_limits <- function(x) {
  bound <- apply(rbind(x$values, x$limits, Inf), 2, min, na.rm = TRUE)
  step <- ifelse(varies(x$values), apply(x$values, 2, sd, na.rm = TRUE), abs(bound)) / 2
  list(design = design, detection_limits = list(bound = bound, step = step))
}

# For new people, normal scores are a broken line through the rounded means of five or more.
learn_curve <- function(v) {
  v <- sort(v)
  scores <- normal_scores(v)
  starts <- 0
  for (edge in (-12:12) / 4) {
    start <- sum(scores < edge)
    if (start >= max(starts) + 5 && start <= length(v) - 5) starts <- c(starts, start)
  }
  if (length(starts) < 2) return(list(knots = 0, scores = 0))
  band <- findInterval(seq_along(v) - 1, starts)
  means <- as.vector(tapply(v, band, mean))
  grid <- 2^floor(log2(pmin(c(Inf, diff(means)), c(diff(means), Inf)) / 32) + 1e-6)
  list(knots = floor(means / grid + 0.5 + 1e-6) * grid, scores = round(as.vector(tapply(scores, band, mean)), 3))
}

# What `transformed` needs.
learn_transform <- function(x) {
  steps <- learn_limits(x)
  ranked <- transformed(x, steps)[, colnames(x$values) %in% settings$inverse_normal, drop = FALSE]
  c(steps, list(curves = lapply(asplit(ranked, 2), learn_curve)))
}

learn_imputer <- function(x) {
  weighted_axes <- function(z) {
    found <- svd(z / sqrt(nrow(z)), nu = 0)
    variances <- pmax(found$d^2, 1e-12)
    k <- seq_len(min(64, ncol(z) - 1, nrow(z) %/% 2))
    weights <- (variances[k] - variances[length(k) + 1]) / (variances[k] + 0.5 * sqrt(ncol(z) / nrow(z)))
    found$v[, k, drop = FALSE] * rep(sqrt(weights), each = ncol(z))
  }
  low <- apply(x, 2, min, na.rm = TRUE)
  above <- standardise(t(t(x) - low))
  bend <- ifelse(colMeans(above$z^3, na.rm = TRUE) > 0.5, 1 / above$mean, 0)
  straight <- standardise(straighten(t(x) - low, bend))
  axes <- weighted_axes(replace(straight$z, is.na(x), 0))
  if (anyNA(x)) axes <- weighted_axes(conditional_means(straight$z, axes))
  high <- apply(x, 2, max, na.rm = TRUE)
  list(low = low, high = high, bend = bend, mean = straight$mean, sd = straight$sd, axes = axes)
}

# What `prepared` needs: the transform, the imputer and the scaling, from these participants alone.
learn_steps <- function(x) {
  steps <- learn_transform(x)
  values <- transformed(x, steps)
  steps$imputer <- learn_imputer(values)
  c(steps, standardise(impute(values, steps$imputer))[c("mean", "sd")])
}

# For a study that holds nobody out: the participants that it uses, with every column standardised.
prepare_whole <- function(table) {
  table <- with_homa(chosen_rows(table))
  y <- column(table, settings$outcome)
  y <- if (length(settings$classes)) level_of(y, settings$classes) - 1 else numbers(y)
  cells <- read_design(table, design[c("features", "numeric")])
  used <- !is.na(y) & !is.na(units_of(table)) & rowSums(is.na(table[names(design$levels)])) == 0
  needed <- usable(take(cells, used)) | !is_feature(cells)
  used <- used & rowSums(!unknown(cells)[, needed & is_feature(cells), drop = FALSE]) > 0
  imputed <- isTRUE(settings$impute) | is_feature(cells) & !isFALSE(settings$impute)
  used <- used & rowSums(unknown(cells)[, needed & !imputed, drop = FALSE]) == 0
  table <- table[used, , drop = FALSE]
  y <- if (length(settings$classes)) y[used] else on_outcome_scale(y[used])
  cells <- take(cells, used, usable(take(cells, used)) | !is_feature(cells))
  x <- transformed_whole(cells)
  if (anyNA(x)) x <- impute(x, learn_imputer(x))
  coded <- function(name) {
    if (!name %in% names(design$levels)) return(x[, colnames(x) == name, drop = FALSE])
    dummies(column(table, name), name, column(design$levels, name))
  }
  list(
    table = table, unit = units_of(table), grouped = is_grouped(table), y = drop(scale(y)),
    x = standardise(x[, colnames(x) %in% design$features, drop = FALSE])$z,
    covariates = lapply(settings$covariates, function(names) standardise(do.call(cbind, lapply(names, coded)))$z)
  )
}
