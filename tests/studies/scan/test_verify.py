"""A scan's folder against its own script in plain R."""

import pytest

from pyhoma import metabolite_scan
from tests.crosscheck.folders import HOMA, assert_agrees
from tests.studies.scan.cohorts import BASE, COX, followed

BLOCKS = {"Age": "Age", "Sex": "Sex", "adiposity": ["BMI", "Waist"]}
STUDIES = {
    "linear": HOMA
    | {
        "outcome": ["IR", "Later"],
        "log": ["IR", "m0:m2"],
        "inverse_normal": ["Later", "m3", "BMI"],
        "covariates": BLOCKS,
        "by": "Site",
    },
    "logistic": {"family": "binomial", "covariates": "Age", "groups": "Clinic", "by": "Sex"},
    "cox": COX | {"entry": "Entry", "covariates": BLOCKS, "sample_weight": "Sampling", "by": "Sex"},
}


@pytest.mark.parametrize("keywords", STUDIES.values(), ids=STUDIES)
def test_r_gives_every_estimate(keywords, r, tmp_path):
    table = followed(gaps=True).assign(flat=lambda t: 2.0 * t["Age"])
    study = metabolite_scan(table, **BASE | keywords | {"features": ["m0:m5", "flat"]})
    redone = assert_agrees(study, tmp_path / "out")
    wanted = {"estimates": "q_value", "subgroups": "upper", "interactions": "p_value"}
    assert {f"tables/{name}.csv {column}" for name, column in wanted.items()} <= redone
