"""Models from R's files and from tables of coefficients."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, import_model, load_model, read_table
from pyhoma.cli.main import main
from r_bridge.rscript import run_script
from tests.studies.signature.studies import people

NEW = people(30)
AS_IS = {"log": [], "scaling": "none"}


@pytest.fixture(scope="module")
def made(r, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    shutil.copy(Path(__file__).with_name("make_models.R"), folder)
    run_script("make_models.R", cwd=folder)
    return folder


def assert_as_r(model, made, name):
    model.save(made / "saved.json")
    scores = load_model(made / "saved.json").predict(read_table(made / "people.rds"))
    assert scores == pytest.approx(read_table(made / "expected.rds")[name], abs=1e-12)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "cox"])
@pytest.mark.parametrize("rule", ["min", "1se", 0.0123, 0, 99])
def test_cv_glmnet_scores_as_rs_predict(made, family, rule):
    model = import_model(made / f"{family}.rds", lambda_rule=rule)
    assert model.outcome.family == family
    assert model.outcome.classes == (("control", "case") if family == "binomial" else None)
    assert_as_r(model, made, f"{family} {rule}")


def test_a_model_of_standardised_logs_takes_them_from_a_reference(made):
    prepared = {"log": "*", "log_base": 2, "scaling": "reference"}
    reference = read_table(made / "people.rds")
    model = import_model(made / "several.RData", sheet="by_family", reference=reference, **prepared)
    assert_as_r(model, made, "by_family")
    assert np.isnan(model.predict(reference[:1].assign(Val=1000))).all()
    assert np.isfinite(model.predict(reference[:1].assign(Val=np.nan))).all()


def test_a_model_in_a_list_and_its_coefficients_in_a_csv(made):
    assert_as_r(import_model(made / "listed.rds", lambda_rule=0.05), made, "listed")
    assert_as_r(import_model(made / "coef.csv", family="gaussian", **AS_IS), made, "listed")


def test_carets_model_with_its_scaling_and_factors(made):
    if not (made / "caret.rds").exists():
        pytest.skip("needs caret: pyhoma setup --with caret")
    model = import_model(made / "caret.rds", lambda_rule="best")
    assert model.design.levels == {"sex": ("f", "m")}
    assert_as_r(model, made, "caret")
    with pytest.raises(DataError, match="BoxCox"):
        import_model(made / "boxcox.rds", lambda_rule="best")


@pytest.mark.parametrize(
    ("file", "keywords", "message"),
    [
        ("gaussian.rds", {}, "name the penalty.*'min'.*'1se'"),
        ("gaussian.rds", {"lambda_rule": "min", "family": "cox"}, "is gaussian, and not cox"),
        ("gaussian.rds", {"lambda_rule": "min", "names": {"Vall": "V"}}, "Did you mean 'Val'"),
        ("gaussian.rds", {"lambda_rule": "min", "names": {"Val": "Leu"}}, "two of the model's"),
        ("gaussian.rds", {"lambda_rule": "min", "name_column": "a"}, "applies only to a table"),
        ("several.RData", {"lambda_rule": 0.1}, "holds the models 'by_family'.*Set sheet"),
        ("several.RData", {"sheet": "path", "lambda_rule": "min"}, "name the penalty"),
        ("several.RData", {"sheet": "probit"}, "binomial probit"),
        ("several.RData", {"sheet": "offset"}, "with an offset"),
        ("several.RData", {"sheet": "relaxed"}, "relaxed fit"),
        ("several.RData", {"sheet": "counts"}, "Only gaussian, logistic and Cox"),
        ("lm.rds", {}, "no glmnet.*'lm'"),
        ("people.rds", {}, "no glmnet"),
        ("absent.rds", {}, "no file"),
    ],
)
def test_what_cannot_be_imported_is_named(made, file, keywords, message):
    with pytest.raises(DataError, match=message):
        import_model(made / file, **keywords)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.95])
@pytest.mark.parametrize("file", ["cox.rds", "listed.rds"])
def test_a_file_that_is_cut_short_is_refused(made, tmp_path, file, share):
    content = (made / file).read_bytes()
    (tmp_path / file).write_bytes(content[: int(share * len(content))])
    with pytest.raises(DataError, match="damaged"):
        import_model(tmp_path / file, lambda_rule=0.1)


SUPPLEMENTS = {
    "plain": "name,coefficient\n(Intercept),0.5\nx0,1.25\nx1,-0.002\nx2,0\n",
    "titled": "Table S2. The signature\n\nMetabolite;Class;β\nIntercept;;0,5\nx0;AA;1,25\n"
    "x1;AA;-0,002\n",
    "typeset": "Metabolite\tCoefficient (95% CI)\tP\nConstant\t0.5 (0.1, 0.9)\t0.01\nAmino acids"
    "\t\t\nx0\t1.25* (1.0 to 1.5)\t<0.001\nx1\t\u22122.0 \u00d7 10\u207b\u00b3\t0.2\nx2\t.\t\n",
    "no header": "Intercept,0.5\nx0,1.25\nx1,-0.002\n",
    "with errors": "term,estimate,std.error\n(Intercept),0.5,1\nx0,1.25,1\nx1,-0.002,1\n",
}


@pytest.mark.parametrize("text", SUPPLEMENTS.values(), ids=SUPPLEMENTS)
def test_a_supplements_table(text, tmp_path):
    (tmp_path / "s.csv").write_text(text, encoding="utf-8")
    model = import_model(tmp_path / "s.csv", family="gaussian", **AS_IS)
    assert model.predict(NEW) == pytest.approx(NEW.eval("0.5 + 1.25 * x0 - 0.002 * x1"))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_no_line_is_taken_for_a_note_or_a_total(suffix, tmp_path):
    weights = {"Total cholesterol": 0.5, "Val": 0.2, "101": 0.3, "Mean size": 0.1, "Total": 1.1}
    table = pd.DataFrame({"Metabolite": list(weights), "beta": [*weights.values()]}, dtype=object)
    table.loc[0, "beta"] = "0.5 (0.1 to 0.9)"
    save = table.to_csv if suffix == ".csv" else table.to_excel
    save(path := tmp_path / f"s{suffix}", index=False)
    assert import_model(path, **AS_IS).signature == weights


def test_ratios_per_sd_of_logs_with_renamed_columns_and_covariates():
    table = pd.DataFrame(
        {
            "Biomarker": ["Valine", "x1", "age", "sexm"],
            "HR": [2, 0.5, 1.1, 1.5],
            "Mean": [0.1, -0.1, None, None],
            "SD": [0.2, 0.15, None, None],
        }
    )
    model = import_model(
        table,
        family="cox",
        log="*",
        log_base=10,
        scaling="table",
        names={"Valine": "x0"},
        covariates="age",
        levels={"sex": ["f", "m"]},
    )
    z0, z1 = (np.log10(NEW["x0"]) - 0.1) / 0.2, (np.log10(NEW["x1"]) + 0.1) / 0.15
    expected = np.log(2) * (z0 - z1) + np.log(1.1) * NEW["age"] + np.log(1.5) * (NEW["sex"] == "m")
    assert model.predict(NEW) == pytest.approx(expected)
    assert model.signature == pytest.approx({"x0": np.log(2), "x1": -np.log(2)})
    with pytest.raises(DataError, match="'x0' are on another scale"):
        model.predict(NEW.eval("x0 = x0 * 1000"))


@pytest.mark.parametrize("cell", [np.nan, "<LOD"])
def test_without_means_a_gap_gets_no_score(cell):
    model = import_model({"x0": 1, "x1": 2, "x2": 1}, **AS_IS)
    scored = model.score_table(NEW[:2].assign(x0=[cell, 1.0]))
    assert list(scored["score"].isna()) == [True, False]
    assert scored["reason"][0] == "no value of x0, which cannot be imputed"


@pytest.mark.parametrize(
    ("columns", "keywords", "message"),
    [
        ({"n": ["a"], "beta": [1]}, {}, "state both"),
        ({"n": ["a"], "beta": [1]}, AS_IS | {"family": "binomial"}, "no intercept"),
        ({"n": ["a"], "beta": [1]}, {"log": [], "scaling": "table"}, "named mean and SD"),
        ({"n": ["a"], "beta": [1]}, {"log": [], "scaling": "reference"}, "needs reference"),
        ({"n": ["a"], "beta": [1]}, AS_IS | {"lambda_rule": "min"}, "applies only"),
        ({"n": ["a", "a"], "beta": [1, 2]}, AS_IS, "second for 'a'"),
        ({"n": list("abc"), "beta": [1, 2, "x"]}, AS_IS, "'x' is not a number"),
        ({"n": ["a"], "men": [1], "women": [2]}, AS_IS, "coefficient_column.*'men'"),
        ({"n": ["a"], "OR": [-1]}, AS_IS, "a ratio must be above 0"),
    ],
)
def test_an_unclear_table_is_refused(columns, keywords, message):
    with pytest.raises(DataError, match=message):
        import_model(pd.DataFrame(columns), **keywords)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("s.csv").write_text("name,beta\nValine,2\nx1,1\n")
    words = "import-model s.csv --no-log --scaling none --out m.json"
    assert main([*words.split(), "--names", "Valine=x0"]) == 0
    assert "cannot tell values in other units" in " ".join(capsys.readouterr().err.split())
    assert load_model("m.json").predict(NEW) == pytest.approx(NEW.eval("2 * x0 + x1"))
    assert main(words.split()) == 2
    with pytest.raises(DataError, match=r"needs 'x0'.*Did you mean 'x_0'"):
        load_model("m.json").predict(NEW.rename(columns={"x0": "x_0"}))


def test_a_formulas_quotes_and_nested_compiled_code_are_no_obstacle(made):
    assert_as_r(import_model(made / "quoted.RData"), made, "quoted")
    assert_as_r(import_model(made / "cox.rds", lambda_rule="lambda.1se"), made, "cox 1se")


@pytest.mark.parametrize(
    "heading", ["Multivariable HR", "RR", "OR (95% CI)a", "Odds ratio estimate", "exp(β)", "adj_or"]
)
def test_a_ratio_is_known_under_any_usual_heading(heading):
    table = pd.DataFrame({"Metabolite": ["x0", "x1"], heading: [2, 0.5]})
    assert import_model(table, **AS_IS).signature == pytest.approx(
        {"x0": np.log(2), "x1": -np.log(2)}
    )
    table = table.set_axis(["Metabolite", "beta (log odds ratio)"], axis=1)
    assert import_model(table, **AS_IS).signature == {"x0": 2, "x1": 0.5}


@pytest.mark.parametrize(
    ("heading", "message"),
    [("P value", "which column"), ("Effect", "which column"), ("Beta (x10-3)", "power of ten")],
)
def test_numbers_that_may_not_be_the_coefficients_are_not_guessed_at(heading, message):
    with pytest.raises(DataError, match=message):
        import_model(pd.DataFrame({"Metabolite": ["x0", "x1"], heading: [0.2, 0.5]}), **AS_IS)


def test_a_model_that_cannot_check_units_gives_no_class_with_certainty():
    model = import_model({"Intercept": -1, "x0": 1.0}, family="binomial", **AS_IS)
    scored = model.score_table(pd.DataFrame({"x0": [1.5, 1500]}))
    assert scored["class"].isna().tolist() == [False, True]
    assert "cannot check" in scored["reason"][1]
