# The peer: a plain loop over cv.glmnet. On one core it reports its CPU time.

suppressMessages(library(glmnet))
x <- input("x")
y <- input("y")
if (is.matrix(y)) y <- do.call(survival::Surv, unname(asplit(y, 2)))
folds <- input("folds")  # runs x rows, with 0 for a row that is left out
now <- function() sum(proc.time()[if (input("cores") == 1) 1:2 else 3])

cross_validate <- function(run, columns = TRUE) {
  rows <- folds[run, ] > 0
  cv <- cv.glmnet(
    x[rows, columns], y[rows],
    family = input("family"), alpha = 0.5, foldid = folds[run, rows], type.measure = input("loss")
  )
  c(cv$lambda.min, unname(cv$glmnet.fit$beta[, cv$index[1]]))
}

invisible(cross_validate(1, 1:3))  # both sides are timed warm
start <- now()
fits <- parallel::mclapply(seq_len(nrow(folds)), cross_validate, mc.cores = input("cores"))
answer("seconds", now() - start)
answer("fits", do.call(rbind, fits))
