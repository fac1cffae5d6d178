"""The report of a metabolite signature study."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from pyhoma import DataError, metabolite_signature
from pyhoma.report import plots
from pyhoma.report.sections import record
from tests.report.reading import Report
from tests.studies.signature.studies import figure, people, quick, with_gaps

FAR = "<i>$far_$</i>"


def followed(n, seed):
    table = people(n, seed)
    return table.assign(later=table["y"] * np.random.default_rng(seed).uniform(0.5, 1.5, n))


@pytest.fixture(scope="module")
def report(r):
    study = quick(
        followed(60, 0),
        external={"near": followed(40, 1), FAR: followed(40, 2)},
        covariates="age",
        person="who",
        followup="later",
        describe="sex",
        l1_ratio=[0.3, 1],
        n_bootstrap=4,
        n_permutations=3,
    )
    return Report(study)


def test_every_figure_is_there_with_its_mark(report):
    held_out = ["roc", "calibration", "decision_curve", "predicted", "permutation", "change"]
    assert report.marks == {
        "coefficients": "in sample",
        "flow": "in sample",
        "selection": "in sample",
        "cv_curve": "partly out of sample",
        **dict.fromkeys(held_out, "out of sample"),
    }
    assert set(re.findall(r"tables/(\w+)\.csv", report.text)) <= set(report.study.tables())


def test_each_cohort_has_a_panel_with_its_own_auc(report):
    lettering = report.lettering("roc")
    assert {"Nested cross-validation", "near", FAR} <= set(lettering)
    for cohort in ("internal", "near", FAR):
        auc = figure(report.study, cohort)["value"]
        assert f"Signature and covariates: AUC {auc:.2f}" in " ".join(lettering)
    assert report.lettering("change").count("Unadjusted") == 3
    assert "i" not in {tag for tag, _ in report.tags}


def test_the_methods_follow_the_settings_and_nobody_is_named(report):
    for phrase in ("tuned among 0.3 and 1", "included age without a penalty", "4 bootstrap samples",
                   "1 repeat of stratified 3-fold", "LeDell E, Petersen", "sex: f"):  # fmt: skip
        assert phrase in report.text
    assert "missForest (" not in report.text
    assert not set(report.study.data["who"]) & set(report.everything().split())


def test_plots_show_the_studys_numbers_on_the_users_axes(report):
    study, ax = report.study, Figure().add_subplot()
    assert plots.plot_coefficients(study, ax=ax) is ax
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert dict(zip(names, ax.lines[-1].get_xdata(), strict=True)) == study.model.signature

    x, y = plots.plot_roc(study, cohort="near").lines[1].get_data()
    assert np.trapezoid(y, x) == pytest.approx(figure(study, "near")["value"], abs=0.01)
    with pytest.raises(DataError, match="no cohort 'nowhere'"):
        plots.plot_calibration(study, cohort="nowhere")


def test_the_published_protocol_with_a_continuous_outcome(r):
    study = quick(with_gaps(followed(30, 0)), "published", family="gaussian", followup="later")
    report = Report(study)
    assert " ".join(report.images) == "coefficients selection cv_curve predicted change flow"
    assert report.marks["change"] == "in sample"
    assert "Leave-one-out" in report.lettering("predicted")
    for phrase in ("3 runs of 3-fold", "Bühlmann P (2012)", "no confidence intervals"):
        assert phrase in report.text
    with pytest.raises(DataError, match="needs a class or an event"):
        plots.plot_roc(study)


def test_an_empty_signature_says_so(r):
    noise = people().assign(y=np.random.default_rng(3).choice(["case", "control"], 60))
    report = Report(quick(noise, positive="case", lambda_rule="1se"))
    assert "The signature is empty: no feature was chosen." in report.lettering("coefficients")
    assert "Observed case" in report.lettering("predicted")
    assert "within one standard error" in report.text


def test_a_column_that_gives_the_outcome_away_is_among_the_findings(r):
    table = followed(40, 0).rename(columns={"y": "HOMA"})
    table["Insulin"] = table["HOMA"] * np.linspace(0.99, 1.01, len(table))
    keywords = {"n_folds": 3, "outer_folds": 3, "n_repeats": 1, "n_bootstrap": 0, "n_jobs": 1}
    study = metabolite_signature(
        table, outcome="HOMA", features=["x1", "Insulin"], family="gaussian", **keywords
    )
    first, rest = record.findings(study).parts
    findings = " ".join([first, *rest.sentences])
    assert findings.startswith("Caution: 'Insulin', alone or with another column, all but is")
