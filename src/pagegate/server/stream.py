"""The HTTP API on the Kafka stream. It keeps nothing in memory, so any replica can answer any request."""

import asyncio
import hashlib
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from starlette.concurrency import run_in_threadpool

from pagegate.processors.contract import BlobMissingError, StoreUnavailableError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.catalog import Record
from pagegate.schemas.events import DocumentArrived, OperatorAction
from pagegate.server.backend import Answer, Pending
from pagegate.settings import Settings
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.client import Client

LARGE = 16 << 20
"""Bytes. The store takes a file whole, so larger ones go there one at a time, which bounds memory."""
SEND_SECONDS = 15
"""How long a request waits for its turn at the producer, which is long only while Kafka is down."""
CLOCK_SKEW = 100
"""Milliseconds by which the broker's clock may be ahead."""
QUICKEST_POLL, SLOWEST_POLL = 0.015, 1.0


class StreamBackend:
    scratch: Path | None = None

    def __init__(self, settings: Settings) -> None:
        self._settings, self._client = settings, Client(settings)
        self.store = self._client.store
        self._catalog = Catalog(self.store)
        self._sending, self._large = threading.Lock(), threading.Lock()

    def look_up(self, document_id: str) -> tuple[Record, Pending | None]:
        record = self._catalog.read(document_id)
        try:
            pending = Pending.decode(self.store.get(BlobRef(key=_pending_key(document_id))))
        except BlobMissingError:
            return record, None
        is_stale = (datetime.now(UTC) - pending.noted_at).total_seconds() > self._settings.join_seconds
        return record, None if is_stale or _answer(record, pending.arrival_id, pending.noted_at) else pending

    def submit(self, arrival: DocumentArrived, file: BinaryIO) -> None:
        with self._large if (arrival.blob.size or 0) > LARGE else nullcontext():
            arrival.blob = self._client.upload(arrival.document_id, file.read())
        self._send(lambda: self._client.announce(arrival))
        self.store.put(_pending_key(arrival.document_id), Pending.of(arrival).encode())

    def withdraw(self, action: OperatorAction) -> None:
        self._send(lambda: self._client.act(action))
        self.store.delete(_pending_key(action.document_id))

    async def answer(self, document_id: str, request_id: str, seconds: float) -> Answer | None:
        """Polls the record, at a tenth of the time waited so far. That costs less than reading every verdict."""
        start, sent = time.monotonic(), datetime.now(UTC)
        while (waited := time.monotonic() - start) < seconds:
            await asyncio.sleep(min(max(waited / 10, QUICKEST_POLL), SLOWEST_POLL))
            with suppress(StoreUnavailableError):
                if answer := _answer(await run_in_threadpool(self._catalog.read, document_id), request_id, sent):
                    return answer
        return None

    def check(self) -> None:
        self.store.check()

    def close(self) -> None:
        """Does nothing, since every event was confirmed when it was sent."""

    def _send(self, send: Callable[[], None]) -> None:
        """Sends under a lock, so that a failed delivery is reported to the request that made it."""
        if not self._sending.acquire(timeout=SEND_SECONDS):
            raise PagegateError("Kafka does not answer.")
        try:
            with self._client:
                send()
        finally:
            self._sending.release()


def _pending_key(document_id: str) -> str:
    return f"uploads/pending/{hashlib.sha256(document_id.encode()).hexdigest()[:32]}.json"


def _answer(record: Record, request_id: str, sent: datetime) -> Answer | None:
    """Returns the request's outcome if the record shows one. `sent` is a time by which Kafka had the request."""
    for receipt in record.receipts:
        if receipt.skipped and receipt.skipped.request_id == request_id:
            return Answer(receipt.skipped.outcome, receipt.skipped.message)
        if receipt.key == request_id:
            return Answer("withdrawn")
    for entry in record.entries:
        if request_id in (entry.arrival_id, *entry.earlier, *entry.aliases):
            return Answer(entry.status)
    for removed in record.removed:
        if request_id in (removed.entry.arrival_id, *removed.entry.earlier):
            return Answer("excluded" if removed.action.action == "exclude" else "withdrawn")
    # A newer version may have replaced ours since, and the record then no longer names it.
    if record.published and record.published.run.order[0] > 1000 * sent.timestamp() + CLOCK_SKEW:
        return Answer("superseded")
    return None
