import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, load_model
from tests.studies.signature.studies import people, quick, with_gaps

# Made from simulated data. Every later release must open it and give these scores.
VERSION_1 = Path(__file__).with_name("model-v1.json")
NEW = with_gaps(people(40, seed=1))


@pytest.fixture(scope="module")
def model():
    return load_model(VERSION_1)


def test_a_version_1_file_gives_its_scores(model):
    table = pd.DataFrame(
        {
            "x0": [1.2, np.nan, 0.7],
            "x1": [0.8, 1.1, "<LOD"],
            **dict.fromkeys(["x2", "x3", "x4", "x5"], (1.0, 1.3, 0.9)),
            "age": [40, 55, 61],
            "sex": ["f", "m", "f"],
        }
    )
    scored = model.score_table(table)
    assert list(scored["score"]) == pytest.approx(
        [0.5453563364022, 0.61554963501, 0.6057288690576], abs=1e-12
    )
    assert scored[["class", "n_imputed", "n_below_limit"]].to_numpy().tolist() == [
        ["high", 0, 0],
        ["high", 1, 0],
        ["high", 0, 1],
    ]


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_a_saved_model_gives_the_studys_scores(r, family, tmp_path):
    study = quick(
        with_gaps(people()), external=NEW, family=family, log=["x*", "y"], covariates=["sex", "age"]
    )
    study.model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert np.array_equal(loaded.predict(NEW), study.scores["signature"]["external"].predicted[0])
    assert loaded.to_json() == study.model.to_json()
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


def test_a_published_model_gives_the_studys_scores_once_scaled_to_the_cohort(r, tmp_path):
    other = people(30, seed=1)
    study = quick(people(24), "published", external=other)
    study.model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.signature
    assert np.array_equal(loaded.predict(NEW), study.model.predict(NEW))
    expected = study.scores["signature"]["external"].predicted[0]
    assert loaded.scaled_to(other).predict(other) == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.integers(0, 39), min_size=1, max_size=30), st.permutations(list(NEW)))
def test_a_score_depends_on_neither_other_rows_nor_column_order(model, rows, columns):
    assert np.array_equal(model.predict(NEW.iloc[rows][columns]), model.predict(NEW)[rows])


def test_shifted_rows_change_no_other_score(model):
    shifted = people(20, seed=2).eval("x0 = x0 * 50\nx1 = x1 / 50")
    assert np.array_equal(model.predict(pd.concat([NEW, shifted]))[:40], model.predict(NEW))


def test_a_value_below_the_limit_scores_as_lower_than_any_measured(model):
    lowest = pd.to_numeric(with_gaps(people())["x1"], errors="coerce").min()
    below, at_lowest = model.predict(people(1).loc[[0, 0]].assign(x1=["<LOD", lowest]))
    assert model.signature["x1"] < 0
    assert below > at_lowest


def test_only_the_signature_and_covariates_must_be_there(model):
    needed = [*model.signature, "age", "sex"]
    assert len(needed) < 8
    assert np.array_equal(model.predict(people()[needed]), model.predict(people()))
    with pytest.raises(DataError, match="The model needs 'x0'"):
        model.predict(NEW.drop(columns="x0"))


def test_a_row_with_no_feature_has_no_score(model):
    table = people(2)
    table.loc[0, "x0":"x5"] = np.nan
    assert model.score_table(table)[["score", "class"]].isna().to_numpy().tolist() == [
        [True, True],
        [False, False],
    ]


def test_another_scale_is_told_even_from_one_row(model):
    assert model.off_scale(NEW).empty
    assert model.off_scale(people(1).assign(x0=50.0)).empty
    assert list(model.off_scale(NEW.eval("x3 = x3 * 18"))["feature"]) == ["x3"]
    one = people(1)
    one.loc[:, "x0":"x5"] /= 1000
    assert len(model.off_scale(one)) == 6


