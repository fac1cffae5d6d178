"""What either protocol makes of one set of features."""

from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.measures.scores import Scores
from pyhoma.models.elastic_net.tuning import Tuned
from pyhoma.scoring.model import SignatureModel
from pyhoma.studies.signature.inputs.samples import Sample
from pyhoma.studies.signature.protocols.permutation import PermutationTest
from pyhoma.studies.signature.settings import SignatureSettings


@dataclass(frozen=True, eq=False)
class Analysis:
    """A model, how it was tuned, and its scores of people whom it had not seen."""

    model: SignatureModel
    scores: dict[str, Scores]  # by cohort: "internal", then the external ones
    runs: list[tuple[float, Tuned]]  # on the whole training cohort, each with its l1_ratio
    tuning_folds: Ints  # theirs: runs x rows, or one row that all share
    refits: Floats  # resamples or runs x the model's columns, per SD
    n_fits: int  # behind the internal estimate
    n_empty: int  # of those, the fits that chose no feature
    in_sample: Floats | None = None  # published: the model's scores of its own training rows
    refit_r2: dict[str, float] | None = None  # published and gaussian: by cohort
    permutation: PermutationTest | None = None


def threshold_for(y: Floats, settings: SignatureSettings) -> float | None:
    """The given threshold, or the prevalence in `y`.

    For calibrated probabilities that maximises sensitivity plus specificity, with nothing to tune.
    """
    return (settings.threshold or float(y.mean())) if settings.family == "binomial" else None


def cohort_scores(sample: Sample, predicted: Floats, threshold: Floats | float | None) -> Scores:
    """One score per row of a cohort."""
    threshold = np.nan if threshold is None else threshold
    return Scores(sample.y, predicted[None], threshold, groups=sample.groups)
