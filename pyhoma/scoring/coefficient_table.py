"""A model from a table of names and coefficients, as a paper's supplement prints it."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.reading.cells import label_of
from pyhoma.reading.columns import Names, column_of
from pyhoma.reading.files import read_grid
from pyhoma.reading.origin import locate, name_of
from pyhoma.reading.settings import ReadSettings
from pyhoma.scoring.r_models import Fitted
from pyhoma.wording import listing

_NAME = re.compile(
    r"(metabolite|feature|variable|term|predictor|biomarker|lipid|analyte|compound|biochemical|"
    r"name)s?(name|species)?"
)
_COEFFICIENT = re.compile(
    r"(?!se|.*(se|error|pvalue)$).*(coef|beta|β|weight|estimate).*|b|s|lambda.*"
)
# These three are looked for anywhere in a heading, as it is spelt.
_RATIO = re.compile(
    r"(?<![A-Za-z])(a|adj|m)?(OR|HR|RR)s?(?![A-Za-z])|"
    r"(?i:^(adj\w*|a)?[ _.]?(or|hr|rr)(?![a-z])|(odds|hazards?|risk|rate)[ _.-]?ratio|"
    r"relative[ _.-]?risk|\bexp[ _.(]*(coef|b|β|estimate))"
)
_LOG_OF = re.compile(r"(?i)(?<![a-z])(ln|log)[\W_]*(or|hr|rr|odds|hazard|risk|rate|relative)")
_MULTIPLIED = re.compile(r"(?i)(?<![a-z])[x*\u00d7] ?10|\b10 ?[\^\u207b-]|\d ?e-\d")
_MEAN = re.compile(r"(training)?(mean|cent(er|re))")
_SD = re.compile(r"(training)?(sd|std|stdev|standarddeviation|scale)")
_INTERCEPT = re.compile(r".*intercept.*|constant(term)?|const|cons")
# A number, with a power of ten, stars for significance, or an interval or error after it.
_PRINTED = re.compile(
    r"([+-]?) ?(\d+\.?\d*|\.\d+)(?:(?: ?e| ?[x*\u00d7] ?10\^?) ?([+-]?\d+))?"
    r"[*\u2020\u2021 ]*(?:[(\[].*[)\]]|\u00b1.*)?[*\u2020\u2021 ]*"
)
_DASHES = dict.fromkeys([0x2010, 0x2011, 0x2012, 0x2013, 0x2014, 0x2212], "-") | {0xB7: "."}
_BLANK = ("", ".", "-", "na", "ref", "reference")


def open_coefficients(path: Path, sheet: str | None) -> pd.DataFrame:
    """Every line below any title and header, as text under its number in the file.

    `read_table` would take a feature such as Total cholesterol for a line of sums.
    """
    grid = read_grid(path, ReadSettings(sheet=sheet))
    lines = grid.text(0, len(grid.rows)).tolist()
    first = next((row for row, cells in enumerate(lines) if _has_coefficient(cells)), None)
    if first is None:
        raise DataError(f"{path.name} has no line with a name and a number.")
    above = [row for row in range(first) if any(lines[row][1:])]
    if not above:
        return pd.DataFrame(lines, grid.rows).rename(columns=lambda j: f"column {j + 1}")
    header = max(
        above, key=lambda row: (bool(_headed(_COEFFICIENT, lines[row])), sum(map(bool, lines[row])))
    )
    names = [name or f"column {j}" for j, name in enumerate(lines[header], 1)]
    return pd.DataFrame(lines[header + 1 :], grid.rows[header + 1 :], names)


def _has_coefficient(cells: list[str]) -> bool:
    numbers = map(_number, cells)
    return sum(map(bool, cells)) > 1 and any(n is not None and not np.isnan(n) for n in numbers)


def read_coefficients(
    table: pd.DataFrame, name_column: str | None, coefficient_column: str | None
) -> Fitted:
    """A row without a coefficient, such as a heading or a feature not chosen, has no weight."""
    columns = Names.of(table).all
    numeric = [name for name in columns if _holds_numbers(table, name)]
    numeric = [name for name in numeric if name not in _headed(_NAME, numeric)]  # such as IDs
    texts = [
        name for name in columns if name not in numeric and (column_of(table, name) != "").any()
    ]
    ratios = [name for name in numeric if _RATIO.search(name) and not _LOG_OF.search(name)]
    plain = [name for name in _headed(_COEFFICIENT, numeric) if name not in ratios]
    means, sds = _headed(_MEAN, numeric), _headed(_SD, numeric)
    others = [name for name in numeric if name not in (*means, *sds)]
    # Under an unknown heading, numbers that are all positive may be ratios or p-values.
    if len(others) == 1 and not (plain or ratios or coefficient_column):
        unheaded = re.fullmatch(r"(column )?\d+", others[0])
        others = others if unheaded or (_numbers(table, others[0]) < 0).any() else []
    column = _one(table, coefficient_column, plain or ratios or others, "coefficient_column")
    if _MULTIPLIED.search(column):
        raise DataError(
            f"Column {column!r} seems to be multiplied by a power of ten. Write the coefficients "
            "in full, under the heading beta."
        )
    if texts or name_column or pd.api.types.is_numeric_dtype(table.index):
        named = _one(table, name_column, _headed(_NAME, texts) or texts, "name_column")
        cells = column_of(table, named)
    else:
        cells = table.index.to_series()
    names = ["" if pd.isna(cell) else label_of(cell) for cell in cells]
    values = _numbers(table, column)
    if column in ratios:
        if (values <= 0).any():
            place = locate(table, column, int(np.argmax(values <= 0)))
            raise DataError(f"{place}: a ratio must be above 0. If these are logs, rename it beta.")
        values = np.log(values)
    rows: dict[str, int] = {}
    for row in np.flatnonzero(~np.isnan(values)).tolist():
        name = "(Intercept)" if _INTERCEPT.fullmatch(_letters(names[row])) else names[row]
        if not name or name in rows:
            fault = f"is the second for {name!r}" if name else "has no name"
            raise DataError(f"{locate(table, column, row)}: this coefficient {fault}. Mend it.")
        rows[name] = row
    intercept = float(values[rows.pop("(Intercept)")]) if "(Intercept)" in rows else None
    moments = {}
    if len(means) == len(sds) == 1:
        mean, sd = _numbers(table, means[0]), _numbers(table, sds[0])
        if (sd <= 0).any():
            raise DataError(f"{locate(table, sds[0], int(np.argmax(sd <= 0)))}: an SD is above 0.")
        moments = {n: (mean[r], sd[r]) for n, r in rows.items() if not np.isnan(mean[r] + sd[r])}
    source = f"the logs of the ratios in {column!r}" if column in ratios else f"column {column!r}"
    weights = {name: float(values[row]) for name, row in rows.items()}
    return Fitted(weights, intercept, f"a table, {source}", moments=moments)


def _one(table: pd.DataFrame, given: str | None, fitting: list[str], setting: str) -> str:
    if given is not None:
        return Names.of(table).resolve(given, setting)
    if len(fitting) != 1:
        raise DataError(
            f"{setting}: which column of {name_of(table)} holds the "
            f"{setting.removesuffix('_column')}s? Name one of "
            f"{listing(fitting or Names.of(table).all)}."
        )
    return fitting[0]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _headed(pattern: re.Pattern[str], columns: list[str]) -> list[str]:
    return [name for name in columns if pattern.fullmatch(_letters(name))]


def _number(cell: object) -> float | None:
    """NaN for a blank, and None for what is no number."""
    text = unicodedata.normalize("NFKC", str(cell)).translate(_DASHES).strip().lower()
    if pd.isna(cell) or text in _BLANK:
        return np.nan
    found = _PRINTED.fullmatch(re.sub(r"^([+-]? ?\d+),(?=\d)", r"\1.", text))
    return float(f"{found[1]}{found[2]}e{found[3] or 0}") if found else None


def _holds_numbers(table: pd.DataFrame, name: str) -> bool:
    read = [_number(cell) for cell in column_of(table, name)]
    return sum(n is not None and not np.isnan(n) for n in read) > read.count(None)


def _numbers(table: pd.DataFrame, name: str) -> Floats:
    cells = column_of(table, name).tolist()
    read = [_number(cell) for cell in cells]
    if None in read:
        row = read.index(None)
        raise DataError(f"{locate(table, name, row)}: {cells[row]!r} is not a number. Correct it.")
    marks = {found[1] for cell in cells if (found := re.match(r"\D?\d+([.,])\d", str(cell)))}
    if len(marks) > 1:
        raise DataError(f"{locate(table, name)} has both . and , in its numbers. Use . alone.")
    return np.array(read, dtype=float)
