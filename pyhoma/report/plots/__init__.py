"""Plots. Each takes a result and `ax=`, returns the axes, and computes no statistic."""
