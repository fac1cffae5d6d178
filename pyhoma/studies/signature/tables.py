"""The study's tables. `SignatureStudy` lists their columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.explore.cohort import cohort_table
from pyhoma.measures import assessment, curves
from pyhoma.measures.assessment import Figure
from pyhoma.measures.scores import Scores
from pyhoma.scoring.design import find_columns
from pyhoma.scoring.preparation import missing, take
from pyhoma.studies.signature.inputs.roles import INTERNAL, TRAINING
from pyhoma.studies.signature.inputs.samples import Samples
from pyhoma.studies.signature.protocols.analysis import Analysis
from pyhoma.studies.signature.protocols.change import FollowUp
from pyhoma.studies.signature.protocols.stability import spread
from pyhoma.studies.signature.regression import logit
from pyhoma.studies.signature.settings import SignatureSettings

SIGNATURE = "signature"
Tables = dict[str, pd.DataFrame | None]


def characteristics(samples: Samples) -> pd.DataFrame:
    """The paper's Table 1: the outcome, the covariates and the columns asked for."""
    settings = samples.settings
    names = list(dict.fromkeys([*settings.describe, *settings.covariates, settings.outcome]))
    tables = {}
    for cohort, sample in samples.all.items():
        table = sample.cohort.table
        found = find_columns(table, names)
        table = table[list(found.values())].set_axis(list(found), axis=1)
        tables[cohort] = table.reindex(columns=names)
    labelled = samples.train.outcome.labelled
    coded = (*samples.design.levels, *[settings.outcome] * labelled)
    median = () if labelled else (settings.outcome,)
    return cohort_table(tables, columns=tuple(names), categorical=coded, median=median).table


def of_model(analysis: Analysis, samples: Samples, settings: SignatureSettings) -> Tables:
    """The coefficients, the tuning, and what the model met in each cohort."""
    model, published = analysis.model, settings.protocol == "published"
    forced = ~model.design.is_feature
    coefficients = pd.DataFrame(
        {
            "feature": model.design.names,
            "role": np.where(forced, "covariate", "feature"),
            "coefficient": model.coefficients,
            "selected": (model.coefficients != 0) | forced,
            **spread(analysis.refits, forced),
            "interval": "fold-to-fold spread" if published else "resampling people",
        }
    )
    off_scale = (
        ({"cohort": name}, model.off_scale(sample.cohort.table))
        for name, sample in samples.external.items()
    )
    return {
        "coefficients": coefficients,
        "cohorts": _cohorts(analysis, samples, settings),
        **_tuning(analysis, published),
        "scale": _stacked(off_scale),
    }


def of_scores(
    analysis: Analysis, others: Mapping[str, Mapping[str, Scores]], settings: SignatureSettings
) -> Tables:
    """Performance, curves, and the comparisons with the `others` models."""
    ours, family = analysis.scores, settings.family
    rivals = [(cohort, model, others[model][cohort]) for cohort in ours for model in others]
    curved = [(c, SIGNATURE, s) for c, s in ours.items()] + rivals if family == "binomial" else []
    return {
        "performance": _performance(analysis, settings),
        "roc": _stacked(({"cohort": c, "model": m}, curves.roc_curve(s)) for c, m, s in curved),
        "calibration": _stacked(
            ({"cohort": c}, curves.calibration_curve(s)) for c, _, s in curved[: len(ours)]
        ),
        "decision_curve": _stacked(
            ({"cohort": c, "model": m}, curves.decision_curve(s)) for c, m, s in curved
        ),
        "comparisons": _stacked(
            ({"cohort": c, "other_model": m}, pd.DataFrame(assessment.compare(ours[c], s, family)))
            for c, m, s in rivals
        ),
        "other_models": _stacked(
            ({"cohort": c, "model": m}, pd.DataFrame(assessment.performance(s, family)))
            for c, m, s in rivals
        ),
    }


def of_change(
    analysis: Analysis, visits: Mapping[str, FollowUp], settings: SignatureSettings
) -> Tables:
    """The analyses of change, on the score's linear scale."""
    rows, panels = [], []
    for name, visit in visits.items():
        cohort = INTERNAL if name == TRAINING else name
        score = analysis.scores[cohort].predicted.mean(axis=0)
        if name == TRAINING and analysis.in_sample is not None:
            score = analysis.in_sample
        # Empty fits give scores that are equal but for rounding, which must not rank people.
        unit = np.abs(score).max() or 1
        score = np.round(score / unit, 12) * unit
        score = logit(score) if settings.family == "binomial" else score
        for kind, ours, plain in visit.analyses(score, settings):
            labels = {"cohort": cohort, "analysis": kind}
            rows.append((labels, _change_row(ours, plain)))
            for model, scores in ((SIGNATURE, ours), ("baseline only", plain)):
                panels.append((labels | {"model": model}, curves.roc_curve(scores)))
    return {"change": _stacked(rows), "change_roc": _stacked(panels)}


