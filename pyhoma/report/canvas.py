"""Figures of our own: their style, their layout and their files. Nothing here touches pyplot."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 300  # of a PNG or TIFF, and of the layers that an SVG holds as an image
FORMATS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(["Creator", "Date", "Format", "Type"])},
    "png": {"pil_kwargs": {"compress_level": 2}},
    "pdf": {"metadata": {"CreationDate": None}},
    "tiff": {},
}
_PAD = 0.07  # inches around each panel and its lettering
_STYLE = {
    "font.size": 8,
    # matplotlib ships the first. A reader's browser may take the others, which are narrower.
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "text.hinting": "no_hinting",  # so that text is as wide at every resolution
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
    "lines.linewidth": 1.3,
    "legend.fontsize": 7.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "svg.fonttype": "none",  # text stays editable
    "pdf.fonttype": 42,  # TrueType, as journals ask
    "svg.hashsalt": "pyhoma",  # the same figure gives the same bytes
}
_styling = threading.RLock()  # matplotlib's settings are global

Item = TypeVar("Item")


class NotebookFigure(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        return figure_bytes(self, "svg").decode()


@contextmanager
def grid(count: int, width: float, height: float, *, columns: int = 3) -> Iterator[list[Axes]]:
    """Panels of that size in inches. Afterwards the figure grows around all that was drawn."""
    with _own_style():
        figure = NotebookFigure(figsize=(width, height))
        axes = [figure.add_axes((0, 0, 1, 1)) for _ in range(count)]
        for ax in axes:
            ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
        yield axes
        _arrange(figure, axes, min(columns, count))


@contextmanager
def panel(ax: Axes | None, width: float, height: float) -> Iterator[Axes]:
    """The user's axes as they are, or else the only panel of a new figure."""
    if ax is not None:
        yield ax
        return
    with grid(1, width, height) as axes:
        yield axes[0]


def panels(
    draw: Callable[[Item, Axes], object],
    items: Sequence[Item],
    width: float,
    height: float,
    *,
    columns: int = 3,
) -> Figure:
    """A new figure with a panel per item. Four make a square."""
    with grid(len(items), width, height, columns=2 if len(items) == 4 else columns) as axes:
        for item, ax in zip(items, axes, strict=True):
            draw(item, ax)
    return figure_of(axes[0])


def figure_of(ax: Axes) -> Figure:
    """The whole figure, also for axes within a subfigure."""
    return ax.figure.figure


def figure_bytes(figure: Figure, file_format: str) -> bytes:
    """The figure in one of the `FORMATS`, with no date in it."""
    file = io.BytesIO()
    with _own_style():
        figure.savefig(file, format=file_format, dpi=DPI, **FORMATS[file_format])
    if file_format != "tiff":
        return file.getvalue()
    opaque = io.BytesIO()  # Journals refuse an alpha channel, which matplotlib always writes.
    Image.open(file).convert("RGB").save(opaque, "TIFF", compression="tiff_lzw", dpi=(DPI, DPI))
    return opaque.getvalue()


@contextmanager
def _own_style() -> Iterator[None]:
    with _styling, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _arrange(figure: Figure, axes: list[Axes], columns: int) -> None:
    """Measure each panel's lettering once, and give it room. The panels keep their size."""
    width, height = figure.get_size_inches()
    renderer = FigureCanvasAgg(figure).get_renderer()
    margins = np.zeros((math.ceil(len(axes) / columns), columns, 4))  # left, bottom, right, top
    for ax, margin in zip(axes, margins.reshape(-1, 4), strict=False):
        outside = [*ax.texts, *ax.child_axes, *filter(None, [ax.get_legend()])]
        box = ax.get_tightbbox(renderer, bbox_extra_artists=outside) or ax.bbox
        margin[:] = np.abs(np.subtract(box.extents, ax.bbox.extents)) / figure.dpi + _PAD
    left, _, right, _ = margins.max(axis=0).T
    _, bottom, _, top = margins.max(axis=1).T
    across, down = np.cumsum(left + width + right), np.cumsum(top + height + bottom)
    size = np.array([across[-1], down[-1]])
    figure.set_size_inches(*size)
    for place, ax in enumerate(axes):
        row, column = divmod(place, columns)
        x, y = across[column] - right[column] - width, down[-1] - down[row] + bottom[row]
        ax.set_position(tuple(np.array([x, y, width, height]) / np.tile(size, 2)))
