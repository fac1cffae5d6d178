import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError
from pyhoma.measures.labels import code_labels


@pytest.mark.parametrize(
    ("labels", "positive", "classes"),
    [
        ([1, 0, 1], None, (0, 1)),
        ([1.0, 0.0, 1.0], None, (0, 1)),
        (np.array([True, False, True]), None, (False, True)),
        (pd.Series([True, False, True], dtype="boolean"), "True", (False, True)),
        ([0, 1, 0], 0, (1, 0)),
        (["case", "control", "case"], "case", ("control", "case")),
        (pd.Categorical(["b", "a", "b"], categories=["a", "b", "unused"]), "b", ("a", "b")),
        ([2.0, 1.0, 2.0], "2", (1, 2)),
    ],
)
def test_labels_of_any_type(labels, positive, classes):
    coded = code_labels(labels, positive)
    assert coded.events.tolist() == [1, 0, 1]
    assert (coded.negative, coded.positive) == classes


@pytest.mark.parametrize(
    ("labels", "positive", "message"),
    [
        (["low", "high"], None, "set positive to 'low' or 'high'"),
        ([1, 2], None, "set positive to 1 or 2"),
        (["low", "high"], "High", "must be 'low' or 'high'; got 'High'"),
        ([1, 1], None, "found 1"),
        ([0, 1, 2], 1, "found 3"),
        ([0, 1, np.nan], None, "1 missing, the first at position 2"),
        (["a", None, "b"], "a", "1 missing, the first at position 1"),
        ([[0, 1]], None, "one label per row"),
    ],
)
def test_nothing_is_guessed(labels, positive, message):
    with pytest.raises(DataError, match=f"^group: .*{message}"):
        code_labels(labels, positive, name="group")
