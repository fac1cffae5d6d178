"""`pyhoma reproduce` on the authors' table, and on files that are not it."""

import html
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pyhoma.cli.main import main
from pyhoma.crosscheck.publications import printed, source
from pyhoma.crosscheck.publications.comparison import UNEXPLAINED, Cause, Comparison
from pyhoma.crosscheck.publications.result import Reproduction


@pytest.fixture(scope="module")
def rda(shared):
    return shared / "data" / "ask" / "HOMA_IR.rda"


@pytest.fixture(scope="module")
def table(rda):
    return source.read_authors_table(rda)


@pytest.fixture(scope="module")
def result(table):
    return Reproduction.rebuild(table)


def test_every_cell_of_table_2_matches_to_the_printed_digit(result):
    ours = result.case_study.table_2().set_index("adjusted_for").map("{:.1f}".format)
    assert ours.shape == (4, 6)
    assert {name: tuple(row) for name, row in ours.iterrows()} == printed.TABLE_2
    assert {stage.model.n_components for stage in result.case_study.fixed.stages.values()} == {7}


def test_the_case_studys_other_values(result):
    case = result.case_study
    medians = [c.difference for c in case.median_fractions()]
    np.testing.assert_allclose(medians, [0, 0, 0], rtol=0, atol=1e-13)
    assert [c.matches for c in case.score_shares()] == [True, True]
    assert [c.ours for c in case.counts()] == [4, 6, 6, 7, 7, 3]
    assert {c.cause for c in case.counts() if not c.matches} == {"near tie between seeds"}


def test_the_papers_values_on_the_public_rows(result):
    found = result.paper.comparisons()
    ours = [79.3, 27.6, 43.2, 11.5, 24.6, 6.8, 9.5, 3.2, 8.75, 8.9, 23.2]
    assert [c.ours for c in found] == pytest.approx(ours, abs=0.05)
    assert max(abs(c.difference) for c in found) <= 0.7
    assert not result.unexplained


def test_the_papers_values_are_those_of_its_text(result, shared):
    paper = shared / "papers" / "kvalheim-2022-net-associations.txt"
    if not paper.exists():
        pytest.skip("The paper's text is not beside the data.")
    text = paper.read_text(encoding="utf-8")
    for c in result.paper.comparisons():
        assert f" {c.printed}%" in text or f" {c.printed} and " in text


def test_figure_2_draws_the_partition_of_the_papers_study(result):
    drawn, own = result.paper.all_columns.final.partition, result.paper.study.final.partition
    assert len(own) == source.COLUMNS + 2
    pd.testing.assert_frame_equal(drawn.loc[own.index], own, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("ours", "known", "cause"),
    [
        (8.9, None, "none"),
        (8.94, None, "rounding"),
        (8.96, None, UNEXPLAINED),
        (8.3, Cause("other rows", 0.7), "other rows"),
        (8.1, Cause("other rows", 0.7), UNEXPLAINED),
        (np.nan, Cause("other rows", 0.7), UNEXPLAINED),
    ],
)
def test_a_cause_is_given_only_within_its_allowance(ours, known, cause):
    assert Comparison("Table 1", "A share", "8.9", ours, known).cause == cause


def test_the_command_writes_everything_without_r(rda, result, tmp_path):
    out = tmp_path / "out"
    no_r = {"PYHOMA_CACHE": str(tmp_path / "cache"), "PYHOMA_R_PYTHON": str(tmp_path / "absent")}
    command = [sys.executable, "-m", "pyhoma", "reproduce", "--data", rda, "--out", out]
    done = subprocess.run(command, env=os.environ | no_r, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not (tmp_path / "cache").exists()

    page = (out / "report.html").read_text(encoding="utf-8")
    for text in (done.stdout, html.unescape(page)):
        assert "24 of the 24 cells of Table 2 match" in text
        assert "fixed at 7" in text
        assert "cannot be reproduced without its data" in text
        assert "Active Smarter Kids" in text
        assert all(cell in text for cell in result.headline().iloc[:, 2:].to_numpy().ravel())
    written = pd.read_csv(out / "tables" / "comparison.csv")
    assert written["publication"].value_counts().tolist() == [35, 11]
    np.testing.assert_allclose(
        written["ours"] - written["printed"], written["difference"], atol=1e-12
    )
    assert all(len(pd.read_csv(file)) < source.ROWS for file in out.glob("tables/*"))
    figures = {file.name for file in out.glob("figures/*")}
    assert {f"paper_figure_{n}.{kind}" for n in "123" for kind in ("svg", "png")} < figures
    assert page.count("<img") == len(figures) / 2 == 10


def test_a_value_beyond_its_cause_is_said_first_and_fails(rda, monkeypatch, capsys):
    monkeypatch.setattr(printed, "EXPLAINED_AFTER_ALL", "9.9")
    assert main(["reproduce", "--data", str(rda)]) == 1
    shown = capsys.readouterr().out
    assert shown.count(UNEXPLAINED) == 1
    assert shown.index("is printed as 9.9; we get 8.750") < shown.index("at most 1.15 points off")


def test_the_same_table_passes_as_csv_with_row_names(table, tmp_path):
    table.rename(index=lambda row: row + 1).to_csv(tmp_path / "theirs.csv")
    assert source.read_authors_table(tmp_path / "theirs.csv").astype(float).equals(table)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda t: t.rename(columns={"HOMA_IR": "y"}), "no column 'HOMA_IR'"),
        (lambda t: t.head(800), "800 rows and 55 columns"),
        (lambda t: t.drop(columns="BMI"), "836 rows and 54 columns"),
        (lambda t: t.iloc[::-1], "their order differ"),
        (lambda t: t.assign(BMI=t["BMI"] + 1e-4 * (t.index == 9)), "its values"),
        (lambda t: t.assign(Sex=t["Sex"].astype(str) + "x"), "its values"),
    ],
)
def test_another_table_is_refused(table, tmp_path, capsys, change, why):
    file, out = tmp_path / "mine.csv", tmp_path / "out"
    change(table).to_csv(file, index=False)
    assert main(["reproduce", "--data", str(file), "--out", str(out)]) == 2
    error = capsys.readouterr().err
    assert f"{file} is not the authors' table" in error
    assert why in error
    assert not out.exists()


def test_a_users_report_is_not_replaced(rda, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert main(["reproduce", "--data", str(rda), "--out", str(tmp_path)]) == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
