import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pyhoma
from benchmarks.association_simulations import cohort
from pyhoma import DataError
from pyhoma.settings import as_dict
from pyhoma.studies import participants
from tests.studies.associations.studies import COVARIATES, FEATURES, assert_same, ratios, run


@pytest.fixture
def table():
    return cohort(0, 150, 8, effect=0.8)


def omissions(study):
    return {omission.reason: omission.names for omission in study.provenance.left_out}


@pytest.mark.parametrize(
    ("covariates", "stages"),
    [
        (COVARIATES, ["age", "age + first", "age + second", "age + first + second"]),
        (["age", "u"], ["age + u"]),
        ({"block": ["u"]}, ["unadjusted", "block"]),
        (["b0:b4", "age"], ["age", "b0:b4 + age"]),
        (None, ["unadjusted"]),
    ],
)
def test_default_stages(table, covariates, stages):
    assert run(table, covariates=covariates).tables()["summary"]["stage"].tolist() == stages


def test_resolved_settings_give_the_same_study(table):
    study = run(table, features="*", exclude=["u", "v", "group"], n_permutations=19, n_bootstrap=20)
    assert study.settings.features == tuple(FEATURES)
    assert_same(study, pyhoma.net_associations(table, **as_dict(study.settings)))


@pytest.mark.parametrize(
    "options", [{"scale": False}, {"scale": True, "calibration_fraction": 0.8, "threshold": 0.3}]
)
def test_the_estimators_give_the_studys_numbers(table, options):
    study = run(table, covariates=["age", "u"], **options).final.model
    projection = pyhoma.CovariateProjection(["age", "u"]).set_output(transform="pandas")
    net = projection.fit_transform((table - table.mean()) / table.std())
    model = pyhoma.TargetProjectionCV(n_splits=40, bands=True, **options)
    model.fit(net[FEATURES], net["y"])
    np.testing.assert_allclose(model.cv_errors_, study.fit.validation.errors)
    np.testing.assert_allclose(model.split_values_["vip"], study.fit.per_split.vip)
    squared = np.square(model.cv_errors_).sum(axis=0)  # Every split validates on as many rows.
    assert study.q2 == pytest.approx(1 - squared[model.n_components_] / squared[0])
    variances = model.explained_variance_, model.residual_variance_
    np.testing.assert_allclose(sum(variances), 1 if options["scale"] else net[FEATURES].var())
    np.testing.assert_allclose(np.divide(*variances), abs(study.features["selectivity_ratio"]))


def test_categories_as_text_or_codes_equal_their_dummies(table):
    codes = np.arange(len(table)) % 70
    dummies = pd.get_dummies(codes, prefix="d", dtype=float)
    table = table.join(dummies).assign(code=codes, text=[f"school {code}" for code in codes])
    expected = run(table, covariates={"s": "d_*"}, block_adjustment="span", n_components=2)
    for options in ({"covariates": "text"}, {"covariates": "code", "categorical": "code"}):
        study = run(table, n_components=2, **options)
        np.testing.assert_allclose(ratios(study), ratios(expected))
        assert "was taken as 70 categories" in study.summary()


def test_filter_and_log_with_offset(table):
    study = run(table, where="age > -1", log=["x*", "y"], log_offset=20)
    by_hand = table[table["age"] > -1].copy()
    by_hand[[*FEATURES, "y"]] = np.log(by_hand[[*FEATURES, "y"]] + 20)
    np.testing.assert_allclose(ratios(study), ratios(run(by_hand)))


def test_rows_with_gaps_are_counted_or_imputed(table):
    table.loc[[0, 1], "y"] = table.loc[[1, 2, 3], "x2"] = table.loc[4, "age"] = np.nan
    assert list(omissions(run(table)).values()) == [("0", "1"), ("4",)]
    study = run(table, impute=False)
    assert list(omissions(study).values()) == [("0", "1"), ("2", "3", "4")]
    assert "Excluded 3 participants: a value is missing, most often x2" in study.summary()
    np.testing.assert_allclose(ratios(study), ratios(run(table.dropna())))
    imputed = run(table, impute=True)
    assert len(imputed.variables.rows) == 148
    assert "Missing values (3, in 3 participants) were imputed" in imputed.summary()


