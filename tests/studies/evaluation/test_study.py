"""A saved model against its own outcome and others."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyhoma
from pyhoma import DataError, evaluate_model
from pyhoma.cli.main import main
from pyhoma.families.outcome import Outcome
from tests.crosscheck.folders import assert_agrees
from tests.scoring.models import model_of
from tests.scoring.test_model import VERSION_1
from tests.studies.signature.studies import figure, people, quick, with_gaps

TRAIN = people(100)
MODEL = model_of(TRAIN, logged=True)


def cohort(n=150, seed=1, effect=0.7):
    """The log hazard rises by `effect` per SD of the model's score."""
    table, rng = people(n, seed), np.random.default_rng(seed + 100)
    link = MODEL.formula.link(MODEL.read(table))
    time = rng.exponential(8 / np.exp(effect * link / link.std() + (table["age"] - 50) / 30))
    return table.assign(
        event=(time < 6) * 1,
        years=np.minimum(time, 6).round(1) + 0.1,
        w=rng.integers(1, 4, n),
        family=np.arange(n) // 2,
    )


COX = {"outcome": "event", "time": "years", "covariates": ["age", "sex"]}
NEW = with_gaps(cohort())
NEW.loc[3, "x0"] *= 1000


def per_sd(study):
    return study.associations.query("term == 'per SD'").iloc[-1]


def test_a_known_hazard_ratio_is_found():
    study = evaluate_model(MODEL, cohort(3000), **COX)
    assert per_sd(study)["ratio_lower"] < np.exp(0.7) < per_sd(study)["ratio_upper"] < 2.3
    assert "hazard ratio for event per SD of the y score" in study.findings()[0]
    assert "adjusted for age and sex" in study.findings()[0]
    assert set(study.performance["metric"]) == {"c_index", "auc"}
    assert study.calibration is None


def test_no_association_is_called_no_evidence():
    assert "no evidence" in evaluate_model(MODEL, cohort(effect=0), **COX).answer()[0]


def test_its_own_outcome_gives_the_signatures_external_figures(r):
    study = quick(TRAIN, external=with_gaps(cohort()), cutoff=1.0)
    found = evaluate_model(study.model, with_gaps(cohort())).performance.set_index("metric")
    for metric in ("auc", "brier", "sensitivity", "calibration_slope"):
        assert found["value"][metric] == pytest.approx(figure(study, "external", metric)["value"])


def test_the_outcome_is_logged_as_in_training():
    model = model_of(TRAIN, outcome=Outcome("y", "gaussian", log_offset=0.0))
    study = evaluate_model(model, NEW)
    assert study.prepared.train.target.y == pytest.approx(
        np.log(NEW["y"][study.rows["evaluation"]])
    )
    assert "miscalibrated" in " ".join(study.answer())


def test_the_training_cohort_is_no_validation(r):
    model = quick(gappy := with_gaps(TRAIN)).model
    study = evaluate_model(model, gappy.sample(frac=1, random_state=0))
    assert "this is no validation" in study.findings()[0]
    assert not study.tables()["performance"]["out_of_sample"].any()
    assert "for another outcome" in evaluate_model(model, gappy, outcome="age").findings()[0]
    assert evaluate_model(model, people(100, seed=5)).out_of_sample
    assert not evaluate_model(VERSION_1, with_gaps(people())).out_of_sample


def test_nor_is_a_table_that_holds_the_training_cohort(r):
    model = quick(TRAIN, where="sex == f").model
    whole, others = (evaluate_model(model, TRAIN, where=where) for where in ([], "sex == m"))
    assert "some or all of them are evaluated here" in whole.findings()[0]
    assert (whole.out_of_sample, others.out_of_sample) == (False, True)


def test_whoever_gets_no_score_is_excluded_and_counted():
    study = evaluate_model(MODEL, NEW, **COX)
    assert per_sd(study)["n"] == np.isfinite(MODEL.predict(NEW)).sum() < len(NEW)
    assert "no score (implausible value of x0" in study.summary()


