"""The events on Kafka. The .avsc files are generated from these models."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.document import Correction, Document, Fingerprint, Status
from pagegate.schemas.family import Parent
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.page_ranges import selected_pages
from pagegate.schemas.reasons import Reason

Cause = Literal["arrival", "retry", "replay", "approve", "change_access"]
"""Subscribers switch on these, so the list never grows. `approve` stands for any decision of a reviewer."""
Action = Literal[
    "retry",
    "approve",
    "settle",
    "exclude",
    "request_original",
    "confirm",
    "withdraw",
    "change_access",
    "restore",
    "undo",
    "republish",
]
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
    path: str | None = None
    """Where the producer has the file, for reviewers."""
    parent: Parent | None = None
    """Set by pagegate on an attachment or a member of an archive."""


class Job(Model):
    """An arrival after intake. It travels with each of the document's pages."""

    arrival: DocumentArrived
    document_version_id: str
    sha256: str
    snapshot: BlobRef | None = None
    media_type: str | None = None
    page_count: int = 0
    """The pages to read: none of a file that intake refused, and only its pictures of a file without pages."""
    problems: list[Reason] = Field(default_factory=list)
    previous: Fingerprint | None = None
    """The fingerprint of this document's last accepted run."""
    converted: BlobRef | None = None
    """What LibreOffice made of the file, which is read in its place."""
    members: int = 0
    """The files inside it."""
    extra_workload: int = 0
    """For a file without pages: the cost of reading it, in pages. It raises the limits on time and memory."""
    page_range: str | None = None
    """The pages that were asked for, if not all."""

    @property
    def page_numbers(self) -> tuple[int, ...]:
        """The pages that go through the stages."""
        return selected_pages(self.page_range, self.page_count)

    @property
    def workload(self) -> int:
        """The pages for which reconcile and the gate are allowed time and memory."""
        return len(self.page_numbers) + self.extra_workload


class Payload(Model):
    """JSON that is inline in the event if it is small, and in the store otherwise."""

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
    pages: list[int] | None = None
    """If set, only these pages start at that stage. The others are taken from `earlier` as they were read."""


class DocumentAccepted(Model):
    """Replaces whatever a subscriber holds under this document ID."""

    arrival: DocumentArrived
    """Without its `path`. After an action or a replay, its `arrival_id` is the ID of that request."""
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


class PartRef(Model):
    """Names a withheld part of a published document."""

    document_id: str
    document_version_id: str
    withheld_id: str
    canonical: BlobRef


class DocumentQuarantined(Model):
    """A dead letter: a document that failed the gate, a withheld part, or an event that could not be decoded."""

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
    part: PartRef | None = None
    """Set for a withheld part. `arrival` and `document_id` are then null, since the document itself is published."""


class OriginalRequested(Model):
    """A reviewer asks the producer for a better file. Sending one under the same document ID answers it."""

    request_id: str
    document_id: str
    document_version_id: str
    producer: str
    name: str
    actor: str
    requested_at: datetime
    note: str | None = None
    reasons: list[Reason] = Field(default_factory=list)
    """Why the document is in quarantine, or why parts of it are withheld."""
    cancelled: bool = False
    """The request with this ID has been undone."""


class ActionRef(Model):
    """Who did what, and when."""

    action_id: str
    action: Action
    actor: str
    at: datetime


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
    conflict: ActionRef | None = None
    """For a refused action: the other action that came first."""


class OperatorAction(Model):
    """What a person decided about a document."""

    action_id: str
    action: Action
    actor: str
    at: datetime
    document_id: str
    arrival_id: str | None = None
    """The arrival whose verdict the person looked at. If that no longer stands, the action is refused."""
    note: str | None = None
    review_seconds: float | None = None
    readings: list[Reading] = Field(default_factory=list)
    """For a retry: how to read the document this time."""
    corrections: list[Correction] = Field(default_factory=list)
    """For an approval: text to put right first. For `settle`: the text of each withheld part."""
    access: list[str] | None = None
    """For a change of access: the new rights."""
    purge: bool = False
    """For a withdrawal: also delete the sources and all that was made from them."""
    preview: bool = False
    """For a retry: its result waits for an approval, even if it passes the gate."""
    undoes: str | None = None
    """For `undo`: the ID of the action to take back."""
    order: list[int] | None = None
    """Set by pagegate when it repeats a parent's action for a child, which then ranks where the parent's did."""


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
    OriginalRequested,
)
