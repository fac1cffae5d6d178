"""Each published data set, from its original files, against pandas or openpyxl."""

import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, annotations_of, inspect_table, read_table
from pyhoma.prepare.codes import check_codes
from pyhoma.provenance import hash_tables
from pyhoma.reading.cells import measurements
from pyhoma.reading.columns import select
from pyhoma.reading.origin import origin_of
from validation import real_data


def assert_same_numbers(table, expected):
    numbers = expected.select_dtypes("number")
    # pandas can be off in the last bits.
    np.testing.assert_allclose(measurements(table, numbers).values, numbers, rtol=1e-12)


def test_ask_as_csv_and_rda_are_the_same_to_the_last_bit(shared):
    text, native = (read_table(shared / f"data/ask/HOMA_IR.{kind}") for kind in ("csv", "rda"))
    assert text.shape == (836, 55)
    assert hash_tables([text]) == hash_tables([native])
    assert inspect_table(text).codes == ()


def test_singapore(shared):
    folder = shared / "data/singapore"
    table = read_table(folder / "d_METABO.csv", join=folder / "sample_annotations.csv")
    assert_same_numbers(table, real_data.singapore()[0])
    assert [len(omission.names) for omission in origin_of(table).left_out] == [173]
    assert inspect_table(table).codes == ()


def test_metahit(shared):
    folder = shared / "data/metahit"
    table = read_table(
        folder / "metabolomic.tab", join=folder / "phenotypes.tab", where="Homa.IR is not missing"
    )
    assert len(table) == 289
    assert_same_numbers(table, real_data.metahit()[0])
    assert inspect_table(table).outcome == "Homa.IR"


def test_bariatric(shared):
    path = shared / "data/bariatric/DataValues_S013.csv"
    undeclared = read_table(path)
    assert inspect_table(undeclared).codes == (-9, -99)
    with pytest.raises(DataError, match="missing_codes or below_codes set to -9 -99"):
        check_codes(undeclared, list(undeclared))
    table = read_table(path, missing_codes=[-9, -99])
    check_codes(table, list(table))
    assert_same_numbers(table, pd.read_csv(path, index_col=0, na_values=[-9, -99]))


@pytest.mark.parametrize(("name", "shape"), [("data2.csv", (83, 183)), ("data3.csv", (86, 154))])
def test_lung(shared, name, shape):
    path = shared / "data/lung" / name
    table = read_table(path, samples_in="columns")
    assert table.shape == shape
    assert_same_numbers(table, pd.read_csv(path, index_col=0, skiprows=[1]).T)
    inspection = inspect_table(table)
    assert (inspection.outcome, inspection.codes) == ("Class", ())
    assert inspection.features == (f"{table.columns[2]}:{table.columns[-1]}",)


def test_biocrates(shared):
    path = shared / "data/biocrates/Submission_1.xlsx"
    assert len(read_table(path)) == 96
    table = read_table(path, where="Sample type == Sample")
    expected = pd.read_excel(path, engine="openpyxl", header=1, na_values="< LOD").iloc[7:]
    expected = expected[expected["Sample type"] == "Sample"].loc[:, "C0":].astype(float)
    assert_same_numbers(table, expected)
    assert inspect_table(table).columns["below_limit"].sum() == 3569


@pytest.mark.parametrize(
    ("name", "samples", "features", "pair", "r"),
    [
        ("nightingale_v1_example.xlsx", 50, 12, ["non-HDL-C", "VLDL-C"], 0.384),
        ("metabolon_v1.2_example.xlsx", 100, 104, None, None),
        ("metabolon_v2_example.xlsx", 10, 8, None, None),
        ("extraction_data_MxP_Quant_500.xlsx", 77, 862, ["C0", "C2"], 0.569),
        ("MSDIAL_Alignment_result_LC-MS.txt", 5, 230, None, None),
        ("FeatureMatrix.csv", 13, 3726, ["1458", "30"], 0.451),
        ("A1_data.csv", 58, 102, None, None),
        ("GastricCancer_NMR.xlsx", 140, 149, None, None),
    ],
)
def test_vendors_exports(shared, name, samples, features, pair, r):
    table = read_table(shared / "data/vendor" / name)
    values = measurements(table, select(table, "class:*", role="features")).values
    assert values.shape == (samples, features)
    if pair:
        assert table[pair].corr().iloc[0, 1] == pytest.approx(r, abs=5e-4)


def test_the_cv_is_the_one_that_the_authors_printed(shared):
    table = read_table(shared / "data/vendor/GastricCancer_NMR.xlsx")
    found = inspect_table(table).quality.set_index("feature")["qc_cv"]
    printed = annotations_of(table).loc[found.index, "QC_RSD"].astype(float)
    np.testing.assert_allclose(100 * found, printed, rtol=1e-9)


def test_nightingales_own_list_of_biomarkers(shared):
    folder = shared / "data/nightingale"
    table = read_table(
        folder / "df_demo_metabolic_data.rda", annotations=folder / "df_NG_biomarker_metadata.rda"
    )
    assert len(select(table, "Total_C:S_HDL_TG_pct", role="features")) == 250
    assert "Valine" in select(table, "class:Amino acids", role="features")
