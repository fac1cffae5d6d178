# Calls into glmnet. For the binomial family y holds 0 and 1, and 1 is the event.

glmnet_flat <- function(fit) {
  list(
    lambdas = fit$lambda,
    intercepts = unname(fit$a0[seq_along(fit$lambda)]),
    coefficients = as.vector(fit$beta)
  )
}

glmnet_at <- function(x, y, family, alpha, penalty, lambdas, threshold) {
  # glmnet 5 takes thresh in `control`, which earlier versions would silently ignore.
  tolerance <- list(thresh = threshold)
  if ("control" %in% names(formals(glmnet::glmnet))) tolerance <- list(control = tolerance)
  fit <- function(...) {
    glmnet::glmnet(x, y, family, alpha = alpha, penalty.factor = penalty, lambda = lambdas, ...)
  }
  glmnet_flat(do.call(fit, tolerance))
}

glmnet_path <- function(x, y, family, alpha, penalty, steps, ratio) {
  glmnet_flat(glmnet::glmnet(
    x, y, family,
    alpha = alpha, penalty.factor = penalty, nlambda = steps, lambda.min.ratio = ratio
  ))
}

glmnet_cv <- function(x, y, family, alpha, penalty, folds, measure) {
  cv <- glmnet::cv.glmnet(
    x, y,
    family = family, alpha = alpha, penalty.factor = penalty, foldid = folds, type.measure = measure
  )
  c(glmnet_flat(cv$glmnet.fit), list(
    scored = cv$lambda, mean = unname(cv$cvm), se = unname(cv$cvsd),
    lambda_min = cv$lambda.min, lambda_1se = cv$lambda.1se
  ))
}

# The fits that cv.glmnet makes, one without each fold, and their links for that fold's rows.
glmnet_held_out <- function(x, y, family, alpha, penalty, folds, steps, ratio) {
  lambdas <- links <- vector("list", length(steps))
  for (fold in seq_along(steps)) {
    held <- folds == fold
    kept <- y[!held]
    # Given as counts per class, the outcome is not turned into a factor and tabulated each time.
    if (family == "binomial") kept <- cbind(1 - kept, kept)
    fit <- glmnet::glmnet(
      x[!held, , drop = FALSE], kept, family,
      alpha = alpha, penalty.factor = penalty, nlambda = steps[fold], lambda.min.ratio = ratio[fold]
    )
    lambdas[[fold]] <- fit$lambda
    links[[fold]] <- as.vector(x[held, , drop = FALSE] %*% fit$beta) +
      rep(unname(fit$a0[seq_along(fit$lambda)]), each = sum(held))
  }
  list(lengths = lengths(lambdas), lambdas = unlist(lambdas), links = unlist(links))
}
