import numpy as np
import pytest

from pyhoma import DataError
from tests.studies.signature.studies import people, quick


def test_the_glucose_behind_a_ready_made_homa_ir_is_known_by_its_values(r):
    table = people().loc[:, "x0":"x5"].set_axis(["GLU", "INS", "Glu", "Glucose", "a", "b"], axis=1)
    table = table.assign(HOMA=(table["GLU"] * table["INS"]).round(2))
    study = quick(table, outcome="HOMA", features="*")
    assert study.settings.features == ("Glu", "Glucose", "a", "b")
    assert "GLU" in quick(table, outcome="HOMA", features="*", without="GLU").settings.features


def test_a_source_that_is_not_used_may_be_there_twice(r):
    table = people().rename(columns={"y": "HOMA", "age": "Insulin", "sex": "Insulin"})
    assert quick(table, outcome="HOMA").model.signature


def test_two_measured_values_do_not_pass_for_the_outcome(r):
    study = quick(people().assign(x0=["<LOD"] * 58 + [1.0, 2.0]), max_below=1)
    assert "x0" in study.model.signature
    assert "all but is" not in study.summary()
    assert "Below a limit, taken as low: 58 values in the training cohort." in study.findings()


def test_people_at_the_floor_of_every_feature_are_no_copies(r):
    train, other = people(), people(seed=1)
    train.loc[:2, "x0":"x5"] = other.loc[:2, "x0":"x5"] = 0.1
    assert list(quick(train, external=other).cohorts["n"]) == [60, 60]


def test_the_training_table_is_no_external_cohort_even_on_two_features():
    with pytest.raises(DataError, match="measurements of a training row"):
        quick(people(), features=["x0", "x1"], external=people().iloc[np.arange(30)])
