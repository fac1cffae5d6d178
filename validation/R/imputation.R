# The imputer, from its description in docs/preparation.md. Gaps are filled by the textbook
# conditional mean, from the whole covariance matrix.

x <- input("x")
low <- apply(x, 2, min, na.rm = TRUE)
high <- apply(x, 2, max, na.rm = TRUE)
above <- sweep(x, 2, low)
bent <- colMeans(scale(above)^3, na.rm = TRUE) > 0.5
height <- colMeans(above, na.rm = TRUE)

straighten <- function(x) {
  y <- pmin(pmax(t(x), low), high) - low
  y[bent, ] <- log1p(y[bent, ] / height[bent])
  t(y)
}
covariance <- function(z) {
  e <- eigen(crossprod(z) / nrow(z), symmetric = TRUE)
  cut <- e$values[min(64, ncol(z) - 1, nrow(z) %/% 2) + 1]
  e$vectors %*% ((pmax(e$values, cut) + 0.5 * sqrt(ncol(z) / nrow(z))) * t(e$vectors))
}
complete <- function(z, s) {
  for (i in which(!complete.cases(z))) {
    m <- is.na(z[i, ])
    z[i, m] <- s[m, !m, drop = FALSE] %*% solve(s[!m, !m], z[i, !m])
  }
  z
}

z <- scale(straighten(x))
centre <- attr(z, "scaled:center")
spread <- attr(z, "scaled:scale")
s <- covariance(complete(z, covariance(replace(z, is.na(z), 0))))

new <- input("new")
y <- t(complete(scale(straighten(new), centre, spread), s)) * spread + centre
y[bent, ] <- expm1(y[bent, ]) * height[bent]
answer("imputed", t(pmin(pmax(y + low, low), high))[is.na(new)])

bound <- pmin(low, input("limit"))
step <- apply(x, 2, sd, na.rm = TRUE) / 2
answer("below_limit", pmax(bound - step, ifelse(bound >= 0, bound / 2, -Inf)))
answer("standardised", scale(sweep(x, 2, low)))
