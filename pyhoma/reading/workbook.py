"""An Excel sheet as a grid of text. calamine parses it."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from pyhoma import limits
from pyhoma.errors import DataError
from pyhoma.limits import check_limit
from pyhoma.reading.cells import label_of
from pyhoma.reading.columns import choose_sheet
from pyhoma.reading.grid import Grid, table_of
from pyhoma.reading.packed import CHUNK, check_unpacked
from pyhoma.reading.settings import ReadSettings
from pyhoma.wording import listing

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Z]+)([0-9]+)["'][^<>/]*>""")
# A formula with no stored result, as scripts write it. One that gave empty text has t="str".
_UNCALCULATED = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_COMMA_NUMBER = re.compile(r"[\s<+−-]*[0-9][0-9.\s]*,[0-9]+\s*")
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_FOR_DATA = 3  # rows with a number, which a sheet of notes seldom has


def read_workbook(path: Path, settings: ReadSettings) -> tuple[Grid, list[str]]:
    """The sheet asked for, or else the only one that holds data; and a note of that choice."""
    notes = _check_archive(path) if zipfile.is_zipfile(path) else []
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if settings.sheet is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            chosen, rows = _data_sheet(book, visible or names, path.name)
        else:
            chosen = choose_sheet(settings.sheet, names, path.name)
            rows = _rows(book, chosen)
    name = path.name if len(names) == 1 else f"{path.name}, sheet {chosen!r}"
    if len(names) > 1 and settings.sheet is None:
        notes.append(f"{name} was read, as the only visible sheet that holds data.")
    return _grid(name, rows, settings), notes


def _check_archive(path: Path) -> list[str]:
    """Refuse a sheet past the limit, and note formulas that would pass for empty cells.

    calamine sets aside memory up to a sheet's last cell, and aborts if there is too little.
    """
    uncalculated = False
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise DataError(f"{path.name} is not an .xlsx workbook. Unpack it, or save it as one.")
        check_unpacked(path, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            height, width, tail = 0, 0, b""
            with archive.open(member) as stream:
                while chunk := stream.read(CHUNK):
                    if cells := _FILLED_CELL.findall(tail + chunk):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        height = max(height, *map(int, numbers))
                        width = max(width, *map(_column_number, letters))
                    if b"</f>" in chunk and _UNCALCULATED.search(tail + chunk):
                        uncalculated = True
                    tail = chunk[-200:]
            remedy = "Delete any stray cell far from the table, or save the sheet as CSV."
            what = f"Cells in a sheet of {path.name}"
            check_limit(what, height * width, limits.MAX_SHEET_CELLS, remedy)
    note = (
        f"{path.name} has formulas with no stored result, which are read as missing. Open it in "
        "a spreadsheet and save it to calculate them."
    )
    return [note] if uncalculated else []


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-9:-1]))


def _rows(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, preserve_errors=True)


def _data_sheet(book: CalamineWorkbook, names: list[str], file: str) -> tuple[str, list[list[Any]]]:
    found: tuple[str, list[list[Any]]] | None = None
    for name in names:
        rows = _rows(book, name)
        if len(names) == 1 or sum(map(_has_number, rows[:100])) >= _FOR_DATA:
            if found:
                break
            found = name, rows
    else:
        if found:
            return found
    raise DataError(f"{file} has the sheets {listing(names)}. Set sheet to one of them.")


def _has_number(row: list[Any]) -> bool:
    return any(re.fullmatch(r"-?[0-9][0-9.,]*", str(cell)) for cell in row)


def _grid(name: str, rows: list[list[Any]], settings: ReadSettings) -> Grid:
    commas = settings.decimal == "," or any(
        isinstance(cell, str) and _COMMA_NUMBER.fullmatch(cell) for row in rows for cell in row
    )
    texts = [[_text(cell, commas) for cell in row] for row in rows]
    return Grid(name, table_of(texts, len(rows[0]) if rows else 1), np.arange(len(rows)) + 1)


def _text(cell: Any, commas: bool) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, float):
        return str(cell)
    text = label_of(cell)
    # Beside text with decimal commas, a true number must not pass for one in thousands.
    return f"{text}0" if commas and _LIKE_THOUSANDS.fullmatch(text) else text
