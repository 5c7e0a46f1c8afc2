"""The events on Kafka. The .avsc files are generated from these models."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.document import Correction, Document, Fingerprint, Status
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.reasons import Reason

Cause = Literal["arrival", "retry", "replay", "approve", "change_access"]
Skip = Literal["unchanged", "superseded", "withdrawn", "excluded", "worse", "refused", "recorded"]


class DocumentArrived(Model):
    """A producer's announcement of a document that it has put in the object store."""

    arrival_id: str
    """Unique to this announcement, and the trace ID from here to the verdict."""
    document_id: str
    """The same for every version of a document."""
    name: str
    blob: BlobRef
    arrived_at: datetime
    metadata: Metadata = Field(default_factory=Metadata)
    readings: list[Reading] = Field(default_factory=list)


class Job(Model):
    """An arrival after intake. It travels with each of the document's pages."""

    arrival: DocumentArrived
    document_version_id: str
    sha256: str
    snapshot: BlobRef | None = None
    media_type: str | None = None
    page_count: int = 0
    """0 for a file that intake refused."""
    problems: list[Reason] = Field(default_factory=list)
    previous: Fingerprint | None = None
    """The fingerprint of this document's last accepted run."""


class Payload(Model):
    """JSON that rides in the event if it is small, and is in the store otherwise."""

    inline: bytes | None = None
    blob: BlobRef | None = None


class Run(Model):
    """One pass of a document through the stages."""

    run_id: str
    order: list[int]
    """The broker's time and offset of the version's arrival. The greater is the newer."""
    input_id: str
    """A digest of the bytes and of all that the producer declared."""
    cause: Cause = "arrival"
    follows: str | None = None


class PageEvent(Model):
    """One page, on its way to the stage whose topic it is on. Page 0 tells the join to expect the others."""

    run: Run
    job: Job
    page: int
    content: Payload


class DocumentAssembled(Model):
    """A whole document on its way to the gate. With neither document nor failure, it repeats an earlier arrival."""

    run: Run
    job: Job
    document: Payload | None = None
    failure: Reason | None = None


class RerunRequested(Model):
    """A retry or a replay of a stored source."""

    run: Run
    job: Job
    stage: str = "classify"
    earlier: BlobRef | None = None
    """The canonical JSON of the run whose work, up to that stage, is used again."""


class DocumentAccepted(Model):
    """Replaces whatever a subscriber holds under this document ID."""

    arrival: DocumentArrived
    """After an action or a replay, its `arrival_id` is the ID of that request."""
    document_id: str
    document_version_id: str
    decided_at: datetime
    canonical: BlobRef
    """The canonical JSON."""
    document: Document | None = None
    """The same document, where it is small enough to ride along."""
    cause: Cause = "arrival"
    follows: str | None = None
    """The arrival ID of the verdict that this one reconsiders."""
    approved_by: str | None = None
    """Who let it past the gate, if it did not pass by itself."""


class DocumentWithdrawn(Model):
    """On the accepted topic: a subscriber must drop all that it holds under this document ID."""

    request_id: str
    document_id: str
    actor: str
    decided_at: datetime
    purged: bool = False


class DocumentQuarantined(Model):
    """A dead letter: a document that failed the gate, or an event that could not be decoded."""

    stage: str
    reasons: list[Reason]
    decided_at: datetime
    arrival: DocumentArrived | None = None
    document_id: str | None = None
    document_version_id: str | None = None
    canonical: BlobRef | None = None
    original: Payload | None = None
    """The event as it came, where it could not be decoded."""
    origin: str | None = None
    """Where that event was: topic/partition/offset."""
    cause: Cause = "arrival"
    follows: str | None = None


class DocumentSkipped(Model):
    """The answer to an arrival or an action that changes nothing for subscribers."""

    request_id: str
    """The arrival's ID or the action's."""
    document_id: str
    outcome: Skip
    decided_at: datetime
    message: str | None = None
    document_version_id: str | None = None
    status: Status | None = None
    """What the gate said, if the document was read."""
    canonical: BlobRef | None = None


class OperatorAction(Model):
    """What a person decided about a document."""

    action_id: str
    action: Literal["retry", "approve", "exclude", "request_original", "confirm", "withdraw", "change_access"]
    actor: str
    at: datetime
    document_id: str
    arrival_id: str | None = None
    """The arrival whose verdict the person looked at."""
    note: str | None = None
    review_seconds: float | None = None
    readings: list[Reading] = Field(default_factory=list)
    """For a retry: how to read the document this time."""
    corrections: list[Correction] = Field(default_factory=list)
    """For an approval: text to put right first."""
    access: list[str] | None = None
    """For a change of access: the new rights."""
    purge: bool = False
    """For a withdrawal: also delete the sources and all that was made from them."""


EVENTS: tuple[type[Model], ...] = (
    DocumentArrived,
    PageEvent,
    DocumentAssembled,
    DocumentAccepted,
    DocumentQuarantined,
    OperatorAction,
    DocumentWithdrawn,
    DocumentSkipped,
    RerunRequested,
)
