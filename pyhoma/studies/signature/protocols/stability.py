"""How sure each feature is, from refitting the tuned model to resamples of the people."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.measures.intervals import TAILS
from pyhoma.models.elastic_net.paths import Net, Paths
from pyhoma.parallel import run_tasks
from pyhoma.resampling import bootstrap_counts
from pyhoma.rng import RRandom
from pyhoma.studies.signature.protocols.pipeline import Fit, Pipeline
from pyhoma.studies.signature.protocols.splits import FEWEST_TO_TUNE, Splitter
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.target import Target

# A resample has the cohort's noise and as much again of its own, so at the chosen penalty it keeps
# too many features. `benchmarks/stability.py` compares this factor with tuning each one afresh.
STRICTER = 2.5
_MULTIPLES = np.array([4 * STRICTER, 2 * STRICTER, STRICTER, 1])  # glmnet is surer along a path


def bootstrap(
    pipeline: Pipeline, whole: Fit, splitter: Splitter, settings: SignatureSettings
) -> tuple[Floats, Mask]:
    """Resamples x columns of `whole`: coefficients per SD of the whole cohort, and selection.

    A resample with too few people of a class, or in which nothing varies, is passed over.
    """
    rng, n_rows = RRandom(settings.seed, settings.sample_kind), len(pipeline.target)
    counts = bootstrap_counts(rng, n_rows, settings.n_bootstrap or 0, splitter.units)
    counts = counts.astype(np.min_scalar_type(counts.max()))
    draws = [count for count in counts if splitter.scarce(np.flatnonzero(count)) >= FEWEST_TO_TUNE]
    z, penalised = pipeline.prepare(np.arange(n_rows))[2], pipeline.design.is_feature[whole.kept]
    net, chosen = pipeline.nets[whole.best], whole.runs[whole.best].chosen
    fit = functools.partial(refit, net, z, pipeline.target, penalised, chosen)
    found = run_tasks(fit, draws, n_jobs=settings.n_jobs, label="Resampling people")
    fits = np.reshape([pair for pair in found if pair is not None], (-1, 2, z.shape[1]))
    return fits[:, 1], fits[:, 0] != 0


def spread(coefficients: Floats, selected: Mask | None, forced: Mask) -> pd.DataFrame:
    """Per column of runs x columns: median, percentile limits, and the share that select it."""
    names = ["median", "lower", "upper", "selection_frequency"]
    if not len(coefficients):
        return pd.DataFrame(np.nan, index=range(coefficients.shape[1]), columns=names)
    selected = (coefficients != 0 if selected is None else selected) | forced
    figures = [*np.quantile(coefficients, [0.5, *TAILS], axis=0), selected.mean(axis=0)]
    return pd.DataFrame(np.transpose(figures), columns=names)


def refit(
    net: Net, z: Floats, target: Target, penalised: Mask, penalty: float, counts: Ints
) -> Floats | None:
    """The coefficients at the stricter penalty, then at `penalty`; None if nothing varies."""
    rows = np.flatnonzero(counts)
    drawn = dataclasses.replace(target, weights=target.w * counts).take(rows)
    try:
        data = Paths(net, z[rows], drawn, penalised)
    except DataError:
        return None
    path = data.along(penalty * _MULTIPLES)
    return np.array([path.coefficients(min(step, len(path.lambdas) - 1)) for step in (2, 3)])
