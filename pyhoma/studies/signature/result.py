"""The result of a metabolite signature study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.measures.scores import Scores
from pyhoma.provenance import Provenance
from pyhoma.results import Result
from pyhoma.scoring.model import SignatureModel
from pyhoma.studies.signature import findings
from pyhoma.studies.signature.settings import Protocol, SignatureSettings


@dataclass(frozen=True, eq=False, repr=False)
class SignatureStudy(Result):
    """A signature and its evaluation. A table that does not apply to the study is None.

    In the tables, the cohort "internal" is the training cohort, scored by fits that did not see
    the row. Coefficients are per SD of the training cohort, after any log.
    """

    kind: ClassVar[str] = "signature"

    settings: SignatureSettings  # resolved: with `data` and `external` they give the same study
    provenance: Provenance
    data: pd.DataFrame  # the tables as they were given
    external: Mapping[str, pd.DataFrame]
    model: SignatureModel
    scores: Mapping[str, Mapping[str, Scores]]  # by model ("signature", ...), then cohort
    rows: Mapping[str, pd.Index]  # by cohort, the labels of the rows that were scored
    tuning_folds: Ints  # runs x training rows
    n_fits: int  # behind the internal estimate
    n_empty_fits: int  # of those, the fits that chose no feature
    n_refits: int  # the resamples or runs behind the coefficients' intervals

    # cohort, metric, value, lower, upper, method, out_of_sample, protocol
    performance: pd.DataFrame
    # feature, role, coefficient, selected, median, lower, upper, selection_frequency, interval
    coefficients: pd.DataFrame
    # cohort, n, n_positive, cutoff, threshold, n_imputed, n_below_limit, scaled_separately
    cohorts: pd.DataFrame
    # as `pyhoma.cohort_table` gives it
    cohort_table: pd.DataFrame
    # run, l1_ratio, lambda_min, lambda_1se, loss, n_selected, used
    tuning: pd.DataFrame
    # l1_ratio, lambda, mean, se, loss; of the first run at each l1_ratio
    cv_curve: pd.DataFrame
    # cohort, model, specificity, sensitivity, lower, upper
    roc: pd.DataFrame | None
    # cohort, predicted, observed, n, lower, upper
    calibration: pd.DataFrame | None
    # cohort, model, threshold, net_benefit, treat_all
    decision_curve: pd.DataFrame | None
    # cohort, other_model, metric, value, other_value, difference, lower, upper, p_value, method
    comparisons: pd.DataFrame | None
    # cohort, model, metric, value, lower, upper, method; of the models compared with
    other_models: pd.DataFrame | None
    # cohort, analysis, n, auc, lower, upper, baseline_auc, baseline_lower, baseline_upper,
    # p_value, method, out_of_sample
    change: pd.DataFrame | None
    # cohort, analysis, model ("signature" or "baseline only"), then as in `roc`
    change_roc: pd.DataFrame | None
    # metric, observed, p_value, n_permutations
    permutation: pd.DataFrame | None
    # permutation, value
    permutation_null: pd.DataFrame | None
    # cohort, feature, median_shift_sd, in_signature; the columns on a plainly different scale
    scale: pd.DataFrame | None

    @property
    def protocol(self) -> Protocol:
        """The protocol that every figure follows."""
        return self.settings.protocol

    def findings(self) -> list[str]:
        return findings.sentences(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        fields = {name: value for name, value in vars(self).items() if name != "data"}
        tables = {name: value for name, value in fields.items() if isinstance(value, pd.DataFrame)}
        return tables | {"left_out": self.provenance.left_out_table()}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        """Every score with its outer fold, and the folds that tuned the model itself."""
        scores = [
            _score_rows(some, self.rows[cohort]).assign(cohort=cohort, model=model)
            for model, by_cohort in self.scores.items()
            for cohort, some in by_cohort.items()
        ]
        order = ["cohort", "model", "repeat", "row", "fold", "observed", "score"]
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
        }
    )
