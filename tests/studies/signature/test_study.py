import threading

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

import pyhoma
from pyhoma.settings import as_dict
from tests.studies.signature.studies import figure, internal_scores, people, quick, with_gaps

pytestmark = pytest.mark.usefixtures("r")


@pytest.fixture(scope="module")
def full(r):
    cohorts = pyhoma.simulate_cohorts(n_train=120, n_external=60)
    later = ["HOMA_IR_followup", "Weight_followup"]
    return quick(
        cohorts.train,
        outcome="HOMA_IR",
        features=["Valine:Isoleucine", "Glycine", "Palmitoylcarnitine", "TG *", "*_followup"],
        log=["Alanine:TG 54:6", "HOMA_IR"],
        external={"near": cohorts.external[:40], "far": cohorts.external[40:].drop(columns=later)},
        covariates=["Age", "Sex"],
        groups="Family",
        without="Valine",
        followup=later[0],
        weight="Weight",
        followup_weight=later[1],
        describe="BMI",
        n_bootstrap=5,
        n_permutations=3,
    )


def test_a_full_study_has_every_table(full):
    tables = full.tables()
    assert list(tables["performance"])[:5] == ["cohort", "metric", "value", "lower", "upper"]
    assert set(tables["performance"]["protocol"]) == {"nested"}
    assert set(tables["comparisons"]["other_model"]) == {"covariates only", "without Valine"}
    assert set(tables["roc"]["cohort"]) == {"internal", "near", "far"}
    assert list(tables["change"]["analysis"]) == ["raw", "weight", "weight and baseline"] * 2
    assert {"BMI", "Age", "Sex: male", "HOMA_IR"} <= set(tables["cohort_table"]["variable"])
    assert tables["permutation"]["p_value"].item() == 1 / 4
    assert full.summary().startswith("In 120 observations")
    rows = tables["performance"]
    assert ((rows["lower"] <= rows["value"]) & (rows["value"] <= rows["upper"])).all()


def test_what_is_left_out_is_named(full):
    reasons = {o.names: o.reason for o in full.provenance.left_out if o.what == "columns"}
    assert "source of the outcome" in reasons["HOMA_IR_followup", "Weight_followup"]
    assert "missing in 20%" in reasons["TG 54:6",]
    (far,) = (o for o in full.provenance.left_out if o.cohort == "far")
    assert "HOMA_IR_followup" in far.reason


def test_covariates_are_never_dropped_by_the_penalty(full):
    covariates = full.coefficients.query("role == 'covariate'")
    assert list(covariates["feature"]) == ["Age", "Sex=male"]
    assert (covariates["selection_frequency"] == 1).all()


def test_no_group_is_parted(full):
    scores = full.participant_tables()["scores"].query("cohort == 'internal'")
    family = full.data["Family"]
    assert (scores.groupby(scores["row"].map(family))["fold"].nunique() == 1).all()
    assert (full.participant_tables()["tuning_folds"].groupby(family)["run_1"].nunique() == 1).all()


def test_the_resolved_settings_give_the_same_study_on_one_worker(full):
    settings = as_dict(full.settings) | {"n_jobs": 1}
    again = pyhoma.metabolite_signature(full.data, external=full.external, **settings)
    for name, table in full.tables().items():
        if name != "left_out":
            pd.testing.assert_frame_equal(again.tables()[name], table, check_exact=True)


