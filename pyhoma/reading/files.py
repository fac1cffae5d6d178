"""One file of any format as named columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.reading import typed
from pyhoma.reading.book import Book
from pyhoma.reading.delimited import open_text
from pyhoma.reading.grid import Grid, Part
from pyhoma.reading.layouts import needs_layout, read_layout
from pyhoma.reading.layouts.general import listed
from pyhoma.reading.packed import check_unpacked, first_bytes
from pyhoma.reading.settings import ReadSettings
from pyhoma.reading.workbook import open_workbook

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Instruments write text files named .xls.


def read_file(path: Path, settings: ReadSettings) -> Part:
    """The file's columns. Those of a text file or a sheet are still Arrow text."""
    with _parsing(path):
        opened = _open(path, settings)
        if isinstance(opened, Part):
            if not needs_layout(opened.names, settings):
                return opened
            opened = typed.as_book(opened)
        return read_layout(opened, settings)


def read_list(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """A file that lists features, with every cell as text."""
    with _parsing(path):
        return listed(read_grid(path, settings))


def read_grid(path: Path, settings: ReadSettings) -> Grid:
    """A file's cells as text, with no row taken for a header or passed over."""
    with _parsing(path):
        opened = _open(path, settings)
        return (typed.as_book(opened) if isinstance(opened, Part) else opened).only_data()


def _open(path: Path, settings: ReadSettings) -> Book | Part:
    if not (start := first_bytes(path)):
        raise DataError(f"{path.name} is empty.")
    check_unpacked(path, path.stat().st_size)
    if path.suffix.lower() == ".zip":
        raise DataError(f"{path.name} is an archive. Unpack it, and give the table's file.")
    if path.suffix.lower() in typed.SUFFIXES:
        _refuse(path, settings, "header_row", "first_row", "separator")
        return typed.read_typed(path, settings)
    if start.startswith(_WORKBOOK) or path.suffix.lower() in (".xlsx", ".xlsm"):
        _refuse(path, settings, "separator")
        return open_workbook(path, settings)
    _refuse(path, settings, "sheet")
    return open_text(path, settings)


def _refuse(path: Path, settings: ReadSettings, *names: str) -> None:
    for name in names:
        if getattr(settings, name) is not None:
            raise DataError(f"{name} does not apply to a file such as {path.name}. Leave it out.")


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    """Every library fails in its own ways on a damaged file."""
    try:
        yield
    except DataError:
        raise
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None
    except MemoryError:
        raise DataError(f"{path.name} does not fit in memory. Save a part of it.") from None
    except Exception as error:
        raise DataError(
            f"Cannot read {path.name} ({str(error)[:200] or type(error).__name__}). It may be "
            "damaged, locked by a password or misnamed: save or copy it again."
        ) from error
