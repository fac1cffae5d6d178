# Net associations: the data ----

# y is the outcome, x the features, and each covariate a matrix. All are standardised.
data <- prepare_whole(read_tables()$internal)
stages <- settings$stages
blocks <- settings$blocks

# The calibration half of each Monte Carlo split. The first draw is discarded, as mvpa does.
splits <- draw_splits(data$unit, settings$n_splits, settings$calibration_fraction)

# What is adjusted for ----

# A single covariate enters as it is, and a block by its scores.
reduced <- Map(reduce_block, blocks, data$covariates[blocks], list(data$y), list(splits))
scores <- replace(data$covariates, blocks, lapply(reduced, `[[`, "scores"))
terms <- if (settings$whole_blocks) data$covariates else scores # whole, if the scores left confounding
block_models <- Filter(length, lapply(reduced, `[[`, "model"))

# A PLS model for each stage of adjustment ----

# adjust() is qr.resid(). validated_model() fits pls::oscorespls.fit() on every split, chooses the
# number of components unless `count` gives it, and makes the target projection.
fit_stage <- function(x, terms, count) {
  x_net <- adjust(x, terms)
  y_net <- drop(adjust(data$y, terms))
  fit <- validated_model(x_net, y_net, splits, count)
  left <- share_left(x, x_net)
  explained <- left * abs(fit$features$selectivity_fraction)
  fit$features[c("variance_left", "variance_explained", "variance_unexplained")] <- list(left, explained, left - explained)
  fit$summary <- data.frame(
    n_components = fit$count, outcome_variance_left = var(y_net), feature_variance_left = mean(left),
    outcome_variance_explained = fit$r2 * var(y_net), q2 = fit$q2,
    outcome_variance_predicted = fit$q2 * var(y_net), feature_variance_explained = mean(explained)
  )
  fit
}
counts <- rep_len(if (length(settings$n_components)) settings$n_components else NA, length(stages))
fits <- Map(function(stage, count) fit_stage(data$x, terms[stage], count), stages, counts)

# Were the blocks' scores enough? The final stage again, in two other ways.
last <- length(stages)
final <- stages[[last]]
checks <- if (settings$check_blocks) {
  with_blocks <- do.call(cbind, c(list(data$x), unname(data$covariates[intersect(final, blocks)])))
  list(
    "leftover check" = fit_stage(with_blocks, scores[final], counts[last]),
    "whole blocks" = fit_stage(data$x, data$covariates[final], counts[last])
  )
}

# The tables, with the names, rows and columns of those in tables/ ----

every_column <- do.call(cbind, c(
  list(matrix(data$y, dimnames = list(NULL, settings$outcome)), data$x),
  unname(data$covariates), if (settings$block_adjustment != "span") unname(scores[blocks])
))
every_model <- c(fits, checks, setNames(block_models, sprintf("%s block", names(block_models))))
results <- list(
  summary = stack_named(fits, "stage", function(fit) fit$summary),
  features = stack_named(fits, "stage", function(fit) fit$features),
  components = stack_named(every_model, "model", function(fit) fit$components),
  variance_partition = stack_named(stages, "stage", function(stage) partition(every_column, terms[stage])),
  blocks = stack_named(reduced, "block", function(block) block$summary),
  block_features = stack_named(block_models, "block", function(fit) fit$features),
  checks = stack_named(c(if (!settings$whole_blocks) list("final stage" = fits[[last]]), checks), "check", function(fit) fit$summary),
  check_features = stack_named(checks, "check", function(fit) fit$features)
)

if (isTRUE(settings$n_permutations > 0)) {
  # A target score was fitted on this very outcome, so the test adjusts for the whole block.
  tested <- if (settings$block_adjustment == "target") data$covariates else terms
  tests <- lapply(stages, function(stage) permutation_test(data, tested[stage]))
  results$permutation_test <- stack_named(tests, "stage", function(test) test$model)
  results$features.tests <- stack_named(tests, "stage", function(test) test$features)
}
if (isTRUE(settings$n_bootstrap > 0)) {
  results <- c(results, bootstrap(data, terms, results$summary$n_components, if (!settings$whole_blocks) lapply(reduced, `[[`, "count")))
}

print(results$summary, digits = 3, row.names = FALSE)
write_results(results)
