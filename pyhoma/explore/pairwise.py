"""Pearson and Spearman correlations, plain or partial, each from the rows that its pair has."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.prepare.transform import standardise

# A variable with less than this share of its sum of squares left is used up.
_USED_UP = 1e-11
_BLOCK_CELLS = 10_000_000
_MANY_DUMMIES = 20


class Coefficients(NamedTuple):
    """Correlations, NaN where undefined, with their row counts and degrees of freedom."""

    r: Floats
    n: Floats
    df: Floats


def correlate(x: Floats, y: Floats | None, z: Floats, *, ranks: bool) -> Coefficients:
    """Each column of `x` with each column of `y`, or of `x` again. NaN marks a missing value.

    With `ranks`, the pair and the covariates `z` are ranked within the rows that they all have.
    """
    if not (rows := ~np.isnan(z).any(axis=1)).all():
        return correlate(x[rows], None if y is None else y[rows], z[rows], ranks=ranks)
    if y is not None and z.shape[1] > _MANY_DUMMIES:
        levels = _levels(z)
        if len(dummies := np.unique(levels[levels >= 0])) > _MANY_DUMMIES:
            return _within_levels(x, y, np.delete(z, dummies, axis=1), levels, ranks=ranks)
    return _spearman(x, y, z) if ranks else _pearson(x, y, z)


def p_values(r: Floats, df: Floats) -> Floats:
    """Two-sided, from t = r sqrt(df / (1 - r²)), as in R's `cor.test(exact = FALSE)`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.abs(r) * np.sqrt(df / ((1 - r) * (1 + r)))
    return np.where(df > 0, 2 * special.stdtr(df, -t), np.nan)


def _levels(z: Floats) -> Ints:
    """Of dummies that exclude each other, the rarest first, the one that each row has, or -1."""
    marked = z > z.min(axis=0, initial=np.inf)
    is_dummy = (marked == (z == z.max(axis=0, initial=-np.inf))).all(axis=0)
    levels = np.full(len(z), -1)
    for j in np.argsort(marked.sum(axis=0)):
        if is_dummy[j] and (levels[marked[:, j]] < 0).all():
            levels[marked[:, j]] = j
    return levels


def _within_levels(x: Floats, y: Floats, z: Floats, levels: Ints, *, ranks: bool) -> Coefficients:
    """Centre within levels, as sweeping out their dummies costs the cube of their number."""
    found = np.full((3, x.shape[1], y.shape[1]), np.nan)
    order = np.argsort(levels)
    for j, column in enumerate(y.T):
        alike: dict[bytes, list[int]] = {}
        for i, missing in enumerate(missings := np.isnan(x.T + column)):
            alike.setdefault(missing.tobytes(), []).append(i)
        for some in alike.values():
            if not len(rows := order[~missings[some[0], order]]):
                found[1, some, j] = 0
                continue
            values = np.column_stack([x[:, some], column, z])[rows]
            values = standardise(_ranker(values.T)(None).T if ranks else values)[0]
            _, starts, counts = np.unique(levels[rows], return_index=True, return_counts=True)
            values -= np.repeat(np.add.reduceat(values, starts) / counts[:, None], counts, axis=0)
            left, right, others = np.split(values, [len(some), len(some) + 1], axis=1)
            basis, sizes, _ = np.linalg.svd(others, full_matrices=False)
            r, n, df = _complete(left, right, basis[:, sizes**2 > _USED_UP * len(rows)])
            found[:, some, j] = np.hstack([r, n, df - (len(counts) - 1)]).T
    return Coefficients(*found)


