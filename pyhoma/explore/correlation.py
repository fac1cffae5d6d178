"""Correlations among a table's columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.errors import DataError
from pyhoma.explore.columns import choose, few_levels
from pyhoma.explore.pairwise import Coefficients, correlate, p_values
from pyhoma.explore.settings import CorrelationSettings
from pyhoma.explore.significance import q_values
from pyhoma.limits import MAX_PAIRS, check_limit
from pyhoma.prepare.numeric import Record, numbers
from pyhoma.prepare.transform import categories, constant_columns, dummy_code
from pyhoma.provenance import Provenance
from pyhoma.reading.annotations import classes_in
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import Names, check_roles, select
from pyhoma.reading.quality import with_classes
from pyhoma.results import Result
from pyhoma.settings import takes


@dataclass(frozen=True, eq=False, repr=False)
class Correlations(Result):
    """Correlation coefficients, as a matrix and as a row per pair."""

    matrix: pd.DataFrame  # columns by columns, or by the one column they are correlated against
    pairs: pd.DataFrame  # column, other, r, n, n_missing, p_value, p_adjusted
    provenance: Provenance
    classes: dict[str, str]  # of the columns that have one

    def findings(self) -> list[str]:
        settings = self.provenance.settings
        kind = f"{settings['method'].title()} correlations"
        if settings["covariates"]:
            kind += f" adjusted for {', '.join(settings['covariates'])}"
        found = (self.pairs["p_adjusted"] < 0.05).sum()
        sentences = [
            f"{kind}: {found:,} of {len(self.pairs):,} differ from zero at a false discovery "
            "rate of 5%."
        ]
        if incomplete := (self.pairs["n_missing"] > 0).sum():
            sentences.append(
                f"Missing values: {incomplete:,} of them use fewer than all rows, at the least "
                f"{self.pairs['n'].min():,}."
            )
        if undefined := self.pairs["r"].isna().sum():
            sentences.append(f"Undefined, for want of rows or of variation: {undefined:,}.")
        return [*sentences, *self.provenance.caveats()]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"correlations": with_classes(self.pairs, self.classes)}

    def headline(self) -> pd.DataFrame:
        """The ten strongest."""
        return self.pairs.loc[self.pairs["r"].abs().nlargest(10).index]


@takes(CorrelationSettings)
def correlations(table: pd.DataFrame, settings: CorrelationSettings) -> Correlations:
    """Pearson or Spearman correlations, plain or partial, of all pairs or against one column.

    Each pair uses the rows in which it and the covariates are present. P-values come from the t
    distribution, and `p_adjusted` is Benjamini and Hochberg's.
    """
    record = Record()
    against = (
        () if settings.against is None else (Names.of(table).resolve(settings.against, "against"),)
    )
    covariates = select(table, settings.covariates, role="covariates")
    check_roles({"against": against, "covariates": covariates})
    names, logged = choose(table, settings, record, (*against, *covariates))
    if len(table) < 3:
        raise DataError(f"A correlation needs at least 3 rows; got {len(table)}.")
    if not against:
        if len(names) < 2:
            raise DataError(f"A correlation needs two columns; got only {names[0]!r}.")
        n_pairs = len(names) * (len(names) - 1) // 2
        check_limit("Pairs of columns", n_pairs, MAX_PAIRS, "Choose fewer, or set against.")

    text = categories(table.set_axis(Names.of(table).all, axis=1), covariates, ())
    numeric = [name for name in covariates if name not in text]
    values = numbers(table, (*names, *against, *numeric), record, logged, settings.log_offset)
    x, y, z = np.split(values, [len(names), len(names) + len(against)], axis=1)
    if against and constant_columns(y)[0]:
        raise DataError(f"{against[0]!r} does not vary, so nothing correlates with it.")
    dummies = (dummy_code(table, name, few_levels(labels(table, name)))[0] for name in text)
    z = np.column_stack([z, *dummies])
    record.leave_out("rows", "a covariate is missing", table.index[np.isnan(z).any(axis=1)])
    found = correlate(x, y if against else None, z, ranks=settings.method == "spearman")

    resolved = {"columns": names, "exclude": (), "log": logged, "covariates": covariates}
    return Correlations(
        pd.DataFrame(found.r, index=list(names), columns=list(against or names)),
        _pairs(found, names, against, len(table)),
        record.provenance([table], settings, **resolved),
        classes_in(table),
    )


def _pairs(
    found: Coefficients, names: tuple[str, ...], against: tuple[str, ...], n_rows: int
) -> pd.DataFrame:
    i, j = np.indices(found.r.shape).reshape(2, -1) if against else np.triu_indices(len(names), 1)
    r, n, df = (matrix[i, j] for matrix in found)
    p = p_values(r, df)
    return pd.DataFrame(
        {
            "column": pd.Index(names)[i],
            "other": pd.Index(against or names)[j],
            "r": r,
            "n": n.astype(int),
            "n_missing": n_rows - n.astype(int),
            "p_value": p,
            "p_adjusted": q_values(p),
        }
    )


def clustered(matrix: pd.DataFrame) -> pd.DataFrame:
    """A correlation matrix in the order of average-linkage clustering on 1 - r."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(matrix) < 3:
        return matrix
    distances = 1 - np.nan_to_num(matrix.to_numpy()[np.triu_indices(len(matrix), 1)])
    order = leaves_list(linkage(distances, "average", optimal_ordering=True))
    return matrix.iloc[order, order]
