"""How sure each feature is, from running the whole procedure on resamples of the people."""

import functools

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Mask
from pyhoma.measures.intervals import TAILS
from pyhoma.parallel import run_tasks
from pyhoma.resampling import bootstrap_counts
from pyhoma.rng import RRandom
from pyhoma.studies.signature.protocols.pipeline import Fit, Pipeline
from pyhoma.studies.signature.protocols.splits import FEWEST_TO_TUNE, Split, Splitter
from pyhoma.studies.signature.settings import SignatureSettings


def bootstrap(
    pipeline: Pipeline, whole: Fit, splitter: Splitter, settings: SignatureSettings
) -> Floats:
    """Resamples x columns of `whole`, per SD of the whole cohort.

    A resample with too few people of a class to tune on is passed over.
    """
    rng, n_rows = RRandom(settings.seed, settings.sample_kind), len(pipeline.target)
    counts = bootstrap_counts(rng, n_rows, settings.n_bootstrap or 0, splitter.units)
    draws = (np.repeat(np.arange(n_rows), count) for count in counts)
    splits = [
        splitter.inner(rng, rows, settings.n_folds)
        for rows in draws
        if splitter.scarce(rows) >= FEWEST_TO_TUNE
    ]
    slopes = functools.partial(_slopes, pipeline)
    found = run_tasks(slopes, splits, n_jobs=settings.n_jobs, label="Resampling people")
    return np.reshape(found, (len(splits), len(whole.kept)))[:, whole.kept] * whole.preparation.sd


def spread(coefficients: Floats, forced: Mask) -> pd.DataFrame:
    """Per column of runs x columns: median, percentile limits, and the share that select it."""
    names = ["median", "lower", "upper", "selection_frequency"]
    if not len(coefficients):
        return pd.DataFrame(np.nan, index=range(coefficients.shape[1]), columns=names)
    selected = (coefficients != 0) | forced
    figures = [*np.quantile(coefficients, [0.5, *TAILS], axis=0), selected.mean(axis=0)]
    return pd.DataFrame(np.transpose(figures), columns=names)


def _slopes(pipeline: Pipeline, split: Split) -> Floats:
    fit = pipeline.fit(split)
    slopes = np.zeros(len(fit.kept))
    slopes[fit.kept] = fit.coefficients / fit.preparation.sd
    return slopes
