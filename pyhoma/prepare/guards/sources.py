"""Columns that nearly are the outcome: alone, or times, over or plus another."""

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.prepare.guards.profiles import Adjustment, centred, squares, tamed

_NEARLY = 0.9  # a correlation that no separate measurement has with an outcome
_SAME = 0.99  # and one that only the outcome itself has
_REBUILT = 0.99  # R² of the outcome on two columns
_NEEDED = 0.95  # the second column's partial correlation
_SEPARATES = 0.97  # an AUC; that of a correlation of 0.95 with a value split at its median
_LEADS = 6  # columns that are tried as the first of two
_MOST = 8  # columns that nearly are the outcome; more are a strong signal that they share
_FEWEST_ROWS = 12
_ZEROS = 0.1  # of a column


def sources_of(y: Floats, x: Floats, adjustment: Adjustment) -> Mask:
    """The columns of `x` that give away `y`, which has values, or 0 and 1."""
    found = np.zeros(x.shape[1], dtype=bool)
    if len(y) < _FEWEST_ROWS or y.min() == y.max():
        return found
    with np.errstate(all="ignore"):  # A constant or empty column has no correlation.
        strength = np.nan_to_num(np.abs(_correlations(_logs(y[:, None])[:, 0], _logs(x))))
        likely = np.argsort(-strength, kind="stable")[: 5 * _MOST]
        likely = likely[strength[likely] > 0.4]
        if len(likely) and len(np.unique(y)) == 2:
            return _of_classes(y == y.max(), x, likely, adjustment)
        if len(likely):
            found[_alone(y, x, likely, adjustment)] = True
            found[_in_pairs(y, x, likely[:_LEADS])] = True
    return found


def ends_of(duration: Floats, x: Floats, suspects: Ints) -> Mask:
    """Two columns, such as ages, that a duration is the difference of. Neither need be like it."""
    found = np.zeros(x.shape[1], dtype=bool)
    with np.errstate(all="ignore"):
        strongest = np.argsort(-np.nan_to_num(np.abs(_correlations(duration, x))))[: 5 * _MOST]
        found[_in_pairs(duration, x, np.union1d(strongest, suspects))] = True
    return found


def _alone(y: Floats, x: Floats, likely: Ints, adjustment: Adjustment) -> Ints:
    values = np.column_stack([y, x[:, likely]])
    plain, adjusted = np.zeros((2, len(likely)))
    for form in (values, _logs(values), tamed(values)):
        left = np.where(np.isnan(form), np.nan, adjustment.residuals(form))
        adjusted = np.fmax(adjusted, np.abs(_correlations(left[:, 0], left[:, 1:])))
        plain = np.fmax(plain, np.abs(_correlations(form[:, 0], form[:, 1:])))
    # Ranks, as one outlier in both makes any two columns agree.
    ranked = np.array([abs(_rank_correlation(y, x[:, j])) for j in likely])
    counts = np.count_nonzero(~np.isnan(x[:, likely]), axis=0)
    beyond_chance = np.arctanh(np.minimum(ranked, 0.9999)) * np.sqrt(counts - 3) > _rare(x)
    strength = np.where(beyond_chance & (ranked > _NEARLY - 0.05), np.fmax(plain, ranked), 0)
    near = (strength >= _NEARLY) & (adjusted >= _NEARLY - 0.05)
    return likely[(strength >= _SAME) & near if _many(near, x) else near]


def _in_pairs(y: Floats, x: Floats, leads: Ints) -> list[int]:
    """A product or a ratio is a sum of logs, and a table may hold the logs already."""
    found = []
    for target, columns in ((_logs(y[:, None])[:, 0], _logs(x)), (y, x)):
        z = centred(columns)
        for lead in leads:
            rows = ~np.isnan(columns[:, lead])
            if rows.sum() < _FEWEST_ROWS:
                continue
            first, wanted = z[:, lead], np.zeros(len(y))
            wanted[rows] = centred(target[rows])
            left = wanted - first * (first @ wanted) / squares(first)
            lengths = squares(z) - (first @ z) ** 2 / squares(first)
            partial = np.nan_to_num((left @ z) ** 2 / (lengths * squares(left)), posinf=0)
            partial[lengths < 1e-9 * squares(z)] = 0
            for other in np.argsort(-partial)[:_LEADS]:
                if partial[other] > 0.3 and _rebuild(target, columns[:, [lead, other]], _rare(x)):
                    found += [int(lead), int(other)]
    return found


