"""R's errors and warnings, as Python's."""


class RError(RuntimeError):
    """R reported an error, or kept crashing."""


class RNotFoundError(RError):
    """There is no usable R, or it could not be installed. The message says what to do."""


class RWarning(UserWarning):
    """A warning from R."""
