"""Labels in place of a column's name, and the forms of `external`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import pyhoma
from pyhoma.crosscheck.verify import verify
from pyhoma.output.folder import listed_files
from tests.studies.signature.studies import internal_scores, people, quick

TABLE, ROWS = people(), np.arange(60)
FAMILY, SITE, WAVE = ROWS // 2, ROWS // 2 % 3, ROWS // 20
OWN = {"outer_folds": None, "n_repeats": None}


def test_labels_give_what_their_columns_give(r):
    table = TABLE.assign(family=FAMILY, site=SITE, wave=WAVE)
    expected = internal_scores(quick(table, groups="family", folds=["site", "wave"], **OWN))
    for groups, folds in (
        (list(FAMILY), np.array([SITE, WAVE])),
        (table["family"][::-1], table[["site", "wave"]]),
    ):
        found = quick(TABLE, groups=groups, folds=folds, **OWN)
        assert np.array_equal(internal_scores(found), expected)
    one = quick(TABLE, groups=FAMILY, folds=[f"site {n}" for n in SITE], **OWN)
    assert np.array_equal(internal_scores(one), expected[:1])
    assert list(TABLE) == list(people())


def test_labels_are_no_features_and_replace_no_column(r):
    table = TABLE[["x0", "x1", "y"]].assign(groups=TABLE["x2"])
    study = quick(table, features="*", groups=FAMILY, folds=SITE, **OWN)
    assert study.model.design.features == ("groups", "x0", "x1")


def test_a_study_given_labels_verifies(r, tmp_path):
    TABLE.to_csv(tmp_path / "people.csv", index=False)
    table, others = pyhoma.read_table(tmp_path / "people.csv"), [people(seed=1), people(seed=2)]
    study = quick(table, groups=FAMILY, folds=SITE, external=others, **OWN)
    assert list(study.cohorts["cohort"]) == ["internal", "external_1", "external_2"]
    folder = tmp_path / "out"
    pyhoma.write_report(study, folder, participants=True)
    checked = verify(folder, listed_files(folder))
    assert checked.quantities
    assert not checked.failures()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"groups": FAMILY[1:]}, "groups: .* each of 60 rows"),
        ({"groups": [[1], [1, 2]]}, "each of 60 rows"),
        ({"groups": set(ROWS)}, "each of 60 rows"),
        ({"groups": pd.Series(FAMILY, index=ROWS + 1)}, "another index"),
        ({"folds": [None, *SITE[1:]]}, "value is missing"),
        ({"folds": 5}, "set outer_folds"),
        ({"folds": list(KFold(3).split(TABLE))}, "each of 60 rows"),
        ({"folds": KFold(3).split(TABLE)}, "each of 60 rows"),
        ({"folds": dict(enumerate(SITE))}, "each of 60 rows"),
        ({"folds": np.column_stack([SITE, WAVE])}, "repeats x rows"),
        ({"external": {"other": None}}, "'other' is of type NoneType"),
    ],
)
def test_what_fits_no_row_is_refused(keywords, message):
    with pytest.raises(pyhoma.DataError, match=message):
        quick(TABLE, **OWN, **keywords)
