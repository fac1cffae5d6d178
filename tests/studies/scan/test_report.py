"""A scan's report and plots, and its command."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from pyhoma import metabolite_scan
from pyhoma.cli.main import main
from pyhoma.reading.annotations import annotate
from pyhoma.report import plots
from tests.report.reading import Report
from tests.studies.scan.cohorts import BASE, COX, followed


def wide(n_features):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, n_features))).add_prefix("x")
    table["y"] = table["x7"] + rng.normal(size=60) / 2
    names = table.columns[:-1]
    annotate(table, pd.DataFrame({"class": [f"c{j % 5}" for j in range(len(names))]}, names))
    return metabolite_scan(table, outcome="y", features="x*", n_jobs=1)


def names_in(ax):
    return [text.get_text() for one in ax.figure.axes for text in one.get_yticklabels()]


def test_the_report_gives_ratios_and_keeps_names_as_text():
    table = followed().rename(columns={"m0": "m0 $x$ <b>"})
    annotate(table, pd.DataFrame({"class": ["<i>Acids"]}, ["m1"]))
    keywords = {"features": "m*", "covariates": "Age", "by": "Sex", "pca_by": "Site"}
    study = metabolite_scan(table, **BASE | COX | keywords)
    report = Report(study)
    assert list(report.images)[:5] == ["forest", "volcano", "classes", "subgroups", "pca"]
    assert f"{np.exp(study.estimates['estimate'][0]):#.3g} (" in report.text
    assert {"m0 $x$ <b>", "<i>Acids", "Hazard ratio per SD"} <= set(report.lettering("forest"))
    assert {"Scores by Site", "10"} <= set(report.lettering("pca"))
    assert "Event: 1" in report.text
    assert not {"b", "i"} & {tag for tag, _ in report.tags}


def test_a_forest_shows_every_one_of_250_features_under_its_class():
    shown, heading = names_in(plots.plot_forest(wide(250))), None
    assert sorted(name for name in shown if name[0] == "x") == sorted(f"x{j}" for j in range(250))
    for name in shown:
        heading = name if name[0] == "c" else heading
        assert name == heading or f"c{int(name[1:]) % 5}" == heading


def test_a_forest_of_thousands_shows_the_leading_ones():
    ax = plots.plot_forest(wide(3000))
    assert "x7" in names_in(ax)
    assert len(names_in(ax)) <= 50
    assert "of 3,000" in ax.get_title("left")


@pytest.mark.parametrize("plot", [plots.plot_forest, plots.plot_volcano, plots.plot_classes])
def test_a_plot_draws_on_the_given_axes_even_with_no_estimate(plot):
    table = followed().assign(twice=lambda t: 2.0 * t["Age"])
    study = metabolite_scan(table, **BASE | {"features": "twice", "covariates": "Age"})
    ax = Figure().subplots()
    assert plot(study, ax=ax) is ax
    assert "could be estimated" in study.summary()


def test_the_command_writes_pdf_and_tiff_and_its_study_file_runs(tmp_path, capsys):
    followed().to_csv(tmp_path / "data.csv", index=False)
    flags = ["--outcome", "HOMA", "Later", "--features", "m0:m5", "--out", str(tmp_path / "out")]
    command = ["scan", str(tmp_path / "data.csv"), *flags, "--no-log", "--figures"]
    assert main([*command, "jpeg"]) == 2
    assert main([*command, "pdf", "tiff"]) == 0
    first, figures = capsys.readouterr().out, tmp_path / "out" / "figures"
    assert (figures / "forest_2.pdf").read_bytes().startswith(b"%PDF")
    image = Image.open(io.BytesIO((figures / "volcano_1.tiff").read_bytes()))
    assert (image.mode, image.info["dpi"]) == ("RGB", (300, 300))
    assert main(["run", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().out == first
