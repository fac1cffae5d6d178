"""What a signature study computed, before it is put in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.families import FAMILIES, Family
from pyhoma.measures.assessment import CHANCE
from pyhoma.measures.scores import Scores
from pyhoma.prepare.prepared import INTERNAL, TEST
from pyhoma.results import SIGNIFICANCE
from pyhoma.scoring.model import SignatureModel
from pyhoma.studies.signature.protocols import PROTOCOLS
from pyhoma.studies.signature.protocols.protocol import COVARIATES_ONLY, Protocol
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.studies.study import Study


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedSignature(Study):
    """The model, its scores and the tables, each under a list of its columns."""

    kind: ClassVar[str] = "signature"

    settings: SignatureSettings
    model: SignatureModel
    scores: Mapping[str, Mapping[str, Scores]]  # by model ("signature", ...), then cohort
    tuning_folds: Ints  # runs x training rows
    n_fits: int  # behind the internal estimate
    n_empty_fits: int  # of those, the fits that chose no feature
    n_refits: int  # the resamples or runs behind the coefficients' intervals

    # cohort, metric, value, lower, upper, method, out_of_sample, protocol
    performance: pd.DataFrame
    # feature, role, coefficient, selected, median, lower, upper, selection_frequency, interval
    coefficients: pd.DataFrame
    # cohort, n, n_positive, cutoff, threshold, n_imputed, n_below_limit, scaled_separately;
    # for a time to an event, also n_events and horizon
    cohorts: pd.DataFrame
    # run, l1_ratio, lambda_min, lambda_1se, loss, n_selected, used
    tuning: pd.DataFrame
    # l1_ratio, lambda, mean, se, loss; of the first run at each l1_ratio
    cv_curve: pd.DataFrame
    # cohort, model, specificity, sensitivity, lower, upper
    roc: pd.DataFrame | None = None
    # cohort, predicted, observed, n, lower, upper
    calibration: pd.DataFrame | None = None
    # cohort, model, threshold, net_benefit, treat_all
    decision_curve: pd.DataFrame | None = None
    # cohort, quartile, time, incidence, lower, upper, at_risk
    incidence: pd.DataFrame | None = None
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
    def protocol(self) -> str:
        """The name of the protocol that every figure follows."""
        return self.settings.protocol

    @property
    def procedure(self) -> type[Protocol]:
        """That protocol, for its wording."""
        return PROTOCOLS[self.protocol]

    @property
    def family(self) -> Family:
        """The kind of outcome."""
        return FAMILIES[self.settings.family]

    @property
    def n_features(self) -> int:
        """How many features passed the filter, for the model to choose from."""
        return int((self.coefficients["role"] == "feature").sum())

    def title_of(self, cohort: str) -> list[str]:
        """What a figure calls a cohort."""
        if cohort == INTERNAL:
            return [self.procedure.wording.validation.capitalize()]
        return ["Test set" if self.prepared.held_out and cohort == TEST else cohort]

    @property
    def metric(self) -> str:
        """The main measure of performance."""
        return self.procedure.wording.metrics.get(self.family.metric, self.family.metric)

    def model_name(self, cohort: str) -> str:
        """Whose performance a cohort's figures are."""
        if cohort == INTERNAL and not self.model.signature and self.n_empty_fits < self.n_fits:
            return "folds' own models"  # Some have features, so they differ from the final one.
        if not self.settings.covariates:
            return "signature" if self.model.signature else "empty signature"
        return "signature and covariates" if self.model.signature else "covariates (no feature)"

    def evidence(self) -> dict[str, bool]:
        """By cohort, whether the features predict better than chance, or add to the covariates."""
        if self.settings.covariates and self.comparisons is not None:
            rows = self.comparisons[self.comparisons["other_model"] == COVARIATES_ONLY]
            found = rows.drop_duplicates("cohort").set_index("cohort")["lower"] > 0
        else:
            rows = self.performance[self.performance["metric"] == self.metric]
            found = rows.set_index("cohort")["lower"] > CHANCE[self.metric]
        if self.permutation is not None:  # which is exact, as the interval is not
            found[INTERNAL] = self.permutation["p_value"].iloc[0] <= SIGNIFICANCE
        return {cohort: bool(shown) for cohort, shown in found.items()}

    @property
    def predictive(self) -> bool:
        """Whether the signature has features, and some cohort gives evidence for them."""
        return bool(self.model.signature) and any(self.evidence().values())

    @property
    def rows(self) -> dict[str, pd.Index]:
        """By cohort, the labels of the rows that were scored."""
        external = {name: cohort.rows for name, cohort in self.prepared.external.items()}
        return {INTERNAL: self.prepared.train.rows, **external}
