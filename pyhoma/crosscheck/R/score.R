# Scores people with a pyhoma signature, as `pyhoma predict` does. It needs no package and no other
# file, and adds one function:
#
#   source("score.R")
#   score_people(read.csv("new.csv", check.names = FALSE))
#
# Columns are found by name. A participant with an implausible value, or too few values, gets NA and
# a reason; a whole column in other units is an error. Codes such as -99 must first be made NA.

score_people <- local(envir = new.env(parent = asNamespace("stats")), {
  # The contents of model.json, with a logged column's mean as a log.
  model <- NULL # written by pyhoma
  as_numbers <- function(v) vapply(v, function(one) if (is.null(one)) NA_real_ else one, 0, USE.NAMES = FALSE)
  as_matrix <- function(rows) matrix(as.numeric(unlist(rows)), length(model$weights), byrow = TRUE)
  for (name in c("weights", "coefficients", "mean", "sd")) model[[name]] <- as_numbers(model[[name]])
  for (name in c("plausible", "plausible_median", "detection_limits")) model[[name]] <- lapply(model[[name]], as_numbers)
  model$loadings <- as_matrix(model$loadings)
  if (length(model[["imputer"]])) model$imputer$axes <- as_matrix(model$imputer$axes)
  response <- switch(model$outcome$family, binomial = plogis, identity)

  # include: shared/cells.R
  # include: shared/imputer.R
  # include: shared/formula.R

  # In the C locale, R does not know that the text which it read is UTF-8.
  as_utf8 <- function(text) {
    if (is.character(text) && length(text)) Encoding(text)[Encoding(text) == "unknown" & validUTF8(text)] <- "UTF-8"
    text
  }

  # The table, with the model's columns under the model's names.
  find_columns <- function(people, features, covariates) {
    people <- as.data.frame(people, check.names = FALSE)
    people[] <- lapply(people, as_utf8)
    names(people) <- as_utf8(names(people))
    wanted <- c(features, covariates)
    plain <- function(names) tolower(gsub("\\s", "", names))
    for (name in setdiff(wanted, names(people))) {
      alike <- plain(names(people)) == plain(name) & !names(people) %in% wanted
      if (sum(alike) == 1) names(people)[alike] <- name
    }
    absent <- setdiff(c(features[model$weights[seq_along(features)] != 0], covariates), names(people))
    if (length(absent)) stop("The model needs these columns: ", toString(absent), ". Did you read with check.names = FALSE?")
    twice <- intersect(names(people)[duplicated(names(people))], wanted)
    if (length(twice)) stop("These columns are there twice: ", toString(twice))
    people
  }

  # A Cox model's probability of the event within the horizon. NA outside the times followed.
  risk_of <- function(link, people, horizon) {
    entry <- model$outcome$entry
    start <- if (length(entry)) numbers(column(people, entry), entry) else 0
    hazard <- function(time) approx(model$baseline$times, model$baseline$hazards, time)$y
    -expm1((hazard(start) - hazard(start + horizon)) * exp(link))
  }

  function(people, horizon = model$baseline$horizon) {
    design <- model$design
    people <- find_columns(people, design$features, c(design$numeric, names(design$levels), model$outcome$entry))
    x <- read_design(people, design)
    if (any(is.infinite(x$values))) stop("A value is infinite in: ", toString(colnames(x$values)[colSums(is.infinite(x$values)) > 0]))
    if (length(off <- other_units(x, model))) {
      stop(errorCondition(paste0("The values of ", toString(off), " are on another scale than the model's. Convert them."), class = "other_units"))
    }
    reason <- refusals(x, model)
    link <- replace(link_of(x, model), !is.na(reason), NA)
    scores <- data.frame(score = response(link))
    if (length(model$threshold)) {
      if (anyNA(model$sd)) reason[which(abs(link) > 9)] <- "an extreme probability, from values whose units the model cannot check"
      scores$class <- replace(model$outcome$classes[1 + (scores$score > model$threshold + 1e-9)], !is.na(reason), NA)
    }
    if (length(model$baseline)) scores$risk <- risk_of(link, people, horizon)
    used <- take(x, TRUE, counts_in(x, model))
    cbind(scores, n_imputed = rowSums(unknown(used)), n_below_limit = rowSums(!is.na(used$limits)), reason)
  }
})
