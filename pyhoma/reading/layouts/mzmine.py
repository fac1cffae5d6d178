"""MZmine's feature lists: the short export that GNPS takes, and the full one since version 3."""

import re

from pyhoma.notes import Kind
from pyhoma.reading.book import Book
from pyhoma.reading.grid import Part
from pyhoma.reading.layouts import blocks
from pyhoma.reading.settings import ReadSettings

_OF_A_SAMPLE = re.compile(r"(.+?) (?:peak|feature) ([\w/ #]+)|datafile:(.+?):([\w:]+)", re.I)


def read(book: Book, settings: ReadSettings) -> Part | None:
    """Areas are read, or else heights. No peak is a 0, or in the full export an empty cell."""
    found = book.marked(
        "rowid|rowmz|id", ".+(?:peak|feature)(?:area|height)|datafile.+(?:area|height)"
    )
    if found is None or found[0].row_with("rowid|rowmz|datafile.+") != found[1]:
        return None
    grid, header = found
    names = grid.row(header)
    parts = [_OF_A_SAMPLE.fullmatch(name) for name in names]
    files = [(part[1] or part[3]) if part else "" for part in parts]
    kinds = [(part[2] or part[4]).lower() if part else "" for part in parts]
    wanted = "area" if "area" in kinds else "height"
    samples = [j for j, kind in enumerate(kinds) if kind == wanted]
    about = {j: name for j, name in enumerate(names) if name and not parts[j]}
    part = blocks.samples_in_columns(grid, header, samples, {"filename": files}, about)
    if others := sorted({*kinds} - {"", wanted}):
        part.notes.append(Kind.VALUE_CHOSEN(file=grid.name, value=wanted, others=others))
    return blocks.with_tags(
        part, undetected="" if names[samples[0]].startswith("datafile:") else "0"
    )
