import numpy as np
import pandas as pd
import pytest

import pyhoma
from pyhoma import DataError, read_table
from pyhoma.families import GAUSSIAN
from pyhoma.prepare.cohorts import prepare
from pyhoma.prepare.prepared import Rules
from pyhoma.prepare.request import request
from pyhoma.settings import StudySettings, as_dict
from tests.studies.signature.studies import QUICK, people

HOMA = {"glucose": "glu", "insulin": "ins", "glucose_unit": "mg/dL", "insulin_unit": "uU/mL"}


@pytest.fixture
def table():
    columns = {
        "Site": [1, 1, 2],
        "Glu": 90,
        "Ins": [10, 20, 30],
        "x": [2, 1, 4],
        7: [3, 5, 6],
    }
    return pd.DataFrame(columns, index=["a", "b", "c"])


def opened(table, **keywords):
    return prepare(request(StudySettings, table, keywords), GAUSSIAN, Rules())


def test_a_computed_outcome_keeps_its_sources_out_of_the_features(table):
    before = table.copy()
    cohort = opened(table, outcome="IR", features="*", groups="site", **HOMA)
    assert cohort.train.target.y.tolist() == pytest.approx([900 / 405, 1800 / 405, 2700 / 405])
    assert cohort.settings.features == ("x", "7")
    assert ("Glu", "Ins") in [omission.names for omission in cohort.left_out]
    assert opened(table, **as_dict(cohort.settings)).settings == cohort.settings
    pd.testing.assert_frame_equal(table, before)


def test_a_source_can_be_asked_for_by_name(table):
    cohort = opened(table, outcome="IR", features=["Glu:x", "Ins"], **HOMA)
    assert cohort.settings.features == ("Ins", "x")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"outcome": "x", "features": ["x", "7"]}, "both outcome and features"),
        ({"outcome": "x", "features": "7", **HOMA}, "already has a column 'x'"),
        ({"outcome": "IR", "features": "7", "glucose": "Glu"}, "give all of"),
        ({"outcome": "x", "features": "x:7", "exclude": "7"}, "every chosen column"),
    ],
)
def test_refusals(table, keywords, message):
    with pytest.raises(DataError, match=message):
        opened(table, **keywords)


def test_rows_left_out_are_recorded_and_the_rest_stay_traceable(tmp_path):
    (tmp_path / "t.csv").write_text("Title\nID,y,x\nA,1,5\nB,,6\nC,3,7\nD,4,0\n")
    table, keywords = read_table(tmp_path / "t.csv", id="ID"), {"outcome": "y", "features": "*"}
    cohort = opened(table, where="x != 5", **keywords)
    assert cohort.settings.features == ("x",)
    assert [o.names for o in cohort.left_out if o.what == "rows"] == [("A",), ("B",)]
    assert "row 1 was skipped" in cohort.notes[0].sentence()
    with pytest.raises(DataError, match=r"t.csv, column 'x', row 6: 0 has no log"):
        opened(table, where="x != 5", log="x", **keywords)


def test_a_repeated_id_needs_groups(tmp_path):
    (tmp_path / "t.csv").write_text("ID,y,x\nA,1,5\nB,2,6\nA,3,7\n")
    table = read_table(tmp_path / "t.csv", id="ID")
    with pytest.raises(DataError, match=r"row 4: the ID 'A'.*set groups"):
        opened(table, outcome="y", features="x")
    assert opened(table, outcome="y", features="x", groups="ID").settings.groups == "ID"


def test_undeclared_codes_are_refused(tmp_path):
    (tmp_path / "t.csv").write_text("y,x\n1,5\n2,-99\n3,7\n")
    with pytest.raises(DataError, match="column 'x', row 3: -99"):
        opened(read_table(tmp_path / "t.csv"), outcome="y", features="x")
    real = read_table(tmp_path / "t.csv", real_values=-99)
    assert opened(real, outcome="y", features="x", where="y > 1").train.x.values[:, 0].tolist() == [
        -99,
        7,
    ]


def test_a_pattern_passes_over_row_numbers(tmp_path):
    (tmp_path / "t.csv").write_text('"","y","x"\n"1",1,5\n"2",2,6\n"3",3,7\n')
    cohort = opened(read_table(tmp_path / "t.csv"), outcome="y", features="*")
    assert cohort.settings.features == ("x",)


def test_columns_may_be_named_by_numbers():
    table = pd.DataFrame(np.eye(3))
    cohort = opened(table, outcome=2, features=np.arange(2))
    assert (cohort.settings.outcome, cohort.settings.features) == ("2", ("0", "1"))


@pytest.fixture(params=["net_associations", "metabolite_signature"])
def study(request, r):
    quick = {"n_splits": 20} if request.param == "net_associations" else QUICK["nested"]
    run = getattr(pyhoma, request.param)
    return lambda table, **keywords: run(table, outcome="y", features="x*", **quick, **keywords)


def test_every_study_excludes_the_same_participants(study):
    table = people().assign(family=np.arange(60) // 2)
    table.loc[0, "family"] = table.loc[1, "y"] = table.loc[2, "x0":"x5"] = np.nan
    left_out = study(table, groups="family").provenance.left_out
    assert {o.reason: o.names for o in left_out if o.what == "rows"} == {
        "family is missing": ("0",),
        "the outcome is missing": ("1",),
        "every feature is missing": ("2",),
    }


def test_every_study_refuses_an_outcome_below_a_limit(study):
    table = people().astype({"y": object})
    table.loc[3, "y"] = "<0.1"
    with pytest.raises(DataError, match="'y', row with index 3: the value is below"):
        study(table)
