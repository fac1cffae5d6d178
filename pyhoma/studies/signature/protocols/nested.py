"""The nested protocol: whatever is learnt from data is learnt again inside every fold."""

import dataclasses

import numpy as np

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.measures.scores import Scores, in_two_class_folds
from pyhoma.parallel import run_tasks
from pyhoma.rng import RRandom
from pyhoma.scoring.model import SignatureModel, usual_range
from pyhoma.scoring.preparation import take
from pyhoma.studies.signature.inputs.leaks import check_nested
from pyhoma.studies.signature.inputs.roles import INTERNAL
from pyhoma.studies.signature.inputs.samples import Samples, label_codes
from pyhoma.studies.signature.protocols.analysis import Analysis, cohort_scores, threshold_for
from pyhoma.studies.signature.protocols.permutation import permutation_test
from pyhoma.studies.signature.protocols.pipeline import Fit, Pipeline, by_row
from pyhoma.studies.signature.protocols.splits import FEWEST_TO_TUNE, Splitter, training_rows
from pyhoma.studies.signature.protocols.stability import bootstrap
from pyhoma.studies.signature.regression import predict
from pyhoma.studies.signature.settings import (
    BOOTSTRAP_DRAWS,
    OUTER_FOLDS,
    REPEATED_UP_TO,
    REPEATS,
    SignatureSettings,
)


class Nested:
    """The protocol for one study. Building it checks and draws the splits, and needs no R."""

    def __init__(self, samples: Samples) -> None:
        train, given = samples.train, samples.settings
        self.splitter = Splitter.of(train.y, given.family, train.groups)
        self.settings = settings = _with_defaults(samples, self.splitter)
        rng = RRandom(settings.seed, settings.sample_kind)
        if settings.outer_folds and settings.n_repeats:
            self.folds = self.splitter.outer(rng, settings.outer_folds, settings.n_repeats)
        else:
            self.folds = _own_folds(samples)
        n_fits = int(self.folds.max(axis=1).sum()) + (settings.n_bootstrap or 0)
        cells = (n_fits + settings.n_permutations) * max(train.x.values.shape)
        check_limit("Refits times rows or features", cells, MAX_SPLIT_CELLS, "Ask for fewer.")
        outside = training_rows(self.folds)
        _check_enough(min(map(self.splitter.scarce, outside)), samples)
        self.splits = [self.splitter.inner(rng, rows, settings.n_folds) for rows in outside]
        rng = RRandom(settings.seed, settings.sample_kind)
        self.whole = self.splitter.inner(rng, np.arange(len(train.y)), settings.n_folds)

    def analyse(self, samples: Samples, *, in_full: bool = True) -> Analysis:
        """The model and its scores; `in_full` adds the resamples and the permutation test."""
        settings = self.settings
        pipeline, fit = self._pipeline(samples).piloted(settings, self.whole.folds)
        model = self._model(samples, fit)
        external = {}
        for name, sample in samples.external.items():
            table = sample.cohort.table
            scorer = model.scaled_to(table) if name in settings.scale_separately else model
            predicted = scorer.score(scorer.read(table))
            external[name] = cohort_scores(sample, predicted, model.threshold)
        internal, n_empty = self._cross_validate(pipeline, samples)
        refits, permutation = np.empty((0, fit.kept.sum())), None
        if in_full and settings.n_bootstrap:
            refits = bootstrap(pipeline, fit, self.splitter, settings)
        if in_full and settings.n_permutations:
            permutation = permutation_test(pipeline, self.splits, internal, settings)
        return Analysis(
            model=model,
            scores={INTERNAL: internal, **external},
            runs=[(tuner.net.l1_ratio, tuner.pilot) for tuner in pipeline.tuners],
            tuning_folds=self.whole.folds[None],
            refits=refits,
            n_fits=len(self.splits),
            n_empty=n_empty,
            permutation=permutation,
        )

    def covariates_only(self, samples: Samples) -> dict[str, Scores]:
        """The scores of an unpenalised model of the covariates, on the same folds."""
        samples = samples.without(samples.design.features)
        pipeline = self._pipeline(samples)
        fit, family = pipeline.fit(self.whole), self.settings.family
        scores = {INTERNAL: self._cross_validate(pipeline, samples)[0]}
        for name, sample in samples.external.items():
            z = fit.preparation.apply(sample.x)
            predicted = predict(z, fit.intercept, fit.coefficients, family)
            scores[name] = cohort_scores(
                sample, predicted, threshold_for(pipeline.y, self.settings)
            )
        return scores

    def _pipeline(self, samples: Samples) -> Pipeline:
        train, settings = samples.train, self.settings
        return Pipeline(samples.design, train.x, train.y, settings.family, settings.max_missing)

    def _model(self, samples: Samples, fit: Fit) -> SignatureModel:
        return SignatureModel(
            protocol="nested",
            outcome=samples.train.outcome,
            design=samples.design.keeping(fit.kept),
            preparation=fit.preparation,
            usual=usual_range(fit.preparation.apply(take(samples.train.x, columns=fit.kept))),
            intercept=fit.intercept,
            coefficients=fit.coefficients,
            threshold=threshold_for(samples.train.y, self.settings),
        )

    def _cross_validate(self, pipeline: Pipeline, samples: Samples) -> tuple[Scores, int]:
        y, n_jobs = pipeline.y, self.settings.n_jobs
        held = run_tasks(pipeline.hold_out, self.splits, n_jobs=n_jobs, label="Nested folds")
        thresholds = [threshold_for(y[rows], self.settings) or np.nan for rows, _ in self.splits]
        scores = Scores(
            observed=y,
            predicted=by_row(self.folds, [fold.predicted for fold in held]),
            threshold=by_row(self.folds, thresholds),
            folds=self.folds,
            groups=samples.train.groups,
        )
        return scores, sum(fold.empty for fold in held)


