"""Reads and writes long JSON in pieces.

pydantic parses a whole text before it builds any object, which takes several times the text's size in memory.
"""

import io
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, Self, get_args, get_origin

import msgspec
from msgspec import Raw
from pydantic import TypeAdapter

from pagegate.schemas.base import Model
from pagegate.schemas.interning import Interner

LONG = 4 << 20
"""Bytes, or about 100 dense pages. A shorter text is read at once."""
BATCH = 1000
"""Dataclasses that are read or written in one call."""
NULL, EMPTY_ARRAY = Raw(b"null"), Raw(b"[]")


class LongModel(Model):
    """A model that may be long, or one of very many. Its JSON is the same as pydantic's."""

    long_fields: ClassVar[tuple[str, ...]] = ()
    """Each holds a `LongModel`, a list of them, or a list of dataclasses that have an `intern` method too."""

    def intern(self, interner: Interner) -> None:
        """Saves memory, by sharing the values that other objects of the same document have too."""

    def encode(self) -> bytes:
        buffer = io.BytesIO()  # `b"".join` would hold all the pieces beside the result.
        buffer.writelines(self.json_pieces())
        return buffer.getvalue()

    def json_pieces(self) -> Iterator[bytes]:
        """What `encode` returns, a little at a time."""
        long = {name: value for name in self.long_fields if (value := getattr(self, name))}
        if not long:
            yield super().encode()
            return
        outline = self.model_copy(update=dict.fromkeys(long)).model_dump_json(warnings=False)
        for index, (name, short) in enumerate(_members(outline).items()):
            yield b'%s"%s":' % (b"," if index else b"{", name.encode())
            if isinstance(value := long.get(name), LongModel):
                yield from value.json_pieces()
            else:
                yield from _array_pieces(value) if value else [bytes(short)]
        yield b"}"

    @classmethod
    def _from_json(cls, data: bytes) -> Self:
        return cls.model_validate_json(data) if len(data) < LONG else cls._from_pieces(Raw(data), Interner())

    @classmethod
    def _from_pieces(cls, data: Raw, interner: Interner) -> Self:
        members = _members(data) if len(data) >= LONG else {}
        long = {name: members[name] for name in cls.long_fields if members.get(name, NULL) != NULL}
        lists = {name: EMPTY_ARRAY for name in long if get_origin(cls.model_fields[name].annotation) is list}
        outline = msgspec.json.encode(members | dict.fromkeys(long, NULL) | lists) if long else bytes(data)
        model = cls.model_validate_json(outline)
        model.intern(interner)
        for name, value in long.items():
            kind = get_args(cls.model_fields[name].annotation)[0]
            read = list(_read_array(value, kind, interner)) if name in lists else kind._from_pieces(value, interner)
            setattr(model, name, read)
        return model


def without(data: bytes, *names: str) -> tuple[bytes, list[Raw]]:
    """Splits a JSON object into the JSON of its other members, and the named members."""
    rest = _members(data)
    taken = [rest.pop(name, Raw()) for name in names]
    return msgspec.json.encode(rest), taken


def items(array: Raw) -> list[Raw]:
    """The items of a JSON array, unparsed. A member that is absent has none."""
    return msgspec.json.decode(array, type=list[Raw]) if array else []


def _members(data: bytes | str | Raw) -> dict[str, Raw]:
    """The members of a JSON object, unparsed. They share the memory of `data`."""
    return msgspec.json.decode(data, type=dict[str, Raw])


def _array_pieces(values: list[Any]) -> Iterator[bytes]:
    kind: Any = type(values[0])
    step = 1 if (of_models := issubclass(kind, LongModel)) else BATCH
    for start in range(0, len(values), step):
        yield b"," if start else b"["
        if of_models:
            yield from values[start].json_pieces()
        else:
            yield _list_of(kind).dump_json(values[start : start + BATCH])[1:-1]
    yield b"]"


def _read_array(array: Raw, kind: Any, interner: Interner) -> Iterator[Any]:
    unread = items(array)
    if issubclass(kind, LongModel):
        yield from (kind._from_pieces(item, interner) for item in unread)
        return
    unread.reverse()  # Taken from the end, each batch frees its memory.
    while unread:
        batch = [unread.pop() for _ in range(min(BATCH, len(unread)))]
        for item in _list_of(kind).validate_json(msgspec.json.encode(batch)):
            item.intern(interner)
            yield item


@cache
def _list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])
