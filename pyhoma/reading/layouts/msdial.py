"""MS-DIAL's alignment result: samples in columns under their class, then averages by class."""

from pyhoma.reading.book import Book
from pyhoma.reading.grid import Part, key_of
from pyhoma.reading.layouts import blocks
from pyhoma.reading.settings import ReadSettings

_SUMMARIES = {"average", "stdev"}


def read(book: Book, settings: ReadSettings) -> Part | None:
    """A zero is a peak that was not found."""
    if (found := book.marked("alignmentid|averagertmin", "metabolitename|averagemz")) is None:
        return None
    grid, header = found
    names, row = grid.row(header), grid.row_with("class|filetype")
    if row is not None and row < header:
        corner = grid.column_with(row, "class|filetype")
        above = [grid.row(row) for row in range(row, header)]
        own = {cells[corner]: cells for cells in above if cells[corner]}
        run = [j for j in range(len(names)) if j != corner and any(cells[j] for cells in above)]
        samples = [j for j in run if not _SUMMARIES & {key_of(cells[j]) for cells in above[1:]}]
    elif spectra := [j for j, name in enumerate(names) if key_of(name).endswith("spectrum")]:
        own, run = {}, [j for j in range(spectra[-1] + 1, len(names)) if names[j]]
        samples = run
    else:
        return None
    remarks = {j for j in samples[-3:] if not blocks.holds_results(grid, header, j)}
    samples = [j for j in samples if j not in remarks]
    facts = sorted(set(range(len(names))) - set(run) | remarks)
    about = {j: names[j] for j in facts if names[j] and "spectrum" not in names[j].lower()}
    part = blocks.samples_in_columns(grid, header, samples, {"Sample": names, **own}, about)
    return blocks.with_tags(part, undetected="0")
