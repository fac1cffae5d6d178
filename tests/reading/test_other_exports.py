"""Other versions of the vendors' exports, and layouts that no reader knows."""

import numpy as np
import pytest

from pyhoma import (
    DataError,
    annotations_of,
    correlations,
    net_associations,
    pca,
    read_table,
    simulate_cohorts,
)
from pyhoma.report import plots
from tests.reading import exports
from tests.reading.exports import BY_FEATURE, BY_SAMPLE, CLASSES, IDS, LABELS, VALUES, save


@pytest.mark.parametrize("heading", ["{} Status", "{} [Status]", "Status"])
def test_biocrates_statuses_decide_what_a_number_means(tmp_path, heading):
    names = [name for label in LABELS for name in (label, heading.format(label))]
    rows = [
        ["Sample identification", "Sample type", *names, "Smoking status"],
        ["", "Class", *(cell for kind in CLASSES for cell in (kind, "")), ""],
        *([n, "Sample", *(c for v in row for c in (v, "Valid")), "no"] for n, row in BY_SAMPLE),
    ]
    rows[2][3], rows[3][5], rows[4][7] = "< LOD", "ISTD Out of Range", "< LLOQ"
    table = read_table(save(tmp_path, rows))
    assert list(table)[2:] == ["Smoking status", *LABELS]
    assert table["madeupine"][0] == "<LOD"
    assert table["fakeate"].isna().tolist() == [n == 1 for n in range(12)]
    np.testing.assert_array_equal(table[LABELS[2:]], VALUES[:, 2:])


@pytest.mark.parametrize("above", [False, True])
def test_metabolons_further_annotations_are_no_samples(tmp_path, above):
    rows = [
        ["BIOCHEMICAL", "SUPER_PATHWAY", "HMDB", "CHEMICAL_ID", *IDS, "TYPE"],
        *([label, kind, "", 700 + n, *row, "NAMED"] for n, label, kind, row in BY_FEATURE),
    ]
    top = [["", "", "", "SAMPLE NAME", *IDS, ""]] if above else []
    table = read_table(save(tmp_path, top + rows))
    np.testing.assert_array_equal(table[LABELS], VALUES)


def test_biocrates_without_its_column_of_types(tmp_path):
    rows = [row[:2] + row[3:] for row in exports.biocrates()["Data Export"]]
    np.testing.assert_array_equal(read_table(save(tmp_path, rows))[LABELS], VALUES)


def test_a_column_of_remarks_is_no_sample_of_an_alignment(tmp_path):
    rows = [[*row, "checked"] for row in exports.ms_dial()]
    np.testing.assert_array_equal(read_table(save(tmp_path, rows))[LABELS], VALUES)


def test_olinks_control_assays_are_no_features(tmp_path):
    kinds = ["assay", "assay", "assay", "ext_ctrl"]
    rows = [
        [name, *cells] for name, row in BY_SAMPLE for cells in zip(LABELS, kinds, row, strict=True)
    ]
    table = read_table(save(tmp_path, [["SampleID", "Assay", "AssayType", "NPX"], *rows]))
    assert list(table) == ["SampleID", *LABELS[:3]]


@pytest.mark.parametrize(
    "about",
    [
        [["Recovery", 98, 95, 101, 97]],
        [["Ref low", *VALUES.min(0) * 0.9], ["Ref high", *VALUES.max(0) * 1.1]],
        [["Typical", *VALUES[0] * 1.01], ["Upper", *VALUES.max(0) * 1.1]],
    ],
)
def test_unknown_rows_are_refused_with_the_row_of_the_first_sample(tmp_path, about):
    path = save(tmp_path, [["ID", *LABELS], *about, *([n, *row] for n, row in BY_SAMPLE)])
    with pytest.raises(DataError, match=f"Set first_row to {2 + len(about)} to skip"):
        read_table(path)
    assert read_table(path, first_row=2 + len(about))["ID"].tolist() == IDS


def test_a_list_of_peaks_is_not_read_as_participants(tmp_path):
    rows = [[label, 88.1 * n, 1.5 * n, *row] for n, label, _, row in BY_FEATURE]
    path = save(tmp_path, [["Compound", "m/z", "RT [min]", *IDS], *rows])
    with pytest.raises(DataError, match="Set samples_in to 'columns'"):
        read_table(path)
    np.testing.assert_array_equal(read_table(path, samples_in="columns")[LABELS], VALUES)


def test_classes_reach_exploration_and_controls_are_no_participants(tmp_path):
    for name, table in zip("ab", simulate_cohorts(n_train=40).as_delivered(), strict=True):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    table = read_table(tmp_path / "a.csv", join=tmp_path / "b.csv")
    few = "Alanine:Leucine"
    study = net_associations(table, outcome="HOMA_IR", features=few, covariates="Age")
    (flow,) = study.flows().values()
    assert (flow.total, flow.exclusions) == (len(table), [])
    assert "Excluded 6 samples" in study.summary()
    assert "skipped" not in study.summary()

    kind = annotations_of(table).loc["Alanine", "class"]
    classed = {name for name, found in study.tables().items() if "class" in found}
    assert {"variance_partition", "pca_loadings", "normality"} <= classed
    assert "correlation_matrix" not in classed
    explored = [pca(table, columns=few), correlations(table, columns=few, against="Age")]
    assert explored[0].tables()["loadings"]["class"][0] == kind
    assert explored[1].tables()["correlations"]["class"][0] == kind
    drawn = [plots.plot_loadings(explored[0]), plots.plot_correlations(explored[1])]
    drawn += [plots.plot_variance(study), plots.plot_predictive_variance(study)]
    for ax in drawn:
        assert kind in [text.get_text() for text in ax.texts]
