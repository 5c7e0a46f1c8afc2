"""Avro schemas, generated from the pydantic models: `python -m pagegate.schemas.avro` rewrites the .avsc files."""

import json
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic_core import to_jsonable_python

from pagegate.schemas.base import Model
from pagegate.schemas.document import Document
from pagegate.schemas.events import EVENTS

FOLDER = Path(__file__).with_name("avsc")
NAMESPACE = "pagegate"
PUBLISHED: tuple[type[Model], ...] = (*EVENTS, Document)

PRIMITIVES: dict[type, Any] = {
    NoneType: "null",
    bool: "boolean",
    int: "long",
    float: "double",
    str: "string",
    bytes: "bytes",
    date: {"type": "int", "logicalType": "date"},
    datetime: {"type": "long", "logicalType": "timestamp-micros"},
}


def schema_of(model: type[Model]) -> dict[str, Any]:
    return _record(model, set())


def _record(model: type[Model], defined: set[type]) -> dict[str, Any]:
    defined.add(model)
    fields = []
    for name, info in model.model_fields.items():
        field = {"name": name, "type": _type(info.annotation, defined)}
        if not info.is_required():
            field["default"] = to_jsonable_python(info.get_default(call_default_factory=True))
            if isinstance(field["type"], list) and field["default"] is not None:
                field["type"].reverse()  # Avro reads a union's default as its first branch.
        fields.append(field)
    doc = {"doc": " ".join(model.__doc__.split())} if model.__doc__ else {}
    return {"type": "record", "name": model.__name__, "namespace": NAMESPACE, **doc, "fields": fields}


def _type(annotation: Any, defined: set[type]) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return [_type(branch, defined) for branch in sorted(arguments, key=lambda branch: branch is not NoneType)]
    if origin is list:
        return {"type": "array", "items": _type(arguments[0], defined)}
    if origin is dict:
        return {"type": "map", "values": _type(arguments[1], defined)}
    if origin is Literal:
        return PRIMITIVES[type(arguments[0])]
    if issubclass(annotation, StrEnum):
        return "string"  # A new symbol in an Avro enum would break every older reader.
    if issubclass(annotation, Model):
        return f"{NAMESPACE}.{annotation.__name__}" if annotation in defined else _record(annotation, defined)
    return PRIMITIVES[annotation]


def write_schemas() -> None:
    for model in PUBLISHED:
        (FOLDER / f"{model.__name__}.avsc").write_text(json.dumps(schema_of(model), indent=2) + "\n")


if __name__ == "__main__":
    write_schemas()