def test_other_units_are_refused_unless_the_cohort_is_scaled():
    other = cohort().eval("x0 = x0 * 1000")
    with pytest.raises(DataError, match=r"'x0' are on another scale.*scale_separately"):
        evaluate_model(MODEL, other, **COX)
    ours, plain = (
        evaluate_model(MODEL, t, **COX, scale_separately=True) for t in (other, cohort())
    )
    assert per_sd(ours)["ratio"] == pytest.approx(per_sd(plain)["ratio"])


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_an_outcome_in_other_units_is_refused_until_confirmed(r, family):
    other = people(seed=1).eval("y = y * 6")
    other.loc[:2, "y"] = 0.5
    with pytest.raises(DataError, match=r"median of 'y' is .* times the model's"):
        quick(TRAIN, external=other, family=family)
    model = quick(TRAIN, family=family).model
    with pytest.raises(DataError, match="confirm_units"):
        evaluate_model(model, other)
    assert "miscalibrated" in " ".join(evaluate_model(model, other, confirm_units=True).answer())


def test_the_result_depends_on_neither_the_index_nor_the_order():
    shuffled = NEW.sample(frac=1, random_state=1).set_axis([0] * len(NEW)).iloc[:, ::-1]
    ours, plain = (evaluate_model(MODEL, table, **COX).associations for table in (shuffled, NEW))
    pd.testing.assert_frame_equal(ours, plain)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"outcome": "x0"}, "as an input"),
        ({"features": "x0"}, "the model chooses"),
        ({"log": "x*"}, "the model prepares"),
        ({"outcome": "event", "horizon": 3}, "horizon applies only"),
        (COX | {"same_outcome": True}, "the model's outcome is binomial"),
        ({"outcome": "evnt"}, "Did you mean 'event'"),
    ],
)
def test_settings_that_cannot_hold_are_refused(keywords, message):
    with pytest.raises(DataError, match=message):
        evaluate_model(MODEL, NEW, **keywords)


@pytest.mark.parametrize(
    ("model", "keywords"),
    [
        (MODEL, COX | {"groups": "family", "sample_weight": "w", "where": "age > 35"}),
        (MODEL, {"covariates": ["x3", "sex"]}),
        (VERSION_1, {"outcome": "years", "covariates": "sex", "scale_separately": True}),
        (pyhoma.import_model({"x0": 1, "x3": 2}, log="*", scaling="none"), {"outcome": "event"}),
    ],
    ids=["cox", "own outcome", "version 1", "imported"],
)
def test_plain_r_agrees(r, model, keywords, tmp_path):
    checked = assert_agrees(evaluate_model(model, NEW, **keywords), tmp_path)
    assert {"tables/associations.csv lower", "tables/performance.csv value"} <= checked
    assert "participants/scores.csv link" in checked


def test_the_command_writes_a_folder_that_runs_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MODEL.save("m.json")
    NEW.to_csv("t.csv", index=False)
    words = "evaluate m.json t.csv --id who --outcome event --time years --covariates age --out a"
    assert main(words.split()) == 0
    page = Path("a/report.html").read_text("utf-8")
    assert "hazard ratio for event" in page and "Cumulative incidence" in page
    assert "1-3" not in Path("a/tables/left_out.csv").read_text("utf-8")
    Path("m.json").unlink()
    assert main(["run", "a/study.toml"]) == 0


def test_it_starts_no_r():
    code = (
        "import sys; from tests.studies.evaluation.test_study import *;"
        "from r_bridge import session;"
        "session.call = None; evaluate_model(MODEL, NEW); evaluate_model(MODEL, NEW, **COX);"
        "sys.exit('pyhoma.measures.auc' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])


def test_times_in_other_units_are_refused_and_a_shorter_follow_up_is_not(r):
    cox = {"family": "cox", "outcome": "event", "time": "years"}
    months = cohort(seed=2).eval("years = years * 12")
    with pytest.raises(DataError, match="longest time is 12 times"):
        quick(cohort(), external=months, **cox)
    model = quick(cohort(), **cox).model
    with pytest.raises(DataError, match="confirm_units"):
        evaluate_model(model, months, **cox)
    short = cohort(seed=2).eval("event = event * (years < 1)")
    short["years"] = short["years"].clip(upper=1)
    assert len(evaluate_model(model, short, horizon=0.8, **cox).performance)


def test_a_model_with_no_reference_is_not_judged_on_other_units():
    model = pyhoma.import_model(
        {"Intercept": -1, "x0": 1}, family="binomial", log=[], scaling="none"
    )
    with pytest.raises(DataError, match="all but 0 or 1"):
        evaluate_model(model, cohort().eval("x0 = x0 * 1000"), outcome="event")


def test_an_age_at_exit_gives_the_time_away_and_is_no_feature(r):
    table = cohort().eval("x_exit = age + years")
    study = quick(table, family="cox", outcome="event", time="years", covariates=["age"])
    assert "x_exit" not in study.prepared.design.features
