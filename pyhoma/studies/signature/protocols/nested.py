"""The nested protocol: whatever is learnt from data is learnt again inside every fold."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.families import BINOMIAL, FAMILIES
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.measures.scores import Scores
from pyhoma.models.elastic_net.paths import Net
from pyhoma.models.elastic_net.settings import NetSettings
from pyhoma.parallel import run_tasks
from pyhoma.prepare.independence import check_nested
from pyhoma.prepare.prepared import INTERNAL, Cohort, Rules
from pyhoma.rng import RRandom
from pyhoma.scoring.formula import Formula
from pyhoma.scoring.model import SignatureModel
from pyhoma.settings import columns_in
from pyhoma.studies.signature.protocols.permutation import permutation_test
from pyhoma.studies.signature.protocols.pipeline import Fit, Pipeline, by_row
from pyhoma.studies.signature.protocols.protocol import (
    COVARIATES_ONLY,
    Analysis,
    Protocol,
    Run,
    Samples,
    Wording,
    cohort_scores,
)
from pyhoma.studies.signature.protocols.splits import FEWEST_TO_TUNE, Splitter, training_rows
from pyhoma.studies.signature.protocols.stability import STRICTER, bootstrap
from pyhoma.studies.signature.settings import (
    BOOTSTRAP_DRAWS,
    FEWER_FOLDS,
    FEWER_FOLDS_PAST,
    OUTER_FOLDS,
    REPEATED_UP_TO,
    REPEATS,
    SignatureSettings,
)
from pyhoma.target import Target
from pyhoma.wording import counted, joined


class Nested(Protocol):
    """The default."""

    name = "nested"
    own_settings = (
        "covariates", "cutoff", "lambda_rule", "outer_folds", "n_repeats", "folds", "n_bootstrap",
        "n_permutations", "scale_separately", "time", "sample_weight", "test_fraction",
    )  # fmt: skip
    resamples_people = True
    wording = Wording(
        validation="nested cross-validation",
        interval="resampling people",
        refit="resample",
        refits_in_full="resamples of the participants",
        interval_caption="Lines span 95% of the refits on resampled participants.",
        tuning_caption="",
        internal_caption="",
        roc_caption="The internal curve pools the folds, while its AUC is their mean.",
        predicted_caption="Cross-validation is shown by its first repeat.",
        empty_fits="",
        cutoff="the training cohort's median",
        metrics={},
    )

    @staticmethod
    def rules(settings: SignatureSettings, shared: Rules) -> Rules:
        # Where glmnet's descent stops depends a little on the order, so the table's must not count.
        return dataclasses.replace(shared, screens_again=True, sorted_features=True)

    def __init__(self, samples: Samples) -> None:
        super().__init__(samples)
        train = samples.train
        self.splitter = Splitter.of(train.target, self.family, train.groups)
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
        assert settings.n_folds
        self.splits = [self.splitter.inner(rng, rows, settings.n_folds) for rows in outside]
        rng = RRandom(settings.seed, settings.sample_kind)
        self.whole = self.splitter.inner(rng, np.arange(len(train.rows)), settings.n_folds)
        self._fits: dict[tuple[str, ...], tuple[Pipeline, Fit, SignatureModel]] = {}

    def refusals(self, samples: Samples) -> dict[str, list[str | None]]:
        model = self._fitted(samples)[2]
        return {
            name: self._scorer(model, name, sample).formula.refusals(
                model.formula.own_columns(sample.x)
            )
            for name, sample in samples.external.items()
        }

    def analyse(self, samples: Samples, *, in_full: bool = True) -> Analysis:
        settings, (pipeline, fit, model) = self.settings, self._fitted(samples)
        external = {
            name: self._scores(self._scorer(model, name, sample), sample)
            for name, sample in samples.external.items()
        }
        internal, n_empty = self._cross_validate(pipeline, samples, model)
        refits, selected, permutation = np.empty((0, fit.kept.sum())), None, None
        if in_full and settings.n_bootstrap:
            refits, selected = bootstrap(pipeline, fit, self.splitter, settings)
        if in_full and settings.n_permutations:
            permutation = permutation_test(pipeline, self.splits, internal, settings)
        return Analysis(
            model=model,
            design=samples.design.keeping(fit.kept),
            coefficients=fit.coefficients,
            scores={INTERNAL: internal, **external},
            runs=[
                Run(1, settings.l1_ratio[i], run, i == fit.best) for i, run in enumerate(fit.runs)
            ],
            tuning_folds=self.whole.folds[None],
            refits=refits,
            selected=selected,
            n_fits=len(self.splits),
            n_empty=n_empty,
            baseline_scores=internal.predicted.mean(axis=0),
            scaled_separately=settings.scale_separately,
            permutation=permutation,
        )

    def rivals(self, samples: Samples) -> dict[str, dict[str, Scores]]:
        if not samples.design.covariates:
            return super().rivals(samples)
        return {COVARIATES_ONLY: self._covariates_only(samples), **super().rivals(samples)}

    def change_folds(self, higher: Target, groups: Ints | None) -> Ints:
        settings, splitter = self.settings, Splitter.of(higher, BINOMIAL, groups)
        rng = RRandom(settings.seed, settings.sample_kind)
        n_folds = min(settings.outer_folds or OUTER_FOLDS, splitter.scarce())
        return splitter.outer(rng, n_folds, settings.n_repeats or REPEATS)

    @staticmethod
    def methods(
        settings: SignatureSettings, n_refits: int, imputed: bool, cite: Callable[[str], str]
    ) -> Iterator[str]:
        loss = FAMILIES[settings.family].deviance
        rule = f"the one with the lowest {loss}"
        if settings.lambda_rule == "1se":
            rule = f"the largest within one standard error of the lowest {loss}"
        steps = "the missing-value filter"
        if imputed:
            steps += ", imputation by conditional means under a factor model"
        outer = f"stratified {settings.outer_folds}-fold cross-validation"
        if settings.folds:
            outer = f"cross-validation on the folds in {joined(settings.folds)}"
        repeats = counted(settings.n_repeats or len(settings.folds), "repeat")
        yield (
            f"Features were standardised, and the penalty (λ) was {rule} in "
            f"{settings.n_folds}-fold cross-validation. The search along glmnet's path stopped at "
            "half of the best λ so far, unless the features still predicted the residuals or "
            "outnumbered the participants. "
            "Internal performance was estimated by nested cross-validation, with "
            f"{repeats} of {outer} as the outer loop; {steps}, standardisation and tuning were "
            "repeated within each training fold. Its 95% confidence intervals come from Nadeau and "
            "Bengio's corrected resampled t statistic."
        )
        if units := columns_in([settings.groups, settings.person]):
            yield f"Observations with the same {' or '.join(dict.fromkeys(units))} shared a fold."
        if settings.groups is True:
            yield "Repeats of one participant, identified by their measurements, shared a fold."
        if n_refits:
            yield (
                "The coefficients' intervals come from refits at the chosen penalty to "
                f"{counted(n_refits, 'bootstrap sample')}, and selection frequencies from refits "
                f"at {STRICTER} times that penalty."
            )

    def _covariates_only(self, samples: Samples) -> dict[str, Scores]:
        """The scores of an unpenalised model of the covariates, on the same folds."""
        samples = samples.without(samples.design.features)
        pipeline = self._pipeline(samples)
        model = self.saved(pipeline.formula(pipeline.fit(self.whole)), samples.train)
        external = {name: self._scores(model, sample) for name, sample in samples.external.items()}
        return {INTERNAL: self._cross_validate(pipeline, samples, model)[0], **external}

    def _pipeline(self, samples: Samples) -> Pipeline:
        train, settings = samples.train, self.settings
        return Pipeline(
            samples.design,
            train.x,
            train.target,
            self.family,
            settings.max_missing,
            settings.horizon,
            tuple(Net(self.family, a, "deviance", settings.lambda_rule) for a in settings.l1_ratio),
        )

    def _fitted(self, samples: Samples) -> tuple[Pipeline, Fit, SignatureModel]:
        """The fit to the whole training cohort, made once for each set of features."""
        if (key := samples.design.features) not in self._fits:
            pipeline, n_jobs = self._pipeline(samples), self.settings.n_jobs
            (fit,) = run_tasks(pipeline.fit, [self.whole], n_jobs=n_jobs, label="Signature")
            model = self.saved(pipeline.formula(fit), samples.train)
            self._fits[key] = pipeline.expecting(fit), fit, model
        return self._fits[key]

    def _scorer(self, model: SignatureModel, name: str, sample: Cohort) -> SignatureModel:
        x, cohort = model.formula.own_columns(sample.x), f"the {name} cohort"
        if name in self.settings.scale_separately:
            model = model.rescaled(x, cohort)
        model.check_units(x, cohort, "Convert them, or name the cohort in scale_separately.")
        return model

    def _scores(self, model: SignatureModel, sample: Cohort) -> Scores:
        formula, x = model.formula, model.formula.own_columns(sample.x)
        link = formula.link(x)
        scores = cohort_scores(sample, self.family.response(link), model.threshold)
        if model.baseline is None:
            return scores
        return dataclasses.replace(
            scores,
            horizon=model.baseline.horizon,
            risk=model.baseline.extended_risk(link, sample.target.entry)[None],
            of_features=formula.features_alone().link(x)[None] if model.signature else None,
            covariates=_covariates(formula, sample),
        )

    def _cross_validate(
        self, pipeline: Pipeline, samples: Samples, model: SignatureModel
    ) -> tuple[Scores, int]:
        target, n_jobs = pipeline.target, self.settings.n_jobs
        held = run_tasks(pipeline.hold_out, self.splits, n_jobs=n_jobs, label="Nested folds")
        thresholds = [self.threshold(target.take(rows)) or np.nan for rows, _ in self.splits]
        risks = [fold.risk for fold in held if fold.risk is not None]
        n_empty = sum(fold.empty for fold in held)
        empty = n_empty > len(held) / 2
        scores = Scores(
            target=target,
            predicted=by_row(self.folds, [fold.predicted for fold in held]),
            threshold=by_row(self.folds, thresholds),
            folds=self.folds,
            groups=samples.train.groups,
            horizon=pipeline.horizon,
            risk=by_row(self.folds, risks) if risks else None,
            of_features=None if empty else by_row(self.folds, [fold.of_features for fold in held]),
            covariates=_covariates(model.formula, samples.train),
            mostly_empty=empty and not samples.design.covariates,
        )
        return scores, n_empty


def _covariates(formula: Formula, cohort: Cohort) -> Floats | None:
    if not formula.design.covariates:
        return None
    return formula.transformed(formula.own_columns(cohort.x))[:, ~formula.design.is_feature]


def _with_defaults(samples: Samples, splitter: Splitter) -> SignatureSettings:
    settings, scarce = samples.settings, splitter.scarce()
    _check_enough(scarce - 1, samples)
    horizon = FAMILIES[settings.family].horizon(samples.train.target, settings.horizon)
    n_folds = FEWER_FOLDS if len(splitter.units) > FEWER_FOLDS_PAST else NetSettings.n_folds
    settings = dataclasses.replace(settings, horizon=horizon, n_folds=settings.n_folds or n_folds)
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
    folds = np.array([train.labels[name] for name in settings.folds]) + 1
    for name, repeat in zip(settings.folds, folds, strict=True):
        if train.groups is not None:
            check_nested(train.groups, train.grouped_by or "participant", repeat, name)
        if len(np.unique(repeat[FAMILIES[settings.family].measurable(train.target, repeat)])) < 2:
            raise DataError(
                f"folds: {name!r} needs 2 or more folds in which performance can be measured."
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
    return FAMILIES[samples.settings.family].scarce_wording.format(units)
