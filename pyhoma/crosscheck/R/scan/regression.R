# One feature's regression, by lm, glm or coxph ----

# `x` has no intercept. NULL where the columns in `tested` have no finite estimate.
# Of several columns, the first is the feature, and the degrees of freedom are those of the others.
regression <- function(x, people, tested) {
  cox <- survival::is.Surv(people$y)
  if (nrow(x) < 3) return(NULL)
  # Without the covariates that others determine, such as a category that nobody here is in.
  basis <- qr(cbind(1, x))
  kept <- sort(basis$pivot[seq_len(basis$rank)])[-1] - 1
  if (!all(tested %in% kept) || nrow(x) <= length(kept) + !cox) return(NULL)
  fit <- try(suppressWarnings(fitters[[settings$family]](x[, kept, drop = FALSE], people$y, people$w)), silent = TRUE)
  if (inherits(fit, "try-error")) return(NULL)
  at <- match(tested, kept) + !cox
  variances <- diag(fit$bread)[at] * sum(people$w)
  if (anyNA(fit$b[at]) || !isTRUE(all(variances > 0 & variances < 1e7)) || fit$scale < 1e-12 * fit$total) return(NULL)
  errors <- if (people$robust) clustered(fit, people, at, cox) else list(v = fit$scale * fit$bread[at, at], df = fit$df)
  if (isTRUE(all(errors$df > 0.5))) list(b = unname(fit$b[at]), v = cbind(errors$v), df = min(tail(errors$df, max(length(at) - 1, 1))))
}

# Each gives the coefficients, the design, each participant's score and working weight, the inverse
# of the information, and the factor that sandwich::vcovCL or coxph puts on a sandwich of g groups.
fitters <- list(
  gaussian = function(x, y, w) {
    fit <- lm(y ~ x, weights = w)
    n <- length(y)
    df <- fit$df.residual
    c(generalised(fit, y, w, w), list(
      scale = sigma(fit)^2, total = var(y) * mean(w), df = df, factor = function(g) g / (g - 1) * (n - 1) / df
    ))
  },
  binomial = function(x, y, w) {
    fit <- glm(y ~ x, binomial, weights = w / mean(w), epsilon = 1e-14, maxit = 100)
    p <- fitted(fit)
    c(generalised(fit, y, w, w * p * (1 - p)), list(scale = 1, total = 1, df = Inf, factor = function(g) g / (g - 1)))
  },
  cox = function(x, y, w) {
    control <- survival::coxph.control(eps = 1e-12, toler.chol = 1e-13, iter.max = 100, timefix = FALSE)
    fit <- survival::coxph(y ~ x, weights = w, robust = FALSE, x = TRUE, control = control)
    b <- coef(fit)
    fit$coefficients[is.na(b)] <- 0
    working <- w * pmax(y[, "status"] - residuals(fit), 0)
    list(
      b = b, x = sweep(x, 2, colSums(x * working) / sum(working)), working = working, bread = fit$var,
      scores = function() cbind(w * residuals(fit, "score")), scale = 1, total = 1, df = Inf, factor = function(g) 1
    )
  }
)

generalised <- function(fit, y, w, working) {
  x <- model.matrix(fit)
  bread <- chol2inv(qr.R(qr(x * sqrt(working), tol = 0)))
  list(b = coef(fit), x = x, working = working, bread = bread, scores = function() x * w * (y - fitted(fit)))
}

matrix_power <- function(m, power) {
  with(eigen(m, symmetric = TRUE), vectors %*% (ifelse(values > 1e-9, abs(values)^power, 0) * t(vectors)))
}

# With many groups, the usual sandwich on the effective number of groups. With few, Bell and
# McCaffrey's CR2 on Satterthwaite's degrees of freedom.
clustered <- function(fit, people, at, cox) {
  scores <- rowsum(fit$scores(), people$unit)
  contrasts <- fit$bread[, at, drop = FALSE]
  g <- nrow(scores)
  if (g > settings$few_groups) {
    shares <- rowsum((fit$x %*% contrasts)^2 * fit$working * people$w, people$unit)
    return(list(v = fit$factor(g) * crossprod(scores %*% contrasts), df = pmin(colSums(shares)^2 / colSums(shares^2), g - 1)))
  }
  z <- fit$x * sqrt(fit$working)
  gram <- crossprod(z)
  whiten <- matrix_power(gram / max(gram), -0.5) / sqrt(max(gram))
  hats <- lapply(split(seq_len(nrow(z)), people$unit), function(i) crossprod(z[i, , drop = FALSE] %*% whiten))
  enlarged <- lapply(hats, function(hat) matrix_power(diag(ncol(z)) - hat, -0.5) %*% whiten %*% gram %*% contrasts)
  changes <- stack_rows(seq_len(g), enlarged, f = function(i, a) scores[i, ] %*% whiten %*% a)
  df <- sapply(seq_along(at), function(j) {
    a <- stack_rows(enlarged, f = function(a) a[, j])
    fitted <- stack_rows(hats, enlarged, f = function(hat, a) drop(hat %*% a[, j]))
    between <- diag(rowSums(a * fitted), g) - tcrossprod(fitted)
    # What one group alone determines leaves no residual, so its variance cannot be seen.
    seen <- sum(diag(between)) >= 0.999 * sum(contrasts[, j] * gram %*% contrasts[, j])
    if (seen) sum(diag(between))^2 / sum(between^2) else NA
  })
  list(v = crossprod(changes) * if (cox) g / (g - 1) else 1, df = pmin(df, g - 1))
}
