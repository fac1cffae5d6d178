"""How sure each feature is, from refitting the tuned model to resamples of the people."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.measures.intervals import TAILS
from pyhoma.models.elastic_net.paths import Net, Paths
from pyhoma.models.elastic_net.tuning import Tuned
from pyhoma.parallel import run_tasks
from pyhoma.resampling import bootstrap_counts
from pyhoma.rng import RRandom
from pyhoma.studies.signature.protocols.pipeline import Fit, Pipeline
from pyhoma.studies.signature.protocols.splits import FEWEST_TO_TUNE, Splitter
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.target import Target

# A resample has the cohort's noise and as much again of its own, so it needs a larger penalty to
# let as little through. Tuning each resample afresh finds about the same.
_RAISED = np.sqrt(2)
_APPROACH = np.array([8, 4, 2, 1])  # glmnet converges more surely along a path


def bootstrap(
    pipeline: Pipeline, whole: Fit, splitter: Splitter, settings: SignatureSettings
) -> Floats:
    """Resamples x columns of `whole`, per SD of the whole cohort.

    A resample with too few people of a class, or in which nothing varies, is passed over.
    """
    rng, n_rows = RRandom(settings.seed, settings.sample_kind), len(pipeline.target)
    counts = bootstrap_counts(rng, n_rows, settings.n_bootstrap or 0, splitter.units)
    counts = counts.astype(np.min_scalar_type(counts.max()))
    draws = [count for count in counts if splitter.scarce(np.flatnonzero(count)) >= FEWEST_TO_TUNE]
    z, penalised = pipeline.prepare(np.arange(n_rows))[2], pipeline.design.is_feature[whole.kept]
    lambdas = penalties(whole.runs[whole.best])
    fit = functools.partial(
        refit, pipeline.nets[whole.best], z, pipeline.target, penalised, lambdas
    )
    found = run_tasks(fit, draws, n_jobs=settings.n_jobs, label="Resampling people")
    return np.reshape([slopes for slopes in found if slopes is not None], (-1, z.shape[1]))


def spread(coefficients: Floats, forced: Mask) -> pd.DataFrame:
    """Per column of runs x columns: median, percentile limits, and the share that select it."""
    names = ["median", "lower", "upper", "selection_frequency"]
    if not len(coefficients):
        return pd.DataFrame(np.nan, index=range(coefficients.shape[1]), columns=names)
    selected = (coefficients != 0) | forced
    figures = [*np.quantile(coefficients, [0.5, *TAILS], axis=0), selected.mean(axis=0)]
    return pd.DataFrame(np.transpose(figures), columns=names)


def penalties(whole: Tuned) -> Floats:
    """The lambdas of a resample's path, which is read at its end."""
    return whole.chosen * _RAISED * _APPROACH


def refit(
    net: Net, z: Floats, target: Target, penalised: Mask, lambdas: Floats, counts: Ints
) -> Floats | None:
    """The coefficients when each row is drawn `counts` times; None if nothing varies."""
    rows = np.flatnonzero(counts)
    drawn = dataclasses.replace(target, weights=target.w * counts).take(rows)
    try:
        data = Paths(net, z[rows], drawn, penalised)
    except DataError:
        return None
    return data.along(lambdas).coefficients(-1)
