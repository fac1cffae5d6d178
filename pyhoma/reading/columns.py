"""Choosing columns by name, range, pattern or list file. A column's name is its label as text."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.reading.annotations import described
from pyhoma.reading.origin import name_of
from pyhoma.wording import listing


def select(
    table: pd.DataFrame, specs: str | Iterable[str], *, role: str, exclude: Iterable[str] = ()
) -> tuple[str, ...]:
    """The columns that `specs` choose and `exclude` does not, each once, in the order asked.

    A spec is a name or a feature's ID, a `first:last` range, a pattern with `*` or `?`, a class as
    in `class:Lipid`, or `@file` with a spec on each line. An exact name always wins. `role` says in
    messages what the columns are for.
    """
    names = Names.of(table)
    unwanted = names.expand(exclude, "exclude")
    chosen = tuple(name for name in names.expand(specs, role) if name not in unwanted)
    if unwanted and not chosen:
        raise DataError(f"{role}: exclude leaves no column.")
    names.positions(chosen)
    return chosen


def column_of(table: pd.DataFrame, name: str) -> pd.Series:
    """The one column with this exact name, whether or not its label is text."""
    return table.iloc[:, Names.of(table).positions([name])[0]]


def check_roles(roles: Mapping[str, Iterable[str]]) -> None:
    """Refuse a column that is in two of the `roles`."""
    first: dict[str, str] = {}
    for role, names in roles.items():
        for name in [names] if isinstance(names, str) else names:
            if first.setdefault(name, role) != role:
                raise DataError(
                    f"Column {name!r} is in both {first[name]} and {role}. Give it one role; "
                    "exclude takes a column out of the features."
                )


def choose_sheet(wanted: str, sheets: Sequence[str], file: str) -> str:
    """A file's sheet or object by its name, or else by its number from 1."""
    fitting = Names(sheets, file).fitting(wanted)
    if len(fitting) == 1:
        return fitting[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise DataError(f"sheet: {file} has no {wanted!r}. {suggest(wanted, sheets)}")


def fold(text: str) -> str:
    """Text without its case and spaces, and with one spelling of letters such as µ."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def suggest(wrong: str, known: Sequence[str]) -> str:
    """A sentence with the `known` names nearest to a wrong one, or else the first few."""
    folded = {fold(name): name for name in known}
    near = difflib.get_close_matches(fold(wrong), folded, n=3)
    near = near or [key for key in folded if fold(wrong) in key][:3]
    if near:
        return f"Did you mean {' or '.join(repr(folded[key]) for key in near)}?"
    return f"There are {listing(known)}."


def wildcard(pattern: str) -> re.Pattern[str]:
    """Only `*` and `?` are special, as names such as 'C0 [µM]' hold brackets."""
    first, *rest = (re.escape(part).replace(r"\?", ".") for part in pattern.split("*"))
    # Atomic groups keep many stars from backtracking without end.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)


@lru_cache(maxsize=4)  # A study asks a wide table for its names dozens of times.
def _positions_of(names: tuple[str, ...]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        positions[name].append(position)
    return dict(positions)


class Names:
    """A table's column names, indexed for look-up."""

    def __init__(
        self, labels: Iterable[object], owner: str, about: pd.DataFrame | None = None
    ) -> None:
        self._about = about
        self.all = [str(label) for label in labels]
        self._owner = owner
        self._positions = _positions_of(tuple(self.all))

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Names":
        """The names of a table, which must be a DataFrame."""
        if not isinstance(table, pd.DataFrame):
            raise DataError(
                f"Expected a pandas DataFrame; got {type(table).__name__}. "
                "pyhoma.read_table(path) reads one from a file."
            )
        return cls(table.columns.tolist(), name_of(table), described(table))

    def positions(self, names: Iterable[str]) -> list[int]:
        """Where each of these exact names is. One that is absent or repeated is an error."""
        found = []
        for name in map(str, names):
            if name not in self._positions and len(self._aliases.get(name, ())) != 1:
                raise DataError(self._absent(name))
            first, *others = self._positions.get(name) or self._positions[self._aliases[name][0]]
            if others:
                raise DataError(
                    f"{len(others) + 1} columns of {self._owner} are named {name!r} (numbers "
                    f"{first + 1} and {others[0] + 1}). Rename one, or leave the name out."
                )
            found.append(first)
        return found

    def fitting(self, name: str) -> list[str]:
        """The exact name, or else the features with that ID or label, or else names like it."""
        if name in self._positions:
            return [name]
        if name in self._aliases:
            return self._aliases[name]
        loose = self._folded.get(fold(name), [])
        return [other for other in loose if other.strip() == name.strip()] or loose

    def resolve(self, name: str, role: str) -> str:
        """The one column that `name` means."""
        fitting = self.fitting(name)
        if not fitting:
            raise DataError(f"{role}: {self._absent(name)}")
        if len(fitting) > 1:
            raise DataError(f"{role}: {name!r} fits {listing(fitting)}. Write the name exactly.")
        self.positions(fitting)
        return fitting[0]

    def expand(self, specs: str | Iterable[str], role: str) -> dict[str, bool]:
        """The columns that `specs` choose, each with whether it was asked for by its own name."""
        chosen: dict[str, bool] = {}
        for given in map(str, [specs] if isinstance(specs, str) else specs):
            listed = given.startswith("@") and not self.fitting(given)
            for spec in _list_file(given[1:], role) if listed else [given]:
                if spec in self._positions:
                    chosen[spec] = True
                elif self.fitting(spec) or not (many := self._many(spec, role)):
                    chosen[self.resolve(spec, role)] = True
                else:
                    chosen.update({name: chosen.get(name, False) for name in many})
        return chosen

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        folded = defaultdict(list)
        for name in self._positions:
            folded[fold(name)].append(name)
        return folded

    def _many(self, spec: str, role: str) -> list[str]:
        return self._of_class(spec, role) or self._range(spec, role) or self._pattern(spec, role)

    @cached_property
    def _features(self) -> pd.DataFrame:
        if self._about is None:
            return pd.DataFrame(columns=["id", "label"])
        return self._about[self._about.index.isin(self.all) & (self._about["id"] != "")]

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        """The columns by the file's own ID, and by a label that several share."""
        aliases = defaultdict(list)
        for name, own, label in self._features[["id", "label"]].itertuples():
            for alias in {own, label} - {name}:
                aliases[alias].append(name)
        return dict(aliases)

    def _of_class(self, spec: str, role: str) -> list[str]:
        """By an annotation, as in `class:Lipid`, unless the spec is a range from a column Class."""
        kind, colon, value = spec.partition(":")
        headings = [heading for heading in self._features if fold(heading) == fold(kind)]
        if not colon or not headings or (self.fitting(kind) and self.fitting(value)):
            return []
        if self._features.empty and fold(kind) != "class":
            return []
        cells, pattern = self._features[headings[0]], wildcard(fold(value))
        found = {name for name, cell in cells.items() if pattern.fullmatch(fold(cell))}
        if not found:
            known = [cell for cell in cells.unique() if cell]
            remedy = suggest(value, known) if known else "Read the table with annotations."
            raise DataError(
                f"{role}: no feature of {self._owner} has the {kind} {value!r}. {remedy}"
            )
        return [name for name in self.all if name in found]

    def _range(self, spec: str, role: str) -> list[str]:
        """Names hold colons too, so every colon is tried as the one between two names."""
        halves = [(spec[:at], spec[at + 1 :]) for at, letter in enumerate(spec) if letter == ":"]
        ranges = [ends for ends in halves if all(map(self.fitting, ends))]
        if len(ranges) > 1:
            raise DataError(f"{role}: {spec!r} can be read as several ranges. List the names.")
        if not ranges:
            for ends in halves:
                if any(map(self.fitting, ends)) and "*" not in spec:
                    self.resolve(ends[bool(self.fitting(ends[0]))], role)  # names the wrong end
            return []
        # A label that several features share reaches from the first of them, or to the last.
        first, last = (
            self._aliases[end][at]
            if end in self._aliases and end not in self._positions
            else self.resolve(end, role)
            for end, at in zip(ranges[0], (0, -1), strict=True)
        )
        start, stop = self.positions([first, last])
        if start > stop:
            raise DataError(f"{role}: {last!r} comes before {first!r}. Write '{last}:{first}'.")
        return self.all[start : stop + 1]

    def _pattern(self, spec: str, role: str) -> list[str]:
        if not {"*", "?"} & set(spec):
            return []
        exact, loose = wildcard(spec), wildcard(fold(spec))
        own = {n for alias, names in self._aliases.items() if exact.fullmatch(alias) for n in names}
        found = [name for name in self.all if exact.fullmatch(name) or name in own]
        found = found or [name for name in self.all if loose.fullmatch(fold(name))]
        if not found:
            near = suggest(spec.replace("*", ""), self.all)
            raise DataError(f"{role}: no column of {self._owner} fits {spec!r}. {near}")
        return found

    def _absent(self, name: str) -> str:
        parts = name.split(",")
        joined = len(parts) > 1 and all(map(self.fitting, parts))
        remedy = "Give the names one by one." if joined else suggest(name, self.all)
        return f"There is no column {name!r} in {self._owner}. {remedy}"


def _list_file(path: str, role: str) -> list[str]:
    try:
        lines = Path(path).expanduser().read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise DataError(f"{role}: cannot read the list {path} as UTF-8 text: {error}.") from None
    specs = [line for line in lines if line.strip()]
    if not specs:
        raise DataError(f"{role}: the list {path} is empty. Put a name on each line.")
    return specs
