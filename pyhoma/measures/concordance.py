"""Harrell's C with each row's influence on it, in n log n, as `survival::concordance` has them."""

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.measures.metrics import Measure, undefined
from pyhoma.target import Target


def c_index(target: Target, predicted: Floats) -> Measure:
    """The share of pairs in which the one whose event came first has the higher score.

    An event pairs with everyone still at risk then, those censored at that very time included. Two
    events at one time are no pair, and equal scores count half. A pair weighs its weights' product.
    """
    assert target.time is not None
    weights, event = target.w, target.y == 1
    ranks = np.unique(predicted, return_inverse=True)[1]
    exits = 2 * np.unique(target.time, return_inverse=True)[1] + ~event
    pairs = _pairs(exits, exits[event], ranks, weights, event)
    if target.entry is not None:  # Take back the pairs with those who had yet to enter.
        times = np.unique(target.time[event])
        entries = np.searchsorted(times, target.entry, side="right")
        pairs -= _pairs(entries, np.searchsorted(times, target.time[event]), ranks, weights, event)
    right, possible = pairs
    if (total := weights @ possible / 2) <= 1e-9 * weights.min() ** 2:
        return undefined(target)
    value = weights @ right / 2 / total
    return Measure(value, weights * (right - value * possible) / total)


def _pairs(keys: Ints, event_keys: Ints, ranks: Ints, weights: Floats, event: np.ndarray) -> Floats:
    """Each row's weight of concordant partners, and of all. Events pair with greater keys."""
    lower, partners = _ranked_below(-keys, ranks, weights, -event_keys, ranks[event])
    top = ranks.max()
    pairs = np.array(
        _ranked_below(event_keys, top - ranks[event], weights[event], keys, top - ranks)
    )
    pairs[:, event] += lower, partners
    return pairs


def _ranked_below(
    keys: Ints, ranks: Ints, weights: Floats, at_keys: Ints, at_ranks: Ints
) -> tuple[Floats, Floats]:
    """Per query, of the points with a smaller key: the weight ranked below it, and all weight.

    Equal ranks count half. This is a wavelet matrix: the points are partitioned by each bit of
    their rank in turn, and every query follows the range of those that share its bits so far.
    """
    order = np.argsort(keys, kind="stable")
    ranks, weights = ranks[order], weights[order]
    end = np.searchsorted(keys[order], at_keys)
    start, below, whole = np.zeros_like(end), np.zeros(len(end)), _running(weights)[end]
    for bit in reversed(
        range(int(max(ranks.max(initial=0), at_ranks.max(initial=0))).bit_length())
    ):
        low, up = (ranks >> bit) & 1 == 0, (at_ranks >> bit) & 1 == 1
        sums, counts = _running(weights * low), _running(low)
        below += up * (sums[end] - sums[start])
        start, end = (np.where(up, counts[-1] + at - counts[at], counts[at]) for at in (start, end))
        order = np.argsort(~low, kind="stable")
        ranks, weights = ranks[order], weights[order]
    sums = _running(weights)
    return below + (sums[end] - sums[start]) / 2, whole


def _running(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(values)])
