# A metabolite signature by the published protocol: the data ----

family <- family_named(settings$family)
cohorts <- open_cohorts(read_tables(), own_cutoffs = TRUE)
cohorts <- keep_columns(cohorts, Reduce(`&`, lapply(cohorts, function(people) usable(people$x))))

# Each cohort is imputed and scaled whole, before any validation.
cohorts <- Map(cohorts, names(cohorts), f = function(people, name) {
  people$filled <- transformed(people$x, learn_transform(people$x))
  if (!anyNA(people$filled)) return(people)
  # A forest turns on the last binary digit, in which R's logs and SDs can differ from Python's.
  exact <- column(readRDS(file.path(folder, "participants", "missforest_input.rds")), name)
  stopifnot(all.equal(exact, unname(people$filled), tolerance = 1e-13))
  loadNamespace("missForest")
  restart()
  # The forest and the node sizes of missForest 1.4.
  people$filled[] <- missForest::missForest(exact, backend = "randomForest", nodesize = c(1, 5))$ximp
  people
})
scaled <- function(people) standardise(people$filled)$z

# The model ----

invisible(loadNamespace("glmnet")) # before the seed is set
tune <- function(z, y) {
  cv <- glmnet::cv.glmnet(
    padded(z), y, family = family$name, alpha = settings$l1_ratio, nfolds = settings$n_folds, type.measure = "mse"
  )
  at_lambda(cv, settings$l1_ratio, rep(TRUE, ncol(z)))
}

# The signature: the features that every run chose, at their median coefficients.
fit_whole <- function(train) {
  model <- c(standardise(train$filled), list(x = train$x))
  restart()
  runs <- replicate(settings$n_runs, tune(model$z, train$y), simplify = FALSE)
  refits <- stack_rows(function(run) run$coefficients, runs)
  c(model, list(
    intercept = median(sapply(runs, `[[`, "intercept")),
    coefficients = apply(refits, 2, median) * apply(refits != 0, 2, all),
    threshold = family$threshold(train$y, train$w), kept = TRUE, runs = runs, refits = refits
  ))
}
predict_fit <- function(fit, z) family$response(linear_predictor(z, fit))

model <- fit_whole(cohorts$internal)
cv <- model$runs[[1]]$cv # the first run's cv.glmnet object: plot(cv), coef(cv, s = "lambda.min")

# Scores ----

leave_one_out <- function(train) {
  z <- scaled(train)
  y <- train$y
  restart()
  fits <- lapply(seq_along(y), function(i) tune(z[-i, , drop = FALSE], y[-i])[c("intercept", "coefficients")])
  predicted <- sapply(seq_along(y), function(i) predict_fit(fits[[i]], z[i, , drop = FALSE]))
  thresholds <- unlist(lapply(seq_along(y), function(i) family$threshold(y[-i], train$w[-i])))
  scored(train, predicted, thresholds, mostly_empty = mean(sapply(fits, function(fit) all(fit$coefficients == 0))) > 0.5)
}
by_model <- function(cohorts, fit) lapply(cohorts, function(people) scored(people, predict_fit(fit, scaled(people)), fit$threshold))
score_cohorts <- function(cohorts, fit = fit_whole(cohorts$internal)) {
  c(list(internal = leave_one_out(cohorts$internal)), by_model(cohorts[-1], fit))
}

scores <- list(signature = score_cohorts(cohorts, model))
if (length(settings$without)) scores[[settings$without_name]] <- score_cohorts(without_features(cohorts))

# The tables ----

# For two classes, the AUCs and their intervals are those of pROC::roc() and pROC::ci.auc().
results <- c(score_tables(scores), model_tables(model, model$refits))
results$cv_curve <- model$runs[[1]]$curve
results$change <- change_table(cohorts, by_model(cohorts, model), held_out = FALSE)
results$performance.refit <- stack_named(cohorts, "cohort", function(people) {
  family$refit(scaled(people)[, model$coefficients != 0, drop = FALSE], people$y)
})

print(results$performance, digits = 3, row.names = FALSE)
write_results(c(results, cohort_tables(cohorts, model), list(cv = cv)))
