"""`pyhoma verify`: what it passes, what it catches, and what it says that it did not check."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pyhoma
from pyhoma.cli.main import main
from pyhoma.crosscheck import verify as module
from pyhoma.output.folder import MANIFEST, listed_files, write_folder
from pyhoma.studyfile.toml import read_plan
from tests.crosscheck.folders import ASSOCIATIONS, FEATURES, NESTED, cohort, verified, write


@pytest.fixture
def folder(r, tmp_path):
    """A study of a file, without the participants' rows."""
    cohort().to_csv(tmp_path / "people.csv", index=False)
    table = pyhoma.read_table(tmp_path / "people.csv", where="Age > 21")
    study = pyhoma.net_associations(table, covariates=["Age", "Sex"], **ASSOCIATIONS)
    return write(study, tmp_path / "out", participants=False)


def edit(path, change):
    table = pd.read_csv(path)
    change(table).to_csv(path, index=False)


def test_the_command_lists_each_quantity_and_runs_no_script_of_the_folders(folder, capsys):
    ran = folder.parent / "ran"
    for name in ("analysis.R", ".Rprofile"):
        (folder / name).write_text(f"file.create({json.dumps(str(ran))})")
    (folder / "tables/mine.csv").write_text("a\n1\n")
    edit(folder / "tables/features.csv", lambda table: table)  # saved again, with the same values
    before = sorted(folder.rglob("*"))
    assert main(["verify", str(folder)]) == 0
    assert not ran.exists() and sorted(folder.rglob("*")) == before
    in_r, rest = capsys.readouterr().out.split("Not redone in R")
    by_rerun, unchecked = rest.split("Not checked")
    assert "tolerance of 1e-08" in in_r and "selectivity_ratio_lower" in in_r
    assert "pca_scree.csv: component" in by_rerun and "count_share" in by_rerun
    assert "tables/mine.csv" in unchecked and "analysis.R" in unchecked


def test_a_change_to_any_column_of_any_table_is_caught_without_checksums(folder):
    (folder / MANIFEST).unlink()
    changed = set()
    for path in (folder / "tables").iterdir():
        table = pd.read_csv(path, dtype=str).fillna("")
        for column, cell in table.iloc[-1].items():
            is_number = np.isfinite(pd.to_numeric(cell, errors="coerce"))
            table.loc[len(table) - 1, column] = str(float(cell) + 1e-6) if is_number else "7"
            changed.add((f"tables/{path.name}", column))
        table.to_csv(path, index=False)
    found = verified(folder)
    altered = {(q.table, q.column) for q in found.quantities if found.verdict(q) == "altered"}
    assert altered == {pair for pair in changed if pair[0] != "tables/left_out.csv"}
    assert found.faults == ("tables/left_out.csv is not what provenance.json records.",)


def test_lost_rows_columns_and_files_fail(folder, capsys):
    edit(folder / "tables/features.csv", lambda table: table.iloc[1:])
    edit(folder / "tables/summary.csv", lambda table: table.drop(columns="q2"))
    edit(folder / "tables/checks.csv", lambda table: table.assign(q2=table["q2"] + 5e-10))
    (folder / "tables/normality.csv").unlink()
    with (folder / "provenance.json").open("a") as file:
        file.write("\n")
    assert main(["verify", str(folder)]) == 1
    failures = capsys.readouterr().out.split("Not verified.")[1]
    for name in ("features.csv", "summary.csv", "checks.csv", "normality.csv", "provenance.json"):
        assert name in failures


def test_changed_input_fails(folder, capsys):
    edit(folder.parent / "people.csv", lambda table: table.assign(m1=table["m1"] * (1 + 1e-12)))
    assert main(["verify", str(folder)]) == 1
    assert "The input has changed" in capsys.readouterr().out