def _with_defaults(samples: Samples, splitter: Splitter) -> SignatureSettings:
    settings, scarce = samples.settings, splitter.scarce()
    _check_enough(scarce - 1, samples)
    if settings.n_bootstrap is None:
        settings = dataclasses.replace(settings, n_bootstrap=BOOTSTRAP_DRAWS)
    if settings.folds:
        return settings
    if (settings.outer_folds or 0) > scarce:
        raise DataError(
            f"outer_folds={settings.outer_folds} needs as many {_units(samples)}, and there are "
            f"{scarce}. Ask for fewer folds."
        )
    return dataclasses.replace(
        settings,
        outer_folds=settings.outer_folds or min(OUTER_FOLDS, scarce),
        n_repeats=settings.n_repeats or (REPEATS if len(splitter.units) <= REPEATED_UP_TO else 1),
    )


def _own_folds(samples: Samples) -> Ints:
    train, settings = samples.train, samples.settings
    folds = np.array([label_codes(train.cohort.table, name) for name in settings.folds]) + 1
    for name, repeat in zip(settings.folds, folds, strict=True):
        if train.groups is not None:
            check_nested(train.groups, str(settings.groups), repeat, name)
        binary = settings.family == "binomial"
        if len(np.unique(repeat[in_two_class_folds(train.y, repeat)] if binary else repeat)) < 2:
            raise DataError(
                f"folds: {name!r} needs 2 or more folds" + " that hold both classes" * binary + "."
            )
    return folds


def _check_enough(n_to_tune_on: int, samples: Samples) -> None:
    if n_to_tune_on < FEWEST_TO_TUNE:
        raise DataError(
            f"Too few {_units(samples)}: each outer fold must leave {FEWEST_TO_TUNE} to tune on, "
            f"and one leaves {n_to_tune_on}. Use more people or more folds. To hold out a few "
            "sites in turn, give them as folds and not as groups."
        )


def _units(samples: Samples) -> str:
    units = "people" if samples.train.groups is None else "groups"
    return units + " in the rarer class" * (samples.settings.family == "binomial")
