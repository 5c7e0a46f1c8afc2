"""Avro schemas, generated from the pydantic models: `python -m pagegate.schemas.avro` rewrites the .avsc files."""

import dataclasses
import json
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

from fastavro.schema import fingerprint, to_parsing_canonical_form
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from pagegate.schemas.base import Model
from pagegate.schemas.document import Document
from pagegate.schemas.events import EVENTS

FOLDER = Path(__file__).with_name("avsc")
IDS = "ids.json"
"""Schema IDs and their files. An ID never changes its meaning: the table only grows."""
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


@dataclass(frozen=True)
class KnownSchema:
    """A schema that this or an earlier release has written events with."""

    id: int
    name: str
    fingerprint: str
    path: Path

    def schema(self) -> Any:
        return json.loads(self.path.read_bytes())


@cache
def known_schemas() -> tuple[KnownSchema, ...]:
    """In the order of their IDs, so the last of a name is the one in use."""
    files = {int(schema_id): FOLDER / file for schema_id, file in json.loads((FOLDER / IDS).read_bytes()).items()}
    schemas = {schema_id: json.loads(files[schema_id].read_bytes()) for schema_id in sorted(files)}
    return tuple(
        KnownSchema(key, schema["name"], fingerprint_of(schema), files[key]) for key, schema in schemas.items()
    )


def fingerprint_of(schema: Any) -> str:
    return fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO")


def schema_of(model: type[Model]) -> dict[str, Any]:
    return _record(model, set())


def _fields(model: Any) -> dict[str, FieldInfo]:
    if issubclass(model, Model):
        return dict(model.model_fields)
    return {
        field.name: FieldInfo.from_annotated_attribute(cast(type, field.type), field)
        for field in dataclasses.fields(model)
    }


def _record(model: Any, defined: set[type]) -> dict[str, Any]:
    defined.add(model)
    fields = []
    for name, info in _fields(model).items():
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
    if origin is Annotated:
        return _type(arguments[0], defined)
    if origin is list:
        return {"type": "array", "items": _type(arguments[0], defined)}
    if origin is dict:
        return {"type": "map", "values": _type(arguments[1], defined)}
    if origin is Literal:
        return PRIMITIVES[type(arguments[0])]
    if issubclass(annotation, StrEnum):
        return "string"  # A new symbol in an Avro enum would break every older reader.
    if issubclass(annotation, Model) or hasattr(annotation, "__dataclass_fields__"):
        return f"{NAMESPACE}.{annotation.__name__}" if annotation in defined else _record(annotation, defined)
    return PRIMITIVES[annotation]


def write_schemas(folder: Path = FOLDER) -> None:
    """An event whose encoding has changed gets a new ID, and its old schema is kept under the old one."""
    files: dict[str, str] = json.loads((folder / IDS).read_bytes())
    for model in PUBLISHED:
        name, schema = f"{model.__name__}.avsc", schema_of(model)
        old_id = next((key for key, file in files.items() if file == name), None)
        if old_id and fingerprint_of(json.loads((folder / name).read_bytes())) != fingerprint_of(schema):
            files[old_id] = f"retired/{model.__name__}.{old_id}.avsc"
            (folder / "retired").mkdir(exist_ok=True)
            (folder / name).rename(folder / files[old_id])
        if model in EVENTS and name not in files.values():
            files[str(len(files) + 1)] = name
        (folder / name).write_text(json.dumps(schema, indent=2) + "\n")
    (folder / IDS).write_text(json.dumps(files, indent=2) + "\n")


if __name__ == "__main__":
    write_schemas()
