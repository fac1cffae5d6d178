"""The metabolite signature: an elastic net by R's glmnet, and its evaluation."""
