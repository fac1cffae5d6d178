# From cells to numbers ----

spellings <- NULL # written by pyhoma

column <- function(table, name) table[[match(name, names(table))]]
is_below <- function(text) grepl(spellings$below_limit, tolower(trimws(text)), perl = TRUE)

numbers <- function(cells, name = "") {
  if (is.numeric(cells) || is.logical(cells)) return(as.numeric(cells))
  text <- as.character(cells)
  values <- suppressWarnings(as.numeric(text))
  missing <- is.na(text) | tolower(trimws(text)) %in% c(spellings$missing, spellings$missing_number)
  wrong <- is.na(values) & !missing & !is_below(text)
  if (any(wrong)) stop("Column ", name, ", row ", which.max(wrong), " is not a number: ", text[wrong][1])
  values
}

# NA unless a cell is below a detection limit: then 0.05 for "<0.05", and Inf for "<LOD".
limits <- function(cells, name) {
  if (is.numeric(cells)) return(NA)
  stated <- suppressWarnings(as.numeric(gsub("^[^0-9.+-]*|\\s", "", cells, perl = TRUE)))
  ifelse(is_below(cells), ifelse(is.na(stated), Inf, stated), NA)
}

# Each cell's position among the labels.
level_of <- function(cells, levels) {
  if (is.logical(cells)) return(match(cells, as.logical(levels), incomparables = NA))
  if (is.numeric(cells)) return(match(cells, suppressWarnings(as.numeric(levels)), incomparables = c(NA, NaN)))
  match(trimws(cells), levels)
}

dummies <- function(cells, name, levels) {
  coded <- outer(level_of(cells, levels), seq_along(levels)[-1], "==") + 0
  strange <- !complete.cases(coded) & !is.na(cells) & !tolower(trimws(cells)) %in% spellings$missing
  if (any(strange)) stop("Column ", name, " has a level that the model does not know: ", cells[strange][1])
  structure(coded, dimnames = list(NULL, sprintf("%s=%s", name, levels[-1])))
}

# A design's columns as two matrices: their values, and their limits where a cell is below one.
# A measurement that the table lacks is missing throughout.
read_design <- function(table, design) {
  names <- c(design$features, design$numeric)
  x <- lapply(list(values = numbers, limits = limits), function(read) {
    cells <- matrix(NA_real_, nrow(table), length(names), dimnames = list(NULL, names))
    at <- match(names, names(table))
    for (j in which(!is.na(at))) cells[, j] <- read(table[[at[j]]], names[j])
    cells
  })
  for (name in names(design$levels)) {
    coded <- dummies(column(table, name), name, column(design$levels, name))
    x <- list(values = cbind(x$values, coded), limits = cbind(x$limits, coded * NA))
  }
  x
}
take <- function(x, rows, columns = TRUE) lapply(x, function(part) part[rows, columns, drop = FALSE])
unknown <- function(x) is.na(x$values) & is.na(x$limits)

# Applying the steps that were learnt from a cohort ----

# A cell below a limit goes a step below the lowest value known, but to no less than half of that.
# Then the logs are taken, and any normal scores read off their curves.
transformed <- function(x, steps) {
  below <- which(!is.na(x$limits))
  j <- col(x$values)[below]
  bound <- pmin(steps$detection_limits$bound[j], x$limits[below])
  values <- replace(x$values, below, pmax(bound - steps$detection_limits$step[j], ifelse(bound >= 0, bound / 2, -Inf)))
  logged <- colnames(values) %in% steps$design$logged
  values[, logged] <- suppressWarnings(log(values[, logged] + steps$design$offset))
  for (j in which(colnames(values) %in% names(steps[["curves"]]))) {
    curve <- lapply(column(steps$curves, colnames(values)[j]), unlist)
    values[, j] <- if (length(curve$knots) > 1) approx(curve$knots, curve$scores, values[, j], rule = 2)$y else 0 * values[, j]
  }
  values
}

prepared <- function(x, steps) t((t(impute(transformed(x, steps), steps$imputer)) - steps$mean) / steps$sd)
linear_predictor <- function(z, fit) fit$intercept + colSums(t(z) * fit$coefficients)
