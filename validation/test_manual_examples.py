"""The examples' script gives the values that were recorded for them apart from this project."""

import json

import numpy as np
import pytest

from pyhoma.crosscheck.compare import largest_difference
from validation.test_cases import r_run


@pytest.mark.xdist_group("manual_examples")
def test_all_43_have_their_reference_values(r, shared):
    reference = json.loads((shared / "reference/peer-examples.json").read_bytes())["cases"]
    answers = {
        name: v for answer in r_run("manual_examples")[1].answers for name, v in answer.items()
    }
    assert answers.keys() == reference.keys()
    for name, values in answers.items():
        assert largest_difference(values, np.array(reference[name]["values"], float)) < 1e-9, name
