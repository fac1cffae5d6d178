"""The part of its tables that a study needs. No other part goes into a folder."""

import numpy as np
import pandas as pd

from pyhoma.reading.columns import Names
from pyhoma.reading.filters import parse_condition
from pyhoma.scoring.design import find_columns
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.signature.inputs.roles import INTERNAL
from pyhoma.studyfile.plan import Study, external_tables


def cohort_tables(study: Study) -> dict[str, pd.DataFrame]:
    """The tables as they were given, under the names that the results use."""
    return {INTERNAL: study.data, **external_tables(study)}


def needed_tables(study: Study) -> list[pd.DataFrame]:
    """Each table, cut to the columns with which the study gives the same results."""
    described, cut = getattr(study.settings, "describe", ()), []
    for table in cohort_tables(study).values():
        names = Names.of(table)
        used = {*used_columns(study, table).values(), *find_columns(table, described).values()}
        # A column that is logged and then not used must be there, but its values need not.
        named = used | {*study.settings.log} if table is study.data else used
        kept = [name for name in names.all if name in named]
        part = table.iloc[:, names.positions(kept)].set_axis(kept, axis=1)
        for name in set(kept) - used:
            part[name] = np.nan
        cut.append(part)
    return cut


def used_columns(study: Study, table: pd.DataFrame) -> dict[str, str]:
    """How one of the study's tables spells each column that is computed with."""
    s = study.settings
    inputs, others = [*s.features, s.glucose, s.insulin], [s.outcome, s.groups]
    if isinstance(s, AssociationSettings):
        inputs += s.covariate_columns()
    else:
        inputs += s.covariates
        others += [*s.folds, s.followup, s.followup_glucose, s.followup_insulin]
        others += [s.weight, s.followup_weight, s.person]
    if table is study.data:
        others += [parse_condition(Names.of(table), condition)[0] for condition in s.where]
    # As in the study, an input is never taken from a column that means another in training.
    found = find_columns(table, [name for name in inputs if name], Names.of(study.data).all)
    return find_columns(table, [name for name in others if name]) | found


def group_columns(study: Study) -> dict[str, str]:
    """For each cohort of a signature whose rows are not independent, the column of its groups."""
    assert not isinstance(study, AssociationStudy)
    scores = next(iter(study.scores.values()))
    units = [name for name in (study.settings.groups, study.settings.person) if name]
    return {
        cohort: next(iter(find_columns(table, units)))
        for cohort, table in cohort_tables(study).items()
        if scores[cohort].groups is not None
    }
