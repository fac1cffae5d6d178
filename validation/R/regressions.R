# One regression per column of x, by lm, glm or coxph; and one of the covariates alone.

library(survival)
family <- input("family")
x <- input("x")
d <- data.frame(y = input("y"), number = input("numbers"), category = factor(input("category")))
terms <- names(d)[-1]
d$time <- input("time")
d$entry <- input("entry")
d$by <- if (!is.null(input("by"))) factor(input("by"))
robust <- !is.null(input("groups")) || !is.null(input("weights"))
d$w <- if (is.null(input("weights"))) 1 else input("weights")
d$group <- if (is.null(input("groups"))) seq_len(nrow(d)) else input("groups")
response <- if (family != "cox") "y" else if (is.null(d$entry)) "Surv(time, y)" else "Surv(entry, time, y)"

fit <- function(terms, d) {
  formula <- as.formula(paste(response, "~", paste(terms, collapse = "+")))
  if (family == "gaussian") return(lm(formula, d, weights = w))
  if (family == "cox") {
    control <- coxph.control(eps = 1e-12, toler.chol = 1e-13, iter.max = 50, timefix = FALSE)
    return(coxph(formula, d, weights = w, robust = FALSE, x = TRUE, model = TRUE, control = control))
  }
  # glm's covariance is from the step before its last, so it is started again at its answer.
  once <- function(start) suppressWarnings(glm(formula, binomial, d, weights = w, start = start, epsilon = 1e-12))
  once(coef(once(NULL)))
}

# The design, each person's score and working weight, and the inverse of the information.
parts <- function(model, d) {
  design <- model.matrix(model)
  if (family == "cox") {
    working <- d$w * pmax(d$y - residuals(model), 0)
    centred <- sweep(design, 2, colSums(design * working) / sum(working))
    return(list(x = centred, scores = d$w * residuals(model, "score"), working = working, bread = vcov(model)))
  }
  working <- d$w * if (family == "binomial") fitted(model) * (1 - fitted(model)) else 1
  list(x = design, scores = design * d$w * (d$y - fitted(model)), working = working,
       bread = solve(crossprod(design * sqrt(working))))
}

sandwich <- function(p, d) crossprod(rowsum(p$scores, d$group) %*% p$bread)

inverse_root <- function(m) with(eigen(m, symmetric = TRUE), vectors %*% (ifelse(values > 1e-9, abs(values)^-0.5, 0) * t(vectors)))

clustered <- function(model, d) {
  p <- parts(model, d)
  g <- length(unique(d$group))
  if (g > 99) {
    factor <- switch(family, cox = 1, binomial = g / (g - 1), g / (g - 1) * (nrow(d) - 1) / model$df.residual)
    shares <- rowsum((p$x %*% p$bread)^2 * p$working * d$w, d$group)
    return(list(v = factor * sandwich(p, d), df = pmin(colSums(shares)^2 / colSums(shares^2), g - 1)))
  }
  # Bell and McCaffrey, with the hat matrix of the people.
  z <- p$x * sqrt(p$working)
  gram <- crossprod(z)
  left <- diag(nrow(z)) - z %*% solve(gram, t(z))
  rows <- split(seq_len(nrow(z)), d$group)
  enlarged <- lapply(rows, function(i) inverse_root(left[i, i, drop = FALSE]) %*% z[i, , drop = FALSE] %*% p$bread)
  changes <- t(mapply(function(i, a) {
    if (family != "cox") return(crossprod(a, ((d$y - fitted(model)) * d$w / sqrt(p$working))[i]))
    root <- inverse_root(gram)
    hat <- root %*% crossprod(z[i, , drop = FALSE]) %*% root
    p$bread %*% solve(root, inverse_root(diag(ncol(z)) - hat)) %*% root %*% colSums(p$scores[i, , drop = FALSE])
  }, rows, enlarged))
  df <- sapply(seq_len(ncol(z)), function(j) {
    between <- crossprod(mapply(function(i, a) left[, i, drop = FALSE] %*% a[, j], rows, enlarged))
    sum(diag(between))^2 / sum(between^2)
  })
  list(v = crossprod(changes) * if (family == "cox") g / (g - 1) else 1, df = pmin(df, g - 1))
}

found <- apply(x, 2, function(feature) {
  own <- droplevels(cbind(d, feature = as.vector(scale(feature)))[!is.na(feature), ])
  model <- fit(c(terms, if (is.null(d$by)) "feature" else "feature * by"), own)
  b <- coef(model)
  error <- if (robust) clustered(model, own) else
    list(v = vcov(model), df = rep(if (family == "gaussian") model$df.residual else Inf, length(b)))
  j <- match("feature", names(b))
  se <- sqrt(error$v[j, j])
  k <- grep(":", names(b))
  interaction <- NA
  if (length(k)) {
    wald <- sum(b[k] * solve(error$v[k, k], b[k]))
    df <- min(error$df[k])
    left <- if (robust) df - length(k) + 1 else df
    interaction <- pf(wald / length(k) * if (robust) left / df else 1, length(k), left, lower.tail = FALSE)
  }
  c(nrow(own), b[j], se, qt(0.975, error$df[j]) * se, 2 * pt(-abs(b[j] / se), error$df[j]), interaction)
})
answer("n", found[1, ])
answer("estimate", found[2, ])
answer("se", found[3, ])
answer("margin", found[4, ])
answer("p_value", found[5, ])
answer("interaction_p", found[6, ])

model <- fit(terms, d)
slopes <- names(coef(model)) != "(Intercept)"
answer("coefficients", coef(model)[slopes])
answer("covariance", vcov(model)[slopes, slopes])
answer("robust", sandwich(parts(model, d), d)[slopes, slopes])
