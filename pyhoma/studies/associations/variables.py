"""The one standardised matrix that the study works on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.notes import Kind, Note
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.prepared import Prepared
from pyhoma.prepare.steps import imputation_notes, transformed_whole
from pyhoma.prepare.transform import standardise
from pyhoma.studies.associations.settings import AssociationSettings


@dataclass(frozen=True, eq=False)
class Variables:
    """The rows used, logged, completed and standardised. It holds participants' values."""

    values: Floats  # the outcome, the features, then each covariate's columns
    names: tuple[str, ...]  # a categorical covariate has a column per level, such as 'Sex=male'
    means: Floats  # before standardising
    sds: Floats
    features: slice
    covariates: Mapping[str, slice]
    rows: pd.Index  # their labels in the table
    groups: Ints | None  # a code per row
    imputed: Mask | None = None  # the features' cells that were not measured

    def frame(self, rows: slice, columns: slice) -> pd.DataFrame:
        """A part of the values as it was before standardising."""
        values = self.values[rows, columns] * self.sds[columns]
        values += self.means[columns]
        return pd.DataFrame(values, self.rows[rows], list(self.names[columns]), copy=False)


def variables_of(prepared: Prepared[AssociationSettings]) -> tuple[Variables, list[Note]]:
    """The matrix, and notes on the cells that were filled in."""
    design, train, settings = prepared.design, prepared.train, prepared.settings
    values = np.empty((len(train.rows), 1 + len(design.names)), order="F")
    values[:, 0], x = train.target.y, values[:, 1:]
    transformed_whole(train.x, design, out=x)
    notes = [] if train.x.below is None else [Kind.BELOW_LIMIT(count=int(train.x.below.sum()))]
    if classes := train.outcome.classes:
        notes.append(Kind.CODED(outcome=settings.outcome, negative=classes[0], positive=classes[1]))
    measured = x[:, : len(design.features) + len(design.numeric)]
    imputed = None
    if (gaps := np.isnan(measured)).any():
        notes += imputation_notes(gaps)
        imputed = gaps[:, : len(design.features)]
        # The outcome has no part in it, so that no association is imputed into the features.
        ConditionalMean.learn(measured).fill(measured)
    names, covariates = [settings.outcome, *design.features], {}
    features = slice(1, len(names))
    for covariate in settings.covariates:
        start = len(names)
        names += [n for c in settings.covariate_columns(covariate) for n in design.names_of(c)]
        covariates[covariate] = slice(start, len(names))
    position = {name: number for number, name in enumerate(design.names)}
    values[:, features.stop :] = x[:, [position[name] for name in names[features.stop :]]]
    values, means, sds = standardise(values, in_place=True)
    found = Variables(
        values, tuple(names), means, sds, features, covariates, train.rows, train.groups, imputed
    )
    return found, notes
