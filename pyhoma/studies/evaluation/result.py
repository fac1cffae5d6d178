"""The result of an evaluation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.families import FAMILIES, Family
from pyhoma.measures.assessment import CHANCE, NAMES
from pyhoma.measures.scores import Scores
from pyhoma.results import SIGNIFICANCE
from pyhoma.scoring.cohorts import miscalibration
from pyhoma.scoring.model import SignatureModel
from pyhoma.studies import MODEL_FILE
from pyhoma.studies.evaluation.associations import ADJUSTED, PER_SD, QUARTILE
from pyhoma.studies.evaluation.settings import EvaluationSettings
from pyhoma.studies.study import Study
from pyhoma.wording import counted, joined

COHORT, SIGNATURE = "evaluation", "signature"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EvaluationStudy(Study):
    """A saved model's scores against an outcome. A table that does not apply is None."""

    kind: ClassVar[str] = "evaluation"

    settings: EvaluationSettings
    model: SignatureModel
    scores: Mapping[str, Mapping[str, Scores]]  # by model and cohort, of which it has one each
    link: Floats  # each participant's linear predictor
    out_of_sample: bool  # false for the model's own outcome in what is known to be its own cohort

    # stage, term, n, estimate, se, lower, upper, p_value, on the link scale; and for classes or
    # events n_positive, ratio, ratio_lower, ratio_upper
    associations: pd.DataFrame
    # cohort, metric, value, lower, upper, method
    performance: pd.DataFrame
    # the curves, with the columns that a signature's have
    roc: pd.DataFrame | None = None
    calibration: pd.DataFrame | None = None
    decision_curve: pd.DataFrame | None = None
    incidence: pd.DataFrame | None = None
    other_models: ClassVar[None] = None  # to draw beside it, as a signature may have
    # feature, median_shift_sd, in_signature; the columns far from the training cohort's values
    scale: pd.DataFrame | None = None

    @property
    def family(self) -> Family:
        """The kind of outcome that the scores are judged against."""
        return FAMILIES[self.prepared.train.outcome.family]

    @property
    def rows(self) -> dict[str, pd.Index]:
        """The labels of the participants who were scored."""
        return {COHORT: self.prepared.train.rows}

    @property
    def target(self) -> str:
        """The outcome, in words."""
        return self.family.describe(self.prepared.train.outcome)

    @property
    def score_name(self) -> str:
        """The score, in words."""
        return f"{self.model.outcome.name} score".lstrip()

    @property
    def effects(self) -> pd.DataFrame:
        """`associations` as it is read: `value`, `lower` and `upper` are ratios, if it has them."""
        table = self.associations
        if not self.family.ratio:
            return table.assign(value=table["estimate"])
        limits = {"lower": table["ratio_lower"], "upper": table["ratio_upper"]}
        return table.assign(value=table["ratio"], **limits)

    @property
    def effect_name(self) -> str:
        """What `effects` holds."""
        return self.family.ratio or f"difference in {self.target}"

    def model_name(self, cohort: str) -> str:
        """In a figure's legend."""
        return "score"

    def title_of(self, cohort: str) -> list[str]:
        """A figure need not name the only cohort."""
        return []

    def answer(self) -> list[str]:
        if not self.settings.same_outcome:
            return [*self._shifted(), self._association()]
        misfit = miscalibration(self.performance, "In this cohort")
        return [*self._shifted(), self._performance(), *misfit]

    def further_findings(self) -> list[str]:
        if self.settings.same_outcome:
            return [self._association(), *self._quartiles()]
        why = "The model was built for another outcome, so its calibration was not assessed."
        if not self.model.outcome.name:
            why = "If the model was built for this outcome, set same_outcome for its calibration."
        return [*self._quartiles(), self._performance(), why]

    def own_tables(self) -> dict[str, pd.DataFrame]:
        fields = {name: value for name, value in vars(self).items() if name != "data"}
        tables = {name: value for name, value in fields.items() if isinstance(value, pd.DataFrame)}
        tables["performance"] = self.performance.assign(out_of_sample=self.out_of_sample)
        return tables | {"terms": self.model.terms()}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        """Each participant's outcome, score and linear predictor."""
        cohort, score = self.prepared.train, self.model.family.response(self.link)
        columns = {"observed": cohort.target.y, "score": score, "link": self.link}
        return {"scores": pd.DataFrame({"row": list(cohort.rows), **columns})}

    def files(self) -> dict[str, bytes]:
        return {MODEL_FILE: self.model.to_json().encode()}

    def headline(self) -> pd.DataFrame:
        if self.settings.same_outcome:
            return self.performance[["metric", "value", "lower", "upper"]]
        table = self.effects[["stage", "term", "value", "lower", "upper", "p_value"]]
        return table.rename(columns={"value": self.family.ratio or "difference"})

    def _shifted(self) -> Iterator[str]:
        if self.scale is not None:
            then = "Check the units, as a true difference of that size is rare."
            if self.settings.scale_separately:
                then = "The features were scaled by this cohort's own means and SDs."
            names = joined(list(self.scale["feature"]))
            yield f"This cohort is far from the training cohort in {names}. {then}"

    def _among(self) -> str:
        target, people = self.prepared.train.target, self.prepared.train.size
        if not self.family.ratio:
            return people
        return f"{people} ({counted(int(target.y.sum()), 'case')})"

    def _association(self) -> str:
        rows = list(self.effects[self.effects["term"] == PER_SD].itertuples())
        first, last = rows[0], rows[-1]
        effect = self.effect_name
        if self.family.ratio:
            effect += f" for {self.family.event(self.prepared.train.outcome)}"
        start = f"In {self._among()}, the {effect} per SD of the {self.score_name}"
        if np.isnan(last.value):
            return (
                f"{start} cannot be estimated: there are too few cases, the score separates them, "
                "or the covariates determine the score."
            )
        sentence = f"{start} is {_figure(last)}"
        if last.stage == ADJUSTED:
            covariates = joined(list(self.settings.covariates), 99)
            sentence += f", adjusted for {covariates}; unadjusted, it is {_figure(first)}"
        return sentence + (
            "." if last.p_value <= SIGNIFICANCE else ". That is no evidence of an association."
        )

    def _quartiles(self) -> Iterator[str]:
        row = list(self.effects.itertuples())[-1]
        if row.term == QUARTILE.format(4) and not np.isnan(row.value):
            yield (
                f"For the score's highest quartile against its lowest, the {row.stage} "
                f"{self.effect_name} is {_figure(row)}."
            )

    def _performance(self) -> str:
        metrics = self.performance.set_index("metric")
        metric = self.family.metric if self.family.metric in metrics.index else "r"
        row = metrics.loc[metric]
        verdict = "" if row.lower > CHANCE[metric] else ", which is not clearly better than chance"
        if row.upper < CHANCE[metric] and not self.settings.same_outcome:
            verdict = ", so higher scores go with a lower outcome"
        start = "For the score alone, the"
        if self.settings.same_outcome:
            sample = "" if self.out_of_sample else " in-sample"
            start = f"For {self.target} in {self._among()}, the model's{sample}"
        return f"{start} {NAMES[metric]} is {_figure(row)}{verdict}."


def _figure(row: Any) -> str:
    """To two decimals, or as many as show the interval's width."""
    width = row.upper - row.lower
    places = max(2, 1 - int(np.floor(np.log10(width)))) if 0 < width < 0.02 else 2
    value, lower, upper = (f"{v:z.{places}f}" for v in (row.value, row.lower, row.upper))
    return f"{value} (95% interval {lower} to {upper})"
