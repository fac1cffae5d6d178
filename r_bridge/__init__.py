"""Typed calls into R packages, run by rpy2 in worker processes. Importing starts nothing."""

from r_bridge.errors import RError, RNotFoundError, RWarning

__all__ = ["RError", "RNotFoundError", "RWarning"]
