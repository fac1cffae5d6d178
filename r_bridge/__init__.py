"""Typed calls into R packages, run by rpy2 in worker processes. Importing starts nothing."""

from r_bridge.errors import InputError, RError, RNotFoundError, RWarning

__all__ = ["InputError", "RError", "RNotFoundError", "RWarning"]
