import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, annotations_of, inspect_table, read_table
from pyhoma.reading.cells import measurements
from pyhoma.reading.columns import select
from pyhoma.reading.origin import locate, origin_of
from tests.reading import exports
from tests.reading.exports import CLASSES, IDS, LABELS, VALUES, save

CLASSED = [
    *(exports.nightingale, exports.metabolon_older, exports.metabolon_newer, exports.biocrates),
    *(exports.ms_dial, exports.mwtab, exports.peak_sheet, exports.skyline, exports.olink),
]
EXPORTS = [*CLASSED, exports.mzmine, exports.mzmine_full, exports.metabolights]


def assert_whole(table, classed=True):
    np.testing.assert_array_equal(table[LABELS], VALUES)
    assert any(column.tolist() == IDS for _, column in table.items())
    assert select(table, "class:*", role="features") == tuple(LABELS)
    if classed:
        assert annotations_of(table).loc[LABELS, "class"].tolist() == CLASSES


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_is_read_as_it_came(tmp_path, export):
    table = read_table(save(tmp_path, export()))
    assert_whole(table, export in CLASSED)
    assert inspect_table(table).features == ("madeupine:shamose",)


@pytest.mark.parametrize(
    "export", [exports.nightingale, exports.metabolon_older, exports.biocrates]
)
def test_a_workbooks_sheet_saved_as_text(tmp_path, export):
    *_, rows = export().values()
    assert_whole(read_table(save(tmp_path, rows, ";")))


@pytest.mark.parametrize("export", [e for e in EXPORTS if e is not exports.peak_sheet])
def test_an_export_joins_by_its_own_ids(tmp_path, write, export):
    clinic = write("Age,Person\n" + "".join(f"{n}.5,{name}\n" for n, name in enumerate(IDS)))
    table = read_table(save(tmp_path, export()), join=clinic)
    assert_whole(table, export in CLASSED)
    assert table.iloc[:, -1].tolist() == [n + 0.5 for n in range(12)]


def test_the_samples_own_columns(tmp_path):
    older = read_table(save(tmp_path, exports.metabolon_older()))
    assert older.iloc[1, :3].to_dict() == {"SAMPLE NAME": "P02", "AGE": 41, "Group": "b"}
    newer = read_table(save(tmp_path, exports.metabolon_newer()))
    assert newer["BOX"].tolist() == [f"b{name}" for name in IDS]
    study = read_table(save(tmp_path, exports.mwtab()))
    assert study.loc[0, ["Diet", "Sex", "Age"]].tolist() == ["low", "F", 50]


def test_each_vendors_blank_zero_and_tag(tmp_path):
    sheets = exports.metabolon_older()
    sheets["OrigScale"][3][5] = ""
    for row in sheets["OrigScale"][3:7]:
        row[6] = ""  # a sample that was not run
    path = save(tmp_path, sheets)
    assert measurements(read_table(path), LABELS).below.sum() == 1
    assert measurements(read_table(path, missing_codes=""), LABELS).below is None

    sheets = exports.nightingale()
    sheets["Results"][6][2:4] = ["TAG", 0]
    path = save(tmp_path, sheets)
    found = inspect_table(read_table(path)).quality
    assert found[["missing", "below_limit"]][:2].to_numpy().tolist() == [[1 / 12, 0], [0, 1 / 12]]
    assert not inspect_table(read_table(path, real_values=0)).quality["below_limit"].any()

    found = inspect_table(read_table(save(tmp_path, exports.biocrates()))).quality
    assert found["below_limit"][0] == np.mean(VALUES[:, 0] < 6) > 0


def test_nightingales_bare_table(read):
    table = read("Age,Sample_id,Total_C,Remnant_C,VLDL_C\n50,a1,4.5,TAG,1\n60,a2,5.5,1.5,2\n")
    assert select(table, "class:*", role="features") == ("Total_C", "Remnant_C", "VLDL_C")
    assert table["Remnant_C"].isna().tolist() == [True, False]


def test_a_layout_can_be_named_or_turned_off(tmp_path, read):
    path = save(tmp_path, exports.mzmine())
    assert_whole(read_table(path, layout="MZmine"), classed=False)
    assert len(read_table(path, layout="plain")) == 4
    with pytest.raises(DataError, match="lacks the headings of 'ms-dial'"):
        read_table(path, layout="msdial")
    with pytest.raises(DataError, match="Did you mean 'mzmine'"):
        read_table(path, layout="mzmin")
    with pytest.raises(DataError, match="header_row does not fit"):
        read_table(path, layout="mzmine", header_row=2)
    assert len(read("ID,a,b\nUnit,mM,mM\nS1,1,2\nS2,3,4\nTotal,4,6\n", layout="plain")) == 4


