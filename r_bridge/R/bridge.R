# What every call from Python goes through. The other files here define functions that take
# numeric arrays and plain values, and return a flat named list of numbers and text.

# R's warnings never reach Python by themselves, so they are collected here, as is an error.
run_for_python <- function(name, arguments) {
  warnings <- error <- character()
  values <- tryCatch(
    withCallingHandlers(
      for_python(do.call(name, arguments, envir = globalenv())),
      warning = function(condition) {
        warnings <<- union(warnings, conditionMessage(condition))
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) {
      error <<- paste0("R failed in ", name, "(): ", conditionMessage(condition))
      list()
    }
  )
  list(as.character(names(values)), values, warnings, error)
}

# Text stays text, and NULL is left out. All else becomes doubles, which can hold NA.
for_python <- function(values) {
  named <- is.list(values) && length(setdiff(names(values), "")) == length(values)
  if (!named && !is.null(values)) stop("the result must be a list with distinct names")
  lapply(values[!vapply(values, is.null, NA)], function(value) {
    if (is.character(value)) return(enc2utf8(value))
    if (!is.numeric(value) && !is.logical(value)) stop("cannot return a ", class(value)[1])
    list(as.double(value), if (is.null(dim(value))) length(value) else dim(value))
  })
}

# The kinds persist in a worker, so each is set every time. R warns of "Rounding" by design.
use_seed <- function(seed, sample_kind) {
  kind <- c(rejection = "Rejection", rounding = "Rounding")[[sample_kind]]
  suppressWarnings(set.seed(seed, "Mersenne-Twister", "Inversion", kind))
}

installed_versions <- function(packages) {
  found <- packages[vapply(packages, function(p) nzchar(system.file(package = p)), NA)]
  versions <- sapply(found, function(p) format(packageVersion(p)), simplify = FALSE)
  c(list(R = format(getRversion()), rpy2 = rpy2_version), versions)
}

load_packages <- function(packages) {
  for (package in packages) loadNamespace(package)
}
