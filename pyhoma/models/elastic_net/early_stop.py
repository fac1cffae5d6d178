"""The nested protocol's search for lambda: `cv.glmnet`'s curve, as far as it keeps improving.

The search ends once lambda has fallen to half of the best so far. A curve can fall again much
later, when the signal lies in the difference of similar features. The features then still predict
the last fit's residuals, so where they do, or are too many to tell,
the whole path is searched.
"""

import dataclasses

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.models.elastic_net.cross_products import CrossProducts, pivoted_factor
from pyhoma.models.elastic_net.cv_curve import Curve, cv_curve
from pyhoma.models.elastic_net.paths import Path, Paths
from pyhoma.models.elastic_net.tuning import Tuned
from pyhoma.reading.cells import batches

FIRST_DEPTH = 0.06
_PATIENCE = 0.5
_MOST_LEVERAGE = 0.9  # so that no single row decides
_MARGIN = 0.7  # for the scatter of the minimum between related data sets
_DEPENDENT = 1e-12  # of a column's variance that the others leave


def search(data: Paths, folds: Ints, expected_depth: float = FIRST_DEPTH) -> Tuned:
    """Tune on `folds`. Where the search is expected to end decides only how long it takes."""
    data.check_folds(folds)
    n_rows, n_columns = data.x.shape
    if n_rows <= n_columns + 1:
        return Tuned.of(data.net, *_explore(data, folds, 0.0), 0.0)
    depth = expected_depth * _MARGIN
    while True:
        path, curve = _explore(data, folds, depth)
        if start := _up_to_stop(curve):
            if not _predicts_residuals(data, path, start.lambdas[-1]):
                return Tuned.of(data.net, path, start, start.lambdas[-1] / start.lambdas[0])
            if not curve.complete:
                path, curve = _explore(data, folds, 0.0)
        if curve.complete:
            return Tuned.of(data.net, path, curve, 0.0)
        still_falling = not len(curve.lambdas) or curve.index_min == len(curve.lambdas) - 1
        depth *= _PATIENCE * (_PATIENCE if still_falling else 1)


def _explore(data: Paths, folds: Ints, depth: float) -> tuple[Path, Curve]:
    path = data.whole(depth)
    return path, cv_curve(data, path, data.without_each(folds, depth), folds)


def _up_to_stop(curve: Curve) -> Curve | None:
    for end in range(1, len(curve.lambdas) + 1):
        if curve.lambdas[end - 1] <= _PATIENCE * curve.lambdas[np.argmin(curve.cost[:end])]:
            arrays = {k: v[:end] for k, v in vars(curve).items() if isinstance(v, np.ndarray)}
            return dataclasses.replace(curve, **arrays, complete=False)  # type: ignore[arg-type]
    return None


def _predicts_residuals(data: Paths, path: Path, penalty: float) -> bool:
    link = path.links(data.x, np.array([penalty]), slice(None))[0]
    residuals = data.target.w * data.objective.residuals(data.target, link)
    return left_out_error(data.x, residuals) < residuals.var()


def left_out_error(x: Floats, y: Floats) -> float:
    """The mean squared error of least squares in leave-one-out, from the rows' leverages."""
    products = CrossProducts.of(x, y, None)
    covariances, means = products.covariances, products.means
    factor, spanning = pivoted_factor(covariances[:-1, :-1], _DEPENDENT)
    whitening = np.zeros((x.shape[1], len(spanning)))
    whitening[spanning] = np.linalg.inv(factor[: len(spanning), spanning])
    effects, total = covariances[-1, :-1] @ whitening, 0.0
    for rows in batches(*x.shape[::-1]):
        scores = (x[rows] - means[:-1]) @ whitening
        leverages = np.minimum((1 + np.vecdot(scores, scores)) / len(y), _MOST_LEVERAGE)
        total += np.sum(((y[rows] - means[-1] - scores @ effects) / (1 - leverages)) ** 2)
    return total / len(y)
