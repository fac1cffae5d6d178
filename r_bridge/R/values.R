# What goes to Python as a value (from_r.py reads it), and what stays here behind a handle.

kept_attributes <- c(
  "names", "dim", "dimnames", "class", "levels", "tzone", "units", "row.names", "integer.labels"
)

for_python <- function(value) {
  if (is.null(value) || (is.atomic(value) && is.null(attributes(value)))) return(value)
  if (isS4(value)) return(s4_for_python(value))
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is_table(value)) return(table_for_python(value))
  if (is_plain_list(value)) return(lapply(unclass(value), for_python))
  if (is_plain_vector(value)) vector_for_python(value) else hold(value)
}

hold <- function(value) {
  handles_made <<- handles_made + 1
  key <- sprintf("object %.0f", handles_made)
  assign(key, value, envir = held)
  structure(c(key, class(value)), class = "python_handle")
}

is_plain_list <- function(value) {
  typeof(value) == "list" && all(oldClass(value) %in% c("AsIs", "list")) && is.null(dim(value))
}

is_plain_vector <- function(value) {
  classes <- setdiff(oldClass(value), c("AsIs", "table", "xtabs", "matrix", "array"))
  if (!is.atomic(value)) return(FALSE)
  if (!length(classes)) return(length(dim(value)) <= 2 || is.null(dimnames(value)))
  is.null(dim(value)) && !anyNA(levels(value)) && !any(is.infinite(unclass(value))) &&
    inherits(value, c("factor", "Date", "POSIXct", "difftime"))
}

is_table <- function(value) {
  is_column <- function(x) is.null(dim(x)) && !is.raw(x) && (is_plain_vector(x) || is_plain_list(x))
  is.data.frame(value) && all(vapply(unclass(value), is_column, NA))
}

vector_for_python <- function(value) {
  for (name in setdiff(names(attributes(value)), kept_attributes)) attr(value, name) <- NULL
  value
}

table_for_python <- function(table) {
  structure(
    lapply(unclass(table), for_python),
    row.names = .row_names_info(table, 0L), class = "data.frame",
    integer.labels = attr(table, "integer.labels")
  )
}

s4_for_python <- function(value) {
  if (is(value, "denseMatrix")) return(for_python(as(value, "matrix")))
  if (!is(value, "sparseMatrix")) return(hold(value))
  value <- as(as(as(value, "dMatrix"), "generalMatrix"), "CsparseMatrix")
  value@factors <- list()
  value
}
