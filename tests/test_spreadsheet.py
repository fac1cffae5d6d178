import io

import numpy as np
import pandas as pd

from pyhoma.spreadsheet import csv_bytes
from r_bridge.rscript import run_script


def test_text_stays_text_and_numbers_stay_exact():
    names = ["=1+1", "+a", "-b", "@c", " =d", "'=e", "α-tocopherol; total", 'a "b"\nc']
    values = -np.random.default_rng(0).random(len(names))
    table = pd.DataFrame({"=name": names, "value": values})
    back = pd.read_csv(io.BytesIO(csv_bytes(table)), dtype=str)
    assert back["'=name"].tolist() == [f"'{name}" for name in names[:6]] + names[6:]
    assert np.array_equal(back["value"].map(float), values)
    assert table["=name"].tolist() == names


def test_r_reads_truth_values_as_logical(r, tmp_path):
    table = pd.DataFrame({"selected": [True, False], "gapped": [None, True]})
    (tmp_path / "t.csv").write_bytes(csv_bytes(table))
    script = 'stopifnot(identical(unname(unlist(read.csv("t.csv"))), c(TRUE, FALSE, NA, TRUE)))'
    (tmp_path / "check.R").write_text(script)
    run_script(tmp_path / "check.R", cwd=tmp_path)
    assert pd.read_csv(tmp_path / "t.csv")["selected"].tolist() == [True, False]
