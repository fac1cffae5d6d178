"""A test set: participants of the training table who are set aside before anything is learnt."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from pyhoma.errors import DataError
from pyhoma.prepare.independence import FEWEST_GROUPS
from pyhoma.prepare.prepared import TEST, TRAINING, Cohort
from pyhoma.resampling import stratified_share
from pyhoma.rng import RRandom
from pyhoma.settings import StudySettings

if TYPE_CHECKING:
    from pyhoma.families import Family
    from pyhoma.families.outcome import Outcome


def set_aside(
    cohorts: dict[str, Cohort], family: "Family", settings: StudySettings
) -> dict[str, Cohort]:
    """Take any test set out of the training cohort in `cohorts`, and give it by its name."""
    if not (fraction := settings.test_fraction):
        return {}
    if TEST in cohorts:
        raise DataError(f"external: {TEST!r} stands for the test set here. Rename it.")
    cohorts[TRAINING], test = _parted(cohorts[TRAINING], fraction, family, settings)
    for name in list(cohorts)[1:]:
        cohorts[name] = _with_outcome(cohorts[name], test.outcome, family, f"{name} cohort")
    return {TEST: test}


def _parted(
    whole: Cohort, fraction: float, family: "Family", settings: StudySettings
) -> tuple[Cohort, Cohort]:
    """The training cohort and the test set. A median cut-off is that of the former."""
    rng = RRandom(settings.seed, settings.sample_kind)
    aside = stratified_share(rng, family.strata(whole.target), fraction, whole.groups)
    units = np.arange(len(aside)) if whole.groups is None else whole.groups
    counts = [len(np.unique(units[rows])) for rows in (~aside, aside)]
    if min(counts) < FEWEST_GROUPS:
        raise DataError(
            f"test_fraction={fraction:g} leaves {counts[0]} to train on and {counts[1]} to test "
            f"on, and each needs {FEWEST_GROUPS} {'people' if whole.groups is None else 'groups'}. "
            "Change it, or leave it out: the nested estimate is out of sample too."
        )
    outcome = whole.outcome
    if settings.cutoff is None:
        outcome = outcome.at_median_of(whole.measured.y[~aside])
    train, test = (whole.take(np.flatnonzero(rows)) for rows in (~aside, aside))
    train = _with_outcome(train, outcome, family, "training cohort")
    return train, _with_outcome(test, outcome, family, "test set")


def _with_outcome(cohort: Cohort, outcome: "Outcome", family: "Family", name: str) -> Cohort:
    """The cohort's target by the training cohort's definition, once the test set is out of it."""
    place = f"With test_fraction, {outcome.name!r} in the {name}"
    target = family.target(outcome, cohort.measured, place)
    return dataclasses.replace(cohort, outcome=outcome, target=target)
