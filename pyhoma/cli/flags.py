"""Flags from settings classes: the same names, defaults and help as the keywords."""

import argparse
import types
import typing
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic.fields import FieldInfo

from pyhoma.reading.settings import ReadSettings
from pyhoma.settings import build, fields_of

S = TypeVar("S")

_SWITCH = argparse.BooleanOptionalAction
# Settings that a study decides from the values, and how to say "none" instead.
_NONE: dict[str, tuple[Any, str]] = {
    "log": ([], "Log nothing."),
    "categorical": ([], "Take every numeric covariate as a quantity."),
    "groups": (False, "Take every row as an independent participant."),
}


def path(word: str) -> Path:
    """The shell leaves the ~ in --out=~/results."""
    return Path(word).expanduser()


def add_table(parser: argparse.ArgumentParser) -> None:
    """The table's path, and the flags for reading it."""
    parser.add_argument("table", type=Path, metavar="TABLE", help="The data file.")
    group = parser.add_argument_group("reading the table")
    for name, field in fields_of(ReadSettings).items():
        add_flag(group, name, field)


def add_study(parser: argparse.ArgumentParser, cls: Any) -> None:
    """The flags of a study's settings, and those of its table."""
    parser.usage = "%(prog)s TABLE --outcome NAME --features NAME [NAME ...] [options]"
    group = parser.add_argument_group("the study")
    for name, field in _study_fields(cls).items():
        add_flag(group, name, field)
    add_table(parser)


def add_flag(group: Any, name: str, field: FieldInfo, description: str | None = None) -> None:
    """One flag. Its value stays text, for the settings class to convert and check."""
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
    shape = _shape(field.annotation)
    suffix = f" Default: {shown}." if default and shape.get("action") is not _SWITCH else ""
    suffix += _HOW.get(shape.get("action"), "")
    group.add_argument(
        f"--{name.replace('_', '-')}",
        required=field.is_required(),
        default=argparse.SUPPRESS,
        help=f"{description or field.description}{suffix}".replace("%", "%%"),
        **shape,
    )
    if name in _NONE and default is None:
        const, text = _NONE[name]
        options = {"action": "store_const", "const": const, "default": argparse.SUPPRESS}
        group.add_argument(f"--no-{name}", dest=name, help=text, **options)


def reading(arguments: argparse.Namespace, **instead: Any) -> ReadSettings:
    """The reading settings that the flags give."""
    return build(ReadSettings, _given(arguments, fields_of(ReadSettings)) | instead)


def study(cls: Callable[..., S], arguments: argparse.Namespace) -> S:
    """The study's settings that the flags give."""
    return build(cls, _given(arguments, _study_fields(cls)))


def _study_fields(cls: Any) -> dict[str, FieldInfo]:
    """`where` is both a study's setting and the reader's. Its one flag goes to the reader."""
    return {name: f for name, f in fields_of(cls).items() if name not in fields_of(ReadSettings)}


def _given(arguments: argparse.Namespace, names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in names}


def _shape(annotation: Any) -> dict[str, Any]:
    kinds = list(_alternatives(annotation))
    by_origin = {typing.get_origin(kind) or kind: kind for kind in kinds}
    if dict in by_origin:
        return {"nargs": "+", "action": _Named, "metavar": "[NAME=]VALUE"}
    if tuple in by_origin:
        element = next(_alternatives(typing.get_args(by_origin[tuple])[0]))
        if typing.get_origin(element) is tuple:
            return {"nargs": "*", "action": "append", "metavar": "NAME"}
        return {"nargs": "+", "action": "extend", "metavar": "VALUE"}
    if bool in by_origin and str not in by_origin:
        return {"action": _SWITCH}
    if len(kinds) == 1 and Literal in by_origin:
        return {"choices": typing.get_args(kinds[0])}
    return {"metavar": "N" if kinds[0] in (int, float) else "VALUE"}


def _alternatives(annotation: Any) -> Iterator[Any]:
    origin = typing.get_origin(annotation)
    if origin is Annotated:
        yield from _alternatives(typing.get_args(annotation)[0])
    elif origin in (typing.Union, types.UnionType):
        for member in typing.get_args(annotation):
            yield from _alternatives(member)
    elif annotation is not types.NoneType:
        yield annotation


class _Named(argparse.Action):
    """`a=1 b=2 b=3 c` gives {"a": "1", "b": ["2", "3"], "c": "c"}."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        named = vars(namespace).setdefault(self.dest, {})
        for word in values:
            name, value = word.split("=", 1) if "=" in word else (word, word)
            earlier = named.get(name, [])
            earlier = [earlier] if isinstance(earlier, str) else earlier
            named[name] = [*earlier, value] if earlier else value


_HOW: dict[Any, str] = {
    _Named: " Write NAME=VALUE, and repeat a NAME to add to it.",
    "append": " Give the flag once for each.",
}
