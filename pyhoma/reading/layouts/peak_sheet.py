"""A Data sheet with columns M1, M2, ..., and a Peak sheet that gives each Name its Label."""

from pyhoma.reading.book import Book
from pyhoma.reading.grid import Part
from pyhoma.reading.layouts.general import find_table, listed
from pyhoma.reading.naming import with_list
from pyhoma.reading.settings import ReadSettings


def read(book: Book, settings: ReadSettings) -> Part | None:
    """The Data sheet is an ordinary table."""
    data, peak = book.named("data(?:table)?"), book.named("peaks?(?:table)?")
    if data is None or peak is None or data not in book.open:
        return None
    if book.grid(peak).row_with("name", "label") is None:
        return None
    return with_list(find_table(book.chosen(data), settings), listed(book.grid(peak)))
