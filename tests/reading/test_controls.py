import numpy as np
import pandas as pd
import pytest

from pyhoma import inspect_table, read_table
from pyhoma.reading.controls import controls_in

PEOPLE = [f"S{n}" for n in range(40)]


@pytest.mark.parametrize(
    ("usual", "marks", "kinds"),
    [
        (
            ["Sample"] * 40,
            ["QC Level 2", "Zero Sample", "Standard L1"],
            ["QC", "blank", "standard"],
        ),
        (["case", "control"] * 20, ["Pooled QC", "Blank"], ["QC", "blank"]),
        (
            PEOPLE,
            ["TQC_1", "run_QC03.mzML", "Blank_2", "a_blank_pos.mzML"],
            ["QC"] * 2 + ["blank"] * 2,
        ),
        (["SAMPLE"] * 40, ["PLATE_CONTROL", "NEGATIVE_CONTROL"], ["QC", "blank"]),
        (["ON", "BC"] * 20, ["QC"], [""]),
        (["intensive"] * 40, ["Standard", "Control", "Pool"], [""] * 3),
        (["yes", "no"] * 20, ["blank"], [""]),
        (["ok"] * 40, ["failed QC", "QC warning"], [""] * 2),
        (PEOPLE, ["Anna Blank", "Blankenship", "Liverpool 3"], [""] * 3),
    ],
)
def test_controls_are_known_by_their_marks(usual, marks, kinds):
    found = controls_in(pd.DataFrame({"any name": [*usual, *marks]}))
    assert found.kinds.tolist() == [""] * 40 + kinds


def test_the_cv_outlives_a_join_that_drops_the_qc_samples(write):
    rows = [f"S{n},{n * n}.5,{n * 7 % 23}.5" for n in range(14)]
    lab = write("\n".join(["ID,a,b", *rows, "QC1,9,1", "QC2,10,2", "QC3,11,3"]), "lab.csv")
    clinic = write("ID,Sex\n" + "".join(f"S{n},F\n" for n in range(14)))
    for table in (pd.read_csv(lab), read_table(lab), read_table(lab, join=clinic)):
        found = inspect_table(table)
        np.testing.assert_allclose(found.quality["qc_cv"], [0.1, 0.5])
        assert "A CV above 30% in the QC samples (1), for max_cv: 'b'." in found.findings()
