"""The scan as a user calls it. R's numbers are in test_verify.py and validation/."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pyhoma import DataError, metabolite_scan
from pyhoma.reading.annotations import annotate
from tests.studies.scan.cohorts import BASE, COX, FEATURES, followed

COLUMNS = ["stage", "feature", "n", "estimate", "se", "lower", "upper", "p_value", "q_value"]


def scan(table=None, **keywords):
    return metabolite_scan(followed() if table is None else table, **BASE | keywords)


def test_an_estimate_is_per_sd_among_those_who_have_the_feature():
    table = followed()
    table.loc[::7, "m1"] = np.nan
    found = scan(table).tables()["estimates"]
    assert list(found)[: len(COLUMNS)] == COLUMNS
    own = table.dropna(subset="m1")
    line = stats.linregress(own["m1"] / own["m1"].std(), own["HOMA"])
    row = found.set_index("feature").loc["m1"]
    assert list(found["n"]) == [120, len(own), 120, 120, 120, 120]
    assert [row.estimate, row.se, row.p_value] == pytest.approx(
        [line.slope, line.stderr, line.pvalue]
    )


def test_a_block_enters_whole_and_each_stage_has_its_own_q():
    staged = scan(covariates={"Age": "Age", "adiposity": ["BMI", "Waist"]})
    assert staged.stages == ["Age", "Age + adiposity"]
    final = staged.part(staged.estimates, "HOMA")
    flat = scan(covariates=["Age", "BMI", "Waist"]).estimates
    np.testing.assert_allclose(final[COLUMNS[2:]], flat[COLUMNS[2:]])


@pytest.mark.parametrize(
    ("together", "apart"),
    [
        ({"outcome": ["HOMA", "Later"]}, [{"outcome": "HOMA"}, {"outcome": "Later"}]),
        (
            COX | {"outcome": ["Event", "Smoker"], "time": ["Years", "Weight"]},
            [COX, COX | {"outcome": "Smoker", "time": "Weight"}],
        ),
    ],
)
def test_several_outcomes_are_each_scanned_in_their_own_participants(together, apart):
    table = followed()
    table.loc[:9, ["Later", "Weight"]] = np.nan
    study = scan(table, **together)
    each = pd.concat([scan(table, **one).estimates for one in apart], ignore_index=True)
    pd.testing.assert_frame_equal(study.estimates, each)
    assert [len(o.names) for o in study.provenance.left_out] == [10]
    assert [sum(n for _, n in f.exclusions) for f in study.flows().values()] == [0, 10]
    again = metabolite_scan(table, **study.provenance.settings)
    pd.testing.assert_frame_equal(again.estimates, each)


def test_no_outcome_is_another_s_feature():
    study = scan(outcome=["m4", "m5"])
    assert list(study.estimates["feature"].unique()) == FEATURES[:4]


def test_subgroups_share_a_scale_and_a_true_interaction_is_found():
    table = followed(400)
    male = table["Sex"] == "male"
    table["Weight"] += 20 * table["m4"] * male
    table.loc[0, "Sex"] = None
    study = scan(table, outcome="Weight", by="Sex")
    row = study.subgroups.set_index(["subgroup", "feature"]).loc["male", "m4"]
    men = table[table["Sex"] == "male"]
    slope = stats.linregress(men["m4"], men["Weight"]).slope
    assert row.estimate == pytest.approx(slope * table["m4"].std())
    assert list(study.interactions.query("q_value < 0.05")["feature"]) == ["m4"]
    assert set(study.estimates["n"]) == {400}
    assert "differs by Sex for 1 feature" in study.summary()
    assert "miss Sex (1) are in no subgroup" in study.summary()


def test_a_covariate_s_interaction_is_not_lent_to_the_features():
    table = followed(400)
    table["Weight"] += 5 * (table["BMI"] - 25) * (table["Sex"] == "male")
    study = scan(table, outcome="Weight", covariates=["BMI", "Sex"], by="Sex")
    assert study.interactions["q_value"].min() > 0.05


def test_a_feature_that_separates_is_named_and_gets_no_p():
    table = followed()
    table["m5"] = np.where(table["Event"] == 1, 0, np.arange(120) % 4 == 0) * table["m5"]
    study = scan(table, outcome="Event", family="binomial")
    row = study.estimates.iloc[-1]
    assert row[COLUMNS[3:]].isna().all()
    assert row.problem == "separation"
    assert "No estimate for m5: separation." in study.findings()
    assert study.headline()["odds_ratio"].max() == np.exp(study.estimates["estimate"].max())


def test_noise_names_no_feature():
    first = scan(outcome="Weight").findings()[0]
    assert "no evidence" in first
    assert not any(name in first for name in FEATURES)


def test_classes_are_counted():
    table = followed()
    annotate(table, pd.DataFrame({"class": ["Acids", "Acids", "Lipids"]}, ["m0", "m2", "m3"]))
    classes = scan(table).tables()["classes"].set_index("class")
    assert classes["n_features"].to_dict() == {"Acids": 2, "No class": 3, "Lipids": 1}
    assert (classes.loc["Acids", "n_higher"], classes.loc["Lipids", "n_lower"]) == (2, 1)


def test_normal_scores_depend_on_ranks_alone():
    table = followed()
    bent = table.assign(m0=table["m0"] ** 3, HOMA=np.sqrt(table["HOMA"]))
    one, other = (scan(t, inverse_normal=["m*", "HOMA"]).estimates for t in (table, bent))
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("family", [{}, {"outcome": "Event", "family": "binomial"}, COX])
@pytest.mark.parametrize("n_groups", [8, 120])
def test_groups_keep_the_level_of_the_test(family, n_groups):
    rng, size = np.random.default_rng(n_groups), 240 // n_groups

    def clustered(*shape):
        return rng.normal(size=(n_groups, *shape)).repeat(size, 0) + rng.normal(size=(240, *shape))

    y = clustered()
    table = pd.DataFrame(clustered(400)).add_prefix("x")
    table = table.assign(HOMA=y, Event=y > 0, Years=np.exp(-y), Site=np.arange(240) // size)
    p_values = scan(table, **family, features="x*", groups="Site").estimates["p_value"]
    assert 0.015 < (p_values < 0.05).mean() < 0.085


def test_the_cohort_table_is_split_by_a_binary_outcome():
    table = followed()
    split = scan(table, **COX, covariates=["Age", "Sex"]).tables()["cohort_table"]
    assert list(split)[2:] == ["all", "Event: 0", "Event: 1", "p_value", "method"]
    ages = [table.loc[table["Event"] == code, "Age"] for code in (0, 1)]
    row = split.set_index("variable").loc["Age"]
    assert row["Event: 1"].startswith(f"{ages[1].mean():.2f}")
    assert row["p_value"] == pytest.approx(stats.ttest_ind(*ages, equal_var=False).pvalue)
    assert split["p_value"].count() == 2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"time": "Years"}, "only with family='cox'"),
        ({"family": "cox", "outcome": "Event"}, "needs time"),
        (COX | {"time": ["Years", "Weight"]}, "one for each"),
        ({"outcome": ["HOMA", "HOMA"]}, "each once"),
        ({"outcome": ["HOMA", "m0"], "features": ["m0", "m1"]}, "'m0'"),
        ({"by": "BMI"}, "a few categories"),
        ({"by": "Sex", "where": "Sex == male"}, "does not vary"),
        ({"by": "HOMA"}, "'HOMA'"),
    ],
)
def test_bad_choices_are_refused(keywords, message):
    with pytest.raises(DataError, match=message):
        scan(**keywords)


def test_the_answer_counts_participants_and_events():
    table = followed()
    assert f"In 120 participants with {table['Event'].sum()} events" in scan(**COX).answer()[0]


def test_a_linear_scan_of_two_values_says_so_and_labels_get_the_remedy():
    assert "Event has two values, and was modelled by linear" in scan(outcome="Event").summary()
    with pytest.raises(DataError, match="set family='binomial'"):
        scan(outcome="Sex")


def test_a_subgroup_that_is_too_small_is_named():
    table = followed()
    table.loc[:1, "Sex"] = "other"
    summary = scan(table, by="Sex", covariates="Years").summary()
    assert "No estimate where Sex is other for m0" in summary
    assert "No test of interaction for m0" in summary and "Merge or exclude" in summary


def test_a_log_normal_panel_is_logged_whole_though_one_middle_leans_left():
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(150, 12))
    middle = np.abs(logs[:, 0]) < 1.3
    logs[middle, 0] = 1.3 - 2.6 * ((1.3 - logs[middle, 0]) / 2.6) ** 2.2
    logs[:3, 0] = 3, 3.5, 4
    table = pd.DataFrame(np.exp(logs)).add_prefix("m").assign(y=rng.normal(size=150))
    study = metabolite_scan(table, outcome="y", features="m0:m11", n_jobs=1)
    assert len(study.prepared.design.logged) == 12


def test_each_estimate_names_the_scale_of_its_sd():
    found = scan(log=["m0"], inverse_normal=["m1"]).estimates
    assert list(found["transform"][:3]) == ["log", "inverse normal", "none"]
