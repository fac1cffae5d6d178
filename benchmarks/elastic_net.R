# The peer, a plain loop over cv.glmnet; and the floor, the time inside glmnet's compiled solver.

suppressMessages(library(glmnet))
x <- input("x")
y <- input("y")
family <- input("family")
folds <- input("folds")  # runs x rows, with 0 for a row that is left out
runs <- seq_len(nrow(folds))
now <- function() as.numeric(Sys.time())

cross_validate <- function(run) {
  rows <- folds[run, ] > 0
  cv <- cv.glmnet(
    x[rows, ], y[rows],
    family = family, alpha = 0.5, foldid = folds[run, rows], type.measure = "mse"
  )
  c(cv$lambda.min, as.vector(coef(cv, s = "lambda.min"))[-1])
}

invisible(cross_validate(1))  # both sides are timed warm
start <- now()
fits <- parallel::mclapply(runs, cross_validate, mc.cores = input("cores"))
answer("seconds", now() - start)
answer("fits", do.call(rbind, fits))

# The fits that the same runs cannot do without: each fold's path, down to the cut.
solver <- c(gaussian = "elnet_exp", binomial = "lognet_exp")[[family]]
in_solver <- in_glmnet <- 0
suppressMessages(trace(
  solver, function() in_solver <<- in_solver - now(), function() in_solver <<- in_solver + now(),
  print = FALSE, where = asNamespace("glmnet")
))
for (run in runs) for (fold in seq_len(max(folds))) {
  rows <- !folds[run, ] %in% c(0, fold)
  kept <- x[rows, ]
  step <- (if (nrow(kept) < ncol(kept)) 0.01 else 1e-4)^(1 / 99)
  steps <- min(100, 1 + ceiling(log(input("depth"), step)))
  start <- now()
  glmnet(kept, y[rows], family, alpha = 0.5, nlambda = steps, lambda.min.ratio = step^(steps - 1))
  in_glmnet <- in_glmnet + now() - start
}
suppressMessages(untrace(solver, where = asNamespace("glmnet")))
answer("in_solver", in_solver)
answer("in_glmnet", in_glmnet)
