"""A file's bytes, unpacked if need be, within the stated limits."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from pyhoma import limits
from pyhoma.limits import check_limit

CHUNK = 2**22
_ANY_RATIO = 2**26  # bytes that any file may unpack to
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(path, compression="zstd"),
}


def first_bytes(path: Path) -> bytes:
    """Enough to tell most formats apart."""
    with path.open("rb") as stream:
        return stream.read(8)


def unpacked(path: Path) -> bytes:
    """The content of a plain, gzip, bzip2, xz or zstd file."""
    start = first_bytes(path)
    opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), None)
    if opener is None:
        return path.read_bytes()
    size = 0
    with opener(path) as stream:  # Measured first, so that a refusal takes no memory.
        while chunk := stream.read(CHUNK):
            size += len(chunk)
            check_unpacked(path, size)
    with opener(path) as stream:
        return stream.read(size)


def check_unpacked(path: Path, size: int) -> None:
    """Refuse a file that unpacks to `size` bytes, if that is too many or implausibly many."""
    plausible = max(_ANY_RATIO, limits.MAX_UNPACK_RATIO * path.stat().st_size)
    remedy = "If it is a real table, save the part that you need as plain CSV."
    check_limit(f"Bytes in {path.name}", size, min(plausible, limits.MAX_TABLE_BYTES), remedy)


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    remedy = "Save the part that you need as a file of its own."
    check_limit(f"Columns in {name}", columns, limits.MAX_COLUMNS, remedy)
    check_limit(f"Rows in {name}", rows, limits.MAX_ROWS, remedy)
    check_limit(f"Cells in {name}", rows * columns, limits.MAX_CELLS, remedy)
