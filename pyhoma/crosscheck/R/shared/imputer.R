# The imputer: the conditional mean of a normal model with a few shrunken components ----

# A skewed column is put on a log-like scale. `above` is columns x rows.
straighten <- function(above, bend) {
  bent <- bend > 0
  above[bent, ] <- log1p(above[bent, ] * bend[bent])
  t(above)
}

conditional_means <- function(z, axes) {
  for (i in which(!complete.cases(z))) {
    gap <- is.na(z[i, ])
    z[i, gap] <- 0
    b <- axes[gap, , drop = FALSE]
    if (ncol(b)) z[i, gap] <- b %*% solve(diag(ncol(b)) - crossprod(b), crossprod(axes, z[i, ]))
  }
  z
}

impute <- function(x, imputer) {
  if (!anyNA(x)) return(x)
  clip <- function(v) pmin(pmax(v, imputer$low), imputer$high)
  z <- scale(straighten(clip(t(x)) - imputer$low, imputer$bend), imputer$mean, imputer$sd)
  above <- t(conditional_means(z, imputer$axes)) * imputer$sd + imputer$mean
  bent <- imputer$bend > 0
  above[bent, ] <- expm1(above[bent, ]) / imputer$bend[bent]
  ifelse(is.na(x), t(clip(above + imputer$low)), x)
}
