"""The published protocol, as we read it: each cohort is prepared whole, before any validation."""

import dataclasses
import functools
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.limits import MAX_RUNS, check_limit
from pyhoma.measures.scores import Scores
from pyhoma.models.elastic_net.paths import Net
from pyhoma.models.elastic_net.settings import NetSettings
from pyhoma.models.elastic_net.tuning import Tuner, consistent_model, tune_runs
from pyhoma.parallel import run_tasks
from pyhoma.prepare.design import Design
from pyhoma.prepare.prepared import INTERNAL, TRAINING, Cohort, Rules
from pyhoma.prepare.steps import Transform, missing
from pyhoma.prepare.transform import standardise
from pyhoma.resampling import glmnet_folds
from pyhoma.rng import RRandom
from pyhoma.scoring.formula import Formula
from pyhoma.studies.signature.protocols.protocol import (
    Analysis,
    Protocol,
    Run,
    Samples,
    Wording,
    cohort_scores,
)
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.target import Target
from pyhoma.wording import counted
from r_bridge import missforest


class Published(Protocol):
    """That of the SATIN and GLYNDIET paper."""

    name = "published"
    own_settings = ("n_runs",)
    resamples_people = False
    wording = Wording(
        validation="leave-one-out",
        interval="fold-to-fold spread",
        refit="run",
        refits_in_full="runs, which share their participants and differ only in their folds",
        interval_caption="Lines show only how the runs differ by their folds: no confidence "
        "intervals.",
        tuning_caption="The first run is shown.",
        internal_caption="Imputation and scaling used everyone, as in the published protocol.",
        roc_caption="",
        predicted_caption="",
        empty_fits="; pooled leave-one-out scores such fits below chance",
        cutoff="each cohort's own median",
        metrics={"r2": "r"},
    )

    @staticmethod
    def rules(settings: SignatureSettings, shared: Rules) -> Rules:
        if len(settings.l1_ratio) > 1:
            raise DataError("Only protocol='nested' tunes l1_ratio. Give one value.")
        if settings.groups:  # False is allowed: it says that rows are independent.
            raise DataError("groups applies only with protocol='nested'. Leave it out.")
        return dataclasses.replace(
            shared, chooses_logs=False, cohorts_apart=True, independent_rows=True
        )

    def __init__(self, samples: Samples) -> None:
        super().__init__(samples)
        n_runs, n_rows = samples.settings.n_runs or NetSettings.n_runs, len(samples.train.rows)
        n_folds = samples.settings.n_folds or NetSettings.n_folds
        check_limit("Leave-one-out fits", n_rows, MAX_RUNS, "Use protocol='nested'.")
        self.settings = settings = dataclasses.replace(
            samples.settings, n_runs=n_runs, n_folds=n_folds
        )
        self.samples = samples
        self.run_folds, self.left_out_folds = (
            glmnet_folds(RRandom(settings.seed, settings.sample_kind), size, n_folds, times)
            for size, times in ((n_rows, n_runs), (n_rows - 1, n_rows))
        )
        if len(samples.design.names) == 1 and any(missing(s.x).any() for s in samples.all.values()):
            raise DataError("missForest needs 2 or more features. Add one, or leave out the gaps.")

    @staticmethod
    def forest_input(samples: Samples) -> list[Floats]:
        cohorts = samples.all.values()
        gaps = any(missing(cohort.x).any() for cohort in cohorts)
        return [_transformed(cohort, samples.design) for cohort in cohorts] if gaps else []

    @functools.cached_property
    def complete(self) -> dict[str, pd.DataFrame]:
        """Each cohort after missForest, which a second analysis with fewer features shares."""
        design, cohorts = self.samples.design, self.samples.all
        values = [_transformed(sample, design) for sample in cohorts.values()]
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
        net = Net(self.family, settings.l1_ratio[0], "mse", "min")
        z = scaled[TRAINING][0]
        tuner, runs = tune_runs(net, z, train.target, self.run_folds, n_jobs=settings.n_jobs)
        intercept, coefficients = consistent_model(z, runs)
        scaling = scaled[TRAINING][1:]
        formula = Formula.learn(samples.design, train.x, intercept, coefficients, scaling)
        model = self.saved(formula, train)
        predicted = {
            name: self.family.predict(own, intercept, coefficients)
            for name, (own, _, _) in scaled.items()
        }
        internal, n_empty = self._leave_one_out(tuner, z, train)
        scores = {INTERNAL: internal} | {
            name: cohort_scores(sample, predicted[name], model.threshold)
            for name, sample in samples.external.items()
        }
        in_sample = {
            name: self.family.refit(own[:, coefficients != 0], cohort.target)
            for (name, cohort), (own, _, _) in zip(scores.items(), scaled.values(), strict=True)
            if in_full
        }
        return Analysis(
            model=model,
            design=samples.design,
            coefficients=coefficients,
            scores=scores,
            runs=[Run(number, net.l1_ratio, run, True) for number, run in enumerate(runs, 1)],
            tuning_folds=self.run_folds,
            refits=np.array([run.coefficients for run in runs]),
            n_fits=len(z),
            n_empty=n_empty,
            baseline_scores=predicted[TRAINING],
            scaled_separately=tuple(samples.external),
            in_sample=in_sample,
        )

    def change_folds(self, higher: Target, groups: Ints | None) -> None:
        return None

    @staticmethod
    def methods(
        settings: SignatureSettings, n_refits: int, imputed: bool, cite: Callable[[str], str]
    ) -> Iterator[str]:
        yield f"We followed the published description of a procedure {cite('signature')}."
        if imputed:
            yield f"Missing values were imputed per cohort by missForest {cite('missForest')}."
        yield (
            "Features were scaled per cohort, before validation. The penalty with the lowest mean "
            f"squared error was found in {counted(n_refits, 'run')} of {settings.n_folds}-fold "
            "cross-validation. The signature holds the features chosen in every run, at their "
            "median coefficient. Internal performance was estimated by leave-one-out, tuned afresh "
            "each time."
        )

    def _leave_one_out(self, tuner: Tuner, z: Floats, train: Cohort) -> tuple[Scores, int]:
        target, tasks = train.target, list(enumerate(self.left_out_folds))
        score = functools.partial(_left_out, tuner, z, target)
        found = run_tasks(score, tasks, n_jobs=self.settings.n_jobs, label="Leave-one-out")
        predicted, empty = np.transpose(found)
        rows = np.arange(len(target))
        thresholds = [self.threshold(target.take(rows != row)) or np.nan for row in rows]
        scores = cohort_scores(train, predicted, np.array([thresholds]))
        return dataclasses.replace(scores, mostly_empty=bool(empty.mean() > 0.5)), int(empty.sum())


def _transformed(sample: Cohort, design: Design) -> Floats:
    """A cohort as missForest gets it."""
    return Transform.learn(sample.x, design).apply(sample.x)


def _filled(settings: SignatureSettings, values: Floats) -> Floats:
    if not np.isnan(values).any():
        return values
    return missforest.impute(values, seed=settings.seed, sample_kind=settings.sample_kind).values


def _left_out(
    tuner: Tuner, z: Floats, target: Target, task: tuple[int, Ints]
) -> tuple[float, bool]:
    row, folds = task
    fit = tuner.tune(np.delete(z, row, axis=0), target.take(np.arange(len(z)) != row), folds)
    score = tuner.net.family.predict(z[[row]], fit.intercept, fit.coefficients)
    return float(score[0]), not fit.coefficients.any()
