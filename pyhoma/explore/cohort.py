"""The table of participants' characteristics that opens a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.explore.columns import few_levels
from pyhoma.explore.settings import CohortTableSettings
from pyhoma.explore.significance import chi_squared_test, welch_test
from pyhoma.notes import Kind
from pyhoma.prepare.numeric import Record, numbers
from pyhoma.prepare.transform import is_categorical, level_codes, root_mean_square
from pyhoma.provenance import Provenance
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import Names, select
from pyhoma.reading.origin import take_rows
from pyhoma.results import Result
from pyhoma.settings import takes

_OWN_COLUMNS = ("variable", "statistic", "p_value", "method")
_FIGURES = ("n", "n_missing", "mean", "sd", "median", "q1", "q3", "count", "percent")
Row = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class CohortTable(Result):
    """Characteristics by cohort, as printed and as numbers."""

    table: pd.DataFrame  # variable, statistic, a column of text per cohort, p_value, method
    statistics: pd.DataFrame  # a row per variable, level and cohort, unrounded
    provenance: Provenance

    def findings(self) -> list[str]:
        sizes = self.table.iloc[0].drop(list(_OWN_COLUMNS), errors="ignore")
        sentences = [f"People: {', '.join(f'{name} {size}' for name, size in sizes.items())}."]
        if len(sizes) > 1:
            differ = self.statistics.loc[self.statistics["p_value"] < 0.05, "variable"].unique()
            sentences.append(
                f"The cohorts differ (p < 0.05, unadjusted) in {', '.join(differ)}."
                if len(differ)
                else "No variable differs between the cohorts at p < 0.05."
            )
        return [*sentences, *self.provenance.caveats()]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"cohort_table": self.table, "cohort_statistics": self.statistics}


@takes(CohortTableSettings)
def cohort_table(
    cohorts: pd.DataFrame | Mapping[str, pd.DataFrame], settings: CohortTableSettings
) -> CohortTable:
    """Mean ± SD, median [IQR], % (n) and missing counts, for one table or several by name.

    Cohorts are compared by Welch's test, and categories by the chi-squared test, with a continuity
    correction for 2 x 2 as in R. Percentages are of the people who have a value.
    """
    record = Record()
    tables, by = _cohorts(cohorts, settings.by, record)
    first = next(iter(tables.values()))
    names = [name for name in select(first, settings.columns, role="columns") if name != by]
    median = select(first, settings.median, role="median")
    coded = select(first, settings.categorical, role="categorical")
    names = list(dict.fromkeys([*names, *median, *coded]))
    if not names:
        raise DataError(f"Choose columns to describe other than {by!r}.")

    printed = [_row("People", "n", tables, (f"{len(table):,}" for table in tables.values()))]
    statistics = []
    chosen = {label: _columns(table, names, label) for label, table in tables.items()}
    for name in names:
        own = {label: table[name].to_frame() for label, table in chosen.items()}
        if name in coded or (name not in median and _has_levels(own, name)):
            rows, figures = _categories(own, name, record)
        else:
            rows, figures = _measurement(own, name, name in median, record)
        missing = [figure["n_missing"] for figure in figures[: len(tables)]]
        if any(missing):
            rows.append(_row(name, "missing, n", tables, (f"{count:,}" for count in missing)))
        printed += rows
        statistics += figures

    tests = ["p_value", "method"] if len(tables) > 1 else []
    resolved = {"columns": tuple(names), "by": by, "median": median, "categorical": coded}
    return CohortTable(
        pd.DataFrame(printed, columns=["variable", "statistic", *tables, *tests]),
        pd.DataFrame(statistics, columns=["variable", "level", "cohort", *_FIGURES, "p_value"]),
        record.provenance(list(tables.values()), settings, **resolved),
    )


def _cohorts(
    given: pd.DataFrame | Mapping[str, pd.DataFrame], by: str | None, record: Record
) -> tuple[dict[str, pd.DataFrame], str | None]:
    if isinstance(given, pd.DataFrame) and by is not None:
        by = Names.of(given).resolve(by, "by")
        levels = few_levels(labels(given, by))
        codes = level_codes(given, by, levels)
        record.leave_out("rows", f"{by} is missing", given.index[codes < 0])
        tables = {level: take_rows(given, codes == code) for code, level in enumerate(levels)}
    elif isinstance(given, pd.DataFrame):
        tables = {"all": given}
    elif isinstance(given, Mapping) and by is None:
        tables = {str(label): table for label, table in given.items()}
    else:
        raise DataError("Give one table, which `by` may part, or a dict of tables by name.")
    if not tables or not all(map(len, tables.values())):
        raise DataError("Every cohort needs at least one row.")
    if taken := tables.keys() & _OWN_COLUMNS:
        raise DataError(f"The table has its own column {taken.pop()!r}. Rename that cohort.")
    return tables, by


def _columns(table: pd.DataFrame, names: Sequence[str], label: str) -> pd.DataFrame:
    """A cohort's columns under the first cohort's spelling of their names."""
    own = Names.of(table)
    positions = own.positions(own.resolve(name, f"columns of {label}") for name in names)
    return table.iloc[:, positions].set_axis(names, axis=1)


def _has_levels(tables: Mapping[str, pd.DataFrame], name: str) -> bool:
    present = [cells for table in tables.values() if len(cells := table[name].dropna())]
    return bool(present) and (
        all(map(is_categorical, present)) or all(cells.isin([0, 1]).all() for cells in present)
    )


def _categories(
    tables: Mapping[str, pd.DataFrame], name: str, record: Record
) -> tuple[list[Row], list[Row]]:
    levels = few_levels(pd.concat([labels(table, name) for table in tables.values()]))
    codes = (level_codes(table, name, levels) for table in tables.values())
    tallies = np.column_stack([np.bincount(c + 1, minlength=len(levels) + 1) for c in codes])
    missing, counts = tallies[0], tallies[1:]
    n = counts.sum(axis=0)
    percents = 100 * counts / np.where(n > 0, n, np.nan)
    p_value, least_expected = chi_squared_test(counts.astype(float))
    if least_expected < 5:
        record.notes.append(Kind.SMALL_EXPECTED_COUNT(column=name))
    rows, figures = [], []
    for level, count, percent in zip(levels, counts, percents, strict=True):
        cells = (f"{_text(share, 1)} ({k:,})" for share, k in zip(percent, count, strict=True))
        rows.append(_row(f"{name}: {level}", "% (n)", tables, cells))
        by_cohort = {"n": n, "n_missing": missing, "count": count, "percent": percent}
        figures += _figures(name, level, tables, by_cohort, p_value)
    rows[0] |= _test("chi-squared", p_value)
    return rows, figures


def _measurement(
    tables: Mapping[str, pd.DataFrame], name: str, with_median: bool, record: Record
) -> tuple[list[Row], list[Row]]:
    own = Record()
    columns = [numbers(table, [name], own)[:, 0] for table in tables.values()]
    if own.notes:
        record.notes.append(Kind.COUNTED_AS_LOW(column=name))
    present = [column[~np.isnan(column)] for column in columns]
    n = np.array([len(values) for values in present])
    mean, sd, median, q1, q3 = np.transpose([_describe(values) for values in present])
    p_value = welch_test(present)
    decimals = _decimals(sd, mean)

    def cells(pattern: str, *parts: Floats) -> Iterable[str]:
        for figures in zip(*parts, strict=True):
            yield pattern.format(*(_text(figure, decimals) for figure in figures))

    rows = [_row(name, "mean ± SD", tables, cells("{} ± {}", mean, sd)) | _test("Welch", p_value)]
    if with_median:
        rows.append(_row(name, "median [IQR]", tables, cells("{} [{}, {}]", median, q1, q3)))
    missing = [len(column) for column in columns] - n
    by_cohort = dict(zip(_FIGURES, (n, missing, mean, sd, median, q1, q3), strict=False))
    return rows, _figures(name, "", tables, by_cohort, p_value)


def _describe(values: Floats) -> Sequence[float]:
    """Mean, SD, median and quartiles (R's default type 7)."""
    if not len(values):
        return [np.nan] * 5
    # Measured from its first value, a constant column has an SD of exactly 0.
    shifted = values - values[0]
    sd = root_mean_square(shifted - shifted.mean(), len(values) - 1) if len(values) > 1 else np.nan
    return [values[0] + shifted.mean(), float(sd), *np.quantile(values, [0.5, 0.25, 0.75])]


def _decimals(sds: Floats, means: Floats) -> int:
    """Two, or more where it takes them to show two digits of the SD."""
    sizes = sds[sds > 0] if (sds > 0).any() else np.abs(means[np.abs(means) > 0])
    return max(2, 1 - int(np.floor(np.log10(sizes.min(initial=1)))))


def _text(value: float, decimals: int) -> str:
    return "NA" if np.isnan(value) else f"{value:z.{decimals}f}"


def _row(variable: str, statistic: str, cohorts: Iterable[str], cells: Iterable[str]) -> Row:
    by_cohort = dict(zip(cohorts, cells, strict=True))
    return {"variable": variable, "statistic": statistic, **by_cohort, **_test("", np.nan)}


def _test(name: str, p_value: float) -> Row:
    return {"p_value": p_value, "method": "" if np.isnan(p_value) else name}


def _figures(
    variable: str, level: str, cohorts: Iterable[str], by_cohort: Mapping[str, Any], p_value: float
) -> list[Row]:
    return [
        {"variable": variable, "level": level, "cohort": cohort, "p_value": p_value}
        | {figure: values[number] for figure, values in by_cohort.items()}
        for number, cohort in enumerate(cohorts)
    ]
