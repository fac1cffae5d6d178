import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pyhoma import DataError, normal_probability


def test_a_log_straightens_a_concentration():
    values = np.exp(np.random.default_rng(1).normal(size=200))
    table = pd.DataFrame({"raw": values, "logged": values, "signed": np.log(values), "flat": 1})
    result = normal_probability(table, log="logged")
    rows = result.tables()["normality"].set_index("column")
    assert rows.loc["raw", "straightness"] < 0.9 < 0.99 < rows.loc["logged", "straightness"]
    assert rows.loc["raw", "straightness_of_log"] == pytest.approx(rows["straightness"].iloc[1])
    assert rows["straightness_of_log"].iloc[1:].isna().all()
    assert rows.loc["raw", "skewness"] == pytest.approx(stats.skew(values))
    assert "Excluded 1 variable (flat): constant or empty." in result.findings()
    assert len(result.participant_tables()["normal_points"]) == 600


def test_nothing_to_plot_is_an_error():
    with pytest.raises(DataError, match="varies"):
        normal_probability(pd.DataFrame({"a": [1, 1, np.nan]}))
