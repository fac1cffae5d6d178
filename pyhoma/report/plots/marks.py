"""Colours and marks that the plots share. Many marks are one artist, which draws far faster."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.report.plots.lettering import name_ticks
from pyhoma.wording import joined

# Okabe and Ito's colours, which stay apart under colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, YELLOW = "#E69F00", "#56B4E9", "#F0E442"
INK, GREY, PALE = "#222222", "#8C8C8C", "#D9D9D9"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, YELLOW)

ALL_NAMED = 60  # up to this many rows, every one is shown
LEADING = 30  # and past that, this many
MOST_VECTORS = 1500  # more marks than this go into an SVG as an image
_ROW_INCHES = 0.135

Name = TypeVar("Name")


def pick(what: str, given: Name | None, known: Iterable[Name]) -> Name:
    """The stage, cohort or column that was asked for, or else the last."""
    names = list(known)
    if given is None:
        return names[-1]
    if given not in names:
        raise DataError(f"There is no {what} {given!r}. Choose from {joined([*map(repr, names)])}.")
    return given


def leading(strength: ArrayLike, all_up_to: int = ALL_NAMED) -> Ints:
    """The places of the rows to show: all in their order, or else the strongest first."""
    sizes = np.abs(np.asarray(strength, dtype=float))
    if len(sizes) <= all_up_to:
        return np.arange(len(sizes))
    return np.argsort(-sizes, kind="stable")[:LEADING]


def cut_note(shown: int, total: int, which: str = "largest") -> list[str]:
    """A line for the title, if rows were left out."""
    return [f"The {shown} {which} of {total:,}"] if 0 < shown < total else []


def rows_height(count: int) -> float:
    """In inches."""
    return max(count * _ROW_INCHES, 0.8)


def name_rows(ax: Axes, names: Sequence[object], *, named: bool = True) -> None:
    """A row per name from the top down, with every other one shaded to lead the eye."""
    odd = np.arange(1, len(names), 2)
    stripes = PolyCollection(_boxes(odd, 0, 1, 1), facecolor="#F3F3F3", linewidth=0, zorder=0)
    stripes.set_transform(ax.get_yaxis_transform())
    ax.add_collection(stripes, autolim=False)
    name_ticks(ax.yaxis, names if named else ())
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.spines["left"].set_visible(False)


def bars(ax: Axes, starts: ArrayLike, ends: ArrayLike, **style: Any) -> Artist:
    """A horizontal bar per row."""
    boxes = _boxes(np.arange(np.size(ends)), starts, ends, 0.72)
    return ax.add_collection(PolyCollection(boxes, **{"linewidth": 0, **style}))


def whiskers(ax: Axes, lower: ArrayLike, upper: ArrayLike) -> Artist:
    """A horizontal line per row."""
    ends = np.column_stack([lower, upper, np.full(np.size(lower), np.nan)])
    rows = np.arange(len(ends)).repeat(3)
    return ax.plot(ends.ravel(), rows, color=INK, linewidth=0.8, solid_capstyle="butt")[0]


def points(ax: Axes, x: ArrayLike, y: ArrayLike, colour: str = BLUE, **style: Any) -> Artist:
    """Unjoined dots."""
    style = {"marker": "o", "markersize": 4, "markeredgewidth": 0, **style}
    return ax.plot(x, y, linestyle="", color=colour, **style)[0]


def people(ax: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> Artist:
    """A dot per row, finer the more there are. An SVG gets an image, and so nobody's numbers."""
    count = np.size(x)
    size, alpha = (4, 1) if count <= 100 else (3, 0.55) if count <= MOST_VECTORS else (1.5, 0.3)
    return points(ax, x, y, rasterized=True, **{"markersize": size, "alpha": alpha, **style})


def histogram(ax: Axes, values: ArrayLike, edges: ArrayLike, style: dict[str, Any]) -> Artist:
    """An outline with a faint fill, through which another histogram shows."""
    counts = np.histogram(values, edges)[0]
    ax.locator_params("y", integer=True)
    fill = to_rgba(style["color"], 0.15)
    return ax.stairs(
        counts,
        edges,
        fill=True,
        facecolor=fill,
        edgecolor=style["color"],
        linestyle=style.get("linestyle", "-"),
        linewidth=1.1,
    )


def guide(ax: Axes, *, x: float | None = None, y: float = 0, **style: Any) -> Artist:
    """A thin line across the panel, upright if `x` is given."""
    style = {"color": INK, "linewidth": 0.6, **style}
    return ax.axhline(y, **style) if x is None else ax.axvline(x, **style)


def line_styles() -> Iterator[dict[str, Any]]:
    """Lines that differ in grey print too."""
    dashes = itertools.cycle(["-", "--", "-.", ":"])
    return ({"color": c, "linestyle": next(dashes)} for c in itertools.cycle(PALETTE[:-1]))


def _boxes(rows: ArrayLike, starts: ArrayLike, ends: ArrayLike, thickness: float) -> Any:
    middle, start, end = np.broadcast_arrays(rows, starts, ends)
    low, high = middle - thickness / 2, middle + thickness / 2
    return np.array([[start, low], [end, low], [end, high], [start, high]]).transpose(2, 0, 1)
