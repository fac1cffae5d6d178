"""The outcome regressed on the score: per SD and by quartile, without and with the covariates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.families import Family
from pyhoma.measures.curves import bins
from pyhoma.measures.intervals import LEVEL
from pyhoma.models.regressions.each_feature import regress_each
from pyhoma.prepare.prepared import Cohort

PER_SD, QUARTILE = "per SD", "quartile {} against 1"
UNADJUSTED, ADJUSTED = "unadjusted", "adjusted"


def associations(link: Floats, covariates: Floats, cohort: Cohort, family: Family) -> pd.DataFrame:
    """On the link scale, and as a ratio where the family has one. NaN where a fit fails."""
    stages = {UNADJUSTED: covariates[:, :0]}
    if covariates.shape[1]:
        stages[ADJUSTED] = covariates
    table = pd.DataFrame(
        {"stage": stage, **row}
        for stage, columns in stages.items()
        for row in _rows(link, columns, cohort, family)
    )
    if not family.ratio:
        return table.drop(columns="n_positive")
    with np.errstate(over="ignore"):
        ratios = np.exp(table[["estimate", "lower", "upper"]].to_numpy())
    return table.assign(ratio=ratios[:, 0], ratio_lower=ratios[:, 1], ratio_upper=ratios[:, 2])


def _rows(
    link: Floats, covariates: Floats, cohort: Cohort, family: Family
) -> Iterator[dict[str, Any]]:
    target, likelihood = cohort.target, family.likelihood(cohort.target)

    def row(term: str, x: Floats, others: Floats, among: Any) -> dict[str, Any]:
        found = regress_each(likelihood, x[:, None], others, groups=cohort.groups)
        estimate, se, margin = np.divide(
            [found.estimates[0, 0], found.se()[0], found.margins(LEVEL)[0]], found.sd[0] or np.nan
        )
        return {
            "term": term,
            "n": len(x[among]),
            "n_positive": int(target.y[among].sum()),
            "estimate": estimate,
            "se": se,
            "lower": estimate - margin,
            "upper": estimate + margin,
            "p_value": found.p_values()[0],
        }

    yield row(PER_SD, link / np.sqrt(np.cov(link, aweights=target.w)), covariates, slice(None))
    quartiles = bins(link, target.w, 4) + 1
    upper = np.unique(quartiles)[1:]
    dummies = (quartiles[:, None] == upper).astype(float)
    for j, quartile in enumerate(upper):
        others = np.hstack([covariates, np.delete(dummies, j, axis=1)])
        yield row(QUARTILE.format(quartile), dummies[:, j], others, quartiles == quartile)
