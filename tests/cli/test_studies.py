"""The study commands, `run` and `predict`, as a user types them."""

import io
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pyhoma import net_associations, read_table
from pyhoma.cli.main import COMMANDS
from tests.cli.commands import ASSOCIATIONS, SIGNATURE, contents, pyhoma

pytestmark = pytest.mark.usefixtures("here")


def test_flags_give_what_the_keywords_give_and_run_repeats_it(here, capsys):
    flags = "--covariates age sex pair=x4 pair=x5 --where 'age > 35' --log y --impute --seed 7"
    assert pyhoma(f"{ASSOCIATIONS} {flags} --adjustments --adjustments age pair --out a") == 0
    study = net_associations(
        read_table("t.csv"),
        outcome="y",
        features="x*",
        covariates={"age": "age", "sex": "sex", "pair": ["x4", "x5"]},
        adjustments=[[], ["age", "pair"]],
        where="age > 35",
        log="y",
        impute=True,
        seed=7,
        n_splits=20,
    )
    written = pd.read_csv("a/tables/summary.csv")
    pd.testing.assert_frame_equal(written, study.tables()["summary"])
    shown = capsys.readouterr()
    assert all(shown.out.count(sentence) == 1 for sentence in study.findings())
    assert "\x1b" not in shown.out + shown.err

    (here / "moved").mkdir()
    (here / "a").rename(here / "moved/a")
    assert pyhoma("run moved/a/study.toml") == 2
    assert "mend the path in the study file" in capsys.readouterr().err
    (here / "t.csv").rename(here / "moved/t.csv")
    assert pyhoma("run moved/a --out moved/b") == 0
    first, again = contents(here / "moved/a"), contents(here / "moved/b")
    assert {name for name in first if first[name] != again[name]} <= {
        "report.html",  # These say which columns a pattern passed over, and run has exact names.
        "provenance.json",
        "tables/left_out.csv",
        ".pyhoma-files.json",
    }


def test_a_signature_repeats_and_its_model_scores_new_people(r, here, capsys, monkeypatch):
    assert pyhoma(f"{SIGNATURE} --id who --external b=other.csv --participants --out a") == 0
    assert pyhoma("run a/study.toml --participants --out b") == 0
    assert contents(here / "a/tables") == contents(here / "b/tables")
    capsys.readouterr()
    assert pyhoma("predict a/model.json other.csv --id who") == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
    studied = pd.read_csv("a/participants/scores.csv").query("cohort == 'b'")
    np.testing.assert_allclose(scores["score"], studied["score"], rtol=1e-12)
    assert list(scores["who"]) == list(pd.read_csv("other.csv")["who"])
    assert pyhoma("predict a/model.json other.csv --out t.csv") == 2
    assert "will not be replaced" in capsys.readouterr().err
    monkeypatch.setenv("HOME", str(here))
    assert pyhoma("predict a/model.json other.csv --out=~/scores.csv") == 0
    assert (here / "scores.csv").exists()


def test_no_participant_is_in_a_folder_unasked(r, here):
    assert pyhoma(f"{SIGNATURE} --id who --where 'who != 0-23' --out a") == 0
    files = contents(here / "a")
    assert [name for name, text in files.items() if b"!= 0-23" in text] == ["study.toml"]
    value = f"{pd.read_csv('t.csv')['y'].sort_values().iloc[7]}"[:10].encode()
    assert not [name for name, text in files.items() if b"0-17," in text or value in text]
    assert not (here / "a/participants").exists()


@pytest.mark.parametrize("command", [ASSOCIATIONS, SIGNATURE])
@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({}, "--outcome yy", "no column 'yy' in t.csv. Did you mean 'y'?"),
        ({"x3": lambda t: t["x3"].astype(object).mask(t.index == 4, "oops")}, "", "row 6: 'oops'"),
        ({"y": 1}, "", "column 'y'"),
        ({}, "--seed one", "seed: input should be a valid integer"),
        ({}, "--n-permutations 100000000", "less than or equal to 100000"),
        ({}, "--out t.csv/new", "Cannot write to t.csv"),
    ],
)
def test_bad_input_is_one_clear_error_and_no_output(here, capsys, command, change, flags, message):
    pd.read_csv("t.csv").assign(**change).to_csv("t.csv", index=False)
    before = contents(here)
    assert pyhoma(f"{command} --out new {flags}") == 2
    shown = capsys.readouterr()
    [line] = shown.err.splitlines()
    assert message in line
    assert not shown.out
    assert contents(here) == before
    assert not (here / "new").exists()


def test_without_a_usable_r(here, monkeypatch):
    monkeypatch.setenv("PYHOMA_R_PYTHON", str(here / "absent"))

    def run(line):
        command = [sys.executable, "-m", "pyhoma", *line.split()]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    for line in (SIGNATURE, "demo"):
        failed = run(f"{line} --out new")
        assert failed.returncode == 2
        assert "PYHOMA_R_PYTHON" in failed.stderr
        assert "Traceback" not in failed.stderr
        assert not (here / "new").exists()
    assert run("doctor").returncode == 1
    assert run(ASSOCIATIONS).returncode == 0


def test_an_unknown_flag_gets_the_nearest(capsys):
    with pytest.raises(SystemExit, match="2"):
        pyhoma(f"{ASSOCIATIONS} --n_jobs=1 --covariate age")
    assert "arguments: --covariate age. Did you mean --covariates?" in capsys.readouterr().err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        pyhoma(f"{command} --help")
    assert f"usage: pyhoma {command}" in capsys.readouterr().out


@pytest.mark.xdist_group("demo")
def test_the_demo_finds_its_true_effects_and_leaves_templates(demo, here):
    shutil.copytree(demo, "demo")
    truth = pd.read_csv("demo/data/simulated_truth.csv").query("role == 'direct'")
    found = pd.read_csv("demo/signature/tables/coefficients.csv").merge(truth, on="feature")
    assert list(np.sign(found["coefficient"])) == list(np.sign(found["effect"]))
    assert len(found) == len(truth)
    ratio = (
        pd.read_csv("demo/evaluation/tables/associations.csv").query("term == 'per SD'").iloc[-1]
    )
    assert 1 < ratio["ratio_lower"] < 2 < ratio["ratio_upper"]
    assert pyhoma("run demo/associations/study.toml --out again") == 0
    summaries = (here / name / "tables/summary.csv" for name in ("again", "demo/associations"))
    assert len({path.read_bytes() for path in summaries}) == 1


def test_results_are_written_though_nobody_reads_the_summary(here):
    command = [sys.executable, "-m", "pyhoma", *ASSOCIATIONS.split(), "--out", "a"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert (here / "a/report.html").is_file()
