# The calls of a Session. The user's objects live in the global environment.

session_start <- function(seed, sample_kind) {
  for (package in c("datasets", "grDevices", "graphics")) {
    library(package, character.only = TRUE, pos = "package:utils")
  }
  use_seed(seed, sample_kind)
}

# `values` are seen by this code alone, and by the functions and formulas that it makes.
session_eval <- function(code, values) {
  scope <- if (length(values)) list2env(values, parent = globalenv()) else globalenv()
  if (length(values)) on.exit(make_global(scope, values))
  run_code(code, scope)
}

# A script runs at the top level, where the files that it sources look for its objects.
session_source <- function(code, values) {
  global <- globalenv()
  hidden <- mget(intersect(names(values), names(global)), global)
  on.exit(for (name in intersect(names(values), names(global))) {
    if (!identical(global[[name]], values[[name]])) next
    if (name %in% names(hidden)) global[[name]] <- hidden[[name]] else rm(list = name, envir = global)
  })
  list2env(values, global)
  run_code(code, global)
}

run_code <- function(code, scope) {
  expressions <- parse(text = code, keep.source = FALSE, encoding = "UTF-8")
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
    keywords <- with_dots(keywords, called, what[length(what)], arguments[[1]])
  }
  # Models store their call, and tests print it, so large arguments go in by name. update() and
  # survfit() evaluate a model's call again elsewhere, so it also says where those names are.
  formulas <- vapply(arguments, inherits, NA, "formula")
  is_model <- any(formulas) || "data" %in% keywords
  for (i in which(!formulas)) {
    value <- arguments[[i]]
    if (is.null(value) || (is.atomic(value) && length(value) <= 20)) next
    name <- if (nzchar(keywords[i]) && !is.function(value)) keywords[i] else paste0("argument", i)
    assign(name, value, envir = scope)
    arguments[[i]] <- if (is_model) call("$", scope, as.name(name)) else as.name(name)
  }
  names(arguments) <- keywords
  eval(as.call(c(list(head), arguments)), scope)
}

# R would let `type_measure` vanish into `...`, so it is spelled as the nearest taker has it: the
# function, its method for `first`, their packages, and last glmnet, to which caret passes it on.
with_dots <- function(keywords, called, name, first) {
  dotted <- chartr("_", ".", keywords)
  open <- dotted != keywords
  settle <- function(takers) {
    if (!any(open)) return()
    known <- unlist(lapply(Filter(is.function, takers), function(f) formalArgs(args(f))))
    open <<- open & !keywords %in% known
    keywords <<- ifelse(open & dotted %in% known, dotted, keywords)
    open <<- open & !dotted %in% known
  }
  settle(list(called))
  if (!any(open) || !"..." %in% formalArgs(args(called))) return(keywords)
  methods <- lapply(c(.class2(first), "default"), function(class) {
    utils::getS3method(name, class, optional = TRUE, envir = topenv(environment(called)))
  })
  takers <- c(Filter(is.function, methods), called)
  settle(takers)
  # rep() lists no arguments, and sapply() and its like pass on such as na.rm.
  if (name == "rep" || "FUN" %in% formalArgs(args(called))) settle(c(seq.default, mean.default))
  # Base R's dots are often names of the user's own, as in data.frame().
  homes <- Filter(function(home) !is.null(home) && !isBaseNamespace(home), lapply(takers, environment))
  if (!length(homes)) return(keywords)
  for (home in Filter(isNamespace, unique(homes))) settle(mget(ls(home), home))
  settle(if (requireNamespace("glmnet", quietly = TRUE)) c(glmnet::glmnet, glmnet::cv.glmnet))
  for (keyword in keywords[open]) {
    warning(name, "() names no argument ", keyword, ", and may ignore it. Check R's spelling.")
  }
  keywords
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
