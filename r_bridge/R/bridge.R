# What every call from Python goes through. The other files here define the functions to call.

bridge <- environment()
held <- new.env() # by key: large arrays from Python, and the objects behind its handles
handles_made <- 0

# R's warnings never reach Python by themselves, so they are collected here, as is an error.
run_for_python <- function(serialised, forget) {
  warnings <- messages <- error <- character()
  name <- "unserialize"
  value <- tryCatch(
    withCallingHandlers(
      {
        request <- unserialize(serialised, refhook = function(key) held[[key]])
        name <- request[[1]]
        load_packages(request[[3]])
        for_python(do.call(name, request[[2]], quote = TRUE, envir = bridge))
      },
      warning = function(condition) {
        warnings <<- union(warnings, conditionMessage(condition))
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) {
        starting <- inherits(condition, "packageStartupMessage")
        if (!starting) messages[length(messages) + 1] <<- conditionMessage(condition)
        tryInvokeRestart("muffleMessage")
      }
    ),
    error = function(condition) {
      error <<- paste0("R failed", place_of(condition, name), ": ", conditionMessage(condition))
      NULL
    }
  )
  if (length(forget)) suppressWarnings(rm(list = forget, envir = held))
  serialize(list(value, warnings, messages, error), NULL, xdr = FALSE, version = 2)
}

# The function that raised an error, without its arguments, which may hold participants' data.
place_of <- function(condition, name) {
  call <- conditionCall(condition)
  if (is.call(call) && is.language(call[[1]])) name <- deparse(call[[1]])[1]
  if (name == "eval" || startsWith(name, "session_")) "" else paste0(" in ", name, "()")
}

# For `session.call`: text stays text, NULL is left out, and all else becomes doubles.
flat_call <- function(name, arguments) {
  values <- do.call(name, arguments, envir = bridge)
  named <- is.list(values) && length(setdiff(names(values), "")) == length(values)
  if (!named && !is.null(values)) stop("the result must be a list with distinct names")
  lapply(values[!vapply(values, is.null, NA)], function(value) {
    if (is.character(value)) return(as.vector(value))
    if (!is.numeric(value) && !is.logical(value)) stop("cannot return a ", class(value)[1])
    if (is.null(dim(value))) as.double(value) else array(as.double(value), unname(dim(value)))
  })
}

# The kinds persist in a worker, so each is set every time. R warns of "Rounding" by design.
# Without a seed, the stream goes on from where it is.
use_seed <- function(seed, sample_kind) {
  if (is.null(seed)) return(NULL)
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
