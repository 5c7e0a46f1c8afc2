"""Announces what appears in a source.

What has been announced is saved in the object store once Kafka has confirmed it. A crash in between sends those files
again, which the stream answers with "unchanged".
"""

import hashlib
import json
import logging
import threading
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime

from pagegate.connectors.sources import Found, Source
from pagegate.connectors.sources.folder import LARGEST_BYTES
from pagegate.processors.contract import BlobMissingError, BlobTooLargeError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.keys import version_id
from pagegate.schemas.options import Metadata, Reading
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.client import Client

log = logging.getLogger(__name__)

BATCH_FILES = 200
SAVE_SECONDS = 10
"""The saved state grows with the source, so it is not written for every file."""
OUTAGE_WAIT_SECONDS = 5


class Feed:
    def __init__(self, source: Source, client: Client, metadata: Metadata, readings: list[Reading]) -> None:
        self._source, self._client, self._metadata, self._readings = source, client, metadata, readings
        # Other rights or other readings void the saved state, so that every file is sent again with them.
        declared = [client.settings.topic_prefix, source.address, metadata.model_dump_json(exclude_defaults=True)]
        self._declared = json.dumps([*declared, *(each.model_dump_json(exclude_defaults=True) for each in readings)])
        self._key = f"sources/{hashlib.sha256(json.dumps(declared[:2]).encode()).hexdigest()[:32]}.json"
        self._announced = self._load_state()
        self._unsaved, self._saved_at = False, 0.0

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._announce_changes(stop)
            except PagegateError as error:
                log.error("Will try again: %s", error)
                stop.wait(OUTAGE_WAIT_SECONDS)
            self._source.wait(stop)
        self._save_state(0)

    def _announce_changes(self, stop: threading.Event) -> None:
        sent: dict[str, str] = {}
        with closing(self._source.changes(self._announced)) as changes:
            for found in changes:
                if not self._was_withdrawn(found):
                    self._announce(found)
                sent[found.document_id] = found.tag
                if len(sent) >= BATCH_FILES:
                    self._confirm(sent)
                if stop.is_set():
                    break
            self._confirm(sent)

    def _was_withdrawn(self, found: Found) -> bool:
        """Whether these bytes were withdrawn. Touching a file, or changing the options, must not bring it back."""
        record, content = Catalog(self._client.store).read(found.document_id), found.content
        if not record.withdrawn or record.entries:
            return False
        try:
            data = self._client.store.get(content, LARGEST_BYTES) if isinstance(content, BlobRef) else content
        except (BlobMissingError, BlobTooLargeError):
            return False
        return version_id(found.document_id, hashlib.sha256(data).hexdigest()) in record.versions

    def _announce(self, found: Found) -> None:
        content = found.content
        arrival = DocumentArrived(
            arrival_id=uuid.uuid4().hex,
            document_id=found.document_id,
            name=found.name,
            blob=content if isinstance(content, BlobRef) else self._client.upload(found.document_id, content),
            arrived_at=datetime.now(UTC),
            metadata=self._metadata,
            readings=self._readings,
        )
        self._client.announce(arrival)
        log.info("announced", extra={"trace_id": arrival.arrival_id})

    def _confirm(self, sent: dict[str, str]) -> None:
        if sent:
            self._client.flush()
            self._announced.update(sent)
            self._unsaved = True
            sent.clear()
        self._save_state(SAVE_SECONDS)

    def _load_state(self) -> dict[str, str]:
        try:
            state = json.loads(self._client.store.get(BlobRef(key=self._key)))
        except BlobMissingError:
            return {}
        return dict(state["announced"]) if state["declared"] == self._declared else {}

    def _save_state(self, after_seconds: float) -> None:
        if self._unsaved and time.monotonic() - self._saved_at >= after_seconds:
            state = {"declared": self._declared, "announced": self._announced}
            self._client.store.put(self._key, json.dumps(state).encode())
            self._unsaved, self._saved_at = False, time.monotonic()