def test_a_fault_in_r_s_steps_is_a_disagreement(folder, monkeypatch):
    true_scripts = module.r_scripts

    def keeping_the_first_split(study):
        return {
            n: text.replace(b"FALSE)[-1]", b"FALSE)") for n, text in true_scripts(study).items()
        }

    monkeypatch.setattr(module, "r_scripts", keeping_the_first_split)
    found = verified(folder)
    assert found.only_r_differs() and "differs from R's" in found.failures()[0]


def test_an_altered_model_fails(r, tmp_path):
    study = pyhoma.metabolite_signature(cohort(), family="gaussian", **NESTED)
    path = write(study, tmp_path) / "model.json"
    model = json.loads(path.read_text())
    model["weights"][0] += 1e-7
    model["mean"][0] += 1
    model["design"]["logged"] = ["m1"]
    path.write_text(json.dumps(model))
    (tmp_path / "score.R").write_text("score_people <- function(people) 0")
    found = verified(tmp_path)
    assert found.faults == ("score.R has been edited since it was written.",)
    altered = {q.column for q in found.quantities if found.verdict(q) == "altered"}
    assert altered == {"weights", "mean", "design.logged"}


def test_a_folder_with_participants_needs_no_other_file(folder, tmp_path):
    write(read_plan(folder / "study.toml").run(), folder)
    moved = shutil.copytree(folder, tmp_path / "else/where")
    found = verified(moved)
    assert found.failures() == [] and "people.csv is not there" in found.unchecked[0]

    (folder / MANIFEST).unlink()
    edit(folder / "participants/scores.csv", lambda table: table.assign(row=table["row"] + 1))
    assert "scores.csv is not what the study gives" in verified(folder).failures()[0]

    copy = folder / "participants/data.parquet"
    other = write(pyhoma.net_associations(cohort(seed=1), **ASSOCIATIONS), tmp_path / "other")
    shutil.copy(other / "participants/data.parquet", copy)
    assert "The input has changed" in verified(folder).failures()[0]


def test_a_table_made_in_python_runs_again_from_its_copy(r, tmp_path):
    table = cohort(gaps=True).rename(columns={"m4": " m4\n", "Weight": "Weight2", "Later": 7})
    table = table.assign(
        Sex=pd.Categorical(table["Sex"], ["male", "female"]), Seen=pd.Timestamp("2020-01-02")
    ).set_axis([f"p{row}" for row in range(60)])
    study = pyhoma.net_associations(table, covariates="Sex", **ASSOCIATIONS)
    with pytest.raises(pyhoma.DataError, match="participants=True"):
        verified(write(study, tmp_path, participants=False))

    found = verified(write(study, tmp_path))
    assert found.failures() == [] and "participants/scores.csv" in found.by_checksum
    again = read_plan(tmp_path / "study.toml").run()
    assert again.provenance.input_hash == read_plan(tmp_path / "study.toml").expected_hash
    pd.testing.assert_frame_equal(again.tables()["features"], study.tables()["features"])
    with pytest.raises(pyhoma.DataError, match="would remove"):
        write(again, tmp_path, participants=False)


def test_a_folder_without_a_study_is_bad_input(tmp_path, capsys):
    assert main(["verify", str(tmp_path)]) == 2
    assert "Give a study's output folder" in capsys.readouterr().err


