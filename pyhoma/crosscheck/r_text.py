"""Python values as R literals. They are ASCII, so that a name is data in any locale."""

import re
from collections.abc import Mapping
from typing import Any

_WIDTH = 96
_INLINE = 72  # leaves room for the name that a value is given
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n"}


def literal(value: Any, indent: int = 2) -> str:
    """A scalar, a sequence of scalars as a vector, or any other sequence or mapping as a list."""
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, str):
        return '"' + re.sub(r'[^ -~]|["\\]', _escaped, value) + '"'
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0").replace("inf", "Inf").replace("nan", "NaN")
    if isinstance(value, Mapping):
        return _named_list(value, indent)
    items = [literal(item, indent + 2) for item in value]
    if not all(isinstance(item, str | int | float) for item in value):
        return _call("list", items, indent)
    if len(items) < 2:
        return items[0] if items else "character()"
    return _call("c", items, indent)


def _escaped(found: re.Match[str]) -> str:
    code = ord(found[0])
    return _ESCAPES.get(found[0]) or (f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}")


def _named_list(values: Mapping[str, Any], indent: int) -> str:
    items = [literal(value, indent + 2) for value in values.values()]
    # An argument's name becomes a symbol, which the locale must be able to spell.
    if all(name.isascii() and name for name in values):
        pairs = [f"{_tag(name)} = {item}" for name, item in zip(values, items, strict=True)]
        return _call("list", pairs, indent)
    listed = _call("list", items, indent)
    return f"setNames({listed}, {literal(list(values), indent)})"


def _tag(name: str) -> str:
    return name if re.fullmatch(r"[a-z]\w*", name) and name not in _RESERVED else literal(name)


def _call(function: str, items: list[str], indent: int) -> str:
    joined = ", ".join(items)
    if len(joined) <= _INLINE and "\n" not in joined:
        return f"{function}({joined})"
    lines: list[str] = []
    for item in items:
        if lines and "\n" not in lines[-1] + item and indent + len(lines[-1]) + len(item) < _WIDTH:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    body = ",\n".join(" " * indent + line for line in lines)
    return f"{function}(\n{body}\n{' ' * (indent - 2)})"
