"""Study files: those of every released version open, and any other file gets a clear error."""

import dataclasses
import tomllib
from pathlib import Path

import pytest

from benchmarks.simulated_faults import null_cohort
from pyhoma import DataError
from pyhoma.studyfile.toml import format_plan, read_plan
from tests.crosscheck.folders import cohort

HERE = Path(__file__).parent
SHORTEST = """
version = 1
analysis = "associations"
[table]
path = "data/t.csv"
[settings]
outcome = "y"
features = "@names.txt"
"""


def test_a_version_1_nested_study_says_why_its_numbers_differ():
    plan = read_plan(HERE / "signature-v1.toml")
    assert "resamples at one penalty" in plan.changes()[0]
    assert not dataclasses.replace(plan, version=2).changes()
    assert not read_plan(HERE / "associations-v1.toml").changes()


@pytest.mark.parametrize("name", ["associations-v1.toml", "signature-v1.toml"])
def test_a_version_1_file_opens_whole(name):
    plan = read_plan(HERE / name)
    assert plan.table.path == HERE / "../data/simulated_train.csv"
    stored = tomllib.loads((HERE / name).read_text(encoding="utf-8"))
    written = tomllib.loads(format_plan(plan, HERE))
    for part in ("settings", "table"):
        assert stored[part].items() <= written[part].items()
    assert stored.get("external", {}).keys() == written.get("external", {}).keys()
    assert stored["input_hash"] == written["input_hash"]


def test_paths_and_lists_are_relative_to_the_file(tmp_path):
    (tmp_path / "study.toml").write_text(SHORTEST)
    (tmp_path / "names.txt").write_text("x1\n")
    plan = read_plan(tmp_path / "study.toml")
    assert plan.table.path == tmp_path / "data/t.csv"
    assert plan.settings.features == (f"@{tmp_path / 'names.txt'}",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SHORTEST + "n_split = 5", "no setting 'n_split'. Did you mean 'n_splits'"),
        (SHORTEST.replace("path", "file"), "no setting 'file'"),
        (SHORTEST + "[extra]", "no setting 'extra'"),
        (SHORTEST + "n_splits = 1_000_000_000", "n_splits: input should be less"),
        (SHORTEST.replace('outcome = "y"', ""), "'outcome' is required"),
        (SHORTEST.replace("= 1", "= 3") + "new = 1", "version 3.*Upgrade pyhoma"),
        (SHORTEST.replace("= 1", '= "2"'), "version: input should be a valid integer"),
        (SHORTEST + "[external.other]", "has no external cohorts"),
        (SHORTEST[:-8], "not a study file"),
        ('[project]\nname = "other"', "not a pyhoma study file"),
        ("a = " + "[" * 100_000, "not a study file"),
        ("\x80\x04\x95", "not a study file"),
    ],
    ids=range(12),
)
def test_another_file_is_refused(content, message, tmp_path):
    (tmp_path / "study.toml").write_bytes(content.encode("latin-1"))
    with pytest.raises(DataError, match=f"study.toml.*{message}"):
        read_plan(tmp_path / "study.toml")


def hand_written(version, table, folder):
    (folder / "data").mkdir(exist_ok=True)
    table.to_csv(folder / "data" / "t.csv", index=False)
    text = SHORTEST.replace("= 1", f"= {version}").replace("@names.txt", "x*")
    more = 'covariates = ["run"]\nn_splits = 20\nn_jobs = 1\n'
    (folder / "study.toml").write_text(text + more, encoding="utf-8")
    return read_plan(folder / "study.toml").run()


def test_what_a_version_1_file_leaves_out_has_the_default_of_its_time(tmp_path):
    table = null_cohort(0, ["skewed", "batched", "repeated"])
    table.loc[:49, "x1"] = table.loc[50, "x2"] = float("nan")
    old, new = (hand_written(version, table, tmp_path) for version in (1, 2))
    assert (old.settings.log, old.settings.categorical, old.settings.groups) == ((), (), False)
    assert (len(old.prepared.train.rows), len(old.prepared.design.features)) == (129, 20)
    assert new.settings.log and (new.settings.categorical, new.settings.groups) == (("run",), "k")
    assert (len(new.prepared.train.rows), len(new.prepared.design.features)) == (180, 19)
    named = table.rename(columns={"k": "Subject ID"})
    assert hand_written(1, named, tmp_path).settings.groups == "Subject ID"


def test_a_version_1_file_of_the_published_protocol_runs(r, tmp_path):
    cohort(30).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'version = 1\nanalysis = "signature"\n[table]\npath = "t.csv"\n[settings]\n'
        'outcome = "HOMA"\nfeatures = ["m0:m5"]\nprotocol = "published"\n'
        "n_runs = 2\nn_folds = 3\nn_jobs = 1\n"
    )
    settings = read_plan(tmp_path / "study.toml").run().settings
    assert (settings.protocol, settings.groups, settings.n_runs) == ("published", False, 2)


@pytest.mark.posix
def test_a_path_that_is_not_utf8_is_named():
    plan = read_plan(HERE / "associations-v1.toml")
    table = dataclasses.replace(plan.table, path=HERE / "caf\udce9.csv")
    with pytest.raises(DataError, match=r"caf.*not UTF-8"):
        format_plan(dataclasses.replace(plan, table=table), HERE)
