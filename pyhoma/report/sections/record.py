"""The sections that all studies share: the findings, what was left out, and the provenance."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pyhoma.provenance import NAMES_SHOWN
from pyhoma.reading.origin import origin_of
from pyhoma.report.canvas import panels
from pyhoma.report.page import Chart, Items, Part, Section, Table
from pyhoma.report.plots.flow import WIDTH, flow_height, plot_flow
from pyhoma.studies.study import Study
from pyhoma.wording import counted, joined


def findings(study: Study, *further: Part) -> Section:
    """The result in sentences. Those on the handling of the data have a section of their own."""
    first, *rest = study.main_findings(study.provenance.shareable())
    return Section("Findings", [first, *([Items(rest)] if rest else []), *further])


def left_out(study: Study) -> Section:
    """Rows by count and columns by name, each with the reason, and all else done to the data."""
    record = study.provenance.shareable()
    sentences = record.exclusions()
    parts: list[Part] = [
        Items(sentences) if sentences else "No participant and no feature was excluded."
    ]
    flows = study.flows()
    figure = panels(
        lambda name, ax: plot_flow(study, cohort=name, ax=ax),
        list(flows),
        WIDTH,
        flow_height(study),
        columns=2,
    )
    caption = "Exclusions are in their order, and each record is counted under the first reason."
    parts.append(Chart("flow", "Participant flow", "in sample", figure, caption))
    if any(o.what == "columns" and o.names[NAMES_SHOWN:] for o in study.provenance.left_out):
        parts.append("tables/left_out.csv names every excluded variable.")
    if notes := record.said("detail"):
        parts += ["Also to know about the data:", Items(notes)]
    return Section("Exclusions", parts)


def provenance(study: Study) -> Section:
    """The input, the seed, the versions and every setting."""
    record = study.provenance.shareable()
    facts = {"Data": _source(study.data)}
    facts |= {f"Cohort {name}": _source(table) for name, table in study.external.items()}
    facts |= {"SHA-256 of the data": record.input_hash, "Seed": str(record.seed)}
    facts["Software"] = ", ".join(f"{name} {version}" for name, version in record.versions.items())
    given = {name: _setting(value) for name, value in record.settings.items()}
    settings = {"Setting": list(given), "Value": list(given.values())}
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
