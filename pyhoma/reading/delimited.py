"""CSV and its kin as a grid of text. Arrow parses them."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from pyhoma.errors import DataError
from pyhoma.reading.book import Book
from pyhoma.reading.cells import batches
from pyhoma.reading.grid import Grid, flatten, table_of
from pyhoma.reading.packed import check_shape, unpacked
from pyhoma.reading.settings import ReadSettings

_NAMED = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(rb'"?sep=([^\w"\n])"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE_LINES = 200
_SAMPLE_BYTES = 2**20  # of a wide file, though never fewer than ten lines
_BLOCK_BYTES = 2**23  # parsed at a time; more if the lines are long


def open_text(path: Path, settings: ReadSettings) -> Book:
    """A text file, as a book of one sheet."""
    data = _utf8(path, settings.encoding)
    return Book(path.name, {"": lambda: _lines(path, data, settings)}, [""], data)


def _lines(path: Path, data: bytes, settings: ReadSettings) -> Grid:
    """Every line of a text file, however many cells it has."""
    separator = _given_separator(settings.separator)
    if hint := _EXCEL_HINT.match(data):
        separator, data = separator or hint[1].decode(), data[hint.end() - 1 :]
    lines = _count_lines(data)
    check_shape(path.name, lines, 1)
    sample = _sample(data)
    separator = separator or _find_separator(sample)
    width = _usual_width(sample, separator)[0]
    check_shape(path.name, lines, width)
    grid = _parse(path.name, data, separator, width)
    if b'"' in data:
        # With a row for every line, only the last can have a quote left open.
        suspect = grid if len(grid.rows) < lines else grid.take(np.array([lines - 1]))
        _check_quotes(suspect, separator, width)
    return grid


def _utf8(path: Path, encoding: str | None) -> bytes:
    """The text in UTF-8, with every line ending in a line feed."""
    remedy = "Set encoding to the file's own: often cp1252 for CSV from Excel on Windows."
    data = unpacked(path)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Excel's Unicode text
        encoding = encoding or "utf-16"
    try:
        if encoding or not data.isascii():
            data = data.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
    except LookupError:
        raise DataError(f"encoding: {encoding!r} is unknown. {remedy}") from None
    except UnicodeError:
        raise DataError(f"{path.name} is not {encoding or 'UTF-8'} text. {remedy}") from None
    if b"\0" in data:
        raise DataError(f"{path.name} holds NUL characters, so it may not be text. {remedy}")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def _count_lines(data: bytes) -> int:
    """Three times as fast as `bytes.count`."""
    parts = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // 2**18)
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def _given_separator(given: str | None) -> str | None:
    separator = None if given is None else _NAMED.get(given.lower(), given)
    if separator is not None and not re.fullmatch(r"[\t !#-~]", separator):
        raise DataError(f"separator must be one character, or tab; got {given!r}.")
    return separator


def _sample(data: bytes) -> list[str]:
    lines, size = [], 0
    for line in itertools.islice(filter(bytes.strip, io.BytesIO(data)), _SAMPLE_LINES):
        lines.append(line.decode())
        size += len(line)
        if size > _SAMPLE_BYTES and len(lines) >= 10:
            break
    return lines


def _find_separator(sample: list[str]) -> str:
    """The one that gives the most lines the same width. In a tie, a comma is a decimal mark."""
    quoted = bool(sample) and sample[0].startswith('"')  # as R's write.table writes with spaces
    votes: dict[str, int] = {}
    for separator in "\t;|, ":
        if not any(separator in line for line in sample):
            continue
        width, lines = _usual_width(sample, separator)
        if width > 1 and (separator != " " or quoted or not votes):
            votes[separator] = lines
    return max(votes, key=votes.__getitem__, default=",")


def _usual_width(sample: list[str], separator: str) -> tuple[int, int]:
    """The commonest number of cells in a line, and how many lines have it."""
    widths: Counter[int] = Counter()
    try:
        if any('"' in line for line in sample):
            widths.update(map(len, csv.reader(sample, delimiter=separator)))
        else:
            widths.update(line.count(separator) + 1 for line in sample)
    except csv.Error:  # A cell past csv's limit: the wrong separator, or a stray quote.
        pass
    return max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))


def _parse(name: str, data: bytes, separator: str, width: int) -> Grid:
    """Arrow takes the lines of the usual width. Titles and other odd lines are put back after."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names, block = [str(j) for j in range(width)], max(_BLOCK_BYTES, 1000 * width)

    def read(*, plain: bool) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=plain, block_size=block),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=not plain,
                ignore_empty_lines=False,
                invalid_row_handler=None if plain else set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )

    try:
        cells = read(plain=True)
    except pa.ArrowInvalid:
        # An odd line, which Arrow numbers only on one thread, or a quoted break at a block's end.
        cells = read(plain=False)
    widths = np.full(cells.num_rows + len(odd), width)
    if odd:
        rows = [_split(name, position, text, separator) for position, text in odd.items()]
        widths[list(odd)] = [len(row) for row in rows]
        check_shape(name, len(widths), int(widths.max()))
        cells = _put_back(cells, table_of(rows, widths.max()), list(odd))
    return Grid(name, cells, np.arange(len(widths)) + 1, widths, separator)


def _split(name: str, position: int, text: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([text], delimiter=separator))
    except csv.Error:
        raise DataError(
            f"{name}, row {position + 1}: a cell runs on and on. Look for a stray quote, or set "
            "separator."
        ) from None


def _put_back(usual: pa.Table, odd: pa.Table, positions: list[int]) -> pa.Table:
    empty = pa.repeat("", usual.num_rows)
    columns = usual.columns + [empty] * (odd.num_columns - usual.num_columns)
    both = pa.concat_tables([odd, pa.table(columns, names=odd.column_names)])
    if positions[-1] == len(positions) - 1:  # They are all at the top, as titles are.
        return both
    order = np.concatenate([positions, np.delete(np.arange(both.num_rows), positions)])
    return both.take(np.argsort(order))


def _check_quotes(grid: Grid, separator: str, width: int) -> None:
    """A stray quote swallows the lines up to the next one, and their people with them."""
    height = len(grid.rows)
    for batch in batches(height, grid.cells.num_columns):
        cells = flatten(grid.cells.columns[batch])
        for position in np.flatnonzero(np.array(pc.match_substring(cells, "\n"))):
            text, row = cells[position].as_py(), position % height
            unclosed = row == height - 1 and text.endswith("\n")
            if unclosed or text.count(separator) >= max(1, width - 1):
                raise DataError(
                    f"{grid.name}, row {grid.rows[row]}: a quote opens at {text[:20]!r} and is not "
                    "closed on that line. Remove it, or copy the file again if it was cut short."
                )
