import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError
from pyhoma.reading.filters import apply_filters

TABLE = pd.DataFrame(
    {
        "Age in years": [10, 18, 40, np.nan],
        "Sample type": ["Sample", "QC 1", "Pool, diluted", "NA"],
        "TG>2": [0, 1, 1, 0],
        "CRP": ["<LOD", "0.5", "12", "3"],
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("Age in years >= 18", [1, 2]),
        ("`age in years`<18", [0]),
        ("Age in years in [10, 40.0]", [0, 2]),
        ("Sample type = sample", [0]),
        ("Sample type != QC*", [0, 2, 3]),
        ("Sample type != Blank", [0, 1, 2, 3]),
        ("Sample type not in (QC 1, 'Pool, diluted')", [0, 3]),
        ("Sample type is missing", [3]),
        ("Age in years is not missing", [0, 1, 2]),
        ("TG>2 == 1", [1, 2]),
        ("CRP < 10", [0, 1, 3]),
        ("CRP != <LOD", [1, 2, 3]),
    ],
)
def test_conditions(condition, rows):
    kept, (omission,) = apply_filters(TABLE, [condition])
    assert kept.index.tolist() == rows
    assert omission.names == tuple(str(row) for row in range(4) if row not in rows)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("__import__('os').getcwd()", "cannot read"),
        ("Age > 3", "no column 'Age'"),
        ("CRP > 1 and CRP < 9", "without 'and'"),
        ("Sample type != Sample and CRP < 9", "without 'and'"),
        ("Sample type != Sample or Blank", "without 'and'"),
        ("Sample type != QC", "no cell is 'QC'.*'QC 1'"),
        ("Sample type != Sampel", "Did you mean 'Sample'"),
        ("TG>2 != yes", "There are '0', '1'"),
        ("Sample type > 1", "'Sample' is not a finite number"),
        ("CRP > 100", "no row of the table is left"),
    ],
)
def test_slips(condition, message):
    with pytest.raises(DataError, match=message):
        apply_filters(TABLE, [condition])