def of_permutations(analysis: Analysis, settings: SignatureSettings) -> Tables:
    """The test, and its null distribution."""
    if (test := analysis.permutation) is None:
        return {"permutation": None, "permutation_null": None}
    row = {
        "metric": "auc" if settings.family == "binomial" else "r2",
        "observed": test.observed,
        "p_value": test.p_value,
        "n_permutations": len(test.null),
    }
    null = {"permutation": np.arange(1, len(test.null) + 1), "value": test.null}
    return {"permutation": pd.DataFrame([row]), "permutation_null": pd.DataFrame(null)}


def _performance(analysis: Analysis, settings: SignatureSettings) -> pd.DataFrame:
    rows = []
    for cohort, scores in analysis.scores.items():
        figures = [(figure, True) for figure in assessment.performance(scores, settings.family)]
        if analysis.refit_r2:
            refit = Figure("refit_adjusted_r2", analysis.refit_r2[cohort], np.nan, np.nan, "")
            figures.append((refit, False))
        rows += [{"cohort": cohort, **f._asdict(), "out_of_sample": new} for f, new in figures]
    return pd.DataFrame(rows).assign(protocol=settings.protocol)


def _cohorts(analysis: Analysis, samples: Samples, settings: SignatureSettings) -> pd.DataFrame:
    model, rows = analysis.model, []
    kept = samples.design.marking(model.design.names)
    for cohort, sample in zip(analysis.scores, samples.all.values(), strict=True):
        x, cutoff = take(sample.x, columns=kept), sample.outcome.cutoff
        on_its_own = settings.protocol == "published" or cohort in settings.scale_separately
        rows.append(
            {
                "cohort": cohort,
                "n": len(sample.y),
                "n_positive": int(sample.y.sum()) if model.threshold else np.nan,
                "cutoff": np.nan if cutoff is None else cutoff,
                "threshold": model.threshold or np.nan,
                "n_imputed": int(missing(x).sum()),
                "n_below_limit": 0 if x.below is None else int(x.below.sum()),
                "scaled_separately": on_its_own and cohort != INTERNAL,
            }
        )
    return pd.DataFrame(rows)


def _tuning(analysis: Analysis, published: bool) -> Tables:
    is_feature, runs = analysis.model.design.is_feature, analysis.runs
    best = np.argmin([run.cost for _, run in runs])
    rows = [
        {
            "run": number + 1 if published else 1,
            "l1_ratio": ratio,
            "lambda_min": run.lambda_min,
            "lambda_1se": run.lambda_1se,
            "loss": run.cost,
            "n_selected": np.count_nonzero(run.coefficients[is_feature]),
            "used": published or number == best,
        }
        for number, (ratio, run) in enumerate(runs)
    ]
    whole = [(ratio, run.curve) for ratio, run in (runs[:1] if published else runs)]
    curve = _stacked(
        (
            {"l1_ratio": ratio},
            pd.DataFrame({"lambda": c.lambdas, "mean": c.mean, "se": c.se, "loss": c.loss}),
        )
        for ratio, c in whole
    )
    return {"tuning": pd.DataFrame(rows), "cv_curve": curve}


def _change_row(ours: Scores, plain: Scores) -> pd.DataFrame:
    area, other = assessment.area(ours), assessment.area(plain)
    test = next(assessment.compare(ours, plain, "binomial"))
    row = {"n": len(ours.observed), "auc": area.value, "lower": area.lower, "upper": area.upper}
    row |= {
        "baseline_auc": other.value,
        "baseline_lower": other.lower,
        "baseline_upper": other.upper,
    }
    held_out = ours.folds is not None
    return pd.DataFrame([row]).assign(
        p_value=test.p_value, method=test.method, out_of_sample=held_out
    )


def _stacked(parts: Iterable[tuple[Mapping[str, Any], pd.DataFrame]]) -> pd.DataFrame | None:
    """The tables one below another, each with its labels in front. None if there is no row."""
    tables = [part.assign(**labels)[[*labels, *part]] for labels, part in parts if len(part)]
    return pd.concat(tables, ignore_index=True) if tables else None