def test_studies_on_threads_and_processes_give_the_serial_result():
    table, found = with_gaps(people()), []
    threads = [threading.Thread(target=lambda: found.append(quick(table))) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with parallel_config("loky"):
        found.append(quick(table, n_jobs=2))
    expected = internal_scores(quick(table, n_jobs=1))
    assert [np.array_equal(internal_scores(study), expected) for study in found] == [True] * 3


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
@pytest.mark.parametrize("seed", [1, 2])
def test_units_and_column_order_do_not_matter(family, seed):
    rng, table = np.random.default_rng(seed), people(seed=seed)
    table.iloc[::9, :3] = table.iloc[::9, :3].mask(rng.random((7, 3)) < 0.5)
    names, expected = list(table)[:6], internal_scores(quick(table, family=family))
    rescaled = table.assign(**(table[names] * 10.0 ** rng.integers(-6, 7, 6)))
    assert internal_scores(quick(rescaled, family=family)) == pytest.approx(expected)
    shuffled = table[rng.permutation(list(table))]
    assert np.array_equal(internal_scores(quick(shuffled, family=family)), expected)


def test_a_fold_learns_nothing_from_its_held_out_rows():
    table = with_gaps(people()).assign(fold=np.arange(60) % 3)
    own = {"folds": "fold", "outer_folds": None, "n_repeats": None, "cutoff": 1.0}
    changed, others = table.copy(), np.arange(60) % 6 == 0
    changed.loc[others, "x0"] *= 100
    changed.loc[others, "x1"] = 0.01
    changed.loc[others, ["x3", "x2"]] = np.nan
    same = (table["fold"] == 0) & ~others
    before, after = (internal_scores(quick(t, **own))[0] for t in (table, changed))
    assert np.array_equal(before[same], after[same])
    assert not np.allclose(before[table["fold"] == 1], after[table["fold"] == 1])


def noise(seed):
    values = np.random.default_rng(seed).normal(size=(30, 11))
    return pd.DataFrame(values[:, 1:]).add_prefix("x").assign(y=values[:, 0])


def test_noise_scores_about_chance():
    aucs = pd.DataFrame(figure(quick(noise(seed), outer_folds=10)) for seed in range(8))
    assert 0.4 < aucs["value"].mean() < 0.6
    assert ((aucs["lower"] <= 0.5) & (aucs["upper"] >= 0.5)).sum() >= 7


def test_published_leave_one_out_on_noise_is_not_above_chance():
    study = quick(noise(1), "published")
    assert figure(study)["value"] < 0.5
    assert study.n_empty_fits > 0
    assert f"{study.n_empty_fits} of the 30 internal fits chose no feature" in study.summary()


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_an_empty_signature_is_a_result(family):
    study = quick(noise(1), family=family, lambda_rule="1se", external=noise(2), n_bootstrap=2)
    assert study.model.signature == {}
    assert "is empty" in study.findings()[0]
    assert np.ptp(study.model.predict(noise(2))) == 0


def test_the_external_cohort_is_split_as_the_protocol_says():
    train, other = people(24), people(40, seed=1).eval("y = y * 1.2")
    nested, published = (quick(train, name, external=other) for name in ("nested", "published"))
    assert list(nested.cohorts["cutoff"]) == [train["y"].median()] * 2
    assert list(published.cohorts["cutoff"]) == [train["y"].median(), other["y"].median()]


def test_labels_give_the_same_model_as_the_cut_off():
    table = people()
    high = table["y"] > table["y"].median()
    expected = internal_scores(quick(table))
    words = table.assign(y=np.where(high, "high", "low"))
    spelt = [(np.where(high, "TRUE", "FALSE"), None), (high, 1), (high + 1, 2.0), (high + 1, 2)]
    for coded, positive in ((words["y"], "high"), (high, None), (high * 1.0, None), *spelt):
        study = quick(table.assign(y=coded), positive=positive)
        assert np.array_equal(internal_scores(study), expected)
    assert "(high against low)" in quick(words, positive="high").findings()[0]


def test_a_cohort_in_other_units_is_refused_and_can_be_scaled():
    train, other = people(), people(seed=1)
    micro = other.assign(x0=other["x0"] / 1000)
    assert quick(train, external=other).scale is None
    with pytest.raises(pyhoma.DataError, match=r"'x0' are on another scale.*scale_separately"):
        quick(train, external=micro)
    scaled = [quick(train, external=t, scale_separately="external") for t in (other, micro)]
    assert figure(scaled[1], "external")["value"] == figure(scaled[0], "external")["value"]
    assert "different scale in 1 of the model's variables (x0)" in scaled[1].findings()[0]


def test_shared_features_leaves_out_what_a_cohort_lacks():
    other = people(seed=1).drop(columns="x0").rename(columns={"x1": "X1 "})
    study = quick(people(), external=other, shared_features=True)
    assert list(study.coefficients["feature"]) == ["x1", "x2", "x3", "x4", "x5"]
    assert "(x0) from the external cohort: not measured" in study.summary()
    assert "'X1 '" in study.provenance.notes[0]


def test_rows_and_features_that_cannot_be_used_are_counted():
    table = people().assign(x5=1.0)
    table.loc[0, "y"] = table.loc[1, "age"] = np.nan
    table.loc[2, "x0":"x5"] = np.nan
    study = quick(table, covariates="age", where="who != 0-3")
    names = [o.names for o in study.provenance.left_out]
    assert sorted(names) == [("0",), ("1",), ("2",), ("3",), ("x5",)]
    assert list(study.rows["internal"]) == list(range(4, 60))


def test_a_repeated_person_becomes_a_group():
    study = quick(people().assign(who=np.arange(60) // 2), person="who")
    folds = study.scores["signature"]["internal"].folds[0]
    assert study.settings.groups == "who"
    assert np.array_equal(folds[::2], folds[1::2])


def test_glucose_and_insulin_are_features_only_by_name():
    table = pyhoma.simulate_cohorts(n_train=60).train
    table = table.assign(G2=table["Glucose"][::-1].to_numpy(), I2=table["Insulin"] * 0.9)
    homa = {"glucose": "Glucose", "insulin": "Insulin", "outcome": "HOMA_IR"}
    homa |= {"glucose_unit": "mg/dL", "insulin_unit": "uU/mL"}
    later = {"followup_glucose": "G2", "followup_insulin": "I2"}
    study = quick(table, features=["Glucose:Insulin", "HOMA_?R", "?2", "Valine"], **homa, **later)
    assert study.model.design.features == ("Valine",)
    assert list(study.change["analysis"]) == ["raw", "baseline"]
    assert "Glucose" in quick(table, features=["Glucose", "Valine"], **homa).model.design.features


def test_a_feature_often_missing_elsewhere_is_imputed_and_named():
    other = people(seed=1)
    other.loc[:19, "x0"] = np.nan
    study = quick(people(), external=other)
    assert list(study.cohorts["n_imputed"]) == [0, 20]
    assert "'x0' (in the signature) is often missing" in study.provenance.notes[0]


def test_a_rare_class_gives_counted_notes_and_no_warning():
    table = people(40)
    study = quick(table, cutoff=table["y"].nlargest(6).min(), outer_folds=None, n_bootstrap=20)
    notes = " ".join(study.provenance.notes)
    assert study.settings.outer_folds == 5
    assert f"Skipped {20 - study.n_refits} resamples" in notes
    assert notes.count("R warned") == 1


def test_a_fold_of_one_class_is_counted():
    table = people()
    site = np.where(table["y"].rank() <= 5, "low", np.arange(60) % 3)
    study = quick(table.assign(site=site), folds="site", outer_folds=None, n_repeats=None)
    assert "leaves out 1 outer fold in which" in study.provenance.notes[0]
    assert figure(study)["value"] > 0.7
