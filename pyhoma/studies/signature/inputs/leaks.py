"""Guards against judging a model on the people that it learnt from."""

import dataclasses

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.reading.cells import labels
from pyhoma.reading.origin import name_of, origin_of, row_names
from pyhoma.scoring.design import find_columns
from pyhoma.studies.signature.inputs.samples import Sample, Samples, label_codes
from pyhoma.wording import counted, listing

_FEWEST_GROUPS = 5  # to tell how groups vary
_FINGERPRINT_COLUMNS = 200
_FINGERPRINT = 5  # measured features whose values, all equal, mean one sample


def guard(samples: Samples) -> Samples:
    """Refuse people who are in two cohorts, or twice in one. A person's rows become a group."""
    person = samples.settings.person or _id_column(samples.train)
    for name, sample in samples.external.items():
        for column in filter(None, (person, samples.settings.groups)):
            _check_labels_apart(samples.train, sample, name, column)
        _check_rows_apart(samples.train, sample, name)
    train = _grouped(samples.train, person)
    _check_no_copies(train)
    external = {name: _few_groups(_grouped(s, person)) for name, s in samples.external.items()}
    return dataclasses.replace(
        samples, settings=train.cohort.settings, train=train, external=external
    )


def _id_column(sample: Sample) -> str | None:
    origin = origin_of(sample.cohort.table)
    return origin.id_column if origin else None


def _labels(sample: Sample, column: str) -> pd.Series | None:
    found = find_columns(sample.cohort.table, [column])
    return labels(sample.cohort.table, found[column]).astype(object) if found else None


def _check_labels_apart(train: Sample, other: Sample, name: str, column: str) -> None:
    ours, theirs = _labels(train, column), _labels(other, column)
    if ours is not None and theirs is not None and (both := theirs.isin(ours.dropna())).any():
        raise DataError(
            f"{both.sum():,} rows of the {name} cohort share their {column!r} with the training "
            f"cohort, the first {theirs[both].iloc[0]!r}, so it is no independent test. Take them "
            "out of one cohort; if they are different people, give them different labels, or do "
            f"not name {column!r} as the ID."
        )


def _check_rows_apart(train: Sample, other: Sample, name: str) -> None:
    ours, theirs = _fingerprints(train, other)
    both = theirs["hash"].isin(ours["hash"])
    # On a few columns the odd row matches by chance, but not most of them.
    both &= theirs["n_values"] >= (2 if both.mean() > 0.5 else _FINGERPRINT)
    if both.any():
        first = other.cohort.table.index[both.idxmax()]
        raise DataError(
            f"{both.sum():,} rows of the {name} cohort, the first with index {first}, have the "
            "measurements of a training row, so it is no independent test. Take them out of one."
        )


def _check_no_copies(train: Sample) -> None:
    """Copies of one row that are in no group together would fall on both sides of a split."""
    (rows,) = _fingerprints(train)
    rows = rows.assign(unit=rows.index if train.groups is None else train.groups)
    telling = rows[rows["n_values"] >= _FINGERPRINT].drop_duplicates(["hash", "unit"])
    if (copies := telling["hash"].duplicated()).any():
        table = train.cohort.table
        alike = row_names(table, (rows["hash"] == rows["hash"][copies.idxmax()]).to_numpy())
        raise DataError(
            f"In {name_of(table)}, rows {listing(alike)} have the same measurements "
            f"({counted(int(copies.sum()), 'repeated row')} in all), and a person on both sides of "
            "a split flatters the model. Keep one of each"
            + ", or give them one label in groups" * (train.cohort.settings.protocol == "nested")
            + "."
        )


def _fingerprints(train: Sample, *others: Sample) -> list[pd.DataFrame]:
    """Each row's hash, on the columns that tell most training rows apart, so not on codes.

    `n_values` leaves out a column's lowest value, which all who are below a limit may share.
    """
    parts = [pd.DataFrame(s.x.values[:, :_FINGERPRINT_COLUMNS]) for s in (train, *others)]
    telling = parts[0].nunique() > len(parts[0].drop_duplicates()) / 2
    for rows in parts[1:]:
        telling &= rows.notna().any()
    parts = [rows.loc[:, telling] for rows in parts]
    return [
        pd.DataFrame(
            {
                "hash": pd.util.hash_pandas_object(rows, index=False) if telling.any() else 0,
                "n_values": (rows > parts[0].min()).sum(axis=1),
            }
        )
        for rows in parts
    ]


def _grouped(sample: Sample, person: str | None) -> Sample:
    table, settings = sample.cohort.table, sample.cohort.settings
    given = _labels(sample, person) if person else None
    if person and given is not None and given.dropna().duplicated().any():
        people = label_codes(table, find_columns(table, [person])[person])
        if settings.protocol == "published":
            raise DataError(
                f"{person!r} repeats in the {sample.cohort.name} cohort, and the published "
                "protocol takes each row as a new person. Keep one each, or use protocol='nested'."
            )
        if sample.groups is None:
            cohort = dataclasses.replace(
                sample.cohort, settings=dataclasses.replace(settings, groups=person)
            )
            grouped = dataclasses.replace(sample, cohort=cohort, groups=people)
            return grouped.noting(f"Rows with the same {person} were taken as a group.")
        check_nested(people, person, sample.groups, str(settings.groups))
    # Groups of one are independent rows.
    if sample.groups is not None and sample.groups.max() + 1 == len(table):
        return dataclasses.replace(sample, groups=None)
    return sample


def _few_groups(sample: Sample) -> Sample:
    if sample.groups is None or sample.groups.max() + 1 >= _FEWEST_GROUPS:
        return sample
    return dataclasses.replace(sample, groups=None).noting(
        f"With fewer than {_FEWEST_GROUPS} groups, the intervals hold for these groups only."
    )


def check_nested(inner: Ints, inner_name: str, outer: Ints, outer_name: str) -> None:
    """Refuse codes `outer` that part the rows of one of the `inner` codes."""
    if np.unique([inner, outer], axis=1).shape[1] > inner.max() + 1:
        raise DataError(
            f"Rows with the same {inner_name!r} differ in {outer_name!r}, so they would be on both "
            f"sides of a split. Give them one {outer_name!r}."
        )
