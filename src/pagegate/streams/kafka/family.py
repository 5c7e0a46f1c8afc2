"""Waiting for the verdicts on some arrivals and on all the documents inside them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from pagegate.lifecycle import children
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, DocumentSkipped
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.client import Client, Reader, Verdict, request_id


@dataclass
class FamilyVerdicts:
    client: Client
    positions: dict[tuple[str, int], int]
    """Where the topics of verdicts ended before the arrivals were sent."""
    seconds: float | None = None
    tick: Callable[[], None] = lambda: None

    def of(self, arrivals: list[DocumentArrived]) -> Iterator[tuple[DocumentArrived, Verdict, Document | None]]:
        """Yields each arrival and each of its descendants, with its verdict and document.

        The topics are read again for each generation, since a child's verdict may be read before its parent's.
        """
        deadline = self.seconds and time.monotonic() + self.seconds
        while waiting := {arrival.arrival_id: arrival for arrival in arrivals}:
            arrivals = []
            with Reader(self.client.settings, positions=self.positions) as reader:
                left = deadline and max(round(deadline - time.monotonic(), 1), 0.1)
                for verdict in reader.verdicts(waiting, left, self.tick):
                    yield from self._with_known(waiting[request_id(verdict) or ""], verdict, arrivals)

    def _with_known(
        self, arrival: DocumentArrived, verdict: Verdict, announced: list[DocumentArrived]
    ) -> Iterator[tuple[DocumentArrived, Verdict, Document | None]]:
        """The children of a new verdict are added to `announced`. Those of an unchanged one are looked up."""
        document = self.client.document(verdict)
        yield arrival, verdict, document
        inside = children.arrivals(arrival, document) if document and document.status == "accepted" else []
        if isinstance(verdict, DocumentAccepted):
            announced += inside
        elif isinstance(verdict, DocumentSkipped) and verdict.outcome == "unchanged":
            records = Catalog(self.client.store).read_all([child.document_id for child in inside])
            for child, record in zip(inside, records, strict=True):
                for entry in record.entries[:1]:
                    known = DocumentSkipped(
                        request_id=child.arrival_id,
                        document_id=child.document_id,
                        outcome="unchanged",
                        decided_at=datetime.now(UTC),
                        canonical=entry.canonical,
                    )
                    yield from self._with_known(child, known, announced)
