import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, cohort_table, simulate_cohorts
from pyhoma.prepare.transform import standardise

# Mean and SD in SATIN, the same in GLYNDIET, and the p-value, as paper 2's Table 1 prints them.
# Age is not here: its figures give 0.023, in R too, and not the printed 0.025.
PRINTED = {
    "glucose": (93.25, 11.03, 101.57, 14.67, 0),
    "insulin": (10.25, 8.88, 5.08, 3.04, 0),
    "weight": (87.48, 11.16, 83.06, 10.05, 0),
    "BMI": (31.1, 2.15, 30.97, 2.15, 0.605),
    "waist": (101.01, 9.4, 100.73, 7.69, 0.773),
    "HOMA-IR": (2.43, 2.22, 1.34, 1.11, 0),
    "cholesterol": (196.01, 34.88, 193.05, 30.97, 0.439),
    "HDL": (55.65, 15.27, 54.89, 11.13, 0.609),
    "LDL": (119.88, 30.51, 117.25, 28.09, 0.442),
    "triglycerides": (102.34, 48.9, 100.83, 59.75, 0.822),
}


def with_summary(n, mean, sd):
    return pd.DataFrame({"x": mean + sd * standardise(np.arange(float(n)))[0]})


@pytest.mark.parametrize("name", PRINTED)
def test_the_papers_p_values_lie_within_the_rounding_of_its_means(name):
    mean, sd, other_mean, other_sd, printed = PRINTED[name]
    other = with_summary(102, other_mean, other_sd)
    low, high = sorted(
        cohort_table({"a": with_summary(236, mean + error, sd), "b": other}, columns="x")
        .table["p_value"]
        .iloc[1]
        for error in (-0.01, 0.01)
    )
    assert low - 5e-4 < printed < high + 5e-4


def test_the_papers_row_for_sex():
    cohorts = {
        name: pd.DataFrame({"Sex": ["female"] * women + ["male"] * (n - women)})
        for name, women, n in (("SATIN", 186, 236), ("GLYNDIET", 82, 102))
    }
    row = cohort_table(cohorts, columns="Sex").table.iloc[1]
    assert list(row)[:4] == ["Sex: female", "% (n)", "78.8 (186)", "80.4 (82)"]
    assert round(row["p_value"], 3) == 0.855


def test_one_cohort_has_no_test():
    table = pd.DataFrame({"x": [1, 2, 6, None], "tiny": [1e-4, 2e-4, 3e-4, 2e-4], "smokes": 0})
    table.loc[0, "smokes"] = 1
    assert cohort_table(table, columns="*", median="x").table.to_numpy().tolist() == [
        ["People", "n", "4"],
        ["x", "mean ± SD", "3.00 ± 2.65"],
        ["x", "median [IQR]", "2.00 [1.50, 4.00]"],
        ["x", "missing, n", "1"],
        ["tiny", "mean ± SD", "0.000200 ± 0.000082"],
        ["smokes: 0", "% (n)", "75.0 (3)"],
        ["smokes: 1", "% (n)", "25.0 (1)"],
    ]


def test_a_cohort_without_a_variable_or_a_level_is_still_described():
    first = pd.DataFrame({"x": [1.0, 2, 4], "site": ["a", "b", "b"], "sex": ["f", "m", "f"]})
    second = pd.DataFrame({"X": np.nan, "site": ["c", "c"], "sex": np.nan})
    result = cohort_table({"first": first, "second": second}, columns="*")
    table = result.table.set_index(["variable", "statistic"])
    assert table.loc[("x", "mean ± SD"), "second"] == "NA ± NA"
    assert table.loc[("site: c", "% (n)"), "first"] == "0.0 (0)"
    assert table["p_value"].count() == 1
    assert "expected count of site" in result.summary()


def test_rows_without_a_cohort_are_counted():
    table = pd.DataFrame({"x": [1.0, 2, 4, 7, 9], "arm": [1, 1, 2, 2, None]})
    result = cohort_table(table, columns="*", by="arm")
    assert list(result.table)[2:4] == ["1", "2"]
    assert "Excluded 1 record: arm is missing." in result.findings()


def test_bad_input_is_refused():
    table = simulate_cohorts().train
    with pytest.raises(DataError, match="Is it an ID"):
        cohort_table(table, columns="ID")
    with pytest.raises(DataError, match="Age"):
        cohort_table({"a": table, "b": table.drop(columns="Age")}, columns="Age")
    with pytest.raises(DataError, match="clotted"):
        cohort_table(pd.DataFrame({"x": ["10.5", "9.1", "clotted"]}), columns="x")
    with pytest.raises(DataError, match="Rename that cohort"):
        cohort_table({"variable": table}, columns="Age")
