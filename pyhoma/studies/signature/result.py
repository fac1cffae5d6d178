"""The result of a metabolite signature study."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.measures.assessment import NAMES
from pyhoma.measures.scores import Scores
from pyhoma.studies import MODEL_FILE
from pyhoma.studies.signature import findings
from pyhoma.studies.signature.fitted import FittedSignature
from pyhoma.studies.study import Permuted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SignatureStudy(FittedSignature):
    """A signature and its evaluation. A table that does not apply to the study is None.

    In the tables, the cohort "internal" is the training cohort, scored by fits that did not see
    the row. Coefficients are per SD of the training cohort, after any log.
    """

    trains = True

    def answer(self) -> list[str]:
        return findings.answer(self)

    def further_findings(self) -> list[str]:
        return findings.further(self)

    def own_tables(self) -> dict[str, pd.DataFrame]:
        fields = {name: value for name, value in vars(self).items() if name != "data"}
        return {name: value for name, value in fields.items() if isinstance(value, pd.DataFrame)}

    def permuted(self) -> dict[str, Permuted | None]:
        if self.permutation is None or self.permutation_null is None:
            return {}
        row, null = self.permutation.iloc[0], self.permutation_null["value"].to_numpy()
        return {"": Permuted(NAMES[row.metric], null, row.observed, row.p_value)}

    def files(self) -> dict[str, bytes]:
        return {MODEL_FILE: self.model.to_json().encode()}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        """Every score with its outer fold, and the folds that tuned the model itself."""
        scores = [
            _score_rows(some, self.rows[cohort]).assign(cohort=cohort, model=model)
            for model, by_cohort in self.scores.items()
            for cohort, some in by_cohort.items()
        ]
        order = ["cohort", "model", "repeat", "row", "fold", "observed", "score"]
        if self.model.baseline:
            order.append("risk")
        folds = {f"run_{run}": folds for run, folds in enumerate(self.tuning_folds, 1)}
        return {
            "scores": pd.concat(scores, ignore_index=True)[order],
            "tuning_folds": pd.DataFrame({"row": list(next(iter(self.rows.values()))), **folds}),
        }

    def headline(self) -> pd.DataFrame:
        return self.performance[["cohort", "metric", "value", "lower", "upper"]]


def _score_rows(scores: Scores, rows: pd.Index) -> pd.DataFrame:
    n_repeats = len(scores.predicted)
    folds = [None] * scores.predicted.size if scores.folds is None else scores.folds.ravel()
    return pd.DataFrame(
        {
            "repeat": np.repeat(np.arange(1, n_repeats + 1), len(rows)),
            "row": list(rows) * n_repeats,
            "fold": pd.array(folds, dtype="Int64"),
            "observed": np.tile(scores.observed, n_repeats),
            "score": scores.predicted.ravel(),
            "risk": np.nan if scores.risk is None else scores.risk.ravel(),
        }
    )
