"""What a call into R can raise or warn of."""


class RError(RuntimeError):
    """R reported an error, or kept crashing."""


class RNotFoundError(RError):
    """There is no usable R, or it could not be installed. The message says what to do."""


class RWarning(UserWarning):
    """A warning from R."""


class InputError(ValueError):
    """Input that an R package would mishandle, silently or with an obscure error."""
