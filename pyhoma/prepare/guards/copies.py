"""Rows of one person or sample that no column ties together.

They lie much nearer to each other than to the next row. Among independent rows that fill D
dimensions, the ratio of the k-th squared distance to the next is below t with chance t^(kD/2).
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.prepare.guards.people import outcome_agrees
from pyhoma.prepare.guards.profiles import some_rows, squares

_WHOLE, _LEAF = 1000, 400  # rows that are all compared: of a small table, and of a large one
_PROBED, _MOST_TREES = 4, 12  # leaves that are looked at first, and searches after a find
_NEIGHBOURS = 32
# Squared distances are on a scale on which two people differ by 1.
_COPY, _ALIKE = 0.1, 0.6
_COMMON, _SOME = 0.2, 0.02  # of the rows


class _Links(NamedTuple):
    sure: Ints  # pairs of rows, each of which is beyond chance
    likely: Ints  # pairs that are believed if repeats are common
    n_apart: int  # rows whose nearest neighbours stand apart from the rest


def same_samples(z: Floats, measured: Mask, y: Floats, groups: Ints | None) -> Ints | None:
    """A code per row that joins the repeats, and any `groups`. None if it adds nothing to them.

    `z` and `y` are the adjusted profiles and outcome. A rare copy whose outcome differs is left
    alone: it cannot flatter a model.
    """
    rows = np.flatnonzero((measured.mean(axis=1) >= 0.3) & (squares(z.T) > 1e-9))
    if len(rows) < 8 or z.shape[1] < 2:
        return None
    spread = np.sqrt(squares(z) / np.maximum(measured.sum(axis=0), 1))
    scaled: Any = (z / np.where(spread > 1e-6, spread, np.inf)).astype(np.float32)
    steps = np.diff(np.sort(scaled[some_rows(len(z), 200)], axis=0), axis=0)
    # Rounded values tie by chance, so nothing is nearer than one step in one column.
    floor = np.mean(steps.max(axis=0) ** 2 / np.maximum((steps > 0).sum(axis=0), 1)) / z.shape[1]
    rng = np.random.default_rng(0)

    def search(most: int | None = None) -> tuple[_Links, int]:
        leaves = list(itertools.islice(_leaves(scaled, rows, rng), most))
        found = [_links(scaled[leaf], measured[leaf], leaf, floor / 20 + 1e-6) for leaf in leaves]
        sure, likely, n_apart = zip(*found, strict=True)
        return _Links(np.hstack(sure), np.hstack(likely), sum(n_apart)), sum(map(len, leaves))

    links, n_seen = search(_PROBED)
    common = groups is None and links.n_apart >= max(8, _COMMON * n_seen)
    common = common and outcome_agrees(y, *links.likely)

    def believed(links: _Links) -> Ints:
        if common:
            return np.hstack([links.sure, links.likely])
        pairs = links.sure
        if groups is not None:
            pairs = pairs[:, groups[pairs[0]] != groups[pairs[1]]]
        if pairs.shape[1] >= max(3, _SOME * n_seen):
            return pairs
        return pairs[:, (y[pairs[0]] - y[pairs[1]]) ** 2 <= 0.05 * squares(y) / len(y)]

    if not (pairs := believed(links)).size:
        return None
    codes = _joined(np.arange(len(z)) if groups is None else groups, pairs)
    for _ in range(_MOST_TREES if len(rows) > _WHOLE else 0):
        before = codes.max()
        links, n_seen = search()
        codes = _joined(codes, believed(links))
        if before - codes.max() <= 0.001 * (len(codes) - codes.max()):
            break
    return codes


def _leaves(z: Floats, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Halve the rows along random directions, which seldom parts two that are alike."""
    if len(rows) <= (_WHOLE if len(z) <= _WHOLE else _LEAF):
        yield rows
        return
    direction = np.array(rng.normal(size=z.shape[1]), dtype=z.dtype)
    along = (z @ direction)[rows] if 4 * len(rows) > len(z) else z[rows] @ direction
    order = np.argpartition(along, len(rows) // 2)
    for half in np.split(rows[order], [len(rows) // 2]):
        yield from _leaves(z, half, rng)


def _links(z: Floats, measured: Mask, rows: Ints, floor: float) -> _Links:
    distance = _distances(z, measured) + np.float32(floor)
    n_near = min(_NEIGHBOURS, len(z) - 1)
    near = np.sort(distance, axis=1)[:, :n_near].astype(float)
    half = n_near // 2
    growth = np.median(np.log(near[:, -1] / near[:, half - 1]))
    power = np.log(n_near / half) / max(growth, 0.02)  # D / 2
    ratios = near[:, : half - 1] / near[:, 1:half]
    k = np.arange(1, half)
    chances = ratios ** (k * power) * k * (k + 1) / 2  # as each k is tried
    chances[(near[:, : half - 1] > _ALIKE) | (ratios > 0.8)] = 1
    each, last = np.arange(len(z)), chances.argmin(axis=1)
    chance, radius, beyond = chances[each, last], near[each, last], near[each, last + 1]

    def mutual(believed: Mask, radius: Floats) -> Ints:
        some = np.flatnonzero(believed)
        close = distance[np.ix_(some, some)] <= radius[some, None]
        return np.asarray(rows[some[np.array(np.nonzero(np.triu(close & close.T)))]])

    sure = (chance < 1e-3 / len(z)) & (radius <= _COPY) & (radius < beyond / 4)
    apart = chance < 0.03
    n_apart = len(np.unique(mutual(apart, radius)))
    if n_apart < _COMMON * len(z):
        return _Links(mutual(sure, radius), mutual(apart, radius), n_apart)
    # Where repeats are common, they show how far apart one person's rows may be.
    reach = np.sqrt(np.median(radius[apart]) * np.median(beyond[apart]))
    radius_or_reach = np.where(chance < 0.2, radius, 0).clip(min(reach, 4 * radius[apart].mean()))
    return _Links(mutual(sure, radius), mutual(each >= 0, radius_or_reach), n_apart)


def _distances(z: Floats, measured: Mask) -> Floats:
    """Half the mean squared difference, over the features that both rows have."""
    if measured.all():
        lengths = squares(z.T)
        distance = (lengths[:, None] + lengths - 2 * (z @ z.T)) / (2 * z.shape[1])
    else:
        has = measured.astype(z.dtype)
        lengths, shared = z**2 @ has.T, has @ has.T
        distance = (lengths + lengths.T - 2 * (z @ z.T)) / (2 * np.maximum(shared, 1))
        distance[shared < max(2, z.shape[1] / 4)] = 1
    np.fill_diagonal(distance, np.inf)
    return np.asarray(np.maximum(distance, 0, out=distance))


def _joined(codes: Ints, pairs: Ints) -> Ints:
    """The codes, numbered in order of first appearance, with those of each pair made one."""
    from scipy.sparse import coo_array, csgraph  # Most tables are spared the import.

    size = codes.max() + 1
    graph = coo_array((np.ones(pairs.shape[1]), tuple(codes[pairs])), shape=(size, size))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1][codes], dtype=np.intp)
