# Scoring by a saved model ----

# `model` has the fields of model.json, and `x` its columns. What the model does not know is NA.
by_column <- function(x, numbers) matrix(numbers, nrow(x$values), ncol(x$values), byrow = TRUE)
logged_in <- function(x, model) colnames(x$values) %in% model$design$logged
with_offset <- function(x, model) x$values + by_column(x, model$design$offset * logged_in(x, model))
counts_in <- function(x, model) model$weights != 0 | !colnames(x$values) %in% model$design$features
true_in <- function(cells) !is.na(cells) & cells

# The cells outside their column's range, or with no log. A zero near the other values is undetected.
implausible <- function(x, model) {
  values <- with_offset(x, model)
  outside <- values < by_column(x, model$plausible$low) | values > by_column(x, model$plausible$high)
  undetected <- values == 0 & by_column(x, true_in(model$mean < 4 * model$sd))
  true_in(outside & !undetected | values <= 0 & by_column(x, logged_in(x, model))) & by_column(x, counts_in(x, model))
}

# The conditional mean of a factor model.
fill_gaps <- function(values, model) {
  loadings <- model$loadings
  unique <- pmax(1 - rowSums(loadings^2), 0.1)
  for (i in which(rowSums(is.na(values)) > 0)) {
    z <- pmin(pmax((values[i, ] - model$mean) / model$sd, -3), 3)
    weighted <- t(loadings * (!is.na(z)) / unique)
    expected <- 0
    if (ncol(loadings)) expected <- loadings %*% solve(diag(ncol(loadings)) + weighted %*% loadings, weighted %*% replace(z, is.na(z), 0))
    values[i, is.na(values[i, ])] <- (model$mean + model$sd * expected)[is.na(values[i, ])]
  }
  values
}

# The linear predictor of everybody, in which an implausible value counts as missing.
link_of <- function(x, model) {
  values <- transformed(x, model)
  values[!is.finite(values) | implausible(x, model)] <- NA
  values <- if (is.null(model[["imputer"]])) fill_gaps(values, model) else impute(values, model$imputer) # of format 1
  model$intercept + colSums(t(values) * model$weights)
}

# For each participant, why they get no score; NA if they get one.
refusals <- function(x, model) {
  gaps <- unknown(x)
  wrong <- implausible(x, model)
  unfilled <- !is.finite(transformed(x, model)) & (by_column(x, is.na(model$mean)) | !gaps) & by_column(x, counts_in(x, model))
  counted <- model$weights != 0 & colnames(gaps) %in% model$design$features
  if (!any(counted)) counted <- counts_in(x, model)
  sizes <- abs(model$coefficients) * counted
  empty <- colSums(t(gaps) & counted) > sum(counted) / 2 & colSums(t(gaps) * sizes) > sum(sizes) / 2
  vapply(seq_len(nrow(gaps)), FUN.VALUE = "", function(i) {
    if (any(wrong[i, ])) return(paste0("implausible value of ", toString(colnames(gaps)[wrong[i, ]]), ": check the units"))
    if (empty[i]) return("most of what the model needs is missing")
    if (any(unfilled[i, ])) paste0("no value of ", toString(colnames(gaps)[unfilled[i, ]]), ", which cannot be imputed") else NA_character_
  })
}

# The columns that are on another scale as a whole.
other_units <- function(x, model) {
  values <- with_offset(x, model)
  sizes <- replace(abs(values), values == 0, NA)
  most <- function(cells, among, fewest) colSums(true_in(cells)) > colSums(!is.na(among)) / 2 & colSums(!is.na(among)) >= fewest
  far <- abs(values - by_column(x, model$mean)) > by_column(x, ifelse(model$plausible$low < 0, 4, 7) * model$sd)
  far <- far & by_column(x, !colnames(values) %in% c(model$design$logged, names(model$curves)))
  off <- most(implausible(x, model) | far, values, 5) |
    most(sizes < by_column(x, model$plausible_median$low), sizes, 10) | most(sizes > by_column(x, model$plausible_median$high), sizes, 10)
  colnames(values)[off & counts_in(x, model)]
}
