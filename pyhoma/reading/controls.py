"""Quality-control samples, blanks and standards, known by how a table marks them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Floats, Mask
from pyhoma.reading.cells import batches, containing, meanings
from pyhoma.reading.grid import key_of
from pyhoma.reading.spellings import matches
from pyhoma.wording import counted, joined

NO_PARTICIPANT = "marked as a QC sample, a blank or a standard"  # why such a row is excluded
_GAP = "[ _.-]*"
_QC = rf"(?:(?:pool(?:ed)?|[a-z]|ltr|intra|inter){_GAP})?qc|quality{_GAP}control"
_AFTER = rf"(?:{_GAP}(?:level|pool(?:ed)?|sample|low|mid|medium|high|l|[0-9]+))*"
_OF_BLANKS = "process|procedur(?:e|al)|extraction|solvent|method|instrument|matrix|double|water"
_BLANK = rf"(?:(?:{_OF_BLANKS}){_GAP})?(?:blank|blk)|zero{_GAP}sample"
# As a category, these mean what they say only among the types of sample.
_TYPES = {
    "QC": rf"{_QC}|pool(?:ed)?|(?:sample|plate){_GAP}control|control|[cm]+trx",
    "blank": rf"{_BLANK}|solvent|neg(?:ative)?{_GAP}control",
    "standard": r"standard|std|cal(?:ibrat(?:or|ion))?",
}
_IN_AN_ID = {
    "QC": rf"(?:.*[^a-z])?(?:(?:{_QC})(?:[^a-z].*)?)|pool(?:ed)?{_AFTER}"
    r"|(?:control_sample|plate_c(?:on)?tro?l).*",
    "blank": rf"(?:.*[0-9_-] ?)?(?:{_BLANK})(?:[ .]?[0-9_-].*|\.mz.*|\.raw|\.d)?"
    r"|neg(?:ative)?_c(?:on)?tro?l.*",
}
_HINT = "qc|quality|blank|blk|pool|zero|control|ctrl|trx|standard|std|cal|solvent"
_FAILED = r".*(?:fail|pass|warn|flag).*"
_SAMPLE = re.compile(r"(?:study|biological|real)?samples?|unknown|subject|specimen")
_TYPE_COLUMN = re.compile(r"(?:sample|file|injection|analysis)type")
_PROVINCES = {"on", "bc", "ab", "mb", "sk", "ns", "nb"}  # beside which QC is Quebec
_NOUNS = {"QC": "QC sample", "blank": "blank", "standard": "standard"}
_MOST_TYPES = 30
_FEWEST_QC = 3  # for a CV


@dataclass(frozen=True, eq=False)
class Controls:
    """The rows of a table that are no participants."""

    kinds: np.ndarray  # "QC", "blank" or "standard" for each row, or ""
    columns: tuple[str, ...]  # that mark them
    pool: Mask  # the injections of the commonest QC material

    @property
    def rows(self) -> Mask:
        """Those of any kind."""
        return self.kinds != ""

    def counts(self) -> str:
        """Such as '5 QC samples and 1 blank'."""
        found = Counter(self.kinds)
        return joined([counted(found[kind], noun) for kind, noun in _NOUNS.items() if found[kind]])


def controls_in(table: pd.DataFrame) -> Controls:
    """By a category such as 'QC' or 'Blank', or by an ID such as 'QC_03'."""
    kinds, materials = np.zeros(len(table), dtype="U8"), defaultdict[int, str](str)
    columns = []
    texts = [j for j, dtype in enumerate(table.dtypes.tolist()) if dtype.kind == "O"]
    # Features with cells such as <LOD are text too, and lie between the samples' own columns.
    for j in texts if len(texts) < 80 else texts[:40] + texts[-40:]:
        column = table.iloc[:, j]
        if not containing(column.values, _HINT).any():
            continue
        codes, levels = pd.factorize(column)
        cells = pa.array(levels.astype(str), pa.large_string())
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        marks = _marks(str(table.columns[j]), cells, len(table))
        if marks is None or len(set((own := np.append(marks, "")[codes]) == "")) < 2:
            continue
        columns.append(str(table.columns[j]))
        kinds = np.where(kinds == "", own, kinds)
        for row in np.flatnonzero(own == "QC").tolist():
            # QC Level 1 and QC Level 2 are two materials, but QC_1 and QC_2 are injections of one.
            materials[row] += re.sub(r"(?<!level )(?<!level)[0-9]+", "", str(cells[codes[row]]))
    pool = np.zeros(len(table), dtype=bool)
    for commonest, count in Counter(materials.values()).most_common(1):
        pool[[row for row in materials if materials[row] == commonest]] = count >= _FEWEST_QC
    return Controls(kinds, tuple(columns), pool)


def marked_ids(ids: pa.Array) -> Mask:
    """Those that name a control."""
    ids = pc.utf8_lower(pc.utf8_trim_whitespace(ids))
    return matches(ids, "|".join(_IN_AN_ID.values()))


def _marks(name: str, cells: pa.Array, height: int) -> np.ndarray | None:
    """The kind of control that each of a column's distinct cells marks."""
    marks = np.zeros(len(cells), dtype="U8")
    if 2 * len(cells) > height:
        if matches(cells, "[a-z]{2,3}").mean() > 0.5:  # initials
            return None
        for kind, pattern in _IN_AN_ID.items():
            marks[matches(cells, pattern) & ~matches(cells, _FAILED)] = kind
        if len(cells) > _MOST_TYPES:
            return marks if (marks != "").mean() < 0.5 else None
    levels = cells.to_pylist()
    clear = matches(cells, f"(?:{_QC}){_AFTER}") & (len(_PROVINCES.intersection(levels)) < 2)
    typed = any(_SAMPLE.fullmatch(key_of(level)) and level != "unknown" for level in levels)
    if typed or _TYPE_COLUMN.fullmatch(key_of(name)):
        for kind, pattern in _TYPES.items():
            marks[matches(cells, f"(?:{pattern}){_AFTER}")] = kind
        # Beside cases, or beside samples of a disease, controls are people.
        marks[matches(cells, f"control{_AFTER}")] = ""
    elif clear.any():
        marks[matches(cells, f"(?:{_BLANK}){_AFTER}")] = "blank"
    marks[clear] = "QC"
    return marks


def qc_cv(table: pd.DataFrame, pool: Mask) -> Floats:
    """Each column's SD over its mean in the QC injections; NaN where under three were measured."""
    rows, found = table.iloc[np.flatnonzero(pool)], np.full(table.shape[1], np.nan)
    for batch in batches(len(rows), rows.shape[1]) if len(rows) else ():
        values = pd.DataFrame(meanings(rows.iloc[:, batch]).values)
        values = values.where(np.isfinite(values) & (values != 0))
        enough = (values.count() >= _FEWEST_QC) & (values.min() > 0)
        found[batch] = (values.std() / values.mean()).where(enough)
    return found
