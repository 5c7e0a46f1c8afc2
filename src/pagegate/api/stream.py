"""Producing and subscribing from Python. Kafka and the store come from `PAGEGATE_*` variables, or from `settings`."""

import logging
import os
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from confluent_kafka import KafkaException, Message

from pagegate.api.inputs import StrPath, existing_file, readings
from pagegate.connectors import files
from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import UndecodableError
from pagegate.connectors.kafka.records import Incoming
from pagegate.connectors.passwords import unlocked
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, DocumentSkipped, DocumentWithdrawn
from pagegate.schemas.options import Metadata, OcrMode
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.client import Client, Reader, Verdict, request_id

log = logging.getLogger(__name__)

CLOCK_SKEW = timedelta(minutes=2)
"""A verdict has a worker's time, which may be behind the producer's."""

_threads = threading.local()


@dataclass(frozen=True)
class Answer:
    """The outcome of a submitted file."""

    outcome: str
    """accepted or quarantined; or, where subscribers heard nothing, the outcome of the `DocumentSkipped`."""
    document: Document | None
    event: Verdict


def submit(
    source: StrPath | bytes,
    *,
    document_id: str | None = None,
    name: str | None = None,
    ocr: OcrMode | None = None,
    languages: str | Sequence[str] | None = None,
    pages: str | None = None,
    password: str | None = None,
    metadata: Metadata | None = None,
    settings: Settings | None = None,
) -> DocumentArrived:
    """Uploads and announces one file, and returns once Kafka has it. The same `document_id` makes a new version."""
    asked, is_file = readings(ocr, languages, pages), not isinstance(source, bytes)
    if not isinstance(source, bytes):
        path = existing_file(source)
        data, document_id = path.read_bytes(), document_id or files.document_id(path)
    elif document_id:
        path, data = Path("document"), source
    else:
        raise PagegateError("Bytes need a document_id, so that a later version can replace them.")
    with _client(settings) as client:
        blob = client.upload(document_id, unlocked(data, password))
        arrival = files.announce(path, blob, metadata or Metadata(), asked)
        arrival.document_id, arrival.name = document_id, name or arrival.name
        arrival.path = arrival.path if is_file else None
        client.announce(arrival)
    return arrival


def wait(*arrivals: DocumentArrived, timeout: float | None = None, settings: Settings | None = None) -> list[Answer]:
    """Blocks until each arrival has an answer, and returns them in order. Raises TimeoutError after `timeout`."""
    if not arrivals:
        return []
    client, ids = _client(settings), [arrival.arrival_id for arrival in arrivals]
    with Reader(client.settings, since=min(arrival.arrived_at for arrival in arrivals) - CLOCK_SKEW) as reader:
        verdicts = {request_id(verdict): verdict for verdict in reader.verdicts(ids, timeout)}
    return [Answer(_outcome(verdicts[each]), client.document(verdicts[each]), verdicts[each]) for each in ids]


def subscribe(
    group: str, *, idle_seconds: float | None = None, settings: Settings | None = None
) -> Iterator[Document | DocumentWithdrawn]:
    """Yields each accepted document and each withdrawal, from where this consumer group left off.

    An update replaces all that you hold under its `document_id`. It is committed when you ask for the next, so the one
    that you were handling comes again after a crash. With `idle_seconds`, the iteration ends once nothing has come for
    that long.
    """
    client = _client(settings)
    topic, consumer = client.settings.topic(topology.ACCEPTED), clients.consumer(client.settings, group)
    quiet_since = float("inf")

    def assigned(*_: object) -> None:
        nonlocal quiet_since
        quiet_since = time.monotonic()

    try:
        clients.partitions_of(consumer, client.settings, [topic])
        consumer.subscribe([topic], on_assign=assigned)
        while idle_seconds is None or time.monotonic() - quiet_since <= idle_seconds:
            if (message := consumer.poll(0.25)) is None:
                continue
            if update := _update(client, message):
                yield update
            if not message.error():
                try:
                    consumer.commit(message=message, asynchronous=False)
                except KafkaException as error:
                    log.warning("An update may come again: %s", error.args[0].str())
            quiet_since = time.monotonic()
    finally:
        consumer.close()


def download(blob: BlobRef, *, settings: Settings | None = None) -> bytes:
    """Returns an object that a document refers to, such as `source.blob` or a crop, checked against its hash."""
    try:
        return _client(settings).store.get(blob)
    except BlobMissingError as error:
        raise PagegateError(f"{error}.") from error


def _update(client: Client, message: Message) -> Document | DocumentWithdrawn | None:
    if fault := message.error():
        if fault.fatal() or "AUTHORIZATION" in fault.name():
            raise PagegateError(f"Kafka refused the subscriber: {fault.str()}")
        log.warning("%s", fault.str())
        return None
    record = Incoming.of(message)
    try:
        event = client.codec.decode(record.value, record.headers)
        if isinstance(event, DocumentWithdrawn):
            return event
        if not isinstance(event, DocumentAccepted):
            return None
        if event.document:  # Purged text stays in the event until the topic is compacted, but not in the store.
            client.store.tag(event.canonical)
        return client.document(event)
    except BlobMissingError:
        # Only what was purged or replaced is ever deleted, and the event that says so is further on.
        log.warning("Passed over a version that is no longer stored, at offset %d", record.offset)
        return None
    except UndecodableError as error:  # It may be a withdrawal, so it cannot be passed over.
        raise PagegateError(
            f"Offset {record.offset} of partition {record.partition} cannot be read: {error}. "
            "If a newer pagegate wrote it, upgrade this one."
        ) from error


def _outcome(verdict: Verdict) -> str:
    if isinstance(verdict, DocumentSkipped):
        return verdict.outcome
    return "accepted" if isinstance(verdict, DocumentAccepted) else "quarantined"


def _client(settings: Settings | None) -> Client:
    """Returns this thread's client, so that a failed delivery is reported to the thread that sent it."""
    config_key = os.getpid(), settings or Settings()
    if getattr(_threads, "config_key", None) != config_key:
        _threads.client, _threads.config_key = Client(config_key[1]), config_key
    client: Client = _threads.client
    return client
