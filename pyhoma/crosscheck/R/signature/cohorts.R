# A signature's cohorts ----

# The participants of each cohort who have the outcome, every covariate and some feature. The first
# cohort, "internal", trains the model, and gives its cut-off to the others unless each has its own.
open_cohorts <- function(tables, own_cutoffs = FALSE) {
  open <- function(table, train = NULL) {
    table <- with_homa(without_totals(table))
    table <- table[!is.na(family$read(table)) & !is.na(units_of(table)) & weights_of(table) > 0, , drop = FALSE]
    x <- read_design(table, design)
    needed <- is_feature(x) & if (is.null(train)) TRUE else usable(train$x)
    used <- rowSums(!unknown(x)[, needed, drop = FALSE]) > 0 & rowSums(unknown(x)[, !is_feature(x), drop = FALSE]) == 0
    if (isFALSE(settings$impute)) used <- used & rowSums(unknown(x)[, needed & usable(if (is.null(train)) x else train$x), drop = FALSE]) == 0
    table <- table[used, , drop = FALSE]
    people <- list(
      table = table, x = take(x, used), value = family$read(table), unit = units_of(table), grouped = is_grouped(table),
      w = weights_of(table), weighted = any(settings$sample_weight %in% names(table))
    )
    c(people, family$target(people$value, if (!own_cutoffs) train))
  }
  train <- open(chosen_rows(tables[[1]]))
  cohorts <- if (length(settings$test_fraction)) hold_out(train) else list(internal = train)
  train <- cohorts$internal
  cohorts <- c(cohorts, lapply(tables[-1], open, train))
  if (!settings$shared_features) return(cohorts)
  measured <- Reduce(`&`, lapply(cohorts, function(people) colSums(!unknown(people$x)) > 0))
  keep_columns(cohorts, measured | !usable(train$x))
}

# Sampling weights, or ones.
weights_of <- function(table) {
  if (!any(settings$sample_weight %in% names(table))) return(rep(1, nrow(table)))
  pmax(numbers(column(table, settings$sample_weight)), 0, na.rm = TRUE)
}

# The training cohort and the test set, which is an even share of the shuffled and sorted units.
hold_out <- function(whole) {
  restart()
  place <- deal(family$strata(whole$y), whole$unit, max(whole$unit))
  aside <- floor(place * settings$test_fraction + 0.5) > floor((place - 1) * settings$test_fraction + 0.5)
  part <- function(rows, train = NULL) {
    people <- list(table = whole$table[rows, , drop = FALSE], x = take(whole$x, rows), value = whole$value[rows], w = whole$w[rows])
    c(people, list(unit = codes_of(whole$unit[rows])), whole[c("grouped", "weighted")], family$target(people$value, train))
  }
  train <- part(!aside)
  list(internal = train, test = part(aside, train))
}

keep_columns <- function(cohorts, kept) {
  lapply(cohorts, function(people) {
    people$x <- take(people$x, TRUE, kept)
    people$filled <- people$filled[, kept, drop = FALSE]
    people
  })
}
without_features <- function(cohorts) keep_columns(cohorts, !colnames(cohorts$internal$x$values) %in% settings$without)
