import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError
from pyhoma.prepare.codes import check_codes, suspected_codes

POSITIVE, LOGS = np.linspace(0.1, 20, 30), np.linspace(-3, 2, 30)


@pytest.mark.parametrize(
    ("column", "codes"),
    [
        ([*POSITIVE, -9, -99], [-99, -9]),
        ([*LOGS, -99], [-99]),
        ([*POSITIVE, 999], [999]),
        ([*LOGS, -9], []),
        ([*range(-12, 6)], []),
        ([*range(60, 100)], []),
        ([*range(20, 80), 999], [999]),
        ([*range(1, 30), 60, 120, 999], []),
        ([-1, 1] * 10, []),
        ([np.nan] * 3, []),
    ],
)
def test_only_plain_codes_are_suspected(column, codes):
    assert list(suspected_codes(np.array(column, dtype=float)[:, None])[0]) == codes


def test_a_code_is_refused_until_it_is_called_real():
    table = pd.DataFrame({"a": [*POSITIVE, -9]})
    with pytest.raises(DataError, match=r"row with index 30: -9 .*missing_codes"):
        check_codes(table, ["a"])
    table.attrs["real_values"] = [-9]
    check_codes(table, ["a"])
