import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, homa_ir
from validation import real_data

US = {"glucose_unit": "mg/dL", "insulin_unit": "uU/mL"}
SI = {"glucose_unit": "mmol/L", "insulin_unit": "pmol/L"}


def test_both_systems_of_units_give_the_same_number():
    assert homa_ir(90, 10, **US) == pytest.approx(2.222, abs=5e-4)
    assert homa_ir(5, 60, **SI) == pytest.approx(2.222, abs=5e-4)
    assert homa_ir(5, 60, **SI, insulin_factor=6.945) == pytest.approx(1.920, abs=5e-4)
    assert type(homa_ir(90, 10, **US)) is float


@pytest.mark.parametrize("unit", ["µU/mL", "\u03bcIU/ml", "UU/ML", "mIU/L", " mU / l", "microU/mL"])
def test_spellings_of_a_unit(unit):
    assert homa_ir(4.5, 10, glucose_unit="MMOL/l", insulin_unit=unit) == 2


def test_units_are_mandatory_and_known():
    with pytest.raises(TypeError, match="glucose_unit"):
        homa_ir(90, 10)
    with pytest.raises(DataError, match="insulin_unit must be 'uU/mL' or 'pmol/L'; got 'mU/mL'"):
        homa_ir(90, 10, glucose_unit="mg/dL", insulin_unit="mU/mL")
    with pytest.raises(DataError, match="insulin_factor"):
        homa_ir(5, 60, **SI, insulin_factor=0)


def test_series_keep_their_index_and_gaps():
    glucose = pd.Series([81, None, 90], index=list("abc"), dtype="Int64")
    homa = homa_ir(glucose, [10, 10, None], **US)
    pd.testing.assert_series_equal(
        homa, pd.Series([2, np.nan, np.nan], list("abc"), name="HOMA_IR")
    )


def test_arrays_keep_their_shape():
    np.testing.assert_array_equal(homa_ir(np.full((2, 3), 81), 10, **US), np.full((2, 3), 2))


@pytest.mark.parametrize(
    ("glucose", "insulin", "message"),
    [
        ([90, 5.2], [10, 10], r"glucose.*5\.2 mg/dL is impossible.*Is it in mmol/L"),
        ([90, 90], [10, 1500], r"insulin.*1500 uU/mL.*Is it in pmol/L"),
        ([90, 90], [10, -99], "-99 uU/mL.*missing"),
        ([90, 90], [10, 0], "0 uU/mL is impossible"),
        ([90, 90], ["10", "<2"], "'<2' is below a detection limit"),
        (["90", "high"], [10, 10], "high"),
        ([90, 90, 90], [10, 10], "shape"),
        (pd.Series([90, 80], [1, 2]), pd.Series([9, 8], [2, 1]), "row labels"),
    ],
)
def test_bad_input_is_refused(glucose, insulin, message):
    with pytest.raises(DataError, match=message):
        homa_ir(glucose, insulin, **US)


def test_an_impossible_value_names_its_column_and_row():
    glucose = pd.Series([5, 90], index=["ann", "bob"], name="FPG")
    with pytest.raises(DataError, match=r"'FPG'.*bob.*90 mmol/L.*Is it in mg/dL"):
        homa_ir(glucose, 60, **SI)


def test_a_cohorts_median_in_the_other_insulin_unit_is_refused_until_confirmed():
    insulin = np.linspace(2, 9, 41)
    with pytest.raises(DataError, match=r"is 33 uU/mL.*in pmol/L.*confirm_units"):
        homa_ir(90, 6 * insulin, **US)
    with pytest.raises(DataError, match="Is it in uU/mL"):
        homa_ir(90, insulin, **US | {"insulin_unit": "pmol/L"})
    assert np.median(homa_ir(90, 6 * insulin, confirm_units=True, **US)) == pytest.approx(33 / 4.5)


def test_real_extremes_pass(shared):
    adults, _ = real_data.singapore()
    homa = homa_ir(adults["Glucose"], adults["Insulin"], glucose_unit="mM", insulin_unit="mIU/L")
    np.testing.assert_allclose(homa, adults["HOMA_IR"], rtol=0, atol=5e-9)  # the file's digits
    patients = pd.read_csv(shared / "data/bariatric/DataValues_S013.csv")
    assert homa_ir(patients["GLU_T0"], patients["INS_T0"], **US).notna().all()
