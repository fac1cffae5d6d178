"""MS-DIAL's alignment result: samples in columns under their class, then averages by class."""

from pyhoma.reading.book import Book
from pyhoma.reading.grid import Part, key_of
from pyhoma.reading.layouts import blocks
from pyhoma.reading.settings import ReadSettings


def read(book: Book, settings: ReadSettings) -> Part | None:
    """A zero is a peak that was not found."""
    if (found := book.marked("alignmentid", "metabolitename|averagemz|averagertmin")) is None:
        return None
    grid, header = found
    names, row = grid.row(header), grid.row_with("class|filetype")
    if row is not None and row < header:
        corner = grid.column_with(row, "class|filetype")
    elif spectra := [j for j, name in enumerate(names) if key_of(name).endswith("spectrum")]:
        corner = spectra[-1]
    else:
        return None
    own = blocks.variables_above(grid, header, corner)
    last = grid.row(header - 1) if own else names
    samples = [
        j
        for j in range(corner + 1, len(names))
        if names[j] and key_of(last[j]) not in ("average", "stdev")
    ]
    about = {j: n for j, n in enumerate(names[: corner + 1]) if n and "spectrum" not in n.lower()}
    part = blocks.samples_in_columns(grid, header, samples, {"Sample": names, **own}, about)
    return blocks.with_tags(part, undetected="0")
