"""How the record of a study is put in words."""

from dataclasses import replace

from pyhoma.notes import Kind
from pyhoma.provenance import Omission, Provenance


def record(**parts):
    return Provenance({}, None, {}, "", **parts)


def test_what_holds_for_two_cohorts_is_said_once():
    note = Kind.LAYOUT(file="Data.csv", layout="plain")
    lost = Omission("rows", "age is missing", ("1", "2"), noun="participant")
    both = record(
        noted=tuple(replace(note, cohort=name) for name in "AB"),
        left_out=(replace(lost, cohort="A"), replace(lost, cohort="B", names=("3",))),
    )
    assert both.caveats() == [
        "Excluded 2 participants from the A cohort: age is missing.",
        "Excluded 1 participant from the B cohort: age is missing.",
        "In each of the A and B cohorts, Data.csv was read in the layout 'plain'.",
    ]


def test_a_cohort_is_named_within_the_sentence():
    caution = replace(Kind.MANY_EXCLUDED(lost=5, total=9, reason="x"), cohort="A")
    assert caution.sentence().startswith("Caution: in the A cohort, 5 of 9 participants")
    imputed = replace(Kind.IMPUTED(count=2), cohort="A")
    assert imputed.sentence() == "In the A cohort, missing values (2) were imputed."
