"""The Metabolomics Workbench's mwTab: blocks of tab-separated lines between _START and _END."""

import re
from dataclasses import replace

import numpy as np

from pyhoma.errors import DataError
from pyhoma.reading.book import Book
from pyhoma.reading.grid import Grid, Part, key_of, table_of
from pyhoma.reading.layouts import blocks
from pyhoma.reading.layouts.general import listed
from pyhoma.reading.naming import with_list
from pyhoma.reading.packed import check_shape
from pyhoma.reading.settings import ReadSettings


def read(book: Book, settings: ReadSettings) -> Part | None:
    """Each factor, and each further fact about the samples, becomes a column."""
    if not re.match(rb'\s*"?#METABOLOMICS WORKBENCH', book.text[:200], re.I):
        return None
    lines = [[cell.strip() for cell in line.split("\t")] for line in book.text.decode().split("\n")]
    grid = _block(book.name, lines, "(?:MS|NMR)_(?:METABOLITE|BINNED)_DATA")
    if grid is None:
        raise DataError(
            f"{book.name} holds no block of measurements. An untargeted study has them in a "
            "results file of its own: read that with samples_in='columns'."
        )
    names = grid.row(0)
    header = int(len(grid.rows) > 1 and key_of(grid.row(1)[0]) == "factors")
    own = {"Samples": names} | ({"Factors": grid.row(1)} if header else {})
    own |= {name: cells for name, cells in _factors(lines, own).items() if name not in own}
    samples = [j for j in range(1, len(names)) if names[j]]
    part = blocks.samples_in_columns(grid, header, samples, own, {0: "label"})
    if (metabolites := _block(book.name, lines, "METABOLITES")) and len(metabolites.rows) > 1:
        part = with_list(part, listed(metabolites))
    return replace(part, corner=names[0])


def _block(file: str, lines: list[list[str]], name: str) -> Grid | None:
    start, end = (
        next((i for i, line in enumerate(lines) if re.fullmatch(f"{name}_{word}", line[0])), None)
        for word in ("START", "END")
    )
    if start is None:
        return None
    if end is None:
        raise DataError(f"{file}: the block that starts in row {start + 1} is cut short.")
    numbers = [i for i in range(start + 1, end) if any(lines[i])]
    if not numbers:
        return None
    width = max(len(lines[i]) for i in numbers)
    check_shape(file, len(numbers), width)
    cells = table_of([lines[i] for i in numbers], width)
    return Grid(file, cells, np.array(numbers) + 1, separator="\t")


def _factors(lines: list[list[str]], own: dict[str, list[str]]) -> dict[str, list[str]]:
    """From lines of subject, sample, 'Sex:F | Diet:low' and 'Age=54; BMI=23'."""
    stated = {
        line[2]: [*line, ""] for line in lines if line[0] == "SUBJECT_SAMPLE_FACTORS" and line[3:]
    }
    found: dict[str, list[str]] = {}
    for j, sample in enumerate(own["Samples"][1:], 1):
        line = stated.get(sample, ["", "-", "", own.get("Factors", own["Samples"])[j], ""])
        facts = [fact.partition(":") for fact in line[3].split("|")]
        facts += [fact.partition("=") for fact in line[4].split(";")]
        for name, mark, value in [("Subject", line[1].strip("-"), line[1]), *facts]:
            if mark:
                found.setdefault(name.strip(), [""] * len(own["Samples"]))[j] = value.strip()
    return found
