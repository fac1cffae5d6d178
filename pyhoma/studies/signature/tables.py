"""The study's tables. `SignatureStudy` lists their columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.families import BINOMIAL
from pyhoma.measures import assessment, curves
from pyhoma.measures.scores import Scores
from pyhoma.prepare.prepared import INTERNAL, TRAINING
from pyhoma.prepare.steps import missing, take
from pyhoma.studies.signature.change import FollowUp
from pyhoma.studies.signature.protocols.protocol import Analysis, Protocol, Samples
from pyhoma.studies.signature.protocols.stability import spread

SIGNATURE = "signature"
_OF_ALL_MODELS = ("roc", "decision_curve")  # The other curves are the signature's alone.
Tables = dict[str, pd.DataFrame | None]


def of_model(analysis: Analysis, samples: Samples, protocol: Protocol) -> Tables:
    """The coefficients, the tuning, and what the model met in each cohort."""
    model, forced = analysis.model, ~analysis.design.is_feature
    coefficients = pd.DataFrame(
        {
            "feature": analysis.design.names,
            "role": np.where(forced, "covariate", "feature"),
            "coefficient": analysis.coefficients,
            "selected": (analysis.coefficients != 0) | forced,
            **spread(analysis.refits, analysis.selected, forced),
            "interval": protocol.wording.interval,
        }
    )
    off_scale = (
        ({"cohort": name}, model.shifted_columns(model.formula.own_columns(sample.x)))
        for name, sample in samples.external.items()
    )
    return {
        "coefficients": coefficients,
        "cohorts": _cohorts(analysis, samples),
        **_tuning(analysis),
        "scale": _stacked(off_scale),
    }


def of_scores(
    analysis: Analysis, others: Mapping[str, Mapping[str, Scores]], protocol: Protocol
) -> Tables:
    """Performance, curves, and the comparisons with the `others` models."""
    ours, family = analysis.scores, protocol.family
    rivals = [(cohort, model, others[model][cohort]) for cohort in ours for model in others]
    models = [(cohort, SIGNATURE, scores) for cohort, scores in ours.items()] + rivals
    drawn = {}
    for name, curve in family.curves.items():
        if name in _OF_ALL_MODELS:
            drawn[name] = _stacked(({"cohort": c, "model": m}, curve(s)) for c, m, s in models)
        else:
            drawn[name] = _stacked(({"cohort": c}, curve(s)) for c, s in ours.items())
    return {
        "performance": _performance(analysis, protocol),
        **drawn,
        "comparisons": _stacked(
            ({"cohort": c, "other_model": m}, pd.DataFrame(family.compare(ours[c], s)))
            for c, m, s in rivals
        ),
        "other_models": _stacked(
            ({"cohort": c, "model": m}, pd.DataFrame(family.performance(s))) for c, m, s in rivals
        ),
    }


def of_change(analysis: Analysis, visits: Mapping[str, FollowUp], protocol: Protocol) -> Tables:
    """The analyses of change, on the score's linear scale."""
    rows, panels = [], []
    for name, visit in visits.items():
        cohort = INTERNAL if name == TRAINING else name
        score = analysis.baseline_scores if name == TRAINING else analysis.scores[name].predicted[0]
        # Empty fits give scores that are equal but for rounding, which must not rank people.
        unit = np.abs(score).max() or 1
        score = np.round(score / unit, 12) * unit
        for kind, ours, plain in visit.analyses(protocol.family.link(score), protocol):
            labels = {"cohort": cohort, "analysis": kind}
            rows.append((labels, _change_row(ours, plain)))
            for model, scores in ((SIGNATURE, ours), ("baseline only", plain)):
                panels.append((labels | {"model": model}, curves.roc_curve(scores)))
    return {"change": _stacked(rows), "change_roc": _stacked(panels)}


def of_permutations(analysis: Analysis, protocol: Protocol) -> Tables:
    """The test, and its null distribution."""
    if (test := analysis.permutation) is None:
        return {"permutation": None, "permutation_null": None}
    row = {
        "metric": protocol.family.metric,
        "observed": test.observed,
        "p_value": test.p_value,
        "n_permutations": len(test.null),
    }
    null = {"permutation": np.arange(1, len(test.null) + 1), "value": test.null}
    return {"permutation": pd.DataFrame([row]), "permutation_null": pd.DataFrame(null)}


def _performance(analysis: Analysis, protocol: Protocol) -> pd.DataFrame:
    rows = []
    for cohort, scores in analysis.scores.items():
        figures = [(figure, True) for figure in protocol.family.performance(scores)]
        figures += [(figure, False) for figure in analysis.in_sample.get(cohort, ())]
        rows += [{"cohort": cohort, **f._asdict(), "out_of_sample": new} for f, new in figures]
    return pd.DataFrame(rows).assign(protocol=protocol.name)


def _cohorts(analysis: Analysis, samples: Samples) -> pd.DataFrame:
    model, rows, kept = analysis.model, [], samples.design.marking(analysis.design.names)
    for cohort, sample in zip(analysis.scores, samples.all.values(), strict=True):
        x, cutoff = take(sample.x, columns=kept), sample.outcome.cutoff
        rows.append(
            {
                "cohort": cohort,
                "n": len(sample.rows),
                "n_positive": int(sample.target.y.sum()) if model.threshold else np.nan,
                "cutoff": np.nan if cutoff is None else cutoff,
                "threshold": model.threshold or np.nan,
                "n_imputed": int(missing(x).sum()),
                "n_below_limit": 0 if x.below is None else int(x.below.sum()),
                "scaled_separately": cohort in analysis.scaled_separately,
            }
        )
        if model.baseline:
            rows[-1] |= {"n_events": int(sample.target.y.sum()), "horizon": model.baseline.horizon}
    return pd.DataFrame(rows)


def _tuning(analysis: Analysis) -> Tables:
    is_feature, runs = analysis.design.is_feature, analysis.runs
    rows = [
        {
            "run": run.number,
            "l1_ratio": run.l1_ratio,
            "lambda_min": run.tuned.lambda_min,
            "lambda_1se": run.tuned.lambda_1se,
            "loss": run.tuned.cost,
            "n_selected": np.count_nonzero(run.tuned.coefficients[is_feature]),
            "used": run.used,
        }
        for run in runs
    ]
    whole = [(run.l1_ratio, run.tuned.curve) for run in runs if run.number == 1]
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
    test = next(BINOMIAL.compare(ours, plain))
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
