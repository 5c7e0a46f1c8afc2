"""Which source an event belongs to.

A partition's committed progress is kept by source, so every owner, of any release, must get the same answer for the
same record. It therefore follows from the record's bytes alone, and never from a schema registry.
"""

import io
from typing import Any

import fastavro

from pagegate.connectors.kafka.codec import FRAME
from pagegate.connectors.kafka.records import Incoming
from pagegate.connectors.kafka.trace import SOURCE_HEADER, source_tag

UNKNOWN = ""
"""The source of an action, and of an event that 0.2.0 sent from one stage to the next."""

_ARRIVAL_START = {
    "arrival_id": "bytes",
    "document_id": "bytes",
    "name": "bytes",
    "blob_key": "bytes",
    "blob_sha256": ["null", "bytes"],
    "blob_size": ["null", "long"],
    "blob_bucket": ["null", "bytes"],
    "arrived_at": "long",
    "producer": "bytes",
}
"""The fields of a DocumentArrived up to its producer, as Avro lays them out. An arrival needs no header."""
_SCHEMA = fastavro.parse_schema(
    {"type": "record", "name": "Start", "fields": [{"name": name, "type": to} for name, to in _ARRIVAL_START.items()]}
)


def source_of(event: Incoming, is_arrival: bool) -> str:
    """Returns the source's tag of eight hex digits, or `UNKNOWN`."""
    if not is_arrival:
        tag = event.headers.get(SOURCE_HEADER, b"")
        return tag.decode() if len(tag) == 8 and tag.isalnum() else UNKNOWN
    try:
        start: Any = fastavro.schemaless_reader(io.BytesIO(event.value[FRAME.size :]), _SCHEMA)
        return source_tag(start["producer"])
    except Exception:  # fastavro raises whatever its reading runs into
        return source_tag(b"")
