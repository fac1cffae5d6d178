"""Bad input is refused before R is looked for, so these tests name an R that does not exist."""

import numpy as np
import pytest

from pyhoma import DataError
from r_bridge import session
from tests.studies.signature.studies import people, quick

TABLE, OTHER = people(), people(seed=1)
OWN_FOLDS = {"folds": "site", "outer_folds": None, "n_repeats": None}
ROWS = np.arange(60)


@pytest.fixture(autouse=True, scope="module")
def no_r(tmp_path_factory):
    session.shut_down()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYHOMA_R_PYTHON", str(tmp_path_factory.mktemp("none") / "python"))
        yield


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"n_runs": 100}, "n_runs applies only with protocol='published'"),
        ({"protocol": "published", "covariates": "age"}, "covariates applies only"),
        ({"protocol": "published", "n_bootstrap": 200}, "n_bootstrap applies only"),
        ({"protocol": "published", "l1_ratio": (0.1, 1)}, "Give one value"),
        ({"family": "gaussian", "cutoff": 1}, "family='binomial'"),
        ({"l1_ratio": 2}, "from 0 to 1"),
        ({"folds": "sex"}, "cannot be used together"),
        ({"weight": "age"}, "needs followup_weight"),
        ({"features": ["x0", "x9"]}, "no column 'x9'"),
        ({"features": ["x0", "sex"]}, "'sex'.*not a finite number"),
        ({"features": ["x0", "age"], "covariates": "age"}, "'age' is in both"),
        ({"followup": "age", "covariates": "age:sex"}, "takes in 'age', a source"),
        ({"without": "age"}, "must be among the features"),
        ({"without": "x*"}, "no feature would be left"),
        ({"covariates": "age", "categorical": "sex"}, "must be among the covariates"),
        ({"outcome": "sex"}, "set positive to"),
        ({"outcome": "sex", "positive": "x"}, "positive must be"),
        ({"outcome": "sex", "positive": "f", "where": "sex == f"}, "two classes are needed"),
        ({"cutoff": 100}, "60 'low' and 0 'high'"),
        ({"outer_folds": 31}, "Ask for fewer folds"),
        ({"groups": "sex"}, "Too few groups"),
        ({"followup": "later"}, "no column 'later'"),
        ({"followup": "age", "weight": "a", "followup_weight": "b"}, "both 'a' and 'b'"),
        ({"external": "other.csv"}, "give a DataFrame"),
        ({"external": {"internal": OTHER}}, "stands for the training cohort"),
        ({"external": OTHER, "scale_separately": "other"}, "no external cohort is 'other'"),
        ({"external": OTHER.drop(columns="x3")}, "no values of 'x3'.*shared_features"),
        ({"external": OTHER.assign(x3=np.nan)}, "no values of 'x3'"),
        ({"external": OTHER.drop(columns="y")}, "In the external cohort: outcome"),
        ({"external": OTHER.assign(y=9.0)}, "In the external cohort.*two classes"),
        ({"external": OTHER.assign(x1=0.0), "log": "x*"}, "'x1', row.*has no log"),
        ({"external": OTHER.drop(columns="age"), "covariates": "age"}, "has no 'age'"),
        (
            {"external": OTHER.assign(age=[-99, *OTHER["age"][1:]]), "covariates": "age"},
            "In the external cohort.*'age'.*a code",
        ),
        ({"external": OTHER.assign(sex="x"), "covariates": "sex"}, "not among the levels"),
        ({"external": OTHER.assign(who=TABLE["who"]), "person": "who"}, "share their 'who'"),
        ({"external": OTHER.assign(who=TABLE["who"]), "groups": "who"}, "share their 'who'"),
        ({"external": TABLE[50:]}, "10 rows.*measurements of a training row"),
    ],
)
def test_bad_settings_and_cohorts(keywords, message):
    with pytest.raises(DataError, match=message):
        quick(TABLE, **keywords)


@pytest.mark.parametrize(
    ("columns", "keywords", "message"),
    [
        ({"y": 1.5}, {}, "two classes are needed"),
        ({"y": 1.5}, {"family": "gaussian"}, "does not vary"),
        ({"y": ["a", "b", "c"] * 20}, {}, "two classes are needed; found 3"),
        ({"y": np.nan}, {}, "has no value"),
        ({"y": ["<0.1", *TABLE["y"][1:]]}, {}, "below a detection limit"),
        ({"y": ROWS < 3}, {}, "Too few people in the rarer class"),
        ({"x0": 1.0}, {"features": "x0"}, "No feature is left"),
        ({"age": 50}, {"covariates": "age"}, "does not vary"),
        ({"who": ROWS // 2}, {"person": "who", "protocol": "published"}, "'who' repeats"),
        ({"who": ROWS // 2, "site": ROWS % 9}, {"person": "who", "groups": "site"}, "both sides"),
        ({"who": ROWS // 2, "site": ROWS % 3}, {"groups": "who", **OWN_FOLDS}, "both sides"),
        ({"site": ROWS}, OWN_FOLDS, "2 or more folds in which performance"),
    ],
)
def test_bad_columns(columns, keywords, message):
    with pytest.raises(DataError, match=message):
        quick(TABLE.assign(**columns), **keywords)


def test_a_table_without_rows():
    with pytest.raises(DataError, match="no rows"):
        quick(TABLE[:0])