@pytest.mark.parametrize("typed", [False, True])
def test_annotations_beside_samples_in_columns(tmp_path, typed):
    path = save(tmp_path, exports.turned())
    if typed:
        pd.read_csv(path, sep="\t").to_parquet(path := tmp_path / "t.parquet")
    table = read_table(path, samples_in="columns")
    assert_whole(table)
    assert annotations_of(table).loc["fakeate", "mzmed"] == "176.2"


def test_inspect_suggests_samples_in_columns(tmp_path):
    assert "samples_in" in inspect_table(read_table(save(tmp_path, exports.turned()))).summary()
    assert "samples_in" not in inspect_table(pd.DataFrame(VALUES)).summary()


@pytest.mark.parametrize("heading", ["Score", "MS2 score"])
def test_an_unknown_column_is_not_taken_for_a_sample(tmp_path, heading):
    rows = exports.turned()
    rows[0][2] = heading
    for row in rows[1:]:
        row[2] /= 1000
    path = save(tmp_path, rows)
    with pytest.raises(DataError, match=f"'{heading}' may describe .* samples .* 'P01:P12'"):
        read_table(path, samples_in="columns")
    assert_whole(read_table(path, samples="P01:P12"))


def test_an_unknown_row_is_not_taken_for_a_sample(tmp_path):
    rows = [["ID", *LABELS], ["Recovery", *[0.97] * 4], *([n, *r] for n, r in exports.BY_SAMPLE)]
    path = save(tmp_path, rows)
    with pytest.raises(DataError, match="first_row to 3 to skip it, or to 2"):
        read_table(path)
    assert [len(read_table(path, first_row=row)) for row in (2, 3)] == [13, 12]
    rows[1:2] = [["Unit", *["mM"] * 4], rows[1], ["Class", *CLASSES]]
    assert_whole(read_table(save(tmp_path, rows)))


def test_an_unknown_long_table_names_its_keyword(tmp_path):
    path = save(tmp_path, exports.long(["Who", "Analyte", "Class", "Dilution", "Result"]))
    with pytest.raises(DataError, match=r"row for each 'Who' and 'Analyte'. Set long"):
        read_table(path)
    table = read_table(path, long=["Who", "Analyte", "Result"])
    assert_whole(table)
    assert locate(table, "fakeate", 1).endswith("the sample that starts in row 3")


def test_several_quantities_for_each_sample_are_refused(tmp_path):
    rows = [
        ["Molecule", *(f"{name} {what}" for what in ("Retention Time", "Area") for name in IDS)]
    ]
    rows += [[label, *np.linspace(1, 2, 12), *row] for _, label, _, row in exports.BY_FEATURE]
    path = save(tmp_path, rows)
    with pytest.raises(DataError, match=r"Set samples .* '\* Area'"):
        read_table(path, samples_in="columns")
    np.testing.assert_array_equal(read_table(path, samples="* Area")[LABELS], VALUES)


def test_rows_below_the_samples(tmp_path):
    rows = [["Assay", *LABELS], *([name, *row] for name, row in exports.BY_SAMPLE)]
    last = ["Share absent", 0.01, 0.02, 0.04, 0.03]
    footer = [["LOD", 1, 2, 3, 4], last, ["Normalization", *["Intensity"] * 4]]
    np.testing.assert_array_equal(read_table(save(tmp_path, [*rows, *footer]))[LABELS], VALUES)
    with pytest.raises(DataError, match=r"row 14 .* may describe the features"):
        read_table(save(tmp_path, [*rows, last]))


def test_nightingales_older_export(tmp_path):
    rows = [
        ["sampleid", "Low glucose", "High lactate", *LABELS],
        ["", "", "", *["mmol/l"] * 4],
        ["", "", "success %", *[99.5] * 4],
        *([name, 0, 1, *row] for name, row in exports.BY_SAMPLE),
    ]
    assert_whole(read_table(save(tmp_path, {"Worksheet": rows})), classed=False)


def test_a_control_may_be_run_on_every_plate(tmp_path):
    controls = [["NEG_CTRL", label, kind, 1, 0.5] for _, label, kind, _ in exports.BY_FEATURE]
    table = read_table(save(tmp_path, [*exports.olink(), *controls, *controls]))
    assert_whole(table[:12])
    assert "the 2 blanks" in inspect_table(table).summary()


def test_visits_are_no_long_table(tmp_path):
    assert len(read_table(save(tmp_path, exports.long(["Who", "Visit", "Arm", "x", "y"])))) == 48


def test_transitions_are_told_apart_and_true_repeats_refused(tmp_path):
    rows = [["Peptide", "Replicate", "Product Mz", "Area"]]
    rows += [["PG", name, mz, mz * n] for mz in (255, 281) for n, name in enumerate(IDS)]
    assert list(read_table(save(tmp_path, rows))) == ["Replicate", "PG (255)", "PG (281)"]
    with pytest.raises(DataError, match="rows 2 and 26 have the same"):
        read_table(save(tmp_path, [*rows, rows[1]]))


