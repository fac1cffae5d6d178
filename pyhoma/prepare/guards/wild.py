"""A value of the outcome so far from all others that it would decide the result alone."""

import numpy as np

from pyhoma.arrays import Floats, Ints

_FEWEST = 12  # values, for their spread to say something
_GAP = 8  # SDs of the other values, from the last of them
_LOG_GAP = 3  # and SDs of their logs, as a skewed outcome has a long tail
_TIMES = 50  # or this many times the last of them


def wild_rows(y: Floats) -> Ints:
    """The rows of up to a few such values, the wildest first."""
    ordered = np.sort(y)
    if np.count_nonzero(np.diff(ordered)) < _FEWEST - 1:
        ordered = ordered[: 0 if len(np.unique(y)) < 4 or len(y) < _FEWEST else None]
    most = min(len(ordered) // 10, 3 + len(ordered) // 50)
    wild = np.zeros(len(y), dtype=bool)
    if not most:
        return np.flatnonzero(wild)
    for sign, values in ((1, ordered), (-1, -ordered[::-1])):
        body = values[most:-most]
        last, following = values[-most - 1 : -1], values[-most:]
        # The bulk's SD understates a heavy tail, whose reach is then the better measure.
        apart = following - last > np.maximum(_GAP * body.std(), 2 * (last - np.median(body)))
        sizes = sign * body[sign * body > 0]
        if ordered[most] >= 0 and len(sizes) > 2:
            with np.errstate(all="ignore"):
                steps, sd = np.abs(np.log(following / last)), np.log(sizes).std()
            if sign > 0:
                apart &= steps > min(_LOG_GAP * 1.2 * sd, np.log(_TIMES))
            else:  # A value divided by 1,000 shows only on the log scale.
                apart |= np.isfinite(steps) & (steps > max(_GAP * sd, np.log(2 * _TIMES)))
        if apart.any() and body.std():
            wild |= sign * y >= following[apart.argmax()]
    rows = np.flatnonzero(wild)
    return rows[np.argsort(-np.abs(y[rows] - np.median(y)), kind="stable")]
