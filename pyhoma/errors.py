"""The error for input that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class DataError(ValueError):
    """Bad input. The message names the file, column and row where known, and the remedy."""


@contextmanager
def as_data_error(kind: type[Exception]) -> Iterator[None]:
    """Pass on a library's refusal of the input as our own."""
    try:
        yield
    except kind as error:
        raise DataError(str(error)) from None
