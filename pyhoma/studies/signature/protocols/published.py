"""The published protocol, as we read it: each cohort is prepared whole, before any validation."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.limits import MAX_RUNS, check_limit
from pyhoma.measures.metrics import refit_adjusted_r2
from pyhoma.measures.scores import Scores
from pyhoma.models.elastic_net.settings import NetSettings
from pyhoma.models.elastic_net.tuning import Net, Tuned, Tuner, consistent_model, tune_runs
from pyhoma.parallel import run_tasks
from pyhoma.prepare.transform import standardise
from pyhoma.resampling import glmnet_folds
from pyhoma.rng import RRandom
from pyhoma.scoring.design import Design
from pyhoma.scoring.model import SignatureModel, usual_range
from pyhoma.scoring.preparation import Preparation, Transform, missing
from pyhoma.studies.signature.inputs.roles import INTERNAL, TRAINING
from pyhoma.studies.signature.inputs.samples import Sample, Samples
from pyhoma.studies.signature.protocols.analysis import Analysis, cohort_scores, threshold_for
from pyhoma.studies.signature.regression import predict
from pyhoma.studies.signature.settings import SignatureSettings
from r_bridge import missforest


class Published:
    """The protocol for one study. Building it checks and draws the folds, and needs no R."""

    def __init__(self, samples: Samples) -> None:
        n_runs, n_rows = samples.settings.n_runs or NetSettings.n_runs, len(samples.train.y)
        check_limit("Leave-one-out fits", n_rows, MAX_RUNS, "Use protocol='nested'.")
        self.settings = settings = dataclasses.replace(samples.settings, n_runs=n_runs)
        self.samples = samples
        self.run_folds, self.left_out_folds = (
            glmnet_folds(
                RRandom(settings.seed, settings.sample_kind), size, settings.n_folds, times
            )
            for size, times in ((n_rows, n_runs), (n_rows - 1, n_rows))
        )
        if len(samples.design.names) == 1 and any(missing(s.x).any() for s in samples.all.values()):
            raise DataError("missForest needs 2 or more features. Add one, or leave out the gaps.")

    @functools.cached_property
    def complete(self) -> dict[str, pd.DataFrame]:
        """Each cohort after missForest, which a second analysis with fewer features shares."""
        design, cohorts = self.samples.design, self.samples.all
        values = [transformed(sample, design) for sample in cohorts.values()]
        fill = functools.partial(_filled, self.settings)
        filled = run_tasks(fill, values, n_jobs=self.settings.n_jobs, label="missForest")
        tables = (pd.DataFrame(cohort, columns=design.names) for cohort in filled)
        return dict(zip(cohorts, tables, strict=True))

    def analyse(self, samples: Samples, *, in_full: bool = True) -> Analysis:
        """The features that every run chose, and the scores. `in_full` adds the refitted R²."""
        settings, train = self.settings, samples.train
        names = list(samples.design.names)
        scaled = {
            name: standardise(table[names].to_numpy()) for name, table in self.complete.items()
        }
        net = Net(settings.family, settings.l1_ratio[0], "mse", "min")
        z = scaled[TRAINING][0]
        tuner, runs = tune_runs(net, z, train.y, self.run_folds, n_jobs=settings.n_jobs)
        model = self._model(samples, runs, *scaled[TRAINING])
        predicted = {
            name: predict(own, model.intercept, model.coefficients, settings.family)
            for name, (own, _, _) in scaled.items()
        }
        internal, n_empty = self._leave_one_out(tuner, z, train)
        scores = {INTERNAL: internal} | {
            name: cohort_scores(sample, predicted[name], model.threshold)
            for name, sample in samples.external.items()
        }
        refit_r2 = None
        if in_full and settings.family == "gaussian":
            refit_r2 = {
                name: refit_adjusted_r2(own[:, model.coefficients != 0], cohort.observed)
                for (name, cohort), (own, _, _) in zip(scores.items(), scaled.values(), strict=True)
            }
        return Analysis(
            model=model,
            scores=scores,
            runs=[(net.l1_ratio, run) for run in runs],
            tuning_folds=self.run_folds,
            refits=np.array([run.coefficients for run in runs]),
            n_fits=len(z),
            n_empty=n_empty,
            in_sample=predicted[TRAINING],
            refit_r2=refit_r2,
        )

    def _model(
        self, samples: Samples, runs: list[Tuned], z: Floats, mean: Floats, sd: Floats
    ) -> SignatureModel:
        """missForest cannot fill in a new row, so the saved model gets pyhoma's own imputer."""
        design, train = samples.design, samples.train
        preparation, _ = Preparation.learn(train.x, design.is_logged, design.offset)
        return SignatureModel(
            protocol="published",
            outcome=train.outcome,
            design=design,
            preparation=dataclasses.replace(preparation, mean=mean, sd=sd),
            usual=usual_range(z),
            intercept=float(np.median([run.intercept for run in runs])),
            coefficients=consistent_model(np.array([run.coefficients for run in runs])),
            threshold=threshold_for(train.y, self.settings),
        )

    def _leave_one_out(self, tuner: Tuner, z: Floats, train: Sample) -> tuple[Scores, int]:
        y, tasks = train.y, list(enumerate(self.left_out_folds))
        score = functools.partial(_left_out, tuner, z, y)
        found = run_tasks(score, tasks, n_jobs=self.settings.n_jobs, label="Leave-one-out")
        predicted, empty = np.transpose(found)
        thresholds = [threshold_for(np.delete(y, row), self.settings) or np.nan for row, _ in tasks]
        return cohort_scores(train, predicted, np.array([thresholds])), int(empty.sum())


def transformed(sample: Sample, design: Design) -> Floats:
    """A cohort as missForest gets it."""
    return Transform.learn(sample.x, design.is_logged, design.offset).apply(sample.x)


def _filled(settings: SignatureSettings, values: Floats) -> Floats:
    if not np.isnan(values).any():
        return values
    return missforest.impute(values, seed=settings.seed, sample_kind=settings.sample_kind).values


def _left_out(tuner: Tuner, z: Floats, y: Floats, task: tuple[int, Ints]) -> tuple[float, bool]:
    row, folds = task
    fit = tuner.tune(np.delete(z, row, axis=0), np.delete(y, row), folds)
    score = predict(z[[row]], fit.intercept, fit.coefficients, tuner.net.family)
    return float(score[0]), not fit.coefficients.any()
