# Calls into glmnet. `settings` holds its arguments under R's names.

glmnet_outcome <- function(y, family, strata = NULL) {
  if (family != "cox") return(y)
  y <- if (ncol(y) == 2) survival::Surv(y[, 1], y[, 2]) else survival::Surv(y[, 1], y[, 2], y[, 3])
  if (is.null(strata)) y else glmnet::stratifySurv(y, strata)
}

# glmnet ignores an argument that it does not know, so each version is given its own.
glmnet_spelling <- function(settings) {
  known <- names(formals(glmnet::glmnet))
  if (!"cox.ties" %in% known) {
    if (identical(settings$cox.ties, "efron")) stop("Efron's ties need glmnet 5.0 or later")
    settings$cox.ties <- NULL
  }
  if (!"control" %in% known) return(settings)
  moved <- names(settings) %in% c("thresh", "maxit", "dfmax", "pmax")
  c(settings[!moved], list(control = settings[moved]))
}

glmnet_run <- function(name, x, y, strata, settings, control) {
  y <- glmnet_outcome(y, settings$family, strata)
  if (length(control)) {
    before <- glmnet::glmnet.control()[names(control)]
    on.exit(do.call(glmnet::glmnet.control, before))
    do.call(glmnet::glmnet.control, control)
  }
  # A relaxed fit evaluates this call again elsewhere, with its own x and y.
  eval(as.call(c(call("::", quote(glmnet), name), quote(x), quote(y), glmnet_spelling(settings))))
}

glmnet_plain <- function(fit, steps = seq_along(fit$lambda)) {
  several <- is.list(fit$beta)
  betas <- lapply(if (several) fit$beta else list(fit$beta), function(b) b[, steps, drop = FALSE])
  a0 <- if (several) t(fit$a0[, steps, drop = FALSE]) else fit$a0[steps]
  if (inherits(fit, "coxnet")) a0 <- numeric(length(steps))
  relaxed <- NULL
  if (!is.null(fit$relaxed)) {
    # As in predict(): past the last step that could be relaxed, that step stands in.
    found <- match(fit$lambda, fit$relaxed$lambda, 0)
    relaxed <- glmnet_plain(fit$relaxed, replace(found, found == 0, max(found)))
  }
  list(
    lambdas = fit$lambda[steps], intercepts = as.vector(a0),
    coefficients = unlist(lapply(betas, as.vector), use.names = FALSE),
    df = fit$df[steps], dev_ratio = fit$dev.ratio[steps], nulldev = as.vector(fit$nulldev),
    relaxed = relaxed
  )
}

glmnet_fit <- function(...) glmnet_plain(glmnet_run(quote(glmnet), ...))

glmnet_cv <- function(x, settings, nfolds, seed, sample_kind, ...) {
  loadNamespace("glmnet") # before seeding, as loading a package may draw random numbers
  use_seed(seed, sample_kind)
  # cv.glmnet's own first draw, made here so that the folds can be returned without `keep`.
  if (is.null(settings$foldid)) settings$foldid <- sample(rep(seq(nfolds), length = nrow(x)))
  cv <- glmnet_run(quote(cv.glmnet), x = x, settings = settings, ...)
  curve <- function(of) lapply(of[c("lambda", "cvm", "cvsd", "nzero")], as.vector)
  chosen <- function(of) lapply(of[grep("[.](min|1se)$", names(of))], as.vector)
  links <- if (is.list(cv$fit.preval)) cv$fit.preval else list(cv$fit.preval)
  relaxed <- cv$relaxed
  c(curve(cv), chosen(cv), list(
    path = glmnet_plain(cv$glmnet.fit), measure = names(cv$name), folds = settings$foldid,
    links = lapply(unname(links), function(link) if (length(link)) array(link, dim(link))),
    relaxed = if (length(relaxed)) {
      c(chosen(relaxed), list(gamma = relaxed$gamma, curves = unname(lapply(relaxed$statlist, curve))))
    }
  ))
}

glmnet_assess <- function(links, y, family, weights) {
  y <- glmnet_outcome(y, family)
  lapply(glmnet::assess.glmnet(links, newy = y, weights = weights, family = family), as.vector)
}
