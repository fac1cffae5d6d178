"""The error for input that a user can mend."""


class DataError(ValueError):
    """Bad input. The message names the file, column and row where known, and the remedy."""
