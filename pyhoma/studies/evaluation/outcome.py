"""What a model is judged against: its own outcome, taken as it was in training, or another."""

import dataclasses

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.families import FAMILIES, implied_family
from pyhoma.families.outcome import Outcome
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import Names, fold
from pyhoma.settings import check_applies
from pyhoma.studies.evaluation.settings import EvaluationSettings


def with_outcome(
    given: EvaluationSettings, own: Outcome, table: pd.DataFrame
) -> EvaluationSettings:
    """The settings with the outcome, its family and `same_outcome` decided."""
    if not (name := given.outcome or own.name):
        raise DataError("The model does not say what it predicts, so give the outcome's column.")
    named = fold(name) == fold(own.name) if given.same_outcome is None else given.same_outcome
    if given.family or (named and given.time is None and given.cutoff is None):
        family = FAMILIES[given.family or own.family]
    else:
        family = implied_family(table, given, name)
    alike = family is FAMILIES[own.family] and given.cutoff in (None, own.cutoff)
    alike &= name not in given.inverse_normal
    if given.same_outcome is None and own.classes is None and own.log_offset is None:
        alike &= name not in (given.log or ())
    if given.same_outcome and not alike:
        split = "" if own.cutoff is None else f", split at {own.cutoff:g}"
        raise DataError(
            f"same_outcome: the model's outcome is {own.family}{split}, and this one is not. "
            "Leave out same_outcome."
        )
    chosen = dataclasses.replace(
        given, outcome=name, family=family.name, same_outcome=named and alike
    )
    check_applies(chosen, "family", FAMILIES)
    return _as_in_training(chosen, own, table) if chosen.same_outcome else chosen


def _as_in_training(
    given: EvaluationSettings, own: Outcome, table: pd.DataFrame
) -> EvaluationSettings:
    if own.labelled:
        if given.time and own.name and (given.entry is None) != (own.entry is None):
            raise DataError(
                f"entry: the model's time scale has {'no entry' if given.entry else own.entry!r}. "
                "Give time and entry as in training, or set same_outcome to false."
            )
        found = labels(table, Names.of(table).resolve(given.outcome, "outcome")).cat.categories
        known = own.classes[1] if own.classes and own.classes[1] in found else None
        return dataclasses.replace(given, positive=given.positive or known)
    if own.cutoff is not None and given.positive is None:
        return dataclasses.replace(given, cutoff=own.cutoff)
    if own.log_offset is None or own.cutoff is not None:
        return given
    if given.log_offset not in (0, own.log_offset):
        raise DataError(f"log_offset: the model's outcome has {own.log_offset:g}. Leave it out.")
    log = tuple(dict.fromkeys([given.outcome, *(given.log or ())]))
    return dataclasses.replace(given, log=log, log_offset=own.log_offset)
