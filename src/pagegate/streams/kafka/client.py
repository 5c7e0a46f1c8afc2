"""The stream from outside: send documents and actions, and read what comes of them."""

import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from confluent_kafka import KafkaError, Message, TopicPartition

from pagegate.connectors import files
from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import UndecodableError, codec_for
from pagegate.connectors.kafka.records import Incoming
from pagegate.connectors.passwords import unlocked
from pagegate.connectors.store import verified
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import BlobMissingError, Store
from pagegate.schemas.base import BlobRef, Model, PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.events import (
    DocumentAccepted,
    DocumentArrived,
    DocumentQuarantined,
    DocumentSkipped,
    DocumentWithdrawn,
    OperatorAction,
)
from pagegate.schemas.keys import snapshot_key
from pagegate.schemas.options import Metadata, Reading
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.catalog.retention import cited

log = logging.getLogger(__name__)

Verdict = DocumentAccepted | DocumentQuarantined | DocumentSkipped | DocumentWithdrawn

LINGER_MS = 100
"""How long an event waits for others to share its request, unless it is flushed. Each request wakes a worker."""


def request_id(verdict: Verdict) -> str | None:
    """The ID of the arrival or action that a verdict answers. A dead letter has none."""
    if isinstance(verdict, DocumentSkipped | DocumentWithdrawn):
        return verdict.request_id
    return verdict.arrival.arrival_id if verdict.arrival else None


class Client:
    """Sends documents and actions to the stream.

    Sending does not wait for the broker. `flush`, or the end of a `with`, waits, and raises if anything was lost.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings, self.codec = settings, codec_for(settings)
        self._lost: list[KafkaError] = []
        self._producer = clients.producer(settings, {"on_delivery": self._delivered, "linger.ms": LINGER_MS})
        self.store = S3Store(settings)
        clients.partitions_of(self._producer, settings, [settings.topic(topology.ARRIVED)])

    def upload(self, document_id: str, data: bytes) -> BlobRef:
        """Stores a source under its snapshot key, so that intake need not copy it."""
        return self.store.put(snapshot_key(document_id, hashlib.sha256(data).hexdigest()), data)

    def submit(
        self,
        path: Path,
        metadata: Metadata,
        readings: Iterable[Reading] = (),
        document_id: str | None = None,
        password: str | None = None,
    ) -> DocumentArrived:
        document_id = document_id or files.document_id(path)
        blob = self.upload(document_id, unlocked(path.read_bytes(), password))
        arrival = files.announce(path, blob, metadata, list(readings))
        arrival.document_id = document_id
        self.announce(arrival)
        return arrival

    def announce(self, arrival: DocumentArrived) -> None:
        self.send(topology.ARRIVED, arrival.document_id, arrival, topology.REQUEST_BYTES)

    def act(self, action: OperatorAction) -> None:
        self.send(topology.ACTIONS, action.document_id, action, topology.REQUEST_BYTES)

    def send(self, topic: str, key: str, event: Model, limit: int | None = None) -> None:
        record = self.codec.record(self.settings.topic(topic), key, event)
        if limit and len(record.value or b"") > limit:
            raise PagegateError(f"The event for {key[:100]} is over the limit of {limit:,} bytes. Send less metadata.")
        record.send(self._producer)
        self._producer.poll(0)

    def flush(self) -> None:
        unsent = self._producer.flush(2 * clients.REQUEST_SECONDS)
        lost, self._lost = self._lost, []
        if unsent or lost:
            why = lost[0].str() if lost else "it did not answer in time"
            raise PagegateError(f"Kafka did not confirm {unsent + len(lost):,} events: {why}. Send them again.")

    def document(self, verdict: Verdict) -> Document | None:
        """The canonical document that a verdict is about, if it is about one."""
        if isinstance(verdict, DocumentAccepted) and verdict.document:
            return verdict.document
        if isinstance(verdict, DocumentWithdrawn) or verdict.canonical is None:
            return None
        return Document.decode(self.store.get(verdict.canonical))

    def download(self, document: Document, into: Store, original: Path | None) -> None:
        """Copies a document's source and crops into another store. `original` is the file that was sent."""
        for blob in cited(document):
            data = None
            if original and blob is document.source.blob:
                with suppress(OSError, BlobMissingError):  # It may have been moved or saved over since.
                    data = verified(blob, original.read_bytes())
            into.put(blob.key, data or self.store.get(blob))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    def _delivered(self, error: KafkaError | None, _: Message) -> None:
        if error:
            self._lost.append(error)


class Reader:
    """Reads committed events, in no group: those from now on, all since a time, or all after earlier `positions`.

    Open it before sending.
    """

    def __init__(
        self,
        settings: Settings,
        topics: Iterable[str] = topology.VERDICTS,
        since: datetime | None = None,
        positions: Mapping[tuple[str, int], int] | None = None,
    ):
        self._codec = codec_for(settings)
        self._consumer = clients.consumer(settings, settings.topic("reader"), enable_partition_eof=True)
        partitions = clients.partitions_of(self._consumer, settings, map(settings.topic, topics))
        ends = clients.end_offsets(settings, partitions)
        starts = dict(ends)
        if since:
            asked = [TopicPartition(*where, int(since.timestamp() * 1000)) for where in ends]
            found = self._consumer.offsets_for_times(asked, clients.REQUEST_SECONDS)
            starts |= {(each.topic, each.partition): each.offset for each in found if each.offset >= 0}
        if positions is not None:  # A position past the end is that of a topic which has been made anew.
            starts = {where: start if (start := positions.get(where, 0)) <= end else 0 for where, end in ends.items()}
        self.positions = starts
        """The next offset of each partition."""
        self._behind = {where: end for where, end in ends.items() if starts[where] < end}
        self._consumer.assign([TopicPartition(*where, start) for where, start in starts.items()])

    def poll(self, seconds: float) -> Model | None:
        """The next event, or None if none comes at once or within the time."""
        if (message := self._consumer.poll(seconds)) is None:
            return None
        if error := message.error():
            where = message.topic() or "", message.partition() or 0
            if error.code() == KafkaError._PARTITION_EOF and (message.offset() or 0) >= self._behind.get(where, 0):
                self._behind.pop(where, None)
                self.positions[where] = message.offset() or 0
            return None
        record = Incoming.of(message)
        self.positions[record.topic, record.partition] = record.offset + 1
        try:
            return self._codec.decode(record.value, record.headers)
        except UndecodableError as error:
            log.warning("Passed over offset %d of %s: %s", record.offset, record.topic, error)
            return None

    def backlog(self, seconds: float = math.inf) -> Iterator[Model]:
        """The events that were there when the reader was opened, and perhaps a few more, until the time is up."""
        deadline = time.monotonic() + seconds
        while self._behind and time.monotonic() < deadline:
            if event := self.poll(1):
                yield event

    def verdicts(
        self, request_ids: Iterable[str], seconds: float | None = None, tick: Callable[[], None] = lambda: None
    ) -> Iterator[Verdict]:
        """The answer to each of these arrivals or actions, as they come. `tick` is called at least twice a second."""
        waiting, deadline = set(request_ids), time.monotonic() + (seconds or float("inf"))
        while waiting:
            tick()
            if time.monotonic() > deadline:
                raise TimeoutError(f"{len(waiting):,} verdicts did not come in {seconds:g} s. See `pagegate status`.")
            if isinstance(event := self.poll(0.5), Verdict) and (answered := request_id(event)) in waiting:
                waiting.discard(answered)
                yield event

    def close(self) -> None:
        self._consumer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
