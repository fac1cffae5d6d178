"""A MetaboLights metabolite assignment file, m_*.tsv. Its s_*.txt joins by Sample Name."""

import re

from pyhoma.reading.book import Book
from pyhoma.reading.grid import Part, key_of
from pyhoma.reading.layouts import blocks
from pyhoma.reading.settings import ReadSettings

_STANDARD = re.compile(
    r"database(?:identifier|version)?|chemical(?:formula|shift)|smiles|inchi(?:key)?|multiplicity"
    r"|metaboliteidentification|masstocharge|fragmentation|modifications|charge|retentiontime"
    r"|taxid|species|reliability|uri|searchengine(?:score)?|smallmoleculeabundance.*"
)


def read(book: Book, settings: ReadSettings) -> Part | None:
    """The format gives no meaning to a zero or an empty cell, so they are read as they stand."""
    if (found := book.marked("databaseidentifier", "metaboliteidentification")) is None:
        return None
    grid, header = found
    names = grid.row(header)
    standard = [j for j, name in enumerate(names) if _STANDARD.fullmatch(key_of(name))]
    after = range(standard[-1] + 1, len(names))
    samples = [j for j in after if names[j] and blocks.holds_results(grid, header, j)]
    about = {j: name for j, name in enumerate(names) if name and j not in samples}
    return blocks.samples_in_columns(grid, header, samples, {"Sample Name": names}, about)
