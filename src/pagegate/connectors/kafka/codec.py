"""Events as Avro in Confluent's framing: a zero byte, a four-byte schema ID, then the record."""

import io
import struct
from collections.abc import Mapping
from functools import cache
from typing import Any

import fastavro

from pagegate.connectors.kafka.records import Outgoing
from pagegate.connectors.kafka.registry import Registry, registry_for
from pagegate.connectors.kafka.trace import trace_of
from pagegate.schemas.avro import NAMESPACE, KnownSchema, known_schemas
from pagegate.schemas.base import Model
from pagegate.schemas.events import EVENTS, DocumentAccepted
from pagegate.settings import Settings

FRAME = struct.Struct(">bI")
FINGERPRINT_HEADER = "pagegate.schema"
"""The writer's schema as its CRC-64-AVRO in hex. It holds whichever registry gave out the ID."""

MODELS = {model.__name__: model for model in EVENTS}


class UndecodableError(Exception):
    """The bytes are not one of our events."""


class Codec:
    """Uses the registry's IDs, or without one the package's own table."""

    def __init__(self, registry: Registry | None = None) -> None:
        self._registry = registry
        self._by_id = {known.id: known for known in known_schemas()}
        self._by_fingerprint = {known.fingerprint.encode(): known for known in known_schemas()}
        self._current = {known.name: known for known in known_schemas()}

    def schema_id(self, known: KnownSchema) -> int:
        return self._registry.id_of(known) if self._registry else known.id

    def register(self) -> None:
        """Gets every ID now, so that no later `encode` depends on the registry."""
        for name in MODELS:
            self.schema_id(self._current[name])

    def schema_by_id(self, schema_id: int) -> Any:
        """Returns the parsed schema."""
        if self._registry and (schema := self._registry.record_schema(schema_id)):
            return schema
        if self._registry or schema_id not in self._by_id:
            raise UndecodableError(f"no schema has the ID {schema_id}")
        return _parsed(self._by_id[schema_id])

    def encode(self, event: Model) -> tuple[bytes, dict[str, bytes]]:
        """Returns a record's value and headers."""
        known = self._current[type(event).__name__]
        value = io.BytesIO()
        value.write(FRAME.pack(0, self.schema_id(known)))
        fields = event.model_dump()
        if isinstance(event, DocumentAccepted) and event.document:
            # Told which branch of the union this is, fastavro does not first validate the whole document against it.
            fields["document"] = f"{NAMESPACE}.Document", fields["document"]
        fastavro.schemaless_writer(value, _parsed(known), fields)
        return value.getvalue(), {FINGERPRINT_HEADER: known.fingerprint.encode()}

    def record(self, topic: str, key: str, event: Model, partition: int = -1) -> Outgoing:
        (value, headers), trace = self.encode(event), trace_of(event)
        return Outgoing(topic, key.encode(), value, headers | trace.headers, partition, trace)

    def decode(self, value: bytes, headers: Mapping[str, bytes] | None = None) -> Model:
        if len(value) < FRAME.size or value[0] != 0:
            raise UndecodableError("it does not start with a zero byte and a schema ID")
        known = self._by_fingerprint.get((headers or {}).get(FINGERPRINT_HEADER, b""))
        schema = _parsed(known) if known else self.schema_by_id(FRAME.unpack_from(value)[1])
        name = schema["name"].rpartition(".")[2]
        body = io.BytesIO(value[FRAME.size :])
        try:
            event = MODELS[name].model_validate(fastavro.schemaless_reader(body, schema))
        except Exception as error:  # fastavro raises whatever its reading runs into
            raise UndecodableError(f"it is not a valid {name} ({type(error).__name__})") from error
        if body.read(1):
            raise UndecodableError(f"bytes follow its {name}")
        return event


def codec_for(settings: Settings) -> Codec:
    return Codec(registry_for(settings))


@cache
def _parsed(known: KnownSchema) -> Any:
    return fastavro.parse_schema(known.schema())
