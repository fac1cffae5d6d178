"""Typed calls into R packages, run by rpy2 in worker processes."""
