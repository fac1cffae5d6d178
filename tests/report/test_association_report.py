"""The report of a net association study."""

import re
import subprocess
import sys

import matplotlib
import numpy as np
import pytest

import pyhoma
from tests.report.reading import Report, associations, cohort

LIPID = "TG(18:1(9Z)/20:4(5Z,8Z,11Z,14Z)/22:6(4Z,7Z,10Z,13Z,16Z,19Z))[iso6]"
NAMES = ["$x^$ <b>β</b>", LIPID, "_α\x07 & \\gamma"]
OUTCOME = "<script>$y_$</script>"
USERS_STYLE = {"text.usetex": True, "savefig.bbox": "tight", "axes.facecolor": "#123456"}


@pytest.fixture(scope="module")
def report():
    study = associations(
        cohort(NAMES, outcome=OUTCOME),
        outcome=OUTCOME,
        features=NAMES,
        loss="mae",
        calibration_fraction=0.6,
        n_permutations=39,
        n_bootstrap=20,
        seed=77,
    )
    with matplotlib.rc_context(USERS_STYLE):
        before = matplotlib.rcParams.copy()
        drawn = Report(study)
        assert dict.__eq__(matplotlib.rcParams, before)
    return drawn


def test_the_page_opens_with_the_finding_and_ends_with_the_provenance(report):
    headings = re.findall("<h2>(.*)</h2>", report.files["report.html"].decode())
    assert headings[0] == "Findings"
    assert headings[-3:] == ["Exclusions", "Methods", "Provenance"]
    assert f"Findings {report.study.findings()[0]}" in report.text
    assert report.study.provenance.input_hash in report.text
    assert f" {100 * report.study.final.outcome_variance_explained:.1f} " in report.text


def test_each_figure_is_in_the_page_and_in_two_files(report):
    assert list(report.images) == [
        "selectivity", "importance", "vip", "variance", "leftover", "components", "split_errors",
        "permutation", "pca", "by_feature", "correlations", "normal_probability", "flow",
    ]  # fmt: skip
    assert len(report.files) == 1 + 2 * len(report.images)
    assert all(report.files[f"figures/{name}.svg"] == svg for name, svg in report.images.items())
    held_out = [name for name, mark in report.marks.items() if mark == "out of sample"]
    assert held_out == ["components", "split_errors"]


def test_the_tables_that_the_page_points_to_exist(report):
    assert set(re.findall(r"tables/(\w+)\.csv", report.text)) <= set(report.study.tables())


def test_the_page_needs_nothing_else(report):
    links = [tag[key] for _, tag in report.tags for key in ("src", "href") if key in tag]
    assert links and all(link.startswith(("data:", "#")) for link in links)
    assert b"url(" not in report.files["report.html"]


def test_names_stay_text(report):
    assert not {"script", "b"} & {tag for tag, _ in report.tags}
    assert all(name in report.text for name in (OUTCOME, NAMES[0], LIPID))
    lettering = report.lettering("variance")
    assert {OUTCOME, NAMES[0], "_α\\x07 & \\gamma", "bmi", "waist"} <= set(lettering)
    assert any(line.startswith(LIPID[:20]) and line.endswith("[iso6]") for line in lettering)


def test_the_users_style_does_not_reach_the_figures(report):
    assert not any(b"#123456" in svg for svg in report.images.values())


def test_the_methods_follow_the_settings(report):
    methods = report.text.split(" Methods ")[-1]
    for phrase in ("30 random splits", "60% of the participants", "median mean absolute error",
                   "39 permutations", "20 bootstrap samples", "seed 77", "Freedman–Lane",
                   "doi:10.1007/s11306-022-01931-6"):  # fmt: skip
        assert phrase in methods
    assert "imputed" not in methods


def test_zero_components_say_so():
    report = Report(associations(cohort(), covariates={}, n_components=0))
    assert "Zero components: no pattern to read" in report.lettering("selectivity")
    assert "fixed at 0" in report.text
    assert "Freedman" not in report.text
    assert not {"variance", "leftover", "permutation"} & set(report.images)


def test_of_5000_features_the_strongest_are_named():
    table = cohort([f"x{j}" for j in range(5000)], n=40)
    table.iloc[:, 2:400] += 2 * table[["x0"]].to_numpy()
    report = Report(associations(table, covariates=["age"], n_splits=10, max_components=2))
    strongest = report.study.final.model.features["selectivity_ratio"].abs().idxmax()
    assert {strongest, "The 30 largest of 5,000"} <= set(report.lettering("selectivity"))
    assert strongest in report.lettering("profile")
    assert len(report.files["report.html"]) < 1e6


def test_whole_blocks_are_drawn_where_they_disagree():
    table = cohort(n=300)
    table["x0"] += 10 * (table["bmi"] - table["waist"])  # which the block's one score misses
    report = Report(associations(table))
    assert "Every stage is adjusted for all the variables" in report.text
    assert "whole blocks" in report.lettering("whole_blocks")


def test_nobody_is_named_and_no_dot_is_a_vector(tmp_path):
    path, table = tmp_path / "people.csv", cohort()
    table.insert(0, "ID", [f"PERSON{row:03}" for row in range(len(table))])
    table.loc[5, "y"] = np.nan
    table.assign(site=["north"] * 76 + ["south"] * 4).to_csv(path, index=False)
    data = pyhoma.read_table(path, id="ID", first_row=3, where="ID != PERSON007")
    where = ["id not in ('PERSON010', \"PERSON011\")", "site == north"]
    report = Report(associations(data, covariates=["age"], where=where))
    assert "PERSON" not in report.everything()
    assert [line for line in report.lettering("flow") if "n = " in line] == [
        "n = 79", *(f"Excluded, n = {count}" for count in (1, 2, 4, 1)),
    ]  # fmt: skip
    assert "had 79 records. We excluded 8, which left 71 participants." in report.text
    assert "in order: did not meet 'ID != …' (n = 1); did not meet" in report.text
    assert str(tmp_path) not in report.text
    for phrase in ("people.csv", "row 2 was skipped", "2 records: did not meet 'ID not in …'",
                   "4 records: did not meet 'site == north'"):  # fmt: skip
        assert phrase in report.text
    for name in ("pca", "normal_probability"):
        assert report.images[name].count(b"<use") < 50  # the ticks


def test_a_report_is_written_without_pyplot_and_the_same_each_time(tmp_path):
    script = (
        "import sys, pyhoma\n"
        "study = pyhoma.net_associations(\n"
        "    pyhoma.simulate_cohorts().train, outcome='HOMA_IR', features='Valine', n_splits=9)\n"
        "first, second = (pyhoma.write_report(study, folder).read_bytes() for folder in 'ab')\n"
        "assert first == second and 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "a" / "figures" / "selectivity.png").exists()
