"""The layouts of laboratories' exports. Each reader gives None unless it finds its own markers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.reading.book import Book
from pyhoma.reading.columns import suggest
from pyhoma.reading.grid import Part, key_of
from pyhoma.reading.layouts import (
    biocrates,
    general,
    long,
    metabolights,
    metabolon,
    msdial,
    mwtab,
    mzmine,
    nightingale,
    peak_sheet,
)
from pyhoma.reading.settings import ReadSettings

# In the order in which they are tried. The last two read any table.
LAYOUTS: dict[str, Callable[[Book, ReadSettings], Part | None]] = {
    "mwtab": mwtab.read,
    "metabolon": metabolon.read,
    "peak-sheet": peak_sheet.read,
    "nightingale": nightingale.read,
    "biocrates": biocrates.read,
    "ms-dial": msdial.read,
    "mzmine": mzmine.read,
    "metabolights": metabolights.read,
    "skyline": long.read_skyline,
    "olink": long.read_olink,
    "general": general.read,
    "plain": general.read,
}
_ANY = ("general", "plain")


def read_layout(book: Book, settings: ReadSettings) -> Part:
    """The table in the layout that was named, or else in the first whose markers it has."""
    if settings.long:
        return _noted(long.read_stated(book, settings), book)
    names = list(LAYOUTS) if settings.layout is None else [_named(settings.layout)]
    before = list(book.notes)
    for name in names:
        book.notes = list(before)
        if (part := LAYOUTS[name](book, settings)) is None:
            continue
        if name in _ANY:
            return _noted(part, book)
        if not (overruled := _contradicted(part, settings)):
            book.notes.append(Kind.LAYOUT(file=book.name, layout=name))
            return _noted(part, book)
        if settings.layout:
            raise DataError(f"{overruled} does not fit the layout {name!r}. Leave one of them out.")
    raise DataError(f"layout: {book.name} lacks the headings of {names[0]!r}. Leave layout out.")


def needs_layout(names: Sequence[str], settings: ReadSettings) -> bool:
    """Whether a file that knows its columns' names and types is other than a row per sample."""
    if settings.samples_in == "columns" or settings.samples or settings.long:
        return True
    return long.is_export(names) if settings.layout is None else _named(settings.layout) not in _ANY


def _named(given: str) -> str:
    for name in LAYOUTS:
        if key_of(name) == key_of(given):
            return name
    raise DataError(f"layout: there is no {given!r}. {suggest(given, list(LAYOUTS))}")


def _contradicted(part: Part, settings: ReadSettings) -> str | None:
    """A setting by which the user describes another table than the vendor's reader found."""
    differs = {
        "header_row": settings.header_row not in (None, *part.header_rows),
        "first_row": settings.first_row not in (None, part.first_row),
        "samples_in": settings.samples_in == "columns" and not part.transposed,
        "samples": bool(settings.samples),
    }
    return next((name for name, differing in differs.items() if differing), None)


def _noted(part: Part, book: Book) -> Part:
    return replace(part, notes=book.notes + part.notes)
