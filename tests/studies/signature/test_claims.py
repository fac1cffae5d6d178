"""A signature study says no more than its data show."""

import numpy as np
import pandas as pd

from pyhoma.report import plots
from tests.studies.signature.studies import people, quick


def noise(seed, n=80):
    table = people(n, seed)
    return table.assign(y=np.random.default_rng(seed + 100).permutation(table["y"]))


def legend(ax):
    return " ".join(text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts())


def test_features_chosen_from_noise_are_not_named(r):
    studies = (quick(noise(seed)) for seed in range(20))
    study = next(study for study in studies if study.model.signature)
    assert "no evidence that the features predict" in study.findings()[0]
    assert not any(name in " ".join(study.findings()) for name in study.model.signature)
    assert "no finding" in plots.plot_coefficients(study).texts[0].get_text().replace("\n", " ")


def test_only_features_that_resampling_supports_are_named(r):
    study = quick(people(150), n_bootstrap=40, lambda_rule="1se")
    frequency = study.coefficients.set_index("feature")["selection_frequency"]
    named = {name for name in frequency.index if name in " ".join(study.findings())}
    assert {"x0", "x1"} <= named == set(frequency.index[frequency >= 0.8])


def test_a_significant_permutation_test_is_never_called_chance(r):
    study = quick(people(45), n_permutations=19)
    assert study.permutation["p_value"][0] == 0.05
    assert "chance" not in " ".join(study.findings()) and "no evidence" not in study.summary()


def test_the_auc_of_an_empty_signature_is_named_as_the_covariates(r):
    table = noise(0, 150).assign(age=lambda t: t["age"] + 25 * np.log(t["y"]))
    study = quick(table, covariates="age", lambda_rule="1se")
    assert not study.model.signature
    whose = "covariates (no feature)" if study.n_empty_fits == study.n_fits else "folds' own models"
    assert f"the AUC of the {whose} is 0." in study.summary()
    assert study.model_name("external") == "covariates (no feature)"
    for ax in (plots.plot_roc(study, cohort="internal"), plots.plot_roc(study)):
        assert "ignature" not in legend(ax) and f"{whose[1:]}: AUC" in legend(ax)


def test_features_that_add_nothing_to_strong_covariates_are_no_finding(r):
    table = people(150).assign(age=lambda t: 50 + 20 * np.log(t["y"]) + t["age"] / 2)
    assert "no evidence that" in quick(table, covariates="age", features="x2:x5").answer()[0]


def test_a_follow_up_with_no_true_change_is_not_called_change(r):
    rng = np.random.default_rng(0)
    level = rng.normal(size=800)
    table = pd.DataFrame(level[:, None] + 0.5 * rng.normal(size=(800, 6))).add_prefix("x")
    table[["y", "later"]] = level[:, None] + 0.6 * rng.normal(size=(800, 2))
    summary = quick(table, followup="later", outer_folds=10).summary()
    assert "the score predicts y at follow-up given its baseline value" in summary
    assert "no evidence of a true change" in summary and "regression to the mean" in summary
