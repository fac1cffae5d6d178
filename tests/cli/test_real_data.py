"""Each published data set goes through a study from its original files, by the command alone.

Counts are those of the data's sources. An AUC from so few folds is only held to beat chance.
"""

import json
import re
import shlex
import tomllib

import numpy as np
import pytest

from pyhoma.cli.main import main
from validation import real_data

QUICK = "--n-jobs 1 --n-repeats 1 --outer-folds 3 --n-folds 3 --n-bootstrap 0"


@pytest.fixture
def pyhoma(shared, capsys, monkeypatch):
    """Run a command in the data's folder, and give what it printed."""
    monkeypatch.chdir(shared / "data")

    def run(command, *paths, status=0):
        code = main([*shlex.split(command), *map(str, paths)])
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed.err if status else printed.out

    return run


def lowest_external_auc(printed, n):
    return float(
        re.search(rf"cohort \({n} participants\), the AUC is \S+ \D+95\D+(\S+)", printed)[1]
    )


def test_ask_gives_mvpas_component_count_from_either_file(pyhoma, shared):
    reference = json.loads((shared / "reference/mvpa-0.2.2.json").read_bytes())
    count = reference["net_association_study"]["adiposity_block"]["n_components"]
    flags = "--outcome HOMA_IR --features BMI:Skinfold --seed 55 --max-components 3 --n-jobs 1"
    text, native = (pyhoma(f"associations ask/HOMA_IR.{kind} {flags}") for kind in ("csv", "rda"))
    assert text == native
    # With as many components as features, PLS is least squares.
    table, blocks = real_data.ask()
    x = table[blocks["adiposity"]].assign(intercept=1)
    explained = np.var(x @ np.linalg.lstsq(x, table["HOMA_IR"])[0]) / np.var(table["HOMA_IR"])
    assert "In 836 participants" in text
    assert f"explain {explained:.1%}, with {count} components" in text


def test_singapore_with_a_join_and_an_external_cohort(pyhoma, r):
    printed = pyhoma(
        "signature singapore/d_METABO.csv --join singapore/sample_annotations.csv "
        "--outcome HOMA_IR --features 'Cer 16:1;O2/16:0:SPB 18:1;O2' --where 'SampleID <= 51398' "
        f"--external-where 'SampleID > 51398' 'SampleID <= 52364' {QUICK}"
    )
    median = real_data.singapore()[0].query("SampleID <= 51398")["HOMA_IR"].median()
    assert re.search(rf"above {median:.2f}.* of 133 features", printed)
    assert "In 236 participants" in printed
    assert printed.count("173 records from each of the training and external cohorts: in") == 1
    assert "from the external cohort: no score (implausible value of GM3" in printed
    assert lowest_external_auc(printed, 101) > 0.5


def test_metahit_with_a_join_by_row_names(pyhoma):
    printed = pyhoma(
        "associations metahit/metabolomic.tab --join metahit/phenotypes.tab --outcome Homa.IR "
        "--features 'M_*' --covariates BMI.kg.m2 --no-log --n-splits 20 --n-jobs 1"
    )
    table = real_data.metahit()[0]
    left = 1 - table["Homa.IR"].corr(table["BMI.kg.m2"]) ** 2
    assert "In 289 participants" in printed
    assert "Excluded 1 record: in phenotypes.tab" in printed
    assert "Excluded 107 participants: the outcome is missing" in printed
    assert re.search(rf"BMI\.kg\.m2 +\S+ +\d +{left:.3f} ", printed)


def test_bariatric_with_its_codes_and_a_follow_up(pyhoma, r):
    command = (
        "signature bariatric/DataValues_S013.csv --outcome HOMA_T0 --features Ile_T0:SM.C24.1_T0 "
        f"--followup HOMA_T4 --weight PESO_T0 --followup-weight PESO_T4 {QUICK}"
    )
    assert "looks like a code" in pyhoma(command, status=2)
    printed = pyhoma(f"{command} --missing-codes -9 -99")
    assert re.search(r"above 4\.21.* of 136 features", printed)
    assert "In 39 participants" in printed
    assert "Excluded 3 features" in printed  # of the 139 metabolites
    assert "Excluded 3 participants from the training cohort: a follow-up value" in printed
    assert "at follow-up given its baseline value" in printed


def test_one_lung_cohort_is_tested_on_the_other_from_a_study_file(pyhoma, r, shared, tmp_path):
    first, second = (json.dumps(str(shared / f"data/lung/data{n}.csv")) for n in (2, 3))
    (tmp_path / "study.toml").write_text(f"""
        version = 1
        analysis = "signature"
        table = {{path = {first}, samples_in = "columns"}}
        external.second = {{path = {second}, samples_in = "columns"}}
        [settings]
        outcome = "Class"
        positive = "Adenocarcinoma"
        features = "1_5-anhydroglucitol:xylose"
        log = "1_5-anhydroglucitol:xylose"
        shared_features = true
        n_jobs = 1
        n_repeats = 1
        outer_folds = 3
        n_folds = 3
        n_bootstrap = 0
    """)
    # Raw intensities from another batch: this feature's median is 4.8 times the first cohort's.
    refusal = pyhoma("run", tmp_path / "study.toml", status=2)
    assert "'glycerol-alpha-phosphate' are on another scale" in refusal
    with (tmp_path / "study.toml").open("a") as file:
        file.write('scale_separately = ["second"]')
    printed = pyhoma("run", tmp_path / "study.toml")
    assert "In 83 participants" in printed and "of 137 features" in printed
    assert lowest_external_auc(printed, 86) > 0.5


def test_biocrates_through_inspect_and_a_signature_of_two_groups(pyhoma, r):
    samples = "biocrates/Submission_1.xlsx --where 'Sample type == Sample'"
    seen = pyhoma(f"inspect {samples}")
    assert "80 rows and 346 columns" in seen
    assert "3,569 cells below a limit" in seen
    printed = pyhoma(
        f"signature {samples} 'Group in (Group 1, Group 2)' --outcome Group --positive 'Group 2' "
        f"--features C0:Hexose {QUICK}"
    )
    assert "of 148 features" in printed
    assert "Excluded 16 records" in printed
    assert "Excluded 27 records" in printed


def test_a_starter_study_file_runs(pyhoma, tmp_path):
    study = tmp_path / "study.toml"
    pyhoma("inspect singapore/d_METABO.csv --join singapore/sample_annotations.csv --out", study)
    assert tomllib.loads(study.read_text())["settings"] == {
        "outcome": "HOMA_IR",
        "features": ["Cer 16:1;O2/16:0:SPB 18:1;O2"],  # and not the insulin in the other file
    }
    study.write_text(f"{study.read_text()}n_splits = 20\nn_jobs = 1\n")
    assert re.search("In 2,129 participants", pyhoma("run", study))


@pytest.mark.parametrize(("samples_in", "key"), [("columns", "positive"), ("rows", "outcome")])
def test_a_starter_study_file_says_what_to_fill_in(pyhoma, tmp_path, samples_in, key):
    pyhoma(f"inspect lung/data2.csv --samples-in {samples_in} --out", tmp_path / "study.toml")
    assert f"Fill in {key} under [settings]" in pyhoma("run", tmp_path / "study.toml", status=2)
