"""Reads and writes long JSON in pieces.

pydantic parses a whole text before it builds any object, which takes several times the text's size in memory.
"""

import io
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw as Raw
from pydantic import TypeAdapter

LONG = 4 << 20
"""Bytes, or about 100 dense pages. A shorter text is read at once."""
BATCH = 1000
"""Small items that are handled in one call."""


def members(data: bytes | Raw) -> dict[str, Raw]:
    """The members of a JSON object, unparsed. They share the memory of `data`."""
    return msgspec.json.decode(data, type=dict[str, Raw])


def items(array: Raw) -> list[Raw]:
    """The items of a JSON array, unparsed. A member that is absent has none."""
    return msgspec.json.decode(array, type=list[Raw]) if array else []


def without(data: bytes | Raw, *names: str) -> tuple[bytes, list[Raw]]:
    """Splits a JSON object into the JSON of its other members, and the named members."""
    rest = members(data)
    taken = [rest.pop(name, Raw()) for name in names]
    return msgspec.json.encode(rest), taken


def validated(array: Raw, kind: type) -> Iterator[Any]:
    """The items of a JSON array, as objects."""
    found = items(array)
    for start in range(0, len(found), BATCH):
        yield from _list_of(kind).validate_json(msgspec.json.encode(found[start : start + BATCH]))


def batches(values: list[Any], kind: type) -> Iterator[list[bytes]]:
    """The values as JSON, in the form that `filled` takes."""
    for start in range(0, len(values), BATCH):
        yield [_list_of(kind).dump_json(values[start : start + BATCH])[1:-1]]


def filled(outline: bytes, **arrays: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    """The pieces of `outline`, with items put into the empty arrays of these names, which come in its order.

    Each item is given as its pieces. No string can be mistaken for such an array, as a string's quotes are escaped.
    """
    for name, array in arrays.items():
        before, outline = outline.split(f'"{name}":[]'.encode(), 1)
        yield before + f'"{name}":['.encode()
        for index, item in enumerate(array):
            yield b"," if index else b""
            yield from item
        yield b"]"
    yield outline


def joined(pieces: Iterable[bytes]) -> bytes:
    """As `b"".join`, which would hold all the pieces beside the result."""
    buffer = io.BytesIO()
    buffer.writelines(pieces)
    return buffer.getvalue()


@cache
def _list_of(kind: type) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])  # type: ignore[valid-type]
