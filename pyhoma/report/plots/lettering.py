"""All lettering goes through here, so that users' text is never read as mathematics or TeX."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.transforms import ScaledTranslation

from pyhoma.wording import shortened

_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST_NAME = 48
_LONGEST_LINE = 150
_KEY = 4  # the width of a legend's key, in characters
_CHARACTER = 0.56  # the width of an average one, in font sizes


def label(ax: Axes, x: str = "", y: str = "", title: str | Sequence[str] = ()) -> None:
    """The axes' labels, and a title of one or more lines."""
    lines = [title] if isinstance(title, str) else title
    ax.set_xlabel(_wrapped(ax, [x], ax.bbox.width), **_PLAIN)
    ax.set_ylabel(_wrapped(ax, [y], ax.bbox.height), **_PLAIN)
    ax.set_title(_wrapped(ax, lines, ax.bbox.width), loc="left", y=1, **_PLAIN)


def name_ticks(axis: Axis, names: Iterable[object], **style: Any) -> None:
    """Names at 0, 1, 2 and so on. Those that shortening made alike get their place as a number."""
    short = [shortened(name, _LONGEST_NAME) for name in names]
    shown = [
        f"{name} ({place})" if "…" in name and short.count(name) > 1 else name
        for place, name in enumerate(short, 1)
    ]
    axis.set_tick_params(length=0)
    axis.set_ticks(range(len(shown)), shown, **_PLAIN, **style)


def name_classes(ax: Axes, classes: Sequence[str]) -> None:
    """To the right of the rows at 0, 1, 2 and so on."""
    for row, name in enumerate(classes):
        if name:
            place = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
            style = {"va": "center", "fontsize": "small", "color": "#555555", **place, **_PLAIN}
            ax.annotate(shortened(name, _LONGEST_NAME * 2 // 3), (1, row), (5, 0), **style)


def legend(ax: Axes, entries: Iterable[tuple[Artist, str]], *, columns: int = 1) -> None:
    """A legend below the axis label, where it hides no data, in as many `columns` as fit."""
    given = list(entries)
    longest = max(len(str(name)) for _, name in given) + _KEY
    columns = max(1, min(columns, _characters(ax, ax.bbox.width) // longest))
    # matplotlib fills the columns first, and people read across.
    across = [entry for column in range(columns) for entry in given[column::columns]]
    handles, names = zip(*across, strict=True)
    lines = 3.6 + 1.2 * ax.get_xlabel().count("\n")
    drop = ScaledTranslation(
        0, -lines * rcParams["font.size"] / 72 - 0.05, ax.figure.dpi_scale_trans
    )
    box = ax.legend(
        handles,
        [" "] * len(names),  # matplotlib would leave out a label that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + drop,
        ncols=columns,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.8,
        columnspacing=1.2,
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=_wrapped(ax, [name], ax.bbox.width), **_PLAIN)


def notice(ax: Axes, text: str) -> None:
    """Say in the middle of a panel why it holds nothing to read."""
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9}
    lines = _wrapped(ax, [text], 0.9 * ax.bbox.width)
    ax.text(0.5, 0.5, lines, ha="center", va="center", transform=ax.transAxes, bbox=box, **_PLAIN)


def boxed(ax: Axes, lines: Sequence[str], x: float, y: float, room: float, colour: str) -> None:
    """A box of text from `x` rightwards, within a share of the panel's width."""
    box = {"facecolor": colour, "linewidth": 0.6, "boxstyle": "square,pad=0.4"}
    text = _wrapped(ax, [shortened(line, 70) for line in lines], 0.95 * room * ax.bbox.width)
    ax.text(x + 0.02, y, text, va="center", bbox=box, **_PLAIN)


def annotate(ax: Axes, text: object, x: float, y: float, *, leftwards: bool) -> None:
    """A short name beside a point."""
    ax.annotate(
        shortened(text, _LONGEST_NAME // 2),
        (x, y),
        (-4 if leftwards else 4, 0),
        textcoords="offset points",
        ha="right" if leftwards else "left",
        va="center",
        **_PLAIN,
    )


def _characters(ax: Axes, pixels: float) -> int:
    return int(pixels / ax.figure.dpi * 72 / (_CHARACTER * rcParams["font.size"]))


def _wrapped(ax: Axes, lines: Iterable[str], pixels: float) -> str:
    width = max(_characters(ax, pixels), 16)
    return "\n".join(
        textwrap.fill(shortened(line, _LONGEST_LINE), width, break_on_hyphens=False)
        for line in lines
        if line
    )
