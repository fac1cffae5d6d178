"""Net associations with an outcome of two labels."""

import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, net_associations
from pyhoma.report import plots
from tests.crosscheck.folders import ASSOCIATIONS, assert_agrees, cohort

LABELLED = ASSOCIATIONS | {"outcome": "Status", "covariates": ["Age"]}


@pytest.fixture(scope="module")
def table():
    return cohort(90).assign(Status=lambda t: np.where(t["HOMA"] > 1.8, "case", "control"))


def test_labels_are_their_indicator_and_r_agrees(table, r, tmp_path):
    study = net_associations(table, **LABELLED, positive="case")
    coded = net_associations(table.assign(Status=(table["Status"] == "case") * 5), **LABELLED)
    pd.testing.assert_frame_equal(study.final.model.features, coded.final.model.features)
    assert "1 for 'case' and 0 for 'control'" in study.summary()
    assert "Status: case" in study.cohort_table
    assert_agrees(study, tmp_path / "out")


def test_the_positive_label_is_never_guessed(table):
    with pytest.raises(DataError, match="positive"):
        net_associations(table, **LABELLED)


def test_the_scores_are_drawn_by_class_on_uncorrelated_axes(table):
    study = net_associations(table, **LABELLED, positive="case")
    along, across = study.final.model.score, study.scores_across(study.final)
    np.testing.assert_allclose(np.corrcoef([across, along, table["Age"]])[0, 1:], 0, atol=1e-10)
    ax = plots.plot_scores(study)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["case", "control"]
    np.testing.assert_array_equal(
        ax.lines[0].get_xdata(), np.where(table["Status"] == "case", along, np.nan)
    )