def _pearson(x: Floats, y: Floats | None, z: Floats) -> Coefficients:
    x, has_x = _zeros_in_gaps(x)
    y, has_y = (x, has_x) if y is None else _zeros_in_gaps(y)
    # Orthonormal covariates keep the sweep accurate when they are nearly collinear.
    basis, sizes, _ = np.linalg.svd(standardise(z)[0], full_matrices=False)
    basis = basis[:, sizes > 1e-7 * sizes.max(initial=0)]
    if has_x.shape[1] == has_y.shape[1] == 1:
        return _complete(x, y, basis)
    # With missing values, every pair has its own sums of all the covariates' products.
    sums_per_column = x.shape[1] * (basis.shape[1] + 3) ** 2
    step = max(_BLOCK_CELLS // sums_per_column, 1)
    blocks = []
    for start in range(0, y.shape[1], step):
        part = slice(start, start + step)
        has_part = has_y if has_y.shape[1] == 1 else has_y[:, part]
        blocks.append(_sweep(_sums(x, has_x, y[:, part], has_part, basis)))
    return Coefficients(*map(np.hstack, zip(*blocks, strict=True)))


def _complete(x: Floats, y: Floats, basis: Floats) -> Coefficients:
    """Where all pairs have the same rows, the covariates are projected out once."""

    def directions(values: Floats) -> Floats:
        left = values - basis @ (basis.T @ values) if basis.size else values
        squares = np.einsum("ij,ij->j", left, left)
        return left / np.sqrt(np.where(squares > _USED_UP * len(values), squares, np.nan))

    along_x = directions(x)
    r = np.clip(along_x.T @ (along_x if y is x else directions(y)), -1, 1)
    n = np.full(r.shape, float(len(x)))
    return Coefficients(r, n, n - 2 - basis.shape[1])


def _sums(x: Floats, has_x: Floats, y: Floats, has_y: Floats, z: Floats) -> list[list[Floats]]:
    """Sums of products of the constant, the covariates, x and y, over the rows of each pair.

    Each variable is a left factor times a right one, zero outside the pair's rows, so one matrix
    product gives a sum for all pairs.
    """
    factors = [(has_x, has_y), *((has_x, has_y * column[:, None]) for column in z.T)]
    factors += [(x, has_y), (has_x, y)]
    return [[(a * c).T @ (b * d) for c, d in factors[i:]] for i, (a, b) in enumerate(factors)]


def _zeros_in_gaps(values: Floats) -> tuple[Floats, Floats]:
    """Standardised columns, and 1 where they have a value: a single column if they are complete."""
    z = standardise(values)[0]
    missing = np.isnan(z)
    np.copyto(z, 0, where=missing)
    return z, (~missing).astype(float) if missing.any() else np.ones((len(z), 1))


def _sweep(sums: list[list[Floats]]) -> Coefficients:
    """Partial correlations of the last two variables, by eliminating the others in turn.

    `sums[i][j]` holds the sums of products of variables i and i + j. Variable 0 is the constant.
    """
    n = sums[0][0]
    df = n - 1
    floors = [_USED_UP * row[0] for row in sums]
    for i, pivot in enumerate(sums[:-2]):
        usable = pivot[0] > floors[i]
        df = df - usable
        for j, row in enumerate(sums[i + 1 :], start=1):
            slope = pivot[j] / np.where(usable, pivot[0], np.inf)
            row[:] = [total - slope * along for total, along in zip(row, pivot[j:], strict=True)]
    (xx, xy), (yy,) = sums[-2:]
    squares = np.where((xx > floors[-2]) & (yy > floors[-1]), xx * yy, np.nan)
    r = np.clip(xy / np.sqrt(squares), -1, 1)
    return Coefficients(r, *(np.broadcast_to(count, r.shape).copy() for count in (n, df)))


def _spearman(x: Floats, y: Floats | None, z: Floats) -> Coefficients:
    """Rank once for the complete columns, and again for each pair that misses a value."""
    rank_x, rank_z = _ranker(x.T), _ranker(z.T)
    ranked_y = None if y is None else _ranker(y.T)(None).T
    found = _pearson(rank_x(None).T, ranked_y, rank_z(None).T)
    has_x = ~np.isnan(x.T)
    if has_x.all() and (y is None or not np.isnan(y).any()):
        return found
    rank_covariates = [_ranker(covariate[None]) for covariate in z.T]
    for j, column in enumerate((x if y is None else y).T):
        has_y = ~np.isnan(column)
        # Among all pairs, a complete column's turn comes with its incomplete partners.
        if has_y.all() and (y is None or has_x.all()):
            continue
        used = has_x & has_y
        rankers = (*rank_covariates, rank_x, _ranker(column[None]))
        variables = [used.astype(float), *(rank(used) * used for rank in rankers)]
        sums = [[np.vecdot(a, b) for b in variables[i:]] for i, a in enumerate(variables)]
        for whole, part in zip(found, _sweep(sums), strict=True):
            whole[:, j] = part
            if y is None:
                whole[j] = part
    return found


def _ranker(variables: Floats) -> Callable[[Mask | None], Floats]:
    """Sort each row of `variables` once; then centred mid-ranks within any subset are counts."""
    order = np.argsort(variables, axis=1)
    ordered = np.take_along_axis(variables, order, axis=1)
    n = variables.shape[1]
    edges = np.ones((len(variables), n + 1), dtype=bool)
    edges[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    places = np.arange(n + 1)
    # Where each value's run of ties starts and stops in the sorted row.
    starts = np.maximum.accumulate(np.where(edges, places, 0), axis=1)[:, :-1]
    stops = np.minimum.accumulate(np.where(edges, places, n)[:, ::-1], axis=1)[:, -2::-1]
    start, stop = np.empty_like(order), np.empty_like(order)
    np.put_along_axis(start, order, starts, axis=1)
    np.put_along_axis(stop, order, stops, axis=1)

    def ranks(used: Mask | None) -> Floats:
        if used is None:  # all of them
            return (start + stop - n) / 2
        counts = np.pad(np.take_along_axis(used, order, axis=1), ((0, 0), (1, 0))).cumsum(axis=1)
        below, through = (np.take_along_axis(counts, at, axis=1) for at in (start, stop))
        return (below + through - counts[:, -1:]) / 2

    return ranks
