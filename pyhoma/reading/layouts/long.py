"""Long exports, with a row for each sample and feature: Skyline's, Olink's or any other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.reading.book import Book
from pyhoma.reading.columns import Names
from pyhoma.reading.controls import marked_ids
from pyhoma.reading.grid import Part, flatten, key_of
from pyhoma.reading.layouts import blocks
from pyhoma.reading.layouts.general import all_rows
from pyhoma.reading.naming import with_features
from pyhoma.reading.packed import check_shape
from pyhoma.reading.settings import ReadSettings
from pyhoma.wording import listing


@dataclass(frozen=True)
class _Export:
    """The names that each column can have, the preferred first."""

    sample: tuple[str, ...]
    feature: tuple[str, ...]
    value: tuple[str, ...]
    apart: tuple[str, ...]  # what tells features of one name apart
    kind: tuple[str, ...]
    no_result: tuple[str, ...] = ()
    undetected: str | None = None


_SKYLINE = _Export(
    ("replicatename", "replicate", "filename"),
    ("moleculename", "molecule", "peptide", "peptidemodifiedsequence", "peptidesequence"),
    ("normalizedarea", "totalarea", "area", "totalareafragment", "totalareams1"),
    ("isotopelabeltype", "precursoradduct", "precursormz", "productmz", "fragmention"),
    ("moleculelistname", "moleculelist", "protein", "proteinname"),
    undetected="0",
)
_OLINK = _Export(
    ("sampleid",),
    ("assay",),
    ("npx", "quantifiedvalue"),
    ("olinkid", "panel"),
    ("panel",),
    no_result=("no data",),
)
_OF_A_SAMPLE = re.compile(r"sample.*|plate.*|well.*")
_OF_A_FEATURE = re.compile(
    r"(?:analyte|metabolite|compound|component|biomarker|assay|molecule|feature|lipid).*"
)
_MOST_COLUMNS = 40  # of a table that may be a long one
_MANY = 8  # features, which no table has as visits that differ more than people do


def read_skyline(book: Book, settings: ReadSettings) -> Part | None:
    """Each transition is a feature. An area of zero is no peak."""
    return _read(book, _SKYLINE)


def read_olink(book: Book, settings: ReadSettings) -> Part | None:
    """NPX is on a log scale. Values under the limit are kept, as Olink advises."""
    return _read(book, _OLINK)


def read_stated(book: Book, settings: ReadSettings) -> Part:
    """By the columns in `long`."""
    part = all_rows(book.only_data(), settings)
    names = Names(part.names, part.name)
    sample, feature, value = names.positions(names.resolve(name, "long") for name in settings.long)
    for export in (_SKYLINE, _OLINK):
        if _has(part.names, export):
            return _widen(part, sample, feature, value, export)
    return _widen(part, sample, feature, value, _Export((), (), (), (), ()))


def is_export(names: Sequence[str]) -> bool:
    """Whether these are the columns of a known long export."""
    return len(names) < 5 * _MOST_COLUMNS and (_has(names, _SKYLINE) or _has(names, _OLINK))


def _has(names: Sequence[str], export: _Export) -> bool:
    return all(_find(names, keys) for keys in (export.sample, export.feature, export.value))


def _find(names: Sequence[str], keys: Sequence[str]) -> list[int]:
    own = [key_of(name) for name in names]
    return [own.index(key) for key in keys if key in own]


def _read(book: Book, export: _Export) -> Part | None:
    roles = (export.sample, export.feature, export.value)
    if (found := book.marked(*map("|".join, roles))) is None:
        return None
    grid, header = found
    part = all_rows(grid, ReadSettings(header_row=int(grid.rows[header])))
    for j in _find(part.names, ["assaytype"]):  # Olink adds controls of its own to each well.
        controls = np.array(pc.ends_with(part.columns[j], "_ctrl"))
        if controls.any() and not controls.all():
            which = f"{controls.sum():,} rows were"
            part.notes.append(Kind.SKIPPED(file=part.name, which=which, why="as control assays"))
            part = part.take(np.flatnonzero(~controls))
    # Skyline fills a column that does not apply with #N/A.
    sample, feature, value = (
        next((j for j in _find(part.names, keys) if _varies(part, j)), _find(part.names, keys)[0])
        for keys in roles
    )
    return _widen(part, sample, feature, value, export)


def _varies(part: Part, column: int) -> bool:
    return len(part.columns[column].unique()) > 1


def _codes(part: Part, *columns: int) -> tuple[Ints, Ints]:
    """A number for each row's combination of cells, in order of appearance, and each one's row."""
    codes = np.zeros(len(part.rows), dtype=np.int64)
    for column in columns:
        own = pc.utf8_trim_whitespace(flatten([part.columns[column]])).dictionary_encode()
        codes = pd.factorize(codes * len(own.dictionary) + own.indices.to_numpy())[0]
    return codes, np.flatnonzero(~pd.Series(codes).duplicated())


def _widen(part: Part, sample: int, feature: int, value: int, export: _Export) -> Part:
    samples, sample_rows = _codes(part, sample)
    features, feature_rows = _codes(part, feature)
    apart: list[int] = []
    for column in _find(part.names, export.apart):
        finer, finer_rows = _codes(part, feature, *apart, column)
        if _repeated(samples, finer).sum() < _repeated(samples, features).sum():
            features, feature_rows, apart = finer, finer_rows, [*apart, column]
    repeated = _repeated(samples, features)
    if repeated.any() and marked_ids(flatten([part.columns[sample]]).filter(repeated)).all():
        # A control that is run on every plate keeps its name.
        again = pd.Series(samples).groupby([samples, features]).cumcount().to_numpy()
        samples = pd.factorize(again * len(sample_rows) + samples)[0]
        sample_rows = np.flatnonzero(~pd.Series(samples).duplicated())
    elif repeated.any():
        row = int(repeated.argmax())
        first = part.rows[((samples == samples[row]) & (features == features[row])).argmax()]
        raise DataError(
            f"{part.name}, rows {first} and {part.rows[row]} have the same {part.names[sample]!r} "
            f"and {part.names[feature]!r}. Keep one of them, or give each injection its own name."
        )
    check_shape(part.name, len(sample_rows), len(feature_rows))
    at = np.full((len(feature_rows), len(sample_rows)), len(samples))
    at[features, samples] = np.arange(len(samples))
    cells = flatten([part.columns[value], pa.chunked_array([["NA"]])]).take(at.ravel())

    own, about, rest = [sample], list[int](), []
    for j in sorted(set(range(len(part.names))) - {sample, feature, value}):
        codes = _codes(part, j)[0]
        by_sample = (codes == codes[sample_rows][samples]).all()
        by_feature = (codes == codes[feature_rows][features]).all()
        if by_sample and (not by_feature or _OF_A_SAMPLE.fullmatch(key_of(part.names[j]))):
            own.append(j)
        elif by_feature:
            about.append(j)
        else:
            rest.append(part.names[j])
    kind = dict.fromkeys(_find(part.names, export.kind)[:1], "class") | {feature: "label"}
    frame = blocks.text_frame(
        [part.columns[j].take(feature_rows) for j in (feature, *about)],
        [kind.get(j, part.names[j]) for j in (feature, *about)],
    )
    if apart:
        frame["detail"] = frame[[kind.get(j, part.names[j]) for j in apart]].agg(" ".join, axis=1)
    note = Kind.VALUE_CHOSEN(file=part.name, value=part.names[value], others=rest)
    height = len(sample_rows)
    wide = Part(
        part.name,
        [*(part.names[j] for j in own), *frame["label"]],
        [part.columns[j].take(sample_rows) for j in own]
        + [pa.chunked_array([cells.slice(j * height, height)]) for j in range(len(frame))],
        part.rows[sample_rows],
        notes=[*part.notes, note] if rest else part.notes,
        separator=part.separator,
        key=0,
        header_rows=part.header_rows,
        first_row=part.first_row,
        widened=True,
    )
    wide = with_features(wide, frame.set_axis(range(len(own), len(wide.names))))
    return blocks.with_tags(wide, missing=export.no_result, undetected=export.undetected)


def _repeated(samples: Ints, features: Ints) -> np.ndarray:
    return pd.Series(features * (samples.max() + 1) + samples).duplicated().to_numpy()


def check_not_long(part: Part) -> None:
    """Refuse a typed table that has a row for each sample and feature, in no known layout."""
    if part.widened or len(part.names) > _MOST_COLUMNS:
        return
    texts = [j for j, column in enumerate(part.columns) if column.dtype.kind == "O"]
    # A column of features repeats them, and holds more than sex does unless its name says so.
    step = 1 + len(part.rows) // 20_000
    counts = {j: pd.Series(part.columns[j][::step]).nunique(dropna=False) for j in texts}
    candidates = [
        j
        for j in texts
        if counts[j] <= min(len(part.rows), 20_000) / 3
        and (counts[j] >= _MANY or _OF_A_FEATURE.fullmatch(key_of(part.names[j])))
    ]
    if not candidates:
        return
    table = pd.DataFrame(dict(enumerate(part.columns)), copy=False)
    values = [j for j, dtype in enumerate(table.dtypes) if dtype.kind in "fiu"]
    for feature in candidates:
        features, levels = pd.factorize(table[feature])
        named = _OF_A_FEATURE.fullmatch(key_of(part.names[feature]))
        forms = {re.sub("[0-9]+", "", str(level)) for level in levels[:100]}
        if not (named or len(forms) >= _MANY) or not 2 <= len(levels) <= len(table) / 3:
            continue
        for sample in sorted(set(table) - {feature}):
            samples, ids = pd.factorize(table[sample])
            crossed = 0.8 <= len(table) / (len(levels) * max(1, len(ids))) <= 1
            if not crossed or _repeated(samples + 1, features).any():
                continue
            measured = [j for j in values if j != sample and table[j].nunique() > len(ids)]
            measured.sort(key=lambda j: -table[j].nunique())
            tagged = [j for j in table if j not in values and table[j].nunique() > len(table) / 2]
            if (measured or tagged) and (
                named or (measured and _differ(table[measured[0]], features))
            ):
                columns = [part.names[j] for j in (sample, feature, (measured or tagged)[0])]
                raise DataError(
                    f"{part.name} has a row for each {columns[0]!r} and {columns[1]!r}. Set long "
                    f"to the columns of sample, feature and value, such as {listing(columns)}; "
                    "or set layout to 'general' if each row is a sample."
                )


def _differ(values: pd.Series, features: Ints) -> bool:
    """Whether most of the variation lies between the features, as it does not between visits."""
    ranks = values.rank()
    return bool(ranks.groupby(features).transform("mean").var() > 0.6 * ranks.var())
