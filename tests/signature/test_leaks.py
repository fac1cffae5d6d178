import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError
from pyhoma.prepare.sources import sources_in
from pyhoma.studies.signature.settings import SignatureSettings
from tests.signature.studies import people, quick

INSULIN = ["Insulin", "INS_T0", "log_ins", "Fasting insulin (µU/mL)", "QUICKI", "HOMA2-B"]
GLUCOSE = ["Glucose", "D-Glucose", "Glc", "glucose_mg_dl", "FPG"]
OTHERS = ["Glu", "GLU", "Glucose-6-P", "Glc-1-P", "Ins(1,4,5)P3", "m-Ins", "Glucosamine", "IGF-1"]


def test_sources_are_known_by_name_and_their_relatives_are_spared():
    def found(**keywords):
        settings = SignatureSettings(features=("*",), **keywords)
        table = pd.DataFrame(1.0, index=range(3), columns=[*INSULIN, *GLUCOSE, *OTHERS, "BMI"])
        return set(sources_in(table, settings))

    assert found(outcome="HOMA2-B") == set(INSULIN)
    assert found(outcome="IR", glucose="g", insulin="i") == {*INSULIN, *GLUCOSE}
    assert found(outcome="BMI") == set()


def test_the_glucose_behind_a_ready_made_homa_ir_is_known_by_its_values(r):
    table = people().loc[:, "x0":"x5"].set_axis(["GLU", "INS", "Glu", "Glucose", "a", "b"], axis=1)
    table = table.assign(HOMA=(table["GLU"] * table["INS"]).round(2))
    study = quick(table, outcome="HOMA", features="*")
    assert study.model.design.features == ("Glu", "Glucose", "a", "b")
    assert "GLU" in quick(table, outcome="HOMA", features="*", without="GLU").model.design.features


def test_a_source_that_is_not_used_may_be_there_twice(r):
    table = people().rename(columns={"y": "HOMA", "age": "Insulin", "sex": "Insulin"})
    assert quick(table, outcome="HOMA").model.signature


def test_two_measured_values_do_not_pass_for_the_outcome(r):
    study = quick(people().assign(x0=["<LOD"] * 58 + [1.0, 2.0]))
    assert "x0" in study.model.signature
    assert "ranks people" not in study.summary()
    assert "Below a limit, taken as low: 58 values in the training cohort." in study.findings()


def test_a_model_that_holds_part_of_its_outcome_says_so(r):
    table = people().rename(columns={"y": "HOMA", "x0": "Glucose"})
    named = quick(table, outcome="HOMA", features=["Gluc*", "x*"])
    assert "By name, 'Glucose' in the model is part of HOMA-IR" in named.summary()
    disguised = quick(people().eval("x5 = y ** 2"))
    assert "'x5' alone ranks people almost as the outcome does" in disguised.summary()


def test_copies_of_a_row_must_be_one_group(r):
    table = pd.concat([people(), people()[7:9]], ignore_index=True)
    with pytest.raises(DataError, match=r"'7'.*'60' have the same measurements \(2 repeated rows"):
        quick(table)
    assert quick(table, person="who").settings.groups == "who"


def test_people_at_the_floor_of_every_feature_are_no_copies(r):
    train, other = people(), people(seed=1)
    train.loc[:2, "x0":"x5"] = other.loc[:2, "x0":"x5"] = 0.1
    assert list(quick(train, external=other).cohorts["n"]) == [60, 60]


def test_the_training_table_is_no_external_cohort_even_on_two_features():
    with pytest.raises(DataError, match="measurements of a training row"):
        quick(people(), features=["x0", "x1"], external=people().iloc[np.arange(30)])


def test_repeated_people_are_grouped_unasked(r):
    table = people().assign(SubjectID=np.arange(60) // 2)
    assert quick(table).settings.groups == "SubjectID"
    assert quick(table.set_index("SubjectID")).settings.groups == "SubjectID"
