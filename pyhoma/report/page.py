"""A page of paragraphs, tables and figures, and its files. It knows nothing of any study."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from pyhoma.progress import track
from pyhoma.report.canvas import figure_bytes
from pyhoma.results import format_cell
from pyhoma.wording import printable

Sample = Literal["in sample", "out of sample", "partly out of sample"]

_MOST_ROWS = 200  # of a table that is also a CSV file
_OPEN_ROWS = 16  # a longer table starts folded
_NUMBER = re.compile(r"[-+<]?(?:[\d.,]+(?:e[-+]\d+)?%?|inf)|")  # a cell to set on the right
_PIXELS_PER_INCH = 116  # shows 8-point lettering at 13 pixels


@dataclass(frozen=True, eq=False)
class Chart:
    """A numbered figure, which is also written as `figures/NAME.svg` and `figures/NAME.png`."""

    kind: ClassVar[str] = "chart"
    name: str
    title: str
    sample: Sample
    figure: Figure
    caption: str


@dataclass(frozen=True, eq=False)
class Table:
    """A numbered table. With a `csv` name it points to `tables/NAME.csv`, and may be cut short."""

    kind: ClassVar[str] = "table"
    title: str
    frame: pd.DataFrame
    caption: str = ""
    csv: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Items:
    """A list of sentences."""

    kind: ClassVar[str] = "items"
    sentences: Sequence[str]


Part = str | Items | Table | Chart


@dataclass(frozen=True)
class Section:
    """A heading and its parts, of which a string is a paragraph. An empty one is left out."""

    title: str
    parts: Sequence[Part]


def page_files(
    title: str, subtitle: str, sections: Sequence[Section], figures: Sequence[str] = ()
) -> dict[str, bytes]:
    """`report.html`, which needs no other file, and every figure as SVG, PNG and in `figures`."""
    charts = [part for section in sections for part in section.parts if isinstance(part, Chart)]
    files, formats = {}, list(dict.fromkeys(["svg", "png", *figures]))
    with track("Drawing", len(charts)) as advance:
        for chart in charts:
            for kind in formats:
                files[f"figures/{chart.name}.{kind}"] = figure_bytes(chart.figure, kind)
            advance(1)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pyhoma.report"),
        autoescape=True,
        finalize=printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=[section for section in sections if section.parts],
        images={chart.name: _image(chart, files[f"figures/{chart.name}.svg"]) for chart in charts},
        formats=formats,
        lay_out=_lay_out,
    )
    return {"report.html": html.encode(), **files}


def _image(chart: Chart, svg: bytes) -> dict[str, Any]:
    width, height = (round(side * _PIXELS_PER_INCH) for side in chart.figure.get_size_inches())
    return {"data": base64.b64encode(svg).decode(), "width": width, "height": height}


def _lay_out(table: Table) -> dict[str, Any]:
    shown = table.frame.head(_MOST_ROWS) if table.csv else table.frame
    rows = [[*map(format_cell, row)] for row in shown.itertuples(index=False, name=None)]
    return {
        "columns": list(shown.columns),
        "numeric": [all(map(_NUMBER.fullmatch, column)) for column in zip(*rows, strict=True)],
        "rows": rows,
        "total": len(table.frame),
        "open": not table.folded and len(shown) <= _OPEN_ROWS,
    }
