"""The events on Kafka. The .avsc files are generated from these models."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.document import Document, Fingerprint
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.reasons import Reason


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


class PageEvent(Model):
    """One page, on its way to the stage whose topic it is on."""

    job: Job
    page: int
    content: Payload


class DocumentAssembled(Model):
    """A whole document, on its way to the gate."""

    job: Job
    document: Payload


class DocumentAccepted(Model):
    arrival: DocumentArrived
    document_id: str
    document_version_id: str
    decided_at: datetime
    canonical: BlobRef
    """The canonical JSON."""
    document: Document | None = None
    """The same document, where it is small enough to ride along."""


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
    access: list[str] | None = None
    """For a change of access: the new rights."""


EVENTS: tuple[type[Model], ...] = (
    DocumentArrived,
    PageEvent,
    DocumentAssembled,
    DocumentAccepted,
    DocumentQuarantined,
    OperatorAction,
)
