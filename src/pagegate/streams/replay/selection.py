"""Which documents a replay takes, and what it will cost. They come from the catalog, never from the topics."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from pydantic import Field

from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.document import Status
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.topology import CHECKPOINTS, STAGES


class Selection(Model):
    """An entry must meet every condition that is set."""

    document_ids: list[str] = Field(default_factory=list)
    producer: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    status: Status | None = None
    reason: str | None = None
    revision: str | None = None
    """The parser's version, or the start of the policy's revision or of a model's SHA-256."""
    limit: int | None = None

    def entries(self, catalog: Catalog) -> Iterator[Entry]:
        named = map(catalog.read, dict.fromkeys(self.document_ids))
        records = named if self.document_ids else (record for record, _ in catalog.scan())
        return islice((entry for record in records for entry in record.entries if self._matches(entry)), self.limit)

    def _matches(self, entry: Entry) -> bool:
        arrived = datetime.fromtimestamp(entry.run.order[0] / 1000, UTC)
        reasons = [*entry.reasons, *(part.reason for part in entry.open_parts)]
        return (
            not entry.awaits_person
            and self.producer in (None, entry.job.arrival.metadata.producer)
            and (self.since is None or self.since <= arrived)
            and (self.until is None or arrived < self.until)
            and self.status in (None, entry.status)
            and (self.reason is None or any(reason.code == self.reason for reason in reasons))
            and (self.revision is None or _made_by(entry, self.revision))
        )


def target_of(entry: Entry) -> tuple[str, str]:
    """How a plan names an entry: by its document ID and its input ID."""
    return entry.job.arrival.document_id, entry.run.input_id


def entry_of(record: Record, target: tuple[str, str]) -> Entry | None:
    return next((entry for entry in reversed(record.entries) if target_of(entry) == target), None)


def _made_by(entry: Entry, revision: str) -> bool:
    made = entry.revisions
    return made.parser == revision or any(
        digest.startswith(revision) for digest in (made.policy, *made.models.values())
    )


def real_start(stage: str) -> str:
    """The stage that a replay from `stage` starts at: the last one, up to it, whose input is stored."""
    names = list(STAGES)[: list(STAGES).index(stage) + 1]
    return next((name for name in reversed(names) if name in CHECKPOINTS), "classify")


SECONDS_PER_PAGE = 0.03
"""About what a page costs outside the page stages, whose time is on record: reconcile, the gate and the transport."""


@dataclass
class Estimate:
    documents: int = 0
    quarantined: int = 0
    pages: int = 0
    cpu_seconds: float = 0.0
    """What the stages that will run took last time."""
    saved_seconds: float = 0.0
    """What the others took."""


def estimate(entries: Iterable[Entry], stage: str) -> Estimate:
    repeated, total = list(STAGES)[list(STAGES).index(real_start(stage)) :], Estimate()
    for entry in entries:
        again = sum(seconds for name, seconds in entry.seconds.items() if name in repeated)
        total.documents += 1
        total.quarantined += entry.status == "quarantined"
        total.pages += entry.job.page_count
        total.cpu_seconds += again + SECONDS_PER_PAGE * entry.job.page_count
        total.saved_seconds += sum(entry.seconds.values()) - again
    return total
