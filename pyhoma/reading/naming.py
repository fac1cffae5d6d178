"""Features' names, from their annotations: the label, and the file's own ID where that repeats."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from pyhoma.reading.annotations import STANDARD
from pyhoma.reading.cells import label_of
from pyhoma.reading.columns import fold
from pyhoma.reading.grid import Part, key_of

# The headings under which files give each standard annotation, the preferred first.
_HEADINGS = {
    "id": (
        *("id", "chemid", "compid", "alignmentid", "rowid", "olinkid", "featureid", "peakid"),
        *("compoundid", "metaboliteid", "databaseidentifier", "chemicalid"),
    ),
    "label": (
        *("label", "chemicalname", "biochemical", "biochemicalname", "metaboliteidentification"),
        *("metabolitename", "compoundname", "rowidentitymainid", "rowidentity", "plotname"),
        *("compounddbidentitycompoundname", "spectraldbmatchescompoundname", "name"),
        *("metabolite", "compound", "analyte", "lipidname", "biomarkername", "biomarker"),
    ),
    "class": (
        *("class", "superpathway", "lipidclass", "compoundclass", "metaboliteclass", "ontology"),
        *("group", "superclass", "category", "pathway", "family"),
    ),
    "subclass": ("subclass", "subpathway", "subgroup"),
    "unit": ("unit", "units"),
}
_NOTHING = ("", "na", "n/a", "nan", "null", "none", "unknown", "-", "#n/a")


def with_features(part: Part, frame: pd.DataFrame, *, unnamed: bool = False) -> Part:
    """The part with the features that `frame` annotates, by position, under their labels.

    A feature's present name is its ID, unless they are `unnamed` and the frame gives one.
    """
    present = [part.names[j] for j in frame.index]
    frame = _standard(frame)
    if unnamed:
        frame["id"] = frame["id"].where(frame["id"] != "", frame["label"])
    frame["id"] = frame["id"].where(frame["id"] != "", present)
    frame["label"] = frame["label"].where(frame["label"] != "", frame["id"] if unnamed else present)
    names = list(part.names)
    taken = {name for j, name in enumerate(names) if j not in frame.index}
    for position, name in zip(frame.index, _distinct(frame, taken), strict=True):
        names[position] = name
    frame = frame.drop(columns="detail", errors="ignore")
    return replace(part, names=names, features=frame.set_axis([names[j] for j in frame.index]))


def with_list(part: Part, listed: pd.DataFrame) -> Part:
    """The part with annotations from a list of features, by whichever column names the most."""
    known = part.features if part.features is not None else pd.DataFrame(columns=STANDARD)
    ids, labels = known["id"].to_dict(), known["label"].to_dict()
    spellings = [
        [fold(text) for text in (ids.get(name, name), name, labels.get(name, name))]
        + [fold(name).removeprefix("x")]  # as R's make.names leaves a number
        for name in part.names
    ]

    def rows(heading: str) -> dict[int, int]:
        cells = listed[heading].map(fold)
        row_of = {cell: row for row, cell in enumerate(cells) if cell}
        once = set(cells.drop_duplicates(keep=False))
        # Glu and GLU can be two columns.
        exact = {cell: row for row, cell in enumerate(listed[heading])}
        twice = set(listed[heading][listed[heading].duplicated()])
        found = {}
        for j, texts in enumerate(spellings):
            if part.names[j] in exact and part.names[j] not in twice:
                found[j] = exact[part.names[j]]
            elif hits := [text for text in texts if text in once and text]:
                found[j] = row_of[hits[0]]
        return {j: row for j, row in found.items() if j != part.key}

    matches = {heading: rows(heading) for heading in listed}
    key = max(matches, key=lambda heading: len(matches[heading]))
    if not matches[key]:
        return part
    new = listed.iloc[list(matches[key].values())].set_axis(list(matches[key]))
    new = _standard(new.drop(columns=key))
    if "id" not in listed or key == "id":
        new["id"] = ""  # The name in the table stays the one that chooses it.
    positions = {name: j for j, name in enumerate(part.names)}
    old = known.set_axis([positions[name] for name in known.index])
    merged = new.mask(new == "").combine_first(old).astype(object).fillna("")
    return with_features(part, merged[list(dict.fromkeys([*old, *new]))].sort_index())


def _standard(frame: pd.DataFrame) -> pd.DataFrame:
    """With the standard annotations first, each from the best heading that a feature has filled."""
    frame = frame.astype(object).fillna("")
    headings = {key_of(heading): heading for heading in reversed(frame.columns)}
    found, used = {}, set(STANDARD)
    for name, keys in _HEADINGS.items():
        cells = pd.Series("", index=frame.index, dtype=object)
        fitting = [headings[key] for key in keys if key in headings]
        for heading in fitting if name == "label" else fitting[:1]:
            own = frame[heading].map(lambda cell: label_of(" ".join(cell.split())))
            nothing = own.map(lambda cell: fold(cell).rstrip(".") in _NOTHING).astype(bool)
            cells = cells.where((cells != "") | nothing, own)
        used.update(h for h in fitting[:1] if name != "id" or key_of(h) == "id")
        found[name] = cells
    frame = frame.rename(columns={headings.get("lod", "lod"): "lod"})
    rest = {h: cells for h, cells in frame.items() if h not in used and (cells != "").any()}
    return pd.DataFrame(found | rest, index=frame.index, dtype=object)


def _distinct(frame: pd.DataFrame, taken: set[str]) -> list[str]:
    labels = frame["label"].tolist()
    counts, ids = Counter([*labels, *taken]), Counter(frame["id"])
    names, seen = [], Counter[str]()
    details = frame["detail"] if "detail" in frame else [""] * len(frame)
    for label, own, detail in zip(labels, frame["id"], details, strict=True):
        seen[label] += 1
        mark = own if own != label and ids[own] == 1 else detail or seen[label]
        name = label if counts[label] == 1 else f"{label} ({mark})"
        while name != label and (name in counts or name in taken):
            name += "'"
        taken.add(name)
        names.append(name)
    return names