def test_values_below_a_limit_are_low(table):
    low = table["x0"].nsmallest(6).index
    table["x0"] = table["x0"].astype(object).mask(table.index.isin(low), "<LOD")
    x0 = run(table).variables.frame(slice(None), slice(1, 2))["x0"]
    assert x0[low].max() < x0.drop(low).min()


def test_constant_and_empty_features_are_left_out_and_named(table):
    study = run(table.assign(one=0.1, none=np.nan), features=["one", *FEATURES, "none"])
    assert omissions(study) == {
        "constant or empty": ("one",),
        "missing in 20% of participants or more": ("none",),
    }
    np.testing.assert_allclose(ratios(study), ratios(run(table)))


def test_what_the_covariates_use_up_is_reported(table):
    table = table.assign(months=12 * table["age"], site="here", x0=table["age"] - table["u"])
    options = {"covariates": ["age", "months", "site", "u"], "n_permutations": 19}
    study = run(table, **options)
    assert study.final.skipped == ("months", "site")
    assert "leave nothing of these features: 'x0'" in study.summary()
    assert study.tables()["features"]["p_familywise"][0] == 1
    without = run(table, covariates=["age", "u"], features=FEATURES[1:])
    np.testing.assert_allclose(ratios(study)[1:], ratios(without))
    study = run(table.assign(y=table["age"] + table["u"]), n_bootstrap=20, **options)
    assert "nothing is left of y" in study.findings()[1]
    assert study.tables()["summary"]["n_components"].tolist() == [0]
    summary = run(table.assign(y=table["age"]), n_permutations=19).summary()
    assert "agrees" not in summary and "wide block" not in summary


def test_a_feature_that_is_the_outcome_again_is_said_first(table):
    assert run(table.assign(x1=6 * table["y"])).findings()[0].startswith("Caution: 'x1'")


def test_a_block_that_predicts_nothing_has_no_score(table):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(150, 6))).add_prefix("n")
    study = run(table.join(noise), covariates={"noise": "n?"}, n_bootstrap=20)
    assert "The block 'noise' has zero components" in study.summary()
    assert study.tables()["summary"]["outcome_variance_left"].tolist() == [1, 1]
    assert "with no adjustment" in study.findings()[0]
    assert study.whole_block.agrees


def test_a_block_as_wide_as_the_table_cannot_be_checked_or_permuted():
    options = {"features": "a?", "covariates": {"wide": "x*"}, "n_permutations": 19}
    study = run(cohort(0, 30, 50), **options)
    assert study.whole_block.agrees is None
    assert "no permutation test of 'wide'" in study.summary()
    assert study.tables()["summary"]["p_value"].isna().tolist() == [False, True]


def test_counts_can_be_fixed_per_stage_and_block(table):
    found = run(table, n_components=np.array([3, 0, 1, 5]), block_components={"second": 4}).tables()
    assert found["summary"]["n_components"].tolist() == [3, 0, 1, 5]
    assert found["checks"]["n_components"].tolist() == [5, 5, 5]
    assert found["blocks"]["n_components"][1] == 4


def test_a_count_that_the_data_do_not_hold_or_that_one_split_chose_is_said(table):
    assert "fixed at 20, but the data hold 8" in run(table, n_components=20).summary()
    assert "another seed may choose any" in run(table, n_splits=1).summary()


def test_a_count_at_its_ceiling_is_said(table):
    assert "hit its ceiling of 1" in run(table, max_components=1).summary()


def test_all_principal_components_equal_the_span_of_a_dependent_block(table):
    table["a3"] = table["a0"] - table["a1"]
    counts = {"first": 4, "second": 5}
    span = run(table, block_adjustment="span")
    components = run(table, block_adjustment="components", block_components=counts)
    assert span.blocks["first"].n_components == components.blocks["first"].n_components == 3
    np.testing.assert_allclose(ratios(components), ratios(span))
    np.testing.assert_allclose(
        run(table).whole_block.stage.model.features["selectivity_ratio"], ratios(span)
    )
    assert run(table, block_adjustment="components").blocks["second"].block_variance_explained > 0.9


def test_noise_has_zero_components_and_a_forced_model_is_no_finding():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 27))).add_prefix("x")
    options = {"outcome": "x0", "features": "x*", "covariates": None}
    study = run(noise, **options)
    assert "zero components" in study.findings()[0]
    assert len(study.tables()["components"]) == 9
    forced = run(noise, n_components=1, **options)
    assert "no finding" in forced.findings()[0]
    assert "largest selectivity" not in forced.summary()
    assert not forced.tables()["features"]["predictive"].any()


