"""The elastic net: glmnet's fits, their cross-validation, and the estimators."""
