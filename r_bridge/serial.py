"""R's own binary form of plain values ("R Internals", 1.8), so that they travel as data.

It is version 2, in this machine's byte order: `serialize(x, NULL, xdr = FALSE, version = 2)`.
"""

import struct
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from r_bridge.errors import InputError

NA_INTEGER = -(2**31)
NA_REAL = np.uint64(0x7FF00000000007A2)  # as bits


class Kind(IntEnum):
    """R's SEXPTYPE, and the codes that only its serialisation has."""

    SYMBOL = 1
    PAIR = 2
    CHAR = 9
    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    COMPLEX = 15
    TEXT = 16
    LIST = 19
    RAW = 24
    S4 = 25
    HELD = 247  # the key of an object that the worker holds
    NULL = 254
    SEEN = 255  # a symbol that came before


class Node(NamedTuple):
    """An R value. `data` is a flat array, a list of texts (None is NA) or of nodes, or a key."""

    kind: Kind
    data: Any
    attributes: dict[str, "Node"]


NULL = Node(Kind.NULL, None, {})
DTYPES: dict[Kind, np.dtype[Any]] = {
    Kind.LOGICAL: np.dtype(np.int32),
    Kind.INTEGER: np.dtype(np.int32),
    Kind.DOUBLE: np.dtype(np.float64),
    Kind.COMPLEX: np.dtype(np.complex128),
    Kind.RAW: np.dtype(np.uint8),
}
_ONE, _TWO = struct.Struct("=i"), struct.Struct("=ii")
_HEADER = b"B\n" + struct.pack("=iii", 2, 0x040200, 0x020300)
_OBJECT, _ATTRIBUTES, _TAG = 1 << 8, 1 << 9, 1 << 10
_LATIN1, _UTF8, _IS_S4 = 1 << 14, 1 << 15, 1 << 16


def write(node: Node) -> bytes:
    """What R's `unserialize` turns into `node`."""
    parts: list[Any] = [_HEADER]
    _write(node, parts)
    return b"".join(parts)


def _write(node: Node, parts: list[Any]) -> None:
    kind, data, attributes = node
    flags = kind | (_ATTRIBUTES if attributes else 0) | (_OBJECT if "class" in attributes else 0)
    parts.append(_ONE.pack(flags | _IS_S4 if kind == Kind.S4 else flags))
    if kind == Kind.HELD:
        parts += [_TWO.pack(0, 1), _texts([data])]
    elif kind in DTYPES:
        parts += [_ONE.pack(len(data)), np.ascontiguousarray(data, DTYPES[kind])]
    elif kind == Kind.TEXT:
        parts += [_ONE.pack(len(data)), _texts(data)]
    elif kind == Kind.LIST:
        parts.append(_ONE.pack(len(data)))
        for item in data:
            _write(item, parts)
    for name, value in attributes.items():
        parts += [_TWO.pack(Kind.PAIR | _TAG, Kind.SYMBOL), _texts([name])]
        _write(value, parts)
    if attributes:
        parts.append(_ONE.pack(Kind.NULL))


def _texts(texts: Iterable[str | None]) -> bytes:
    parts = []
    for text in texts:
        if text is None:
            parts.append(_TWO.pack(Kind.CHAR, -1))
        elif "\0" in text:
            raise InputError(f"R's text cannot hold a NUL character; got {text[:60]!r}.")
        else:
            encoded = text.encode(errors="surrogateescape")
            parts += [_TWO.pack(Kind.CHAR | _UTF8, len(encoded)), encoded]
    return b"".join(parts)


def read(serialised: bytes) -> Node:
    """The value that R's `serialize` wrote. Its arrays are views of `serialised`."""
    return _Reader(serialised).node()


class _Reader:
    def __init__(self, serialised: bytes) -> None:
        self.bytes = serialised
        self.at = len(_HEADER)
        self.symbols: list[str] = []

    def node(self) -> Node:
        flags = self.integer()
        kind = Kind(flags & 255)
        data: Any = None
        if kind in DTYPES:
            length = self.integer()
            data = np.frombuffer(self.bytes, DTYPES[kind], length, self.at)
            self.at += data.nbytes
        elif kind == Kind.TEXT:
            data = [self.text() for _ in range(self.integer())]
        elif kind == Kind.LIST:
            data = [self.node() for _ in range(self.integer())]
        attributes = {}
        while flags & _ATTRIBUTES and self.integer() != Kind.NULL:
            name = self.symbol()
            attributes[name] = self.node()
        return Node(kind, data, attributes)

    def integer(self) -> int:
        self.at += 4
        return _ONE.unpack_from(self.bytes, self.at - 4)[0]

    def text(self) -> str | None:
        flags, length = _TWO.unpack_from(self.bytes, self.at)
        self.at += 8
        if length < 0:
            return None
        self.at += length
        encoding = "latin-1" if flags & _LATIN1 else "utf-8"
        return self.bytes[self.at - length : self.at].decode(encoding, "surrogateescape")

    def symbol(self) -> str:
        flags = self.integer()
        if flags & 255 == Kind.SEEN:
            return self.symbols[(flags >> 8) - 1]
        self.symbols.append(self.text() or "")
        return self.symbols[-1]
