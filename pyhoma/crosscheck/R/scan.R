# One regression per feature ----

family <- family_named(settings$family)
given <- chosen_rows(read_tables()$internal)

# Those who have the outcome, the covariates and some feature. Gaps in the features stay.
prepare_outcome <- function(table) {
  table <- with_homa(table)
  w <- if (is.null(settings$sample_weight)) rep(1, nrow(table)) else numbers(column(table, settings$sample_weight))
  cells <- read_design(table, design)
  gaps <- unknown(cells)
  feature <- is_feature(cells)
  used <- which(!is.na(family$read(table)) & w > 0 & !is.na(units_of(table)) & rowSums(is.na(table[names(design$levels)])) == 0)
  kept <- feature & usable(take(cells, used))
  used <- intersect(used, which(rowSums(gaps[, !feature, drop = FALSE]) == 0 & rowSums(!gaps[, kept, drop = FALSE]) > 0))
  table <- table[used, , drop = FALSE]
  x <- transformed_whole(take(cells, used))
  list(
    x = x[, feature & usable(take(cells, used)), drop = FALSE], covariates = x[, !feature, drop = FALSE],
    y = family$target(family$read(table), NULL)$y, w = w[used], unit = units_of(table),
    subgroup = if (length(settings$by)) level_of(column(table, settings$by), settings$subgroups)
  )
}

# A row per feature, from the participants in `chosen`: the feature's own test, or that of its
# products with the columns of `modifiers`.
scan <- function(data, covariates, chosen = TRUE, modifiers = NULL) {
  table <- stack_rows(seq_len(ncol(data$x)), f = function(j) {
    rows <- which(chosen & !is.na(data$x[, j]))
    feature <- standardise(data$x[, j, drop = FALSE])$z[rows]
    z <- standardise(covariates[rows, , drop = FALSE])$z
    own <- cbind(feature, modifiers[rows, , drop = FALSE] * feature)
    people <- list(y = data$y[rows], w = data$w[rows], unit = data$unit[rows], robust = settings$robust)
    fit <- regression(cbind(z, own), people, ncol(z) + seq_len(ncol(own)))
    if (is.null(fit)) fit <- list(b = NA, v = cbind(NA), df = NA)
    counted <- data.frame(feature = colnames(data$x)[j], n = length(rows))
    if (length(modifiers)) return(cbind(counted, p_value = interaction_p(fit)))
    se <- sqrt(fit$v[1, 1])
    margin <- qt(0.975, fit$df) * se
    cbind(counted, estimate = fit$b, se, lower = fit$b - margin, upper = fit$b + margin, p_value = 2 * pt(-abs(fit$b / se), fit$df))
  })
  cbind(table, q_value = p.adjust(table$p_value, "BH"), outcome = settings$outcome)
}

# Wald's test: F, or with robust errors Hotelling's T squared.
interaction_p <- function(fit) {
  k <- length(fit$b) - 1
  left <- if (settings$robust) fit$df - k + 1 else fit$df
  if (!k || left <= 0) return(NA)
  wald <- sum(fit$b[-1] * solve(fit$v[-1, -1], fit$b[-1]))
  pf(wald / k * if (settings$robust) left / fit$df else 1, k, left, lower.tail = FALSE)
}

results <- list()
for (own in settings$outcomes) {
  settings[names(own)] <- own
  design$levels <- settings$levels
  data <- prepare_outcome(given)
  adjusted_for <- lapply(settings$stages, function(names) data$covariates[, colnames(data$covariates) %in% names, drop = FALSE])
  found <- list(estimates = stack_named(adjusted_for, "stage", function(z) scan(data, z)))
  if (length(settings$by)) {
    members <- outer(data$subgroup, seq_along(settings$subgroups), "==")
    found$subgroups <- stack_named(adjusted_for, "stage", function(z) {
      stack_named(setNames(asplit(members, 2), settings$subgroups), "subgroup", function(chosen) scan(data, z, chosen))
    })
    # Every covariate's coefficient may differ between the subgroups too.
    found$interactions <- stack_named(adjusted_for, "stage", function(z) {
      modifiers <- members[, -1, drop = FALSE] + 0
      products <- lapply(seq_len(ncol(modifiers)), function(k) z * modifiers[, k])
      scan(data, do.call(cbind, c(list(z, modifiers), products)), !is.na(data$subgroup), modifiers)
    })
  }
  for (name in names(found)) results[[name]] <- rbind(results[[name]], found[[name]])
}

print(head(results$estimates[order(results$estimates$p_value), ], 10), digits = 3, row.names = FALSE)
write_results(results)