@pytest.mark.parametrize("visits", [1, 2])
def test_the_copies_hold_only_what_the_study_needs(r, tmp_path, visits):
    for seed, rows in enumerate([np.arange(60), np.arange(60) // visits]):
        people = cohort(seed=seed).assign(ID=[f"p{seed}-{row}" for row in rows], Name="Secret")
        people[["ID", *FEATURES]].to_csv(tmp_path / f"{seed}.csv", index=False)
        people.drop(columns=FEATURES).drop_duplicates("ID").to_csv(
            tmp_path / f"{seed}j.csv", index=False
        )
    train, other = (
        pyhoma.read_table(tmp_path / f"{n}.csv", join=tmp_path / f"{n}j.csv", id="ID") for n in "01"
    )
    options = {"external": other, "describe": "Sex", "log": ["m0", "Weight"], "where": "Age > 21"}
    options["groups"] = "ID" if visits > 1 else None
    folder = write(pyhoma.metabolite_signature(train, **NESTED | options), tmp_path / "out")
    copy = pd.read_parquet(folder / "participants/data.parquet").dropna(axis=1, how="all")
    assert set(copy) == {*FEATURES, "HOMA", "Sex", "Age", *["ID"] * (visits > 1)}
    hidden = [b"Secret", *[b"p1-1"] * (visits == 1)]
    assert not [p for p in folder.rglob("*.*") if any(word in p.read_bytes() for word in hidden)]

    (tmp_path / "1j.csv").unlink()
    found = verified(folder)
    assert found.failures() == [] and "1j.csv is not there" in found.unchecked[0]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (cohort(60, 1), {"covariates": ["Insulin", "Age"]}),
        (cohort(30, 2), {"covariates": ["BMI", "Waist", "Sex", "Smoker"], "n_bootstrap": 10}),
        (
            cohort(30, 2).assign(Later=2 + 0.02 * np.random.default_rng(2).normal(size=30)),
            {"followup": "Later", "weight": "Weight", "followup_weight": "Weight2"},
        ),
    ],
    ids=["covariates", "cv.glmnet fails", "change"],
)
def test_a_study_with_separated_classes_passes_until_it_is_altered(r, tmp_path, table, options):
    found = verified(write(pyhoma.metabolite_signature(table, **NESTED | options), tmp_path))
    assert found.failures() == [] and found.not_comparable()
    altered = [replace(q, from_rerun=1e-6) for q in found.quantities if q.from_r]
    assert {found.verdict(q) for q in altered} == {"altered"}
    other = replace(found.quantities[0], table="tables/performance.csv", from_r=1)
    assert found.verdict(other) == ("separated" if "covariates" in options else "differs in R")


def test_a_covariate_of_no_effect_ranks_nobody(r, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3))).add_prefix("m")
    rows = np.arange(60)
    table = table.assign(y=1 * (rows % 3 == 0), sex=np.where(rows % 10 < 4, "f", "m"), k=rows // 30)
    table = pd.concat([table, table[:30].assign(k=2, m0=table["m1"], m1=table["m2"])])
    options = {"features": "m*", "covariates": "sex", "folds": "k", "n_bootstrap": 0}
    study = pyhoma.metabolite_signature(table, outcome="y", **options)
    assert study.tables()["other_models"]["value"][0] == 0.5
    assert len(np.unique(study.scores["covariates only"]["internal"].predicted)) == 1
    assert verified(write(study, tmp_path)).failures() == []


def as_of_the_first_release(folder):
    """With a version 1 study file, a table and a column fewer, and a column by another rule."""
    text = (folder / "study.toml").read_text(encoding="utf-8")
    (folder / "study.toml").write_text(text.replace("version = 2", "version = 1"), encoding="utf-8")
    (folder / "tables/cohort_table.csv").unlink()
    edit(folder / "tables/features.csv", lambda table: table.iloc[:, :-1])
    edit(folder / "tables/pca_scree.csv", lambda table: table.assign(variance=1.5))
    files = {n: (folder / n).read_bytes() for n in listed_files(folder) if (folder / n).exists()}
    (folder / MANIFEST).unlink()
    write_folder(folder.with_name("old"), files)
    return folder.with_name("old")


def test_a_folder_of_the_first_release_is_altered_only_if_it_was_edited(folder, capsys):
    old = as_of_the_first_release(folder)
    assert main(["verify", str(old)]) == 0
    said = capsys.readouterr().out
    assert "Verified in part" in said and "pca_scree.csv: variance" in said
    assert "altered" not in said
    edit(old / "tables/features.csv", lambda table: table.iloc[:, :-1])
    edit(old / "tables/pca_scree.csv", lambda table: table.assign(variance=2.5))
    failures = " ".join(verified(old).failures())
    assert "features.csv has been edited" in failures and "again, in: variance" in failures
