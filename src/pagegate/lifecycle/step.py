"""The state machine's two input events, and the record updates that all transitions share."""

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
"""The least number of words that a withheld page counts as, since it may not have been read at all."""
CLOCK_SKEW_MS = 60_000
AFTER_ARRIVALS = 1 << 62
"""Stands for the offset in an action's order, so that it ranks after the arrivals of the same millisecond."""


@dataclass(frozen=True)
class RunFinished:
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
class ActionReceived:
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
        """The order given by a parent document. One from the future is ignored, since it would block arrivals."""
        order = self.action.order
        return order if order and 0 <= order[0] <= self.received[0] + CLOCK_SKEW_MS else None

    @property
    def ref(self) -> ActionRef:
        return ActionRef.model_validate(self.action, from_attributes=True)


class RequestRefusedError(Exception):
    """The request does not apply, and the record stays as it was. The message is for the sender."""

    def __init__(self, message: str, conflict: ActionRef | None = None) -> None:
        super().__init__(message)
        self.conflict = conflict


def words_in(part: Withheld) -> int:
    return max(len(part.reading.split()), PAGE_WORDS if part.scope == "page" else 1)


@dataclass
class Step:
    """The working state while one event is applied to a record."""

    record: Record
    event: RunFinished | ActionReceived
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
        self.original_requested = OriginalRequested(
            request_id=request.action_id,
            document_id=self.record.document_id,
            document_version_id=entry.version,
            producer=entry.job.arrival.metadata.producer,
            name=entry.job.arrival.name,
            actor=request.actor,
            requested_at=request.at,
            note=note,
            reasons=entry.open_reasons[:EVENT_REASONS],
            cancelled=cancelled,
        )

    def store(self, entry: Entry, document: Document) -> None:
        """Saves the document as the entry's canonical JSON, with the entry's metadata. The old JSON is kept."""
        document.metadata = entry.job.arrival.metadata
        entry.canonical = self.documents.save(entry.version, document)
        entry.status, entry.reasons = document.status, document.reasons[:EVENT_REASONS]
        entry.children = [child.document_id for child in document.children]
        entry.parts = self.parts_of(document)

    def parts_of(self, document: Document) -> list[WithheldPart]:
        """Returns the document's withheld parts. One that is already known keeps its date and is not reported again."""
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
        """Marks the entry to be sent in this request's answer.

        With a `cause`, the entry had a verdict before and takes the request's ID. If one answer holds two entries, the
        second needs a `suffix` to keep the IDs distinct.
        """
        if cause:
            previous = entry.arrival_id
            entry.earlier = [*entry.earlier, previous][-EARLIER_IDS:]
            entry.aliases = [*entry.aliases, previous][-ALIASES:] if same_reading else []
            entry.run.cause, entry.run.follows = cause, previous
            entry.job.arrival.arrival_id = self.event.request_id + suffix
            entry.action = self.event.ref if isinstance(self.event, ActionReceived) else None
        entry.announced_by, entry.decided_at = self.event.key, self.event.now

    def publish(self, entry: Entry) -> None:
        record = self.record
        record.published = entry
        if record.held and record.held.run.order <= entry.run.order:
            record.held = None
        rights.lapse(record, entry)
