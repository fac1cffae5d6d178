"""Descriptions of a table that involve no model: cohort table, correlations, PCA."""
