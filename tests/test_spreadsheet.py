import io

import numpy as np
import pandas as pd

from pyhoma.spreadsheet import csv_bytes


def test_text_stays_text_and_numbers_stay_exact():
    names = ["=1+1", "+a", "-b", "@c", " =d", "'=e", "α-tocopherol; total", 'a "b"\nc']
    values = -np.random.default_rng(0).random(len(names))
    table = pd.DataFrame({"=name": names, "value": values})
    back = pd.read_csv(io.BytesIO(csv_bytes(table)), dtype=str)
    assert back["'=name"].tolist() == [f"'{name}" for name in names[:6]] + names[6:]
    assert np.array_equal(back["value"].map(float), values)
    assert table["=name"].tolist() == names
