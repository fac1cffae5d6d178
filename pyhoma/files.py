"""Write one file whole or not at all."""

import tempfile
from pathlib import Path

from pyhoma.errors import DataError


def check_new(path: Path) -> None:
    """Refuse a path where a file, perhaps the user's, already lies."""
    if path.exists():
        raise DataError(f"{path} exists, and will not be replaced. Give a new name.")


def write_file(path: Path, content: bytes) -> None:
    """Write beside `path` and then rename, so that a failure leaves an earlier file as it was."""
    try:
        with tempfile.TemporaryDirectory(prefix=".pyhoma-", dir=path.parent) as stage:
            draft = Path(stage, "draft")
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
