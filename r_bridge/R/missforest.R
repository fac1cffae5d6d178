# Later versions changed the default forest and node sizes; these are those of version 1.4.
missforest_impute <- function(x, seed, sample_kind) {
  loadNamespace("missForest") # before seeding, as loading a package may draw random numbers
  use_seed(seed, sample_kind)
  fit <- missForest::missForest(x, backend = "randomForest", nodesize = c(1, 5))
  list(values = fit$ximp, nrmse = fit$OOBerror)
}
