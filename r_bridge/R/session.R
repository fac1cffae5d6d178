# The calls of a Session. The user's objects live in the global environment.

session_start <- function(seed, sample_kind) {
  for (package in c("datasets", "grDevices", "graphics")) {
    library(package, character.only = TRUE, pos = "package:utils")
  }
  use_seed(seed, sample_kind)
}

# `values` are seen by this code alone, and by the functions and formulas that it makes.
session_eval <- function(code, values, file = NULL) {
  expressions <- if (is.null(file)) {
    parse(text = code, keep.source = FALSE, encoding = "UTF-8")
  } else {
    parse(file, keep.source = FALSE, encoding = "UTF-8")
  }
  scope <- if (length(values)) list2env(values, parent = globalenv()) else globalenv()
  if (length(values)) on.exit(make_global(scope, values))
  value <- NULL
  withRestarts(
    for (expression in expressions) value <- eval(expression, scope),
    abort = function() stop("the code aborted", call. = FALSE) # rpy2 would not survive it
  )
  value
}

make_global <- function(scope, given) {
  for (name in ls(scope, all.names = TRUE)) {
    if (name %in% names(given) && identical(scope[[name]], given[[name]])) next
    assign(name, scope[[name]], envir = globalenv())
    rm(list = name, envir = scope)
  }
}

session_assign <- function(name, value) {
  assign(name, value, envir = globalenv())
  NULL
}

session_get <- function(name) {
  if (exists(name, envir = globalenv())) list(get(name, envir = globalenv()))
}

# `what` is a function, or its name in parts, such as c("::", "glmnet", "glmnet").
session_call <- function(what, arguments, keywords) {
  scope <- new.env(parent = globalenv())
  if (is.function(what)) {
    scope$.function <- what
    what <- ".function"
  }
  head <- if (length(what) == 1) as.name(what) else as.call(lapply(what, as.name))
  if (any(grepl("_", keywords, fixed = TRUE))) {
    called <- if (length(what) == 1) get(what, scope, mode = "function") else eval(head, scope)
    keywords <- with_dots(keywords, called, what[length(what)])
  }
  # Models store their call, and tests print it, so large arguments go in by name.
  for (i in seq_along(arguments)) {
    value <- arguments[[i]]
    if (is.null(value) || (is.atomic(value) && length(value) <= 20)) next
    name <- if (nzchar(keywords[i]) && !is.function(value)) keywords[i] else paste0("argument", i)
    assign(name, value, envir = scope)
    arguments[[i]] <- as.name(name)
  }
  names(arguments) <- keywords
  eval(as.call(c(list(head), arguments)), scope)
}

# R would let `type_measure` vanish into `...`, so it is spelled as the function's package has it.
with_dots <- function(keywords, called, name) {
  known <- names(formals(args(called)))
  unknown <- grepl("_", keywords, fixed = TRUE) & !keywords %in% known
  if (!any(unknown)) return(keywords)
  dotted <- chartr("_", ".", keywords)
  home <- environment(called)
  if ("..." %in% known && isNamespace(home) && !all(dotted[unknown] %in% known)) {
    others <- ls(home)
    if (isBaseNamespace(home)) others <- others[startsWith(others, paste0(name, "."))]
    known <- c(known, unlist(lapply(Filter(is.function, mget(others, home)), formalArgs)))
  }
  ifelse(unknown & dotted %in% known & !keywords %in% known, dotted, keywords)
}

session_names <- function(object) {
  as.list(if (isS4(object) && is.null(names(object))) slotNames(object) else names(object))
}

session_item <- function(object, key) {
  if (is.numeric(key)) {
    if (key < 0) key <- key + length(object)
    return(if (key >= 0 && key < length(object)) list(object[[key + 1]]))
  }
  if (key %in% names(object)) return(list(object[[key]]))
  if (isS4(object) && key %in% slotNames(object)) list(slot(object, key))
}

session_bare <- function(object) {
  if (!is.atomic(object)) stop("an object of the class ", class(object)[1], " is not an array")
  values <- as.vector(unclass(object))
  if (is.null(dim(object))) values else array(values, dim(unclass(object)))
}

session_print <- function(object) paste(utils::capture.output(print(object)), collapse = "\n")
