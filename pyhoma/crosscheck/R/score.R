# Scores people with a pyhoma signature, as `pyhoma predict` does. It needs no package and no other
# file, and adds one function:
#
#   source("score.R")
#   score_people(read.csv("new.csv", check.names = FALSE))
#
# Columns are found by name: those of the signature and the covariates must be there, and the other
# features only help to impute. Codes such as -99 must first be made NA.

score_people <- local(envir = new.env(parent = asNamespace("stats")), {
  # The contents of model.json.
  model <- NULL # written by pyhoma
  model$imputer$axes <- matrix(as.numeric(unlist(model$imputer$axes)), length(model$mean), byrow = TRUE)
  response <- switch(model$outcome$family, binomial = plogis, identity)

  # include: shared/cells.R
  # include: shared/imputer.R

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
    absent <- setdiff(c(features[model$coefficients[seq_along(features)] != 0], covariates), names(people))
    if (length(absent)) stop("The model needs these columns: ", toString(absent), ". Did you read with check.names = FALSE?")
    twice <- intersect(names(people)[duplicated(names(people))], wanted)
    if (length(twice)) stop("These columns are there twice: ", toString(twice))
    people
  }

  function(people) {
    design <- model$design
    x <- read_design(find_columns(people, design$features, c(design$numeric, names(design$levels))), design)
    refused <- colSums(!is.finite(transformed(x, model)) & !unknown(x)) > 0
    if (any(refused)) stop("A value has no log, or is infinite, in: ", toString(colnames(x$values)[refused]))
    score <- response(linear_predictor(prepared(x, model), model))
    score[rowSums(!unknown(x)[, seq_along(design$features), drop = FALSE]) == 0] <- NA
    scores <- data.frame(score)
    if (length(model$threshold)) scores$class <- model$outcome$classes[1 + (score > model$threshold + 1e-9)]
    used <- take(x, TRUE, model$coefficients != 0)
    cbind(scores, n_imputed = rowSums(unknown(used)), n_below_limit = rowSums(!is.na(used$limits)))
  }
})