def test_a_real_association_is_found_with_intervals(table):
    study = run(table, n_permutations=99, n_bootstrap=40, groups="group")
    assert study.final.permutation.p_value == 0.01
    assert "After age, " in study.summary() and len(study.tables()["changes"]) == 5
    features = study.tables()["features"]
    assert features["selectivity_ratio"].between(*features.filter(like="bootstrap").T.values).all()
    assert (features["p_familywise"] >= features["p_value"]).all()


def test_exploration_is_partial_as_the_final_stage_and_bounded(table, monkeypatch):
    study = run(table)
    partial = study.tables()["outcome_correlations"]["partial_pearson"]
    np.testing.assert_allclose(partial, study.final.model.features["net_correlation"])
    assert len(study.participant_tables()["scores"]) == 150
    assert not any("row" in found for found in study.tables().values())
    monkeypatch.setattr(participants, "MOST_CELLS", 1000)
    large = run(cohort(0, 1500, 80), features="x*", covariates=None).exploration
    assert (large.n_rows, large.matrix.shape) == (500, (61, 61))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": {"age": "agee"}}, "covariate 'age'.*Did you mean 'age'"),
        ({"covariates": ["x0"]}, "'x0' is in both features and covariate"),
        ({"covariates": {"one": "a0", "all": "a?"}}, "'a0' is in both"),
        ({"covariates": [["a0", "a1"]]}, "name each"),
        ({"covariates": {"block": []}}, "has no column"),
        ({"covariates": "stray"}, "'stray', row with index 2: 'high'"),
        ({"covariates": "id"}, "Is it an ID"),
        ({"covariates": "empty"}, "'empty' has no value"),
        ({"outcome": "one"}, "'one' does not vary"),
        ({"features": "one"}, "No feature is left"),
        ({"categorical": "u"}, "'u' must be among the covariates"),
        ({"adjustments": [["sex"]]}, "'sex' is not a covariate"),
        ({"adjustments": [["age"], ["age"]]}, "given twice"),
        ({"n_components": [1, 2]}, "one for each stage"),
        ({"block_components": {"age": 1}}, "not a block"),
        ({"where": "group < 5"}, "at least 6 rows"),
        ({"n_bootstrap": 3}, "20 or more"),
        ({"covariates": {"age", "u"}}, "order matters"),
        ({"covariates": {"residual": "age"}}, "use the name 'residual'"),
        ({"covariates": {"a block": "age", "a": "a?"}}, "use the name 'a block'"),
        ({"features": "first score"}, "'first score' would name both"),
        ({"covariates": "born"}, "'born' holds dates or durations"),
        ({"groups": [1, 2]}, "a label for each of 150 rows"),
        ({"groups": np.arange(150) % 5, "n_permutations": 99}, "at least 6 groups"),
    ],
)
def test_bad_input_is_named(table, options, message):
    ids = [f"P{number}" for number in range(150)]
    table = table.assign(stray=["10.5", "9.1", "high"] * 50, id=ids, one=1, empty=np.nan)
    table["born"], table["first score"] = pd.date_range("2000", periods=15).repeat(10), table["v"]
    with pytest.raises(DataError, match=message):
        run(table, **options)


def test_the_study_loads_neither_scikit_learn_nor_scipy_stats():
    code = (
        "import sys, pyhoma.studies.associations.run, pyhoma.studies.associations.exploration;"
        "print({'sklearn', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def visits():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 9)).repeat(3, axis=0) + 0.1 * rng.normal(size=(120, 9))
    return pd.DataFrame(values, columns=["y", *FEATURES]).assign(subject_id=np.arange(120) // 3)


def test_the_loss_of_many_rows_is_said_first():
    table = visits()
    table.loc[:59, "x3"] = np.nan
    study = run(table, covariates={}, impute=False, max_missing=1)
    assert study.findings()[0].startswith("Caution: 60 of 120 participants")


def test_text_of_digits_is_a_category():
    site = np.arange(120) % 3
    digits, words = (
        run(visits().assign(site=np.array(labels)[site]), covariates="site")
        for labels in (["01", "02", "03"], ["a", "b", "c"])
    )
    assert digits.settings.categorical == ("site",)
    assert ratios(digits).equals(ratios(words))
