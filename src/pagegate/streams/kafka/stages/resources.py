"""The settings and connections that a stage uses inside its sandbox, and helpers for its events."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self, TypeVar

from pagegate.connectors.kafka.codec import Codec, UndecodableError, codec_for
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.connectors.store.s3 import S3Store
from pagegate.lifecycle.answers import INLINE_BYTES
from pagegate.processors.contract import Context
from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.events import DocumentQuarantined, Job, Payload
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.checkpoints import hashed_key
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.steps import make_context

Event = TypeVar("Event", bound=Model)


@dataclass
class StageResources:
    settings: Settings
    context: Context
    store: S3Store
    codec: Codec
    catalog: Catalog

    @classmethod
    def open(cls, settings: Settings, policy: Policy) -> Self:
        store = S3Store(settings)
        return cls(settings, make_context(settings, policy, store), store, codec_for(settings), Catalog(store))

    def record(self, topic: str, key: str, event: Model) -> Outgoing:
        return self.codec.record(self.settings.topic(topic), key, event)

    def store_artifact(self, job: Job, name: str, data: bytes) -> BlobRef:
        return self.store.put(hashed_key(job.document_version_id, name, data), data)

    def pack(self, job: Job, name: str, data: bytes) -> Payload:
        return Payload(inline=data) if len(data) <= INLINE_BYTES else Payload(blob=self.store_artifact(job, name, data))

    def unpack(self, payload: Payload) -> bytes:
        return self.store.get(payload.blob) if payload.inline is None and payload.blob else payload.inline or b""


def expect(codec: Codec, event: Incoming, kind: type[Event], limit: int | None = None) -> Event:
    if limit and len(event.value) > limit:
        raise UndecodableError(f"it has {len(event.value):,} bytes and the limit is {limit:,}")
    decoded = codec.decode(event.value, event.headers)
    if not isinstance(decoded, kind):
        raise UndecodableError(f"it is a {type(decoded).__name__}, where a {kind.__name__} belongs")
    return decoded


def address_of(event: Incoming) -> str:
    return f"{event.topic}/{event.partition}/{event.offset}"


def run_id(event: Incoming) -> str:
    """An ID that is the same each time a record is read, and differs for a copy that a producer sent twice."""
    return hashlib.sha256(f"{address_of(event)}/{event.timestamp}".encode()).hexdigest()[:32]


def order(event: Incoming) -> list[int]:
    return [event.timestamp, event.offset]


def dead_letter(resources: StageResources, event: Incoming, stage: str, reason: Reason) -> list[Outgoing]:
    """Sends an event that cannot be processed to the quarantine topic, with its original bytes."""
    original = Payload(inline=event.value)
    if len(event.value) > INLINE_BYTES:
        original = Payload(blob=resources.store.put(f"dead-letters/{run_id(event)}", event.value))
    letter = DocumentQuarantined(
        stage=stage, reasons=[reason], decided_at=datetime.now(UTC), original=original, origin=address_of(event)
    )
    return [resources.record(topology.QUARANTINED, address_of(event), letter)]
