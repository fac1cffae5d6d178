"""Does the baseline score predict the outcome at follow-up? The analyses of paper 2's Fig. 4.

Each is a logistic model of "changed by more than the cohort's median". High values fall back by
chance alone, so each stands beside the same model with the baseline outcome in the score's place.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.families import BINOMIAL
from pyhoma.measures.scores import Scores
from pyhoma.prepare.prepared import Cohort
from pyhoma.provenance import Omission
from pyhoma.resampling import group_codes
from pyhoma.studies.signature.protocols.pipeline import by_row
from pyhoma.studies.signature.protocols.protocol import Protocol, Samples
from pyhoma.studies.signature.protocols.splits import Splitter, training_rows
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.target import Target

_FEWEST = 5  # on each side of the median


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The rows of one cohort that have a second visit."""

    rows: Mask
    higher: Target  # 1 where the change is above the median change
    baseline: Floats
    weight_change: Floats | None
    groups: Ints | None

    def analyses(self, score: Floats, protocol: Protocol) -> Iterator[tuple[str, Scores, Scores]]:
        """Per analysis: its name, and the scores with the signature and with the baseline only."""
        score, folds = score[self.rows], protocol.change_folds(self.higher, self.groups)
        if self.weight_change is None:
            adjustments = {"raw": [], "baseline": [self.baseline]}
        else:
            weight = [self.weight_change]
            adjustments = {
                "raw": [],
                "weight": weight,
                "weight and baseline": [*weight, self.baseline],
            }
        for name, columns in adjustments.items():
            others = [column for column in columns if column is not self.baseline]
            ours, plain = [score, *columns], [self.baseline, *others]
            yield name, self._scores(ours, folds), self._scores(plain, folds)

    def _scores(self, columns: list[Floats], folds: Ints | None) -> Scores:
        x, y = np.column_stack(columns), self.higher

        def fitted(rows: Ints, new: Floats) -> Floats:
            fit = BINOMIAL.fit(x[rows], y.take(rows))
            return BINOMIAL.predict(new, fit.intercept, fit.coefficients)

        if folds is None:
            return Scores(y, fitted(np.arange(len(y)), x)[None])
        held_out = [fitted(rows, np.delete(x, rows, axis=0)) for rows in training_rows(folds)]
        return Scores(y, by_row(folds, held_out), folds=folds, groups=self.groups)


def follow_ups(samples: Samples) -> tuple[dict[str, FollowUp], list[Omission]]:
    """Every cohort that has the follow-up columns, and the rows that take no part."""
    settings, found, left_out = samples.settings, {}, []
    if not settings.later_outcome():
        return {}, []
    for name, sample in samples.all.items():
        visit = _follow_up(sample, settings)
        if isinstance(visit, FollowUp):
            found[name] = visit
        rows = ~visit.rows if isinstance(visit, FollowUp) else np.ones(len(sample.rows), dtype=bool)
        why = visit if isinstance(visit, str) else "a follow-up value or weight is missing"
        if rows.any():
            lost = tuple(map(str, sample.rows[rows]))
            why += " (analysis of change only)"
            left_out.append(Omission("rows", why, lost, name, noun="participant"))
    if not found:
        raise DataError(f"No cohort has a follow-up to analyse: {left_out[0].reason}.")
    if settings.weight and all(visit.weight_change is None for visit in found.values()):
        raise DataError(
            f"No cohort with a follow-up has both {settings.weight!r} and "
            f"{settings.followup_weight!r}. Check those names."
        )
    return found, left_out


def _follow_up(sample: Cohort, settings: SignatureSettings) -> FollowUp | str:
    """The follow-up, or why the cohort has none."""
    if not sample.follow_up:
        return f"there is no column {' or '.join(map(repr, settings.later_outcome()))}"
    baseline = sample.outcome.on_its_scale(sample.measured.y)
    change = sample.outcome.on_its_scale(sample.follow_up["outcome"]) - baseline
    weight_change = sample.follow_up.get("weight change")
    rows = ~np.isnan(change if weight_change is None else change + weight_change)
    higher = Target((change[rows] > np.median(change[rows] if rows.any() else 0)).astype(float))
    higher = replace(higher, weights=sample.target.take(rows).weights)
    groups = None if sample.groups is None else group_codes(sample.groups[rows])
    if Splitter.of(higher, BINOMIAL, groups).scarce() < _FEWEST:
        return f"fewer than {_FEWEST} participants are on each side of the median change"
    weight_change = None if weight_change is None else weight_change[rows]
    return FollowUp(rows, higher, baseline[rows], weight_change, groups)
