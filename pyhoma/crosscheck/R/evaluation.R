# A saved model against an outcome: the participants ----

family <- family_named(settings$family)
people <- open_cohorts(read_tables())$internal

# Their scores ----

source(file.path(folder, "score.R"), local = TRUE)
scorer <- environment(score_people)
model <- scorer$model
table <- scorer$find_columns(people$table, model$design$features, c(model$design$numeric, names(model$design$levels)))
x <- read_design(table, model$design)
if (settings$scale_separately) {
  adjusting <- design
  design <- model$design
  model <- scaled_to(used_part(model, x), x)
  x <- own_columns(x, model)
  design <- adjusting
}
rows <- is.na(refusals(x, model)) # the others get no score, and are excluded
link <- link_of(x, model)[rows]
y <- people$y[rows]
w <- people$w[rows]
cohort <- list(y = y, w = w, unit = codes_of(people$unit[rows]), robust = people$grouped || people$weighted)
cohort[c("grouped", "weighted")] <- people[c("grouped", "weighted")]

# The association, per SD of the linear predictor and by its quartile ----

ranks <- match(link, sort(unique(link)))
below <- c(0, cumsum(rowsum(w, ranks)))[ranks]
quartile <- pmin(floor(4 * below / sum(w) + 1e-9), 3) + 1
upper <- sort(unique(quartile))[-1]
dummies_of_quartiles <- outer(quartile, upper, "==") + 0

stages <- list(unadjusted = matrix(0, length(link), 0))
if (length(settings$covariates)) stages$adjusted <- standardise(transformed_whole(take(people$x, rows, !is_feature(people$x))))$z

estimates <- stack_named(stages, "stage", function(covariates) {
  estimate <- function(term, own, others) {
    fit <- regression(cbind(others, own), cohort, ncol(others) + 1) # by lm, glm or coxph
    if (is.null(fit)) fit <- list(b = NA, v = NA, df = NA)
    se <- sqrt(c(fit$v))
    margin <- qt(0.975, fit$df) * se
    data.frame(term, estimate = fit$b, se, lower = fit$b - margin, upper = fit$b + margin, p_value = 2 * pt(-abs(fit$b / se), fit$df))
  }
  rbind(
    estimate("per SD", (link - mean(link)) / sqrt(drop(cov.wt(cbind(link), w)$cov)), covariates),
    stack_rows(seq_along(upper), f = function(j) {
      estimate(sprintf("quartile %d against 1", upper[j]), dummies_of_quartiles[, j], cbind(covariates, dummies_of_quartiles[, -j]))
    })
  )
})

# Discrimination; and for the model's own outcome, calibration ----

if (settings$same_outcome) {
  s <- scored(cohort, family$response(link), model$threshold, risk = risk_of(model, y, link))
} else {
  s <- scored(cohort, family$response(drop(scale(link))), 0.5)
}
measures <- c(setNames(family$measure(s), family$metric), suppressWarnings(family$other_measures(s)))
shown <- if (settings$same_outcome) names(measures) != "hazard_ratio" else names(measures) %in% c("auc", "c_index", "r")

print(estimates, digits = 3, row.names = FALSE)
write_results(list(
  associations = estimates,
  performance = data.frame(metric = names(measures), value = unname(measures))[shown, ],
  scores = data.frame(link, score = scorer$response(link))
))
