"""The scan from a table: each outcome is prepared, and each feature regressed on."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.families import FAMILIES
from pyhoma.notes import Kind, Note
from pyhoma.prepare.cohorts import prepare
from pyhoma.prepare.prepared import Prepared, Rules
from pyhoma.prepare.request import Request, request
from pyhoma.provenance import Provenance
from pyhoma.reading.annotations import described
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import Names
from pyhoma.settings import as_dict, build, columns_in, documented
from pyhoma.studies.scan.estimates import tables_of
from pyhoma.studies.scan.result import ScanStudy
from pyhoma.studies.scan.settings import OneOutcome, ScanSettings


class _Scanned(NamedTuple):
    prepared: Prepared[OneOutcome]
    tables: list[tuple[str, pd.DataFrame]]
    provenance: Provenance


@documented(ScanSettings)
def metabolite_scan(data: pd.DataFrame, **keywords: Any) -> ScanStudy:
    """A linear, logistic or Cox regression for each feature, at each stage of adjustment.

    Estimates are per SD of the feature, among the participants who have it. `groups` or
    `sample_weight` makes the intervals robust. `groups` also takes a label per row.
    """
    asked = request(ScanSettings, data, keywords)
    scans = list(_scan_each(asked))
    settings = _in_common(asked.settings, [scan.prepared.settings for scan in scans])
    record = _record([scan.provenance for scan in scans], columns_in(settings.outcome))
    if len({_treatment(scan.prepared) for scan in scans}) > 1:
        # What was decided for one outcome holds for all, so that their estimates can be compared.
        scans = list(_scan_each(dataclasses.replace(asked, settings=settings)))
    parts, classes = defaultdict(list), dict(described(asked.data).get("class", {}).items())
    for name, table in (part for scan in scans for part in scan.tables):
        parts[name].append(table)
    tables = {name: pd.concat(some, ignore_index=True) for name, some in parts.items()}
    estimates = tables["estimates"]
    return ScanStudy(
        estimates=estimates.assign(**{"class": [classes.get(n, "") for n in estimates["feature"]]}),
        subgroups=tables.get("subgroups"),
        interactions=tables.get("interactions"),
        by_outcome={scan.prepared.settings.outcome: scan.prepared for scan in scans},
        settings=settings,
        provenance=dataclasses.replace(record, settings=as_dict(settings)),
        prepared=scans[0].prepared,
        data=asked.data,
    )


def _scan_each(asked: Request[ScanSettings]) -> Iterator[_Scanned]:
    rules = Rules(max_missing=asked.settings.max_missing, ranks_outcome=True)
    for place, settings in enumerate(_each_outcome(asked)):
        prepared = prepare(Request(asked.data, {}, settings), FAMILIES[settings.family], rules)
        tables = list(tables_of(prepared))
        record = prepared.provenance(prepared.settings, notes=_notes(prepared))
        yield _Scanned(prepared.without_measurements() if place else prepared, tables, record)


def _each_outcome(asked: Request[ScanSettings]) -> Iterator[OneOutcome]:
    given, names = asked.settings, Names.of(asked.data)
    specs = columns_in(given.outcome)
    computed = specs[:1] if given.glucose or given.insulin else []
    outcomes = list(dict.fromkeys([*computed, *names.expand(specs[len(computed) :], "outcome")]))
    times = given.time if isinstance(given.time, tuple) else [given.time] * len(outcomes)
    if len(times) != len(outcomes):
        raise DataError(f"time: give one column, or one for each of the {len(outcomes)} outcomes.")
    for outcome, time in zip(outcomes, times, strict=True):
        own: dict[str, Any] = {"outcome": outcome, "time": time}
        own["others"] = [
            n for n in (*outcomes, *columns_in(given.time)) if n not in (outcome, time)
        ]
        own["describe"] = [*given.describe, *columns_in(given.by)]
        if computed and outcome not in computed:
            own |= dict.fromkeys(["glucose", "insulin", "glucose_unit", "insulin_unit"])
            for setting in ("log", "inverse_normal"):
                if chosen := getattr(given, setting):
                    own[setting] = [name for name in chosen if name not in computed]
        yield build(OneOutcome, as_dict(given) | own)


def _notes(prepared: Prepared[OneOutcome]) -> Iterator[Note]:
    train, by = prepared.train, prepared.settings.by
    y = train.target.y
    if not train.outcome.classes and ((y == y.min()) | (y == y.max())).all():
        yield Kind.TWO_VALUES(outcome=train.outcome.name)
    if train.x.below is not None:
        yield Kind.BELOW_LIMIT(count=int(train.x.below.sum()))
    if by and (count := int(labels(train.described, by).isna().sum())):
        yield Kind.IN_NO_SUBGROUP(count=count, column=by)


def _treatment(prepared: Prepared[OneOutcome]) -> tuple[Any, ...]:
    design = prepared.design
    return (
        prepared.settings.features,
        frozenset(design.logged),
        frozenset(design.ranked),
        design.numeric,
        prepared.settings.groups,
    )


def _in_common(given: ScanSettings, each: Sequence[OneOutcome]) -> ScanSettings:
    """The resolved settings of the whole scan."""
    first = each[0]
    shared = set.intersection(*(set(one.features) for one in each))
    if not shared:
        raise DataError("No feature can be used with every outcome. Scan them one at a time.")
    merged: dict[str, Any] = {name: getattr(first, name) for name in as_dict(given)} | {
        "outcome": [one.outcome for one in each],
        "time": [one.time for one in each] if isinstance(given.time, tuple) else first.time,
        "features": [name for name in first.features if name in shared],
        "adjustments": first.stages(),
        "describe": [name for name in first.describe if name != first.by],
        "groups": next((one.groups for one in each if one.groups), first.groups),
    }
    for setting in ("log", "inverse_normal", "categorical"):
        merged[setting] = list(
            dict.fromkeys(n for one in each for n in getattr(one, setting) or ())
        )
    if given.log is None:  # A zero may be among the participants of one outcome only.
        merged["log"] = [name for name in merged["log"] if name not in merged["inverse_normal"]]
    return build(ScanSettings, merged)


def _record(records: Sequence[Provenance], outcomes: Sequence[str]) -> Provenance:
    """One record, in which what does not hold for every outcome names its own."""

    def merged(each: Sequence[Sequence[Any]]) -> tuple[Any, ...]:
        common = [item for item in each[0] if all(item in items for items in each[1:])]
        own = (
            dataclasses.replace(item, cohort=outcome, part="analysis")
            for outcome, items in zip(outcomes, each, strict=True)
            for item in items
            if item not in common
        )
        return (*common, *own)

    return dataclasses.replace(
        records[0],
        left_out=merged([record.left_out for record in records]),
        noted=merged([record.noted for record in records]),
    )
