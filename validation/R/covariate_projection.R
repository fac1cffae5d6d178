# Every column of x adjusted for the covariates in z, of which those marked in `coded` are factors.

x <- input("x")
z <- input("z")
# lm takes a column that is offset by 1e8 for the intercept, so the first row is subtracted.
shifted <- function(m) sweep(m, 2, m[1, ])
x <- shifted(x)
covariates <- as.data.frame(shifted(z))
coded <- input("coded") == 1
covariates[coded] <- lapply(covariates[coded], factor)

fitted_rows <- seq_len(input("n_fitted"))
known <- covariates[fitted_rows, , drop = FALSE]
y <- x[fitted_rows, ]
fit <- lm(y ~ ., known)
answer("residuals", residuals(fit))
answer("qr_residuals", qr.resid(qr(model.matrix(fit)), y))
new <- covariates[-fitted_rows, , drop = FALSE]
answer("new_rows", x[-fitted_rows, ] - suppressWarnings(predict(fit, new)))

shares <- apply(y, 2, function(column) {
  table <- anova(lm(column ~ ., known))
  squares <- table[match(c(names(known), "Residuals"), rownames(table)), "Sum Sq"]
  squares[is.na(squares)] <- 0 # anova has no row for a covariate that is used up
  squares / sum(squares)
})
answer("variance_partition", t(shares))
