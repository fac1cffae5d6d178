"""Whether a few scores were enough to adjust for whole blocks.

Scores that were fitted on the outcome can leave confounding behind, and with correlated blocks they
can even make an association. Both checks judge each column's net correlation with the outcome,
which does not depend on a component count.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.results import SIGNIFICANCE
from pyhoma.studies.associations.settings import LEFTOVER, WHOLE_BLOCKS
from pyhoma.studies.associations.stages import Stage, StageFitter

MATERIAL = 0.1  # a change in correlation


@dataclass(frozen=True, eq=False)
class Check:
    """A stage done another way, and the column on which the two differ most."""

    stage: Stage
    column: str  # a block's column in the leftover check; a feature in the whole-block one
    correlation: float  # its net correlation with the outcome, here
    expected: float  # what agreement would give: 0, or its correlation in the final stage
    compared: Stage  # the stage with the blocks' scores
    agrees: bool | None  # None if the covariates leave nothing to compare


def leftover_check(
    final: Stage,
    fitter: StageFitter,
    terms: Mapping[str, Floats],
    blocks: list[str],
    n_components: int | None,
) -> Check:
    """The final stage with the blocks' adjusted columns among the features (the paper's Fig. 3)."""
    further = tuple(fitter.variables.covariates[name] for name in blocks)
    stage = fitter.fit(terms, n_components, name=LEFTOVER, further=further)
    found = stage.model.features["net_correlation"].iloc[len(final.model.features) :]
    if found.empty or stage.model.df < 2 or not final.outcome_variance_left:
        return Check(stage, "", np.nan, np.nan, final, None)
    return _compared(stage, final, found, 0 * found, 1 / np.sqrt(stage.model.df), MATERIAL)


def whole_block_check(
    final: Stage, fitter: StageFitter, terms: Mapping[str, Floats], n_components: int | None
) -> Check:
    """The stage with `terms` that hold every column of the blocks."""
    stage = fitter.fit(terms, n_components, name=WHOLE_BLOCKS)
    if stage.model.df < 2 or not (final.outcome_variance_left and final.variance_left.any()):
        return Check(stage, "", np.nan, np.nan, final, None)
    found, expected = (s.model.features["net_correlation"] for s in (stage, final))
    # Irrelevant columns move a correlation by the precision that they cost (as in Hausman's test).
    error = np.sqrt(1 / stage.model.df - 1 / final.model.df)
    # A weak association that loses or gains half of itself has changed materially too.
    strongest = max(found.abs().max(), expected.abs().max())
    material = min(MATERIAL, strongest / 2) if final.model.predictive else MATERIAL
    check = _compared(stage, final, found, expected, error, material)
    return check if stage.predictive == final.predictive else replace(check, agrees=False)


def _compared(
    stage: Stage, final: Stage, found: pd.Series, expected: pd.Series, error: float, material: float
) -> Check:
    """They disagree if a gap is both material and, with Bonferroni's correction, beyond chance."""
    gaps = (found - expected).abs()
    chance = error * NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / len(gaps))
    worst = int(gaps.argmax())
    agrees = bool(gaps.iloc[worst] <= max(material, chance))
    return Check(stage, gaps.index[worst], found.iloc[worst], expected.iloc[worst], final, agrees)