def _rebuild(y: Floats, two: Floats, rare: float) -> bool:
    """Whether each column supplies all that the other leaves of `y`."""
    rows = ~(np.isnan(two).any(axis=1) | np.isnan(y))
    if rows.sum() < _FEWEST_ROWS:
        return False
    y, two = centred(y[rows]), centred(two[rows])
    two /= np.sqrt(squares(two)) + np.finfo(float).tiny
    left = [y - t @ np.linalg.lstsq(t, y)[0] for t in (two[:, :1], two[:, 1:], two)]
    # Medians, so that neither an outlier in all three nor a few mistyped values decide.
    total, first, second, both = (np.median(np.abs(v - np.median(v))) ** 2 for v in (y, *left))
    alone = min(first, second)
    partial = np.sqrt(max(0, 1 - both / alone)) if alone > 1e-12 * total else 0
    sure = np.arctanh(min(partial, 0.9999)) * np.sqrt(len(y) - 4) > 1.5 * rare
    return bool(sure and partial >= _NEEDED and both <= (1 - _REBUILT) * total)


def _of_classes(case: Mask, x: Floats, likely: Ints, adjustment: Adjustment) -> Mask:
    """Columns that part the classes all but perfectly, and what those are made of."""
    found = np.zeros(x.shape[1], dtype=bool)
    areas, known = np.array([_auc(case, x[:, j]) for j in likely]).T
    left = adjustment.residuals(np.column_stack([case, tamed(x[:, likely])]))
    own = np.abs(_correlations(left[:, 0], left[:, 1:])) > 0.5
    near = (np.maximum(areas, 1 - areas) >= _SEPARATES) & (known > _rare(x)) & own
    if _many(near, x):
        return found
    found[likely[near]] = True
    for whole in likely[near & (areas % 1 == 0)]:  # The classes were cut from this one.
        rows = ~np.isnan(x[:, whole])
        if len(np.unique(x[rows, whole])) > 2:
            others = np.arange(x.shape[1]) != whole
            found[others] |= sources_of(x[rows, whole], x[rows][:, others], adjustment.take(rows))
    logs = _logs(x)
    for lead, area in zip(likely[:_LEADS], areas, strict=False):
        first = logs[:, [lead]] * np.sign(area - 0.5)
        # With few on the wrong side of the first, some column would set them right by chance.
        overlap = np.count_nonzero(first[case] < np.nanmax(first[~case], initial=-np.inf))
        overlap += np.count_nonzero(first[~case] > np.nanmin(first[case], initial=np.inf))
        if max(area, 1 - area) > 0.85 and overlap > 4 + 2 * np.log(x.shape[1]):
            for both in (first + logs, first - logs):
                parted = np.fmin.reduce(both[case]) >= np.fmax.reduce(both[~case])
                parted &= (np.count_nonzero(both == both, axis=0) > 0.8 * len(x)) & ~found
                parted[lead] = False
                found |= parted
                found[lead] |= parted.any()
    return found


def _many(near: Mask, x: Floats) -> bool:
    return bool(near.sum() > min(_MOST, max(3, x.shape[1] / 2)))


def _rare(x: Floats) -> float:
    return float(np.sqrt(2 * np.log(x.shape[1]) + 14))


def _logs(values: Floats) -> Floats:
    """A few zeros become gaps, as one would hide that the outcome is a product."""
    least = np.fmin.reduce(values, axis=0)
    if (least == 0).any():
        zero = values == 0
        few = (least == 0) & (zero.mean(axis=0) <= _ZEROS)
        values, least = np.where(zero & few, np.nan, values), least + few
    positive = least > 0
    return (
        np.log(values) if positive.all() else np.log(values, out=values.copy("K"), where=positive)
    )


def _correlations(y: Floats, x: Floats) -> Floats:
    """Each column's, over the rows that have it."""
    y, z, gaps = centred(y), centred(x), np.isnan(x)
    spread = squares(y)
    if gaps.any():
        spread = spread - y**2 @ gaps - (y @ gaps) ** 2 / (len(y) - gaps.sum(axis=0))
    return np.asarray(y @ z / np.sqrt(spread * squares(z)))


def _ranks(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[codes])


def _rank_correlation(y: Floats, column: Floats) -> float:
    rows = ~np.isnan(column)
    return float(_correlations(_ranks(y[rows]), _ranks(column[rows])[:, None])[0])


def _auc(case: Mask, column: Floats) -> tuple[float, float]:
    """The area, and its distance from a half in standard errors."""
    case, column = case[~np.isnan(column)], column[~np.isnan(column)]
    cases, controls = case.sum(), (~case).sum()
    area = (_ranks(column)[case].sum() - cases * (cases + 1) / 2) / (cases * controls)
    return area, abs(area - 0.5) * np.sqrt(12 * cases * controls / (len(case) + 1))
