"""Who gets no score, and what a saved model gives away."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyhoma
from pyhoma import DataError
from pyhoma.cli.main import main
from pyhoma.studies.signature.protocols.nested import Nested
from r_bridge.rscript import run_script
from tests.crosscheck.folders import assert_agrees, write
from tests.scoring.models import model_of
from tests.scoring.test_model import VERSION_1
from tests.studies.signature.studies import figure, people, quick, with_gaps

TRAIN, NEW = people(200), people(40, seed=1)
MODELS = {
    "plain": model_of(TRAIN),
    "logged": model_of(TRAIN, logged=True),
    "version 1": pyhoma.load_model(VERSION_1),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def with_cell(value, column="x0", table=NEW):
    table = table.astype({column: object})
    table.loc[0, column] = value
    return table


@each_model
@pytest.mark.parametrize("factor", [1e-3, 88.57, 1e3, -1])
@pytest.mark.parametrize("n_rows", [1, 40])
def test_a_value_in_other_units_costs_its_row_the_score(model, factor, n_rows):
    scored = model.score_table(with_cell(NEW["x0"][0] * factor)[:n_rows])
    assert scored.loc[0, ["score", "class"]].isna().all()
    assert scored["reason"][0] == "implausible value of x0: check the units"
    assert np.array_equal(scored["score"][1:], model.predict(NEW)[1:n_rows])
    assert scored["reason"][1:].isna().all()


@each_model
@pytest.mark.parametrize("convert", [lambda v: v / 1000, lambda v: v * 6, lambda v: v / 18, np.log])
def test_a_whole_column_on_another_scale_is_an_error(model, convert):
    with pytest.raises(DataError, match="'x1' are on another scale"):
        model.predict(NEW.assign(x1=convert(NEW["x1"])))


@pytest.mark.parametrize("shift", [0, 1.2, 5.5])
def test_other_units_are_known_in_columns_that_were_logged_beforehand(shift):
    train, new = (np.log(table.filter(regex="^x")) + shift for table in (TRAIN, people(2000, 1)))
    model = model_of(train)
    assert np.isfinite(model.predict(new)).all()
    assert np.isnan(model.predict(new[:1] - np.log(1000))).all()
    with pytest.raises(DataError, match="'x0' are on another scale"):
        model.predict(new.assign(x0=new["x0"] + np.log(18)))


def test_skewed_sparse_and_tied_columns_are_scored():
    def cohort(n, seed):
        rng = np.random.default_rng(seed)
        return pd.DataFrame(
            {
                "skewed": rng.lognormal(0, 2, n),
                "sparse": rng.lognormal(0, 1, n) * (rng.random(n) < 0.1),
                "rare": (rng.random(n) < 0.02) * 1.0,
                "counts": rng.poisson(2, n),
                "centred": rng.standard_t(6, n),
                "undetected": rng.lognormal(0, 0.7, n) * (rng.random(n) > 0.002),
            }
        )

    model = model_of(train := cohort(200, 0), dict.fromkeys(train, 0.3))
    new = cohort(5000, 1)
    swamping = ((new - train.mean()) / train.std() > 20).any(axis=1)
    assert np.isnan(model.predict(new)[~swamping]).mean() < 0.002
    assert np.isnan(model.predict(train[:1].assign(skewed=5000))).all()
    with pytest.raises(DataError, match="'skewed' are on another scale"):
        model.predict(cohort(50, 2).eval("skewed = skewed / 1000"))


@each_model
def test_a_row_with_most_of_the_signature_missing_gets_no_score(model):
    table, names = NEW[:3].copy(), sorted(model.signature, key=lambda n: abs(model.signature[n]))
    table.loc[0, names], table.loc[1, names[1:]], table.loc[2, names[-1]] = np.nan, np.nan, np.nan
    scored = model.score_table(table)
    assert list(scored["score"].isna()) == [True, len(names) > 2, False]
    assert "missing" in scored["reason"][0]


@each_model
@pytest.mark.parametrize("cell", ["QNS", -99, np.inf])
def test_a_column_that_the_model_does_not_use_stops_nothing(model, cell):
    spare = next(name for name in NEW if name not in model.signature)
    assert np.array_equal(model.predict(with_cell(cell, spare)), model.predict(NEW))


def test_a_complete_row_gets_the_fits_own_score():
    z = (NEW.filter(regex="^x") - TRAIN.filter(regex="^x").mean()) / TRAIN.filter(regex="^x").std()
    link = z.eval("x0 - 0.8 * x1 + 0.3 * x3 + 0.2 * x4")
    assert MODELS["plain"].predict(NEW) == pytest.approx(1 / (1 + np.exp(-link)), abs=1e-13)


def test_a_gap_is_filled_from_a_correlated_column():
    twin = TRAIN.assign(x1=TRAIN["x0"] + np.random.default_rng(0).normal(0, 0.05, 200))
    model = model_of(twin, {"x0": 1.0, "x1": 1.0})
    assert np.corrcoef(model.predict(twin), model.predict(twin.assign(x1=np.nan)))[0, 1] > 0.97


@settings(max_examples=20)
@given(st.lists(st.integers(0, 39), min_size=1, max_size=30))
def test_a_score_depends_on_no_other_row(rows):
    table, model = with_gaps(NEW), MODELS["logged"]
    assert np.array_equal(model.predict(table.iloc[rows]), model.predict(table)[rows])


@each_model
def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded, table = pyhoma.load_model(tmp_path / "model.json"), with_gaps(NEW)
    assert loaded.to_json() == model.to_json()
    assert loaded.signature == model.signature
    pd.testing.assert_frame_equal(loaded.score_table(table), model.score_table(table))


@pytest.mark.parametrize(
    "change",
    [{"weights": [1.0]}, {"sd": [None] * 4}, {"loadings": [[0.2]] * 3 + [[]]}, {"plausible": {}}],
)
def test_a_damaged_file_is_refused(change, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(json.loads(MODELS["plain"].to_json()) | change))
    with pytest.raises(DataError, match="damaged"):
        pyhoma.load_model(tmp_path / "m.json")


@pytest.mark.parametrize("log", [[], ["x*"]])
def test_the_file_holds_only_used_columns_and_nobodys_value(r, log):
    train = people(61)
    study = quick(train, log=log, l1_ratio=1, lambda_rule="1se")
    numbers = []
    stored = json.loads(study.model.to_json(), parse_float=lambda text: numbers.append(float(text)))
    assert stored["design"]["features"] == list(study.coefficients.query("selected")["feature"])
    assert len(study.model.signature) < 6
    assert len(numbers) <= 13 * len(study.model.signature) + 6
    values = train.select_dtypes("number").to_numpy().ravel()
    values = np.r_[values, np.log(values)]
    assert not np.isclose(values[:, None], numbers, rtol=1e-6, atol=0).any()
    assert study.model.outcome.cutoff == pytest.approx(train["y"].median(), abs=0.005)


def test_held_out_people_are_scored_as_by_their_folds_saved_model(r):
    table = with_gaps(people(90)).assign(fold=np.arange(90) % 3)
    study = quick(table, folds="fold", outer_folds=None, n_repeats=None, family="gaussian")
    held_out = study.scores["signature"]["internal"].predicted[0]
    protocol = Nested(study.prepared)
    pipeline, split = protocol._fitted(study.prepared)[0], protocol.splits[0]
    formula = pipeline.formula(pipeline.fit(split), split.rows)
    saved = protocol.saved(formula, study.prepared.train)
    others = np.delete(np.arange(90), split.rows)
    expected = saved.predict(table.iloc[others])
    scored = ~np.isnan(expected)
    assert scored.mean() > 0.9
    assert np.array_equal(held_out[others][scored], expected[scored])


def test_an_external_participant_without_a_score_is_excluded_in_python_and_r(r, tmp_path):
    other = with_gaps(people(80, seed=1))
    other.loc[0, "x0"] *= 1000
    study = quick(people(), external=other, n_jobs=1)
    expected = study.model.predict(other)
    assert np.isnan(expected[0])
    found = study.scores["signature"]["external"].predicted[0]
    assert np.array_equal(found, expected[~np.isnan(expected)])
    assert "no score (implausible value of x0: check the units)" in study.summary()
    assert "tables/performance.csv value" in assert_agrees(study, tmp_path)


def test_miscalibration_is_among_the_findings(r):
    other = people(200, seed=1).eval("x0 = x0 * 1.5")
    study = quick(people(100), external=other)
    assert figure(study, "external", "calibration_intercept")["upper"] < 0
    assert "miscalibrated: its risks are too high" in " ".join(study.answer())


def test_r_refuses_what_python_does(r, tmp_path):
    study = quick(people(), log=["x*"])
    write(study, tmp_path, participants=False)
    table = with_gaps(NEW).drop(columns="who")
    table.loc[0, "x0"], table.loc[3, "x0"], table.loc[4, "x0":"x5"] = 1e-3, 0, np.nan
    table.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "use.R").write_text(
        'source("score.R")\nnew <- read.csv("new.csv")\n'
        'write.csv(score_people(new), "scores.csv", row.names = FALSE)\nnew$x0 <- new$x0 * 18\n'
        'writeLines(tryCatch(score_people(new), error = conditionMessage), "error.txt")\n'
    )
    run_script("use.R", cwd=tmp_path)
    found, expected = pd.read_csv(tmp_path / "scores.csv"), study.model.score_table(table)
    assert expected["score"][[0, 3, 4]].isna().all()
    np.testing.assert_allclose(found["score"], expected["score"], rtol=1e-12)
    assert list(found["reason"].fillna("")) == list(expected["reason"].fillna(""))
    assert "x0 are on another scale" in (tmp_path / "error.txt").read_text()


def test_the_command_gives_the_reason_and_keeps_a_column_named_score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    MODELS["plain"].save("m.json")
    with_cell(1e-3).assign(score=7).to_csv("t.csv", index=False)
    assert main(["predict", "m.json", "t.csv", "--keep", "score"]) == 0
    out, err = capsys.readouterr()
    scores = pd.read_csv(io.StringIO(out))
    assert list(scores)[:4] == ["file_row", "input_score", "score", "class"]
    assert "implausible value of x0" in scores["reason"][0]
    assert "No score for 1 participant" in err
    NEW.eval("x0 = x0 / 1000").to_csv("t.csv", index=False)
    assert main(["predict", "m.json", "t.csv", "--out", "s.csv"]) == 2
    assert not (tmp_path / "s.csv").exists()


def test_a_very_variable_feature_cannot_swamp_the_score(r, tmp_path):
    table = TRAIN.assign(x0=TRAIN["x0"] ** 2.4)  # a log SD of 0.9
    study = quick(table, log="x*")
    person = table[:1].assign(x0=table["x0"].median() / 1000)
    assert "implausible value of x0" in study.model.score_table(person)["reason"][0]
    assert not np.isnan(study.model.predict(table)).any()
    assert_agrees(study, tmp_path)


def test_a_feature_that_one_person_has_does_not_give_their_value_away(r, tmp_path):
    table = TRAIN[:80].assign(x6=0.0)
    table.loc[7, ["x6", "y"]] = 123.456, 3
    study = quick(table, family="gaussian", log=[])
    formula = study.model.formula
    assert formula.design.names[-1] == "x6"
    assert formula.coefficients[-1] / formula.weights[-1] == pytest.approx(10) == formula.sd[-1]
    assert_agrees(study, tmp_path)