def test_predicting_imports_no_r():
    code = (
        "import sys, pyhoma; from tests.studies.signature.studies import people;"
        f"pyhoma.load_model({str(VERSION_1)!r}).predict(people());"
        "sys.exit('r_bridge' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3, "more": 1}, "version 3.*Update pyhoma"),
        ({"format": "other"}, "not a pyhoma model"),
        ({"coefficients": [1.0]}, "damaged.*coefficients"),
        ({"intercept": float("nan")}, "damaged.*intercept"),
        ({"intercept": "1"}, "damaged.*intercept"),
        ({"sd": [0.0] * 8}, "damaged.*sd"),
        ({"threshold": None}, "damaged.*threshold"),
        ({"imputer": {}}, "damaged"),
        ({"outcome": {"name": "y", "family": "binomial", "cutoff": "x"}}, "damaged.*cutoff"),
        ({"more": 1}, "damaged.*more"),
    ],
)
def test_an_altered_file_is_refused(change, message, tmp_path):
    (path := tmp_path / "model.json").write_text(
        json.dumps(json.loads(VERSION_1.read_text()) | change)
    )
    with pytest.raises(DataError, match=message):
        load_model(path)


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"a,b\n1,2", b"\x80\x04K\x01.", b"[" * 10**5, VERSION_1.read_bytes()[:900]],
    ids=["empty", "list", "csv", "pickle", "deep", "cut short"],
)
def test_another_kind_of_file_is_refused(content, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(DataError, match="not a pyhoma model"):
        load_model(tmp_path / "model.json")


def test_a_path_that_cannot_be_used_is_named(model, tmp_path):
    with pytest.raises(DataError, match="Cannot read the model"):
        load_model(tmp_path / "absent.json")
    (tmp_path / "folder").mkdir()
    for path in (tmp_path / "absent" / "model.json", tmp_path / "folder"):
        with pytest.raises(DataError, match="Cannot write"):
            model.save(path)
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]


@pytest.mark.parametrize("n_rows", [1, 40])
@pytest.mark.parametrize(("column", "code"), [("x0", -9), ("x0", 99), ("age", -99), ("age", 999)])
def test_a_code_is_refused_whoever_else_is_there(model, n_rows, column, code):
    table = people(n_rows)
    table.loc[0, column] = code
    with pytest.raises(DataError, match=f"'{column}', row with index 0: {code} .* a code"):
        model.score_table(table)


def test_a_plausible_99_is_scored_whoever_else_is_there(model):
    table = people(20).assign(age=[99, *np.linspace(50, 52, 19)])
    assert model.predict(table)[0] == model.predict(table[:1])[0]


def test_a_column_of_mostly_zeros_tells_codes_from_values(r):
    table = people(100).assign(packs=[150.0, 60.0, *[0.0] * 98])
    model = quick(table, features=["x*", "packs"]).model
    assert np.isfinite(model.predict(table[:1].assign(packs=99))).all()
    with pytest.raises(DataError, match="a code"):
        model.predict(table[:1].assign(packs=-9))


def test_a_cohort_in_other_units_may_hold_a_99(r):
    other = people(seed=1).eval("x0 = x0 * 100")
    other.loc[0, "x0"] = 99
    assert list(quick(people(), external=other, scale_separately="external").scale["feature"]) == [
        "x0"
    ]


@pytest.mark.parametrize(
    "damage",
    [
        {"sd": [0] * 8},
        {"low": [1e9] * 8},
        {"mean": [1] * 5},
        {"mean": ["1"] * 8},
        {"bend": [None] * 8},
        {"axes": [[1]] * 8},
        {"axes": [[0.1]] * 7 + [[]]},
        {"extra": []},
    ],
)
def test_a_damaged_imputer_is_refused(damage, tmp_path):
    stored = json.loads(VERSION_1.read_text())
    stored["imputer"] |= damage
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(DataError, match="damaged"):
        load_model(tmp_path / "model.json")
