import numpy as np
import pandas as pd
import pytest

import pyhoma
from pyhoma import DataError
from pyhoma.report import plots
from tests.crosscheck.folders import assert_agrees
from tests.studies.signature.studies import figure, internal_scores, people, quick, with_gaps


def followed(n=120, seed=0):
    """y is the event, which comes sooner where x0 is high and x1 low."""
    table, rng = people(n, seed), np.random.default_rng(seed + 100)
    onset, end = rng.exponential(8 / table["y"] ** 3), rng.uniform(5, 12, n)
    years = np.minimum(onset, end)
    return table.assign(y=(onset < end).astype(int), years=years, left=table["age"] + years)


def cox(table, **keywords):
    return quick(table, **{"family": "cox", "time": "years", **keywords})


@pytest.fixture(scope="module")
def study(r):
    return cox(followed(), covariates="age", external=followed(200, 1), horizon=5)


def test_it_finds_the_risk_and_says_so(study):
    assert figure(study, "external", "c_index")["lower"] > 0.6
    assert figure(study, "external", "hazard_ratio")["lower"] > 1.5
    assert figure(study, "external", "adjusted_hazard_ratio")["lower"] > 1.5
    assert figure(study, "external", "observed_to_expected")["value"] == pytest.approx(1, abs=0.2)
    assert (study.comparisons["difference"] > 0.1).all()
    assert "At the horizon of 5" in study.summary()
    assert len(plots.plot_incidence(study).get_legend().get_texts()) == 4


def test_every_fold_has_its_share_of_events(study):
    scores = study.scores["signature"]["internal"]
    assert np.ptp(np.bincount(scores.folds[0], scores.observed)[1:]) <= 1


def test_the_saved_model_gives_the_studys_risks_and_nobodys_time(study, tmp_path):
    study.model.save(tmp_path / "model.json")
    risks = pyhoma.load_model(tmp_path / "model.json").risk(followed(200, 1))
    assert risks == pytest.approx(study.scores["signature"]["external"].risk[0])
    text = (tmp_path / "model.json").read_text()
    assert not [time for time in followed()["years"] if f"{time:.12f}"[:7] in text]


def test_labels_and_the_unit_of_time_do_not_matter(r):
    table = followed()
    other = table.assign(y=np.where(table["y"], "ill", "well"), years=table["years"] * 365.25)
    ours, theirs = cox(table, horizon=4), cox(other, positive="ill", horizon=4 * 365.25)
    assert internal_scores(ours) == pytest.approx(internal_scores(theirs))
    assert ours.performance["value"].tolist() == pytest.approx(theirs.performance["value"].tolist())


def test_the_default_horizon_is_round_and_recorded(r):
    assert cox(followed()).settings.horizon == 8


def test_r_redoes_it_with_entry_gaps_groups_weights_and_a_test_set(r, tmp_path):
    table = with_gaps(followed(160)).assign(home=np.arange(160) // 2, w=np.arange(160) % 3 + 0.5)
    table.loc[4, "left"], table.loc[9, "w"] = np.nan, 0
    settings = {"groups": "home", "sample_weight": "w", "test_fraction": 0.3, "n_bootstrap": 3}
    study = cox(table, time="left", entry="age", covariates="sex", **settings)
    assert {"participants/scores.csv risk", "tables/performance.csv value"} <= assert_agrees(
        study, tmp_path
    )


@pytest.mark.parametrize(
    ("change", "keywords", "message"),
    [
        ({"years": 0}, {}, r"'years', row with index 7: a time must be above 0; got 0"),
        ({"years": -2.5}, {}, "a time must be above 0; got -2.5"),
        ({"years": np.inf}, {}, "not a finite number"),
        ({"years": 9999}, {}, "looks like a code"),
        ({"left": 20}, {"time": "left", "entry": "age"}, "index 7: a time must be after its 'age'"),
        ({}, {"entry": "age"}, "on the same scale"),
        ({"y": 2}, {}, "two values, such as 1 and 0.*competing"),
        ({}, {"outcome": "left"}, "Times go in time"),
        ({}, {"outcome": "sex"}, "set positive"),
        ({}, {"time": None}, "needs time"),
        ({}, {"covariates": "years"}, "a covariate as well"),
        ({}, {"features": ["x*", "years"]}, "years"),
        ({}, {"horizon": 50}, "horizon must lie between"),
        ({}, {"family": "binomial"}, "time applies only with family='cox'"),
        ({}, {"cutoff": 1}, "cutoff applies only with family='binomial'"),
        ({}, {"protocol": "published"}, "only with protocol='nested'"),
    ],
)
def test_bad_times_and_events_are_refused(change, keywords, message):
    table = followed()
    for column, value in change.items():
        table.loc[7, column] = value
    with pytest.raises(DataError, match=message):
        cox(table, **keywords)


def test_dates_are_no_times():
    with pytest.raises(DataError, match="'years'"):
        cox(followed().assign(years=pd.date_range("2020-01-01", periods=120)))
