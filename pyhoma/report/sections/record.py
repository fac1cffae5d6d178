"""The sections that both studies share: the findings, what was left out, and the provenance."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from pyhoma.data.columns import Names
from pyhoma.data.filters import parse_condition
from pyhoma.data.origin import origin_of
from pyhoma.errors import DataError
from pyhoma.provenance import NAMES_SHOWN
from pyhoma.report.page import Items, Part, Section, Table
from pyhoma.studyfile.plan import Study, external_tables
from pyhoma.wording import counted, joined

_MOST_CATEGORIES = 10  # a value of a column with more may point to a person
_SKIPPED_CELL = re.compile(r""" \((?:from )?['"].*['"]\)(?= (?:was|were) skipped)""")


def findings(study: Study, *further: Part) -> Section:
    """The result in sentences. Those on the handling of the data have a section of their own."""
    handling = study.provenance.caveats()
    first, *rest = _anonymous(study, (one for one in study.findings() if one not in handling))
    return Section("Findings", [first, *[Items(rest)] * bool(rest), *further])


def left_out(study: Study) -> Section:
    """Rows by count and columns by name, each with the reason, and all else done to the data."""
    sentences = [omission.sentence() for omission in study.provenance.left_out]
    parts: list[Part] = ["No row and no chosen column was left out."]
    if sentences:
        parts = [Items(_anonymous(study, sentences))]
    if any(o.what == "columns" and o.names[NAMES_SHOWN:] for o in study.provenance.left_out):
        parts.append("tables/left_out.csv names every column.")
    if notes := study.provenance.notes:
        parts += ["Also to know about the data:", Items(_anonymous(study, notes))]
    return Section("What was left out", parts)


def provenance(study: Study) -> Section:
    """The input, the seed, the versions and every setting."""
    record = study.provenance
    facts = {"Data": _source(study.data)}
    facts |= {f"Cohort {name}": _source(table) for name, table in external_tables(study).items()}
    facts |= {"SHA-256 of the data": record.input_hash, "Seed": str(record.seed)}
    facts["Software"] = ", ".join(f"{name} {version}" for name, version in record.versions.items())
    given = {name: _setting(value) for name, value in record.settings.items()}
    settings = {"Setting": list(given), "Value": _anonymous(study, given.values())}
    return Section(
        "Provenance",
        [
            "In the folder that this report came with, “pyhoma run study.toml” repeats the study, "
            "and “pyhoma verify .” redoes it in plain R. Both need the data.",
            Table("Input and software", pd.DataFrame(facts.items(), columns=["Item", "Value"])),
            Table("Settings", pd.DataFrame(settings), "study.toml has each in full.", folded=True),
        ],
    )


def files(table: pd.DataFrame) -> str:
    """The names of the files that a table was read from, if any, without the user's folders."""
    origin = origin_of(table)
    return joined([source.name for source in origin.sources]) if origin else ""


def _source(table: pd.DataFrame) -> str:
    shape = f"{counted(len(table), 'row')}, {counted(table.shape[1], 'column')}"
    return f"{files(table) or 'A table made in Python'} ({shape})"


def _setting(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_setting(item)}" for name, item in value.items()) or "none"
    if not isinstance(value, tuple | list):
        return "none" if value is None else str(value)
    if any(isinstance(item, tuple | list) for item in value):
        return "; ".join(map(_setting, value))
    return joined([*map(str, value)], NAMES_SHOWN) or "none"


def _anonymous(study: Study, sentences: Iterable[str]) -> list[str]:
    """Without the IDs that a filter names, or the first cell of a row that reading skipped."""
    hidden = _filters_on_people(study)
    cleaned = []
    for sentence in sentences:
        for condition in sorted(hidden, key=len, reverse=True):
            for spelling in (repr(condition)[1:-1], condition):
                sentence = sentence.replace(spelling, hidden[condition])
        cleaned.append(_SKIPPED_CELL.sub("", sentence))
    return cleaned


def _filters_on_people(study: Study) -> dict[str, str]:
    """Each filter that may name people, and what is shown in its place."""
    hidden: dict[str, str] = {}
    units = [study.provenance.settings.get(role) for role in ("groups", "person")]
    for table in (study.data, *external_tables(study).values()):
        origin, names = origin_of(table), Names.of(table)
        for condition in (*study.settings.where, *(origin.settings.where if origin else ())):
            try:
                column, relation, _ = parse_condition(names, condition)
            except DataError:  # The table no longer has the column, so it cannot be judged.
                hidden.setdefault(condition, "a filter")
                continue
            values = table.iloc[:, names.positions([column])[0]]
            many = values.nunique() > min(_MOST_CATEGORIES, len(values) // 2)
            personal = many or column in (origin and origin.id_column, *units)
            if relation in ("=", "==", "!=", "in", "not in") and personal:
                hidden[condition] = f"{column} {relation} …"
    return hidden
