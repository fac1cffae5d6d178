"""Principal components, and each row's distance within and from their space."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.explore.columns import choose, varying
from pyhoma.explore.settings import PcaSettings
from pyhoma.notes import Kind
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.numeric import Record, numbers
from pyhoma.prepare.transform import standardise
from pyhoma.provenance import Provenance
from pyhoma.reading.annotations import classes_in
from pyhoma.reading.columns import Names
from pyhoma.reading.quality import with_classes
from pyhoma.results import Result
from pyhoma.settings import takes

_LEVEL = 0.975  # of both outlier limits
_RANK_TOLERANCE = 1e-10  # on a singular value, relative to the largest
# Cross-products lose the digits of components whose variance is below this share of the first.
_ILL_CONDITIONED = 1e-5
_SCREE = 20  # components listed, unless more are kept


class Components(NamedTuple):
    """The leading principal components of a centred matrix."""

    scores: Floats  # rows x components
    loadings: Floats  # columns x components, each of length 1
    variances: Floats  # of every component, kept or not


class Distances(NamedTuple):
    """Score and orthogonal distances (Hubert, Rousseeuw and Vanden Branden 2005), with limits."""

    score: Floats
    orthogonal: Floats
    score_limit: float
    orthogonal_limit: float


@dataclass(frozen=True, eq=False, repr=False)
class Pca(Result):
    """A principal component analysis."""

    scores: pd.DataFrame  # PC1, PC2, ... for the rows used, under their labels
    loadings: pd.DataFrame  # the same for the columns used
    scree: pd.DataFrame
    distances: Distances
    provenance: Provenance
    data: pd.DataFrame  # the table, for a column to colour by
    used: Mask  # its rows

    def findings(self) -> list[str]:
        n_rows, kept = self.scores.shape
        share = self.scree["cumulative_share"].iloc[kept - 1]
        far, off = self._limits()["n_beyond"]
        components = "component holds" if kept == 1 else f"{kept} components hold"
        return [
            f"The first {components} {share:.1%} of the variance of {len(self.loadings):,} "
            f"columns in {n_rows:,} rows.",
            f"Rows past the {_LEVEL:.1%} limits: {far:,} by score distance and {off:,} by "
            f"orthogonal distance. About {(1 - _LEVEL) * n_rows:,.0f} are expected past each.",
            *self.provenance.caveats(),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        loadings = self.loadings.reset_index(names="column")
        loadings = with_classes(loadings, classes_in(self.data))
        return {"scree": self.scree, "loadings": loadings, "outlier_limits": self._limits()}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        score, orthogonal, score_limit, orthogonal_limit = self.distances
        table = self.scores.set_axis(self.scores.index.to_flat_index()).reset_index(names="row")
        outlier = (score > score_limit) | (orthogonal > orthogonal_limit)
        columns = {"score_distance": score, "orthogonal_distance": orthogonal, "outlier": outlier}
        return {"scores": table.assign(**columns)}

    def headline(self) -> pd.DataFrame:
        """The scree of the components kept."""
        return self.scree.head(self.scores.shape[1])

    def _limits(self) -> pd.DataFrame:
        score, orthogonal, score_limit, orthogonal_limit = self.distances
        rows = [
            ("score", score_limit, (score > score_limit).sum()),
            ("orthogonal", orthogonal_limit, (orthogonal > orthogonal_limit).sum()),
        ]
        return pd.DataFrame(rows, columns=["distance", "limit", "n_beyond"])


@takes(PcaSettings)
def pca(table: pd.DataFrame, settings: PcaSettings) -> Pca:
    """Principal components as R's `prcomp` gives them, with outlier distances.

    The sign of a component is such that its largest loading is positive.
    """
    record = Record()
    by = settings.by and Names.of(table).resolve(settings.by, "by")
    chosen, logged = choose(table, settings, record, [by] if by else [])
    values = numbers(table, chosen, record, logged, settings.log_offset)
    values, names = varying(values, pd.Index(chosen), record)
    values, used = _complete(values, table.index, settings.impute, record)
    if not used.all():
        values, names = varying(values, names, record)
    z, _, sds = standardise(values, in_place=True)
    if not settings.scale:
        z *= sds

    components = principal_components(z, settings.n_components)
    kept = components.scores.shape[1]
    if kept < settings.n_components:
        record.notes.append(Kind.RANK_REACHED(rank=kept))
    labels = [f"PC{number + 1}" for number in range(kept)]
    return Pca(
        pd.DataFrame(components.scores, index=table.index[used], columns=labels),
        pd.DataFrame(components.loadings, index=names, columns=labels),
        _scree(components.variances, max(kept, _SCREE)),
        outlier_distances(z, components),
        record.provenance([table], settings, columns=chosen, exclude=(), log=logged, by=by),
        table.copy(deep=False),
        used,
    )


def principal_components(z: Floats, n_components: int) -> Components:
    """Up to `n_components` components of the centred `z`, stopping at its rank."""
    wide = z.shape[1] > len(z)
    most = min(len(z) - 1, z.shape[1])
    squares, vectors = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    squares, kept = np.maximum(squares[::-1][:most], 0), min(n_components, most)
    if squares[kept - 1] > _ILL_CONDITIONED * squares[0]:
        vectors = vectors[:, ::-1][:, :kept]
        loadings = z.T @ vectors / np.sqrt(squares[:kept]) if wide else vectors
    else:
        _, sizes, axes = np.linalg.svd(z if wide else np.linalg.qr(z, "r"), full_matrices=False)
        squares = sizes[sizes > _RANK_TOLERANCE * sizes[0]][:most] ** 2
        loadings = axes[: min(kept, len(squares))].T
    # Among loadings that tie for the largest, as those of two scaled columns do, the first decides.
    largest = (np.abs(loadings) >= np.abs(loadings).max(axis=0) - 1e-9).argmax(axis=0)
    loadings = loadings * np.sign(loadings[largest, np.arange(len(largest))])
    return Components(z @ loadings, loadings, squares / (len(z) - 1))


def outlier_distances(z: Floats, components: Components) -> Distances:
    """How far each row lies from the centre within the components' space, and from that space.

    The first limit is chi-squared's. The second takes the distances to the power 2/3 as normal,
    with their median and MAD, so that outliers do not widen it.
    """
    scores, loadings, variances = components
    kept = scores.shape[1]
    score = np.sqrt((scores**2 / variances[:kept]).sum(axis=1))
    residuals = np.matmul(scores, loadings.T, out=np.empty_like(z))
    residuals -= z
    orthogonal = np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
    # At full rank only rounding is left, which must not make outliers.
    orthogonal[orthogonal < 100 * _RANK_TOLERANCE * np.sqrt(variances[0])] = 0
    powers = orthogonal ** (2 / 3)
    middle = np.median(powers)
    mad = 1.4826 * np.median(np.abs(powers - middle))
    return Distances(
        score,
        orthogonal,
        float(np.sqrt(special.chdtri(kept, 1 - _LEVEL))),
        float((middle + special.ndtri(_LEVEL) * mad) ** 1.5),
    )


def _complete(values: Floats, rows: pd.Index, impute: bool, record: Record) -> tuple[Floats, Mask]:
    missing = np.isnan(values)
    everyone = np.ones(len(rows), dtype=bool)
    if not missing.any():
        return values, everyone
    if impute:
        ConditionalMean.learn(values).fill(values)
        record.notes.append(Kind.IMPUTED(count=int(missing.sum())))
        return values, everyone
    incomplete = np.asarray(missing.any(axis=1))
    if (~incomplete).sum() < 2:
        raise DataError("Fewer than 2 rows are complete. Set impute, or choose fewer columns.")
    record.leave_out("rows", "a value is missing; impute=True keeps them", rows[incomplete])
    return values[~incomplete], ~incomplete


def _scree(variances: Floats, length: int) -> pd.DataFrame:
    share = variances / variances.sum()
    scree = {
        "component": np.arange(1, len(share) + 1),
        "variance": variances,
        "share": share,
        "cumulative_share": share.cumsum(),
    }
    return pd.DataFrame(scree).head(length)
