import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, metabolite_scan, net_associations, read_table, write_report
from pyhoma.cli.main import main
from tests.reading.exports import save

N = 40
QUICK = {"outcome": "y", "features": "class:*", "n_splits": 10, "n_jobs": 1}


@pytest.fixture
def export(tmp_path):
    """An alignment with four QC injections and a blank, of which the clinic's file lists all."""
    random = np.random.default_rng(3)
    x = random.lognormal(5, 0.5, (N + 5, 5)).round(1)
    x[N:-1] = 100 + np.outer([-1, 1, -1, 1], [5, 60, 5, 5, 5])
    x[:3, 0] = x[:20, 2] = 0
    names = [f"s{n}" for n in range(N + 5)]
    rows = [
        ["", "", "", "File type", *["Sample"] * N, *["QC"] * 4, "Blank"],
        ["Alignment ID", "Metabolite name", "Ontology", "MS/MS spectrum", *names],
        *([n, f"lipid {n}", "PC" if n < 3 else "TG", "", *x[:, n]] for n in range(5)),
    ]
    y = np.log(x[:, 3]) + random.normal(0, 0.5, N + 5)
    clinic = pd.DataFrame({"ID": names, "y": y, "Sex (0=f, 1=m)": np.arange(N + 5) % 2})
    clinic.to_csv(tmp_path / "clinic.csv", index=False)
    return save(tmp_path, rows), tmp_path / "clinic.csv"


def test_controls_stay_out_and_classes_come_in(export):
    table = read_table(export[0], join=export[1])
    study = net_associations(table, log="class:*", **QUICK)
    assert len(study.prepared.train.rows) == N
    assert "Excluded 4 QC samples and 1 blank" in study.summary()
    quality = study.tables()["quality"]
    assert quality["class"].tolist() == ["PC"] * 3 + ["TG"] * 2
    np.testing.assert_allclose(quality["below_limit"], [3 / N, 0, 0.5, 0, 0])
    np.testing.assert_allclose(quality["qc_cv"][:2], np.array([0.05, 0.6]) * np.sqrt(4 / 3))
    assert set(study.tables()["features"]["class"]) == {"PC", "TG"}
    kept = net_associations(table.drop(index=[N, N + 1]), keep_qc=True, **QUICK)
    assert len(kept.prepared.train.rows) == N + 3


def test_the_filters(export):
    table = read_table(export[0], join=export[1])
    made = pd.DataFrame(table.to_dict("list"))
    keywords = {"outcome": "y", "features": "lipid *", "max_cv": 0.3}
    assert "lipid 1" not in metabolite_scan(made, **keywords).settings.features
    kept = metabolite_scan(table, max_below=0.2, **keywords).settings.features
    assert kept == ("lipid 0", "lipid 3", "lipid 4")
    with pytest.raises(DataError, match=r"max_cv: .* fewer than three"):
        metabolite_scan(made[:N], **keywords)


def test_an_empty_outcome_is_never_below_the_limit(tmp_path):
    x = np.random.default_rng(0).lognormal(size=(N, 3)).round(3)
    x[0, 0] = x[1, 1] = x[2, 2] = np.nan
    pd.DataFrame(x, columns=["y", "age", "a"]).to_csv(tmp_path / "t.csv", index=False)
    table = read_table(tmp_path / "t.csv", below_codes="")
    study = metabolite_scan(table, outcome="y", features="a", covariates="age")
    assert len(study.prepared.train.rows) == N - 2
    assert study.tables()["quality"]["below_limit"].tolist() == [1 / (N - 2)]


def test_a_feature_that_is_hardly_ever_detected_is_left_out(shared):
    path = shared / "faults/blank-is-below-limit/blank_means_below_limit.csv"
    chosen = {"features": "Censored:Drug", "log": "Censored:Drug", "covariates": "Age"}
    study = net_associations(read_table(path, below_codes=""), **QUICK | chosen | {"outcome": "Y"})
    features = study.tables()["features"].drop_duplicates("feature", keep="last")
    assert features["net_correlation"].iloc[0] == pytest.approx(0.57, abs=0.005)
    assert "(Drug): below the limit in more than 80%" in study.summary()


def test_a_vendors_file_is_verified_from_its_copy(r, export, tmp_path):
    table = read_table(export[0], join=export[1])
    covariates = {"Sex (0": "f, 1=m)"}  # as the flag splits it
    study = net_associations(table, log="class:*", max_cv=0.3, covariates=covariates, **QUICK)
    report = write_report(study, tmp_path / "out", participants=True).read_text(encoding="utf-8")
    assert all(text in report for text in ("lipid 3", ">TG<", "Quality control"))
    export[0].unlink()
    assert not main(["verify", str(tmp_path / "out")])
