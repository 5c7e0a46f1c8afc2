"""Projects the topics' events into the ledger."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from sqlalchemy import func, select

from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import BATCH, Projection
from pagegate.connectors.ledger.rows import has_row, key
from pagegate.connectors.ledger.tables import HELD, PUBLISHED, positions, verdicts
from pagegate.connectors.store.s3 import S3Store
from pagegate.schemas.base import Model
from pagegate.schemas.events import DocumentWithdrawn
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.client import Reader

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 20
TOPICS = (*topology.VERDICTS, topology.ACTIONS)
GATHER_SECONDS, BUSY_GATHER_SECONDS = 0.2, 1
"""The waits between transactions. A stream is busy if more came than an action and its answer."""


class Projector:
    def __init__(self, settings: Settings, policy: Policy, ledger: Ledger) -> None:
        self.settings, self.policy, self.ledger, self.store = settings, policy, ledger, S3Store(settings)
        self.catalog = Catalog(self.store)
        self._projection = Projection(self.store, self.catalog.read_all, policy.review_sample)

    def run(self, stop: threading.Event, ready: threading.Event) -> None:
        with self._reader() as reader:
            ready.set()
            if self.settings.ready_file:
                self.settings.ready_file.touch()
            if self._lacks_rights():
                self._sync_all()
            while not stop.is_set():
                if (count := self.record(islice(iter(lambda: reader.poll(0), None), BATCH), reader)) < BATCH:
                    stop.wait(BUSY_GATHER_SECONDS if count > 2 else GATHER_SECONDS)

    def catch_up(self) -> None:
        """Reads what the topics hold now. A long backlog, or a dead worker's open transaction, is not waited out."""
        with self._reader() as reader:
            started = time.monotonic()
            self._record_all(reader.backlog(CATCH_UP_SECONDS), reader)
        if time.monotonic() - started >= CATCH_UP_SECONDS:
            log.warning("The ledger is behind the topics. Is `pagegate ledger run` running?")

    def rebuild(self) -> tuple[int, int]:
        """Rewrites every row whose events are still in the topics. Older rows stay, since they cannot be rebuilt.

        A document whose events have passed retention, and that the ledger lacks, is taken from the store's catalog.
        Returns the number of events and the number of such verdicts.
        """
        with self._reader(from_start=True) as reader:
            return self._record_all(reader.backlog(), reader), self._sync_all()

    def record(self, events: Iterable[Model], reader: Reader | None = None) -> int:
        """Writes the events, and the reader's positions, in one transaction. Returns the number of events."""
        events = list(events)
        rows = self._projection.rows(filter(has_row, events))
        if events:
            with self.ledger.writing() as connection:
                self._projection.write(connection, rows)
                if reader:
                    connection.execute(positions.delete())
                    reached = [(*where, offset) for where, offset in reader.positions.items()]
                    connection.execute(positions.insert().values(reached))
        if any(isinstance(event, DocumentWithdrawn) and event.purged for event in events):
            self.ledger.truncate_log()
        return len(events)

    def _record_all(self, events: Iterator[Model], reader: Reader | None = None) -> int:
        return sum(iter(lambda: self.record(islice(events, BATCH), reader), 0))

    def _reader(self, *, from_start: bool = False) -> Reader:
        with self.ledger.reading() as connection:
            kept = {(topic, partition): offset for topic, partition, offset in connection.execute(positions.select())}
        return Reader(self.settings, TOPICS, positions={} if from_start else kept)

    def _lacks_rights(self) -> bool:
        """Whether any current verdict was written in format 1, and so has no access rights."""
        row = verdicts.c
        standing = row.state.in_((*HELD, *PUBLISHED)), row.document_version_id.is_not(None), row.access.is_(None)
        with self.ledger.reading() as connection:
            return connection.execute(select(row.id).where(*standing).limit(1)).first() is not None

    def _sync_all(self) -> int:
        """Updates every document's rows from its catalog record. Returns the number of verdicts that were added."""
        document_ids, added = (record.document_id for record, _ in self.catalog.scan()), 0
        while batch := list(islice(document_ids, BATCH)):
            counted = select(func.count()).where(verdicts.c.document_key.in_([key(each) for each in batch]))
            with self.ledger.writing() as connection:
                added -= connection.scalar(counted) or 0
                self._projection.write(connection, [], batch)
                added += connection.scalar(counted) or 0
        return added
