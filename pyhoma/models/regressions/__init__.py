"""Unpenalised linear, logistic and Cox regressions: one model, or one for each feature at once."""
