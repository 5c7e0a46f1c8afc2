"""The two events of the state machine, and the changes to a record that all transitions share."""

from dataclasses import dataclass
from datetime import datetime

from pagegate.lifecycle import rights
from pagegate.lifecycle.documents import Documents
from pagegate.schemas.catalog import Entry, Record, WithheldPart
from pagegate.schemas.document import Document, Withheld
from pagegate.schemas.events import ActionRef, Cause, DocumentSkipped, Job, OperatorAction, OriginalRequested, Run, Skip
from pagegate.schemas.reasons import Reason

EVENT_REASONS = 100
"""The most reasons in an event. The canonical document has them all."""
EARLIER_IDS = 20
ALIASES = 200
PAGE_WORDS = 300
"""What a withheld page counts for at least, since nothing may have been read of it."""
CLOCK_SKEW_MS = 60_000
AFTER_ARRIVALS = 1 << 62
"""In an action's order, where an arrival has its offset. Offsets of two topics cannot be compared."""


@dataclass(frozen=True)
class Finished:
    """A run has been through the gate."""

    run: Run
    job: Job
    document: Document | None
    """None if intake took the run for a repeat of an entry, and nothing was read. The state machine may change it."""
    now: datetime
    stage: str = "gate"
    replace: bool = False
    """As in a `parse` output: it replaces what is published even if it is quarantined or another producer's."""

    @property
    def key(self) -> str:
        return self.run.run_id

    @property
    def request_id(self) -> str:
        return self.job.arrival.arrival_id

    @property
    def order(self) -> list[int]:
        return self.run.order


@dataclass(frozen=True)
class Acted:
    """An operator's action has been received."""

    action: OperatorAction
    received: list[int]
    """The time in milliseconds, and a number that ranks the actions of that millisecond."""
    run_id: str
    """For the run that a retry starts."""
    now: datetime

    @property
    def key(self) -> str:
        return self.action.action_id

    @property
    def request_id(self) -> str:
        return self.action.action_id

    @property
    def order(self) -> list[int]:
        return self.inherited or [self.received[0], AFTER_ARRIVALS, *self.received[1:]]

    @property
    def inherited(self) -> list[int] | None:
        """The order that a parent gave it. One from the future would keep every later arrival out."""
        order = self.action.order
        return order if order and 0 <= order[0] <= self.received[0] + CLOCK_SKEW_MS else None

    @property
    def ref(self) -> ActionRef:
        return ActionRef.model_validate(self.action, from_attributes=True)


class RefusedError(Exception):
    """The request does not apply, and the record stays as it was. The message is for the sender."""

    def __init__(self, message: str, conflict: ActionRef | None = None) -> None:
        super().__init__(message)
        self.conflict = conflict


def words_in(part: Withheld) -> int:
    return max(len(part.reading.split()), PAGE_WORDS if part.scope == "page" else 1)


@dataclass
class Step:
    """One event on its way through a record."""

    record: Record
    event: Finished | Acted
    documents: Documents
    skipped: DocumentSkipped | None = None
    original_requested: OriginalRequested | None = None
    purges: bool = False

    def skip(
        self, outcome: Skip, entry: Entry | None = None, message: str | None = None, conflict: ActionRef | None = None
    ) -> DocumentSkipped:
        """Answers that nothing changes for subscribers."""
        self.skipped = DocumentSkipped(
            request_id=self.event.request_id,
            document_id=self.record.document_id,
            outcome=outcome,
            decided_at=self.event.now,
            message=message,
            conflict=conflict,
            document_version_id=entry and entry.version,
            status=entry and entry.status,
            canonical=entry and entry.canonical,
        )
        return self.skipped

    def tell_producer(self, entry: Entry, request: ActionRef, note: str | None, *, cancelled: bool = False) -> None:
        reasons = entry.reasons if entry.status == "quarantined" else [part.reason for part in entry.open_parts]
        self.original_requested = OriginalRequested(
            request_id=request.action_id,
            document_id=self.record.document_id,
            document_version_id=entry.version,
            producer=entry.job.arrival.metadata.producer,
            name=entry.job.arrival.name,
            actor=request.actor,
            requested_at=request.at,
            note=note,
            reasons=reasons[:EVENT_REASONS],
            cancelled=cancelled,
        )

    def store(self, entry: Entry, document: Document) -> None:
        """Makes the document the entry's, with the entry's rights. The earlier one stays in the store."""
        document.metadata = entry.job.arrival.metadata
        entry.canonical = self.documents.save(entry.version, document)
        entry.status, entry.reasons = document.status, document.reasons[:EVENT_REASONS]
        entry.children = [child.document_id for child in document.children]
        entry.parts = self.parts_of(document)

    def parts_of(self, document: Document) -> list[WithheldPart]:
        """A part that is withheld already keeps its date, and is not dead-lettered again."""
        known = {part.withheld_id: part for part in self.record.published.parts} if self.record.published else {}
        return [self._part(part, known.get(part.withheld_id)) for part in document.withheld]

    def _part(self, part: Withheld, known: WithheldPart | None) -> WithheldPart:
        return WithheldPart(
            withheld_id=part.withheld_id,
            reason=Reason.model_validate(part.model_dump(include=set(Reason.model_fields))),
            words=words_in(part),
            reviewed=part.reviewed,
            since=known.since if known else self.event.now,
            found_by=known.found_by if known else self.event.key,
        )

    def set_access(self, entry: Entry, access: list[str]) -> None:
        entry.sent_access = rights.declared(entry)
        entry.job.arrival.metadata.access = access
        self.store(entry, self.documents.load(entry.canonical))

    def announce(self, entry: Entry, cause: Cause | None = None, suffix: str = "", same_reading: bool = False) -> None:
        """Puts the entry into this request's answers.

        With a `cause` it is an entry that had a verdict before, and takes the request's ID. Of two entries in one
        answer, the second gets a `suffix`, so that each request has one verdict.
        """
        if cause:
            previous = entry.arrival_id
            entry.earlier = [*entry.earlier, previous][-EARLIER_IDS:]
            entry.aliases = [*entry.aliases, previous][-ALIASES:] if same_reading else []
            entry.run.cause, entry.run.follows = cause, previous
            entry.job.arrival.arrival_id = self.event.request_id + suffix
            entry.action = self.event.ref if isinstance(self.event, Acted) else None
        entry.announced_by, entry.decided_at = self.event.key, self.event.now

    def publish(self, entry: Entry) -> None:
        record = self.record
        record.published = entry
        if record.held and record.held.run.order <= entry.run.order:
            record.held = None
        rights.lapse(record, entry)
