"""An Excel workbook as sheets of text. calamine parses it."""

import functools
import io
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from pyhoma import limits
from pyhoma.errors import DataError
from pyhoma.limits import check_limit
from pyhoma.notes import Kind, Note
from pyhoma.reading.book import Book
from pyhoma.reading.cells import label_of
from pyhoma.reading.columns import choose_sheet
from pyhoma.reading.grid import Grid, table_of
from pyhoma.reading.packed import CHUNK, check_unpacked
from pyhoma.reading.settings import ReadSettings

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Z]+)([0-9]+)["'][^<>/]*>""")
# A formula with no stored result, as scripts write it. One that gave empty text has t="str".
_UNCALCULATED = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_COMMA_NUMBER = re.compile(r"[\s<+−-]*[0-9][0-9.\s]*,[0-9]+\s*")
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


def open_workbook(path: Path, settings: ReadSettings) -> Book:
    """Its worksheets, of which the one asked for, or else each visible one, is open."""
    notes = _check_archive(path) if zipfile.is_zipfile(path) else []
    book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]

    def grid(sheet: str) -> Grid:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
        rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
        name = path.name if len(names) == 1 else f"{path.name}, sheet {sheet!r}"
        return _grid(name, rows, settings)

    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if settings.sheet is not None:
        visible = [choose_sheet(settings.sheet, names, path.name)]
    grids = {name: functools.partial(grid, name) for name in names}
    return Book(path.name, grids, visible or names, notes=notes)


def _check_archive(path: Path) -> list[Note]:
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
    return [Kind.UNCALCULATED(file=path.name)] if uncalculated else []


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-9:-1]))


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