def test_a_long_export_as_parquet(tmp_path):
    heads, *rows = exports.olink()
    pd.DataFrame(rows, columns=heads).to_parquet(tmp_path / "t.parquet")
    assert_whole(read_table(tmp_path / "t.parquet"))


def test_repeated_names_are_told_apart_and_ids_still_choose(tmp_path):
    rows = exports.ms_dial()
    rows[5][2], rows[6][2] = "Unknown", "madeupine"
    table = read_table(save(tmp_path, rows))
    names = ("madeupine (1)", "2", "madeupine (3)", "shamose")
    assert select(table, "1:4", role="features") == names
    assert select(table, "madeupine:shamose", role="features") == names
    assert select(table, "class:sug*", role="features", exclude="4") == ("madeupine (3)",)
    with pytest.raises(DataError, match="fits 'madeupine \\(1\\)'"):
        select(table, "madeupine", role="features")
    with pytest.raises(DataError, match="Did you mean 'Sugars'"):
        select(table, "class:Sugar", role="features")


def test_annotations_from_another_file(tmp_path, write):
    sheets = exports.peak_sheet()
    names = f"{save(tmp_path, {'Notes': [['a']], 'Names': sheets['Peak']})}#Names"
    table = read_table(save(tmp_path, sheets["Data"]), annotations=names)
    assert_whole(table)
    assert_whole(table.iloc[:, ::-1].copy()[["SampleID", *LABELS]])
    assert select(table, "M?", role="features") == tuple(LABELS)
    with pytest.raises(DataError, match="annotations: no column"):
        read_table(write("ID,a\nS1,1\n"), annotations=names)


@pytest.mark.parametrize("export", [exports.mwtab, exports.ms_dial, exports.skyline])
def test_an_export_that_was_cut_short(tmp_path, export):
    path = save(tmp_path, export()[: -6 if export is exports.mwtab else None])
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(DataError, match="cut short"):
        read_table(path)


@pytest.mark.parametrize(("ours", "theirs"), [("{}.mzML", "{}"), ("LAB-{}", "{}_serum")])
def test_a_near_match_is_shown_and_can_be_stripped(write, ours, theirs):
    lab = write("ID,a\n" + "".join(f"{ours.format(n)},1.5\n" for n in IDS), "lab.csv")
    clinic = write("ID,b\n" + "".join(f"{theirs.format(n)},2.5\n" for n in IDS[:9]))
    affixes = [affix for form in (ours, theirs) if (affix := form.replace("{}", ""))]
    with pytest.raises(DataError, match=f"'{ours.format('P01')}' where .* strip_id") as refusal:
        read_table(lab, join=clinic)
    assert all(repr(affix) in str(refusal.value) for affix in affixes)
    assert read_table(lab, join=clinic, strip_id=affixes)["ID"].tolist() == IDS[:9]
    with pytest.raises(DataError, match="no ID starts or ends"):
        read_table(lab, join=clinic, strip_id="x")


def test_labels_can_be_recoded(read):
    content = "ID,Sex,Arm\nS1,Femal,f\nS2,Female,g\nS3,f,1\n"
    table = read(content, recode={"Femal": "Female", "Sex:f": "Female"}, where="Sex == Female")
    assert table["Arm"].tolist() == ["f", "g", "1"]
    with pytest.raises(DataError, match=r"no cell is 'Femail'. Did you mean"):
        read(content, recode={"Femail": "Female"})


def test_an_empty_cell_can_mean_below_the_limit(read):
    table = read("ID,Sex,a\nS1,,1.5\nS2,1,\nS3,0,NA\nS4,1,2.5\n", below_codes="")
    assert measurements(table, ["Sex", "a"]).below.tolist() == [[0, 0], [0, 1], [0, 0], [0, 0]]
    assert "no cell holds ND" in origin_of(read("a\n1.5\n", below_codes="ND")).notes[0]


@pytest.mark.parametrize("label", ["", "F Total", "Total n=12", "Mean of 12", "Gesamt", "P13"])
def test_a_row_of_sums_or_means_is_known_by_its_values(tmp_path, label):
    last = (VALUES.mean(0) if "Mean" in label else VALUES.sum(0)).round(2)
    rows = [["ID", *LABELS], *([n, *row] for n, row in exports.BY_SAMPLE), [label, *last]]
    table = read_table(save(tmp_path, rows))
    np.testing.assert_array_equal(table[LABELS], VALUES)
    assert "row 14 was skipped, as totals" in origin_of(table).notes[0]


@pytest.mark.parametrize(
    "names", [[*IDS[:11], "Sum"], ["Average"] * 9 + IDS[:3], ["Mean", *IDS[1:]]]
)
def test_a_label_alone_loses_nobody(tmp_path, names):
    rows = [["ID", *LABELS], *([name, *row] for name, row in zip(names, VALUES, strict=True))]
    assert len(read_table(save(tmp_path, rows))) == 12
