"""A block of covariate columns, and the few scores that stand for it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.models.projection import orthonormal_bases, rank_of, squares
from pyhoma.prepare.transform import standardise
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.stage_model import Modeller, NetModel
from pyhoma.studies.associations.variables import Variables

PRINCIPAL_SHARE = 0.9  # of a block's variance, which its principal components are to hold


@dataclass(frozen=True, eq=False)
class Block:
    """What a study adjusts for in a block's name."""

    name: str
    columns: tuple[str, ...]
    n_components: int  # of its PLS model; or its principal components; or its rank
    scores: pd.DataFrame  # standardised, a row per participant; no column if there is no component
    model: NetModel | None  # of the outcome on the block, behind a target score
    block_variance_explained: float  # by the scores
    outcome_variance_explained: float


def fit_block(
    name: str, variables: Variables, modeller: Modeller, settings: AssociationSettings
) -> Block:
    """A block's scores, from the standardised and unadjusted data."""
    columns, count = variables.covariates[name], settings.block_components.get(name)
    x, y, names = variables.values[:, columns], variables.values[:, :1], variables.names[columns]
    model = None
    if settings.block_adjustment in ("auto", "target"):
        model = modeller.fit(x, y[:, 0], names, count, basis=x[:, :0])
        scores = model.score[:, None][:, : model.n_components]
        labels = [f"{name} score"][: model.n_components]
    elif settings.block_adjustment == "components":
        scores = _leading_components(x, count)
        labels = [f"{name} PC{number + 1}" for number in range(scores.shape[1])]
    else:
        scores, labels = x, list(names)
    [basis] = orthonormal_bases([scores])
    return Block(
        name,
        names,
        model.n_components if model else rank_of(basis),
        pd.DataFrame(standardise(scores)[0], variables.rows, labels, copy=False),
        model,
        _share_within(basis, x),
        _share_within(basis, y),
    )


def _leading_components(x: Floats, count: int | None) -> Floats:
    [directions] = orthonormal_bases([x])  # from an SVD, so they are the principal components
    directions = directions[:, directions.any(axis=0)]
    if count is None:
        held = squares(x.T @ directions).cumsum()
        count = 1 + int(np.sum(held < PRINCIPAL_SHARE * squares(x).sum()))
    return directions[:, :count]


def _share_within(basis: Floats, values: Floats) -> float:
    return float(squares(basis.T @ values).sum() / (squares(values).sum() or 1))
