# A metabolite signature by the nested protocol: the data ----

family <- family_named(settings$family)
cohorts <- open_cohorts(read_tables())
train <- cohorts$internal

# The model ----

# Every step is learnt from the participants of one split: filter, transform, impute, scale and tune.
fit_split <- function(train, split) {
  x <- take(train$x, split$rows)
  y <- train$y[split$rows]
  w <- train$w[split$rows]
  kept <- usable(x) | !is_feature(x)
  x <- take(x, TRUE, kept)
  steps <- learn_steps(x)
  z <- prepared(x, steps)
  penalised <- is_feature(x) # covariates are always in the model
  tune <- function(alpha) {
    cv <- glmnet::cv.glmnet(
      padded(z), y, family = family$name, alpha = alpha, foldid = split$folds, weights = w, cox.ties = "breslow",
      penalty.factor = rep_len(as.numeric(penalised), ncol(padded(z))), keep = packageVersion("glmnet") < "5.0"
    )
    at_lambda(stopped_early(per_person(cv, w), z, y, w), alpha, penalised)
  }
  fit <- best_run(lapply(settings$l1_ratio, tune), z, y, w, penalised, split$folds)
  fit <- c(fit, steps, list(x = x, z = z, kept = kept, threshold = family$threshold(y, w)))
  c(fit, list(baseline = family$baseline(y, w, link_by(saved_model(fit), x))))
}
fit_whole <- function(train) {
  restart()
  fit_split(train, split_of(train, seq_along(train$y)))
}

model <- fit_whole(train)
cv <- model$cv # the cv.glmnet object: plot(cv), coef(cv, s = "lambda.min")

# Scores out of sample ----

# Everybody is scored as by the saved model. An external participant whom it refuses is excluded.
saved_for <- function(name, fit, x, rescaled = settings$scale_separately) {
  if (name %in% rescaled) scaled_to(saved_model(fit), x) else saved_model(fit)
}
cohorts[-1] <- Map(function(people, name) scored_part(people, saved_for(name, model, people$x)), cohorts[-1], names(cohorts)[-1])

# Each participant is scored by a fit that did not see them.
cross_validate <- function(train, splits, repeats = seq_along(splits$inner)) {
  predicted <- threshold <- of_features <- matrix(NA_real_, length(train$y), length(repeats))
  risk <- if (length(settings$horizon)) predicted
  empty <- NULL
  for (r in repeats) for (split in splits$inner[[r]]) {
    fit <- fit_split(train, split)
    saved <- saved_model(fit)
    x <- take(train$x, -split$rows)
    predicted[-split$rows, r] <- family$rounded(family$response(link_by(saved, x)))
    of_features[-split$rows, r] <- link_by(features_alone(saved), x)
    if (length(fit$threshold)) threshold[-split$rows, r] <- fit$threshold
    if (length(risk)) risk[-split$rows, r] <- risk_of(fit, train$y[-split$rows], predicted[-split$rows, r])
    empty <- c(empty, !any(saved$columns %in% design$features))
  }
  empty <- mean(empty) > 0.5
  s <- scored(train, predicted, threshold, splits$outer[, repeats, drop = FALSE], risk, empty && !length(settings$covariates))
  if (empty) s else with_parts(s, of_features, saved_model(model), cohorts$internal$x)
}
score_cohorts <- function(cohorts, fit = fit_whole(cohorts$internal), rescaled = settings$scale_separately) {
  external <- Map(cohorts[-1], names(cohorts)[-1], f = function(people, name) {
    saved <- saved_for(name, fit, people$x, rescaled)
    score <- family$response(link_by(saved, people$x))
    s <- scored(people, score, fit$threshold, risk = risk_of(fit, people$y, score))
    if (any(saved$columns %in% design$features)) with_parts(s, link_by(features_alone(saved), people$x), saved, people$x) else s
  })
  c(list(internal = cross_validate(cohorts$internal, splits)), external)
}

splits <- draw_splits(train)
scores <- list(signature = score_cohorts(cohorts, model))
if (length(settings$covariates)) {
  scores[["covariates only"]] <- score_cohorts(keep_columns(cohorts, !is_feature(train$x)), rescaled = NULL)
}
if (length(settings$without)) scores[[settings$without_name]] <- score_cohorts(without_features(cohorts))

# The coefficients in bootstrap resamples, per SD of the whole cohort ----

refits <- lapply(draw_resamples(train, model$z), refit_to, train, model)
part_of <- function(part) stack_rows(function(refit) refit[[part]], refits)

# The tables ----

# For two classes, the AUCs are those of cvAUC::cvAUC() over folds, and else of pROC::roc().
results <- c(score_tables(scores), model_tables(model, part_of("coefficients"), part_of("selected")))
results$cv_curve <- stack_rows(function(run) run$curve, model$runs)
results$change <- change_table(cohorts, scores$signature, held_out = TRUE)

if (isTRUE(settings$n_permutations > 0)) {
  first_repeat <- function(train) family$measure(cross_validate(train, splits, 1))
  observed <- first_repeat(train)
  null <- sapply(draw_orders(train), function(moved) first_repeat(reordered(train, moved)))
  results$permutation <- data.frame(observed, p_value = (1 + sum(null >= observed - 1e-12)) / (1 + length(null)))
  results$permutation_null <- data.frame(value = null)
}

print(results$performance, digits = 3, row.names = FALSE)
write_results(c(results, cohort_tables(cohorts, model), list(cv = cv)))
