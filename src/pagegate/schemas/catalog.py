"""The record of each document. Records are kept in the object store, so they outlast the topics' retention.

Only `pagegate.lifecycle` changes a record. An `order` is a list that starts with a time in milliseconds, and the
greater list is the later. A request's `key` is the ID of its run or of its action.
"""

from datetime import datetime

from pydantic import Field

from pagegate.schemas.base import SCHEMA_VERSION, BlobRef, Model
from pagegate.schemas.document import Correction, Fingerprint, Revisions, Status
from pagegate.schemas.events import ActionRef, DocumentSkipped, Job, OriginalRequested, Run
from pagegate.schemas.options import Reading
from pagegate.schemas.reasons import Reason, ReasonCode

AWAITING_PERSON = frozenset({ReasonCode.RETRY_PREVIEW, ReasonCode.DECISION_OUTDATED})
"""The reasons that the lifecycle gives, and not the gate."""


class WithheldPart(Model):
    """A summary of a withheld part, for the review queue and the quarantine topic."""

    withheld_id: str
    reason: Reason
    words: int
    reviewed: bool = False
    since: datetime
    found_by: str
    """The key of the request that first published the document without it."""


class PendingRetry(Model):
    action: ActionRef
    readings: list[Reading]
    preview: bool = False

    @property
    def pages(self) -> list[int] | None:
        """The pages to read again. None means all."""
        if not self.readings or any(reading.pages is None for reading in self.readings):
            return None
        return sorted({page for reading in self.readings for page in reading.pages or ()})


class Entry(Model):
    """The result of a run."""

    run: Run
    job: Job
    """Its arrival has the rights and the readings that are in force."""
    status: Status
    stage: str
    """The stage that gave the verdict."""
    reasons: list[Reason]
    canonical: BlobRef
    revisions: Revisions
    fingerprint: Fingerprint
    seconds: dict[str, float] = Field(default_factory=dict)
    """CPU seconds by stage, summed over the pages."""
    approved_by: str | None = None
    earlier: list[str] = Field(default_factory=list)
    """Arrival IDs under which this version had a verdict before."""
    aliases: list[str] = Field(default_factory=list)
    """Those of them since which only rights have changed or parts were settled. An action may name any of these."""
    as_read: BlobRef | None = None
    """The document as the gate left it, if that is not `canonical`."""
    parts: list[WithheldPart] = Field(default_factory=list)
    children: list[str] = Field(default_factory=list)
    sent_access: list[str] | None = None
    sent_readings: list[Reading] | None = None
    """What the producer declared, where an operator has changed it."""
    decided_at: datetime | None = None
    announced_by: str | None = None
    """The key of the request whose answer last carried this entry."""
    action: ActionRef | None = None
    """The action behind that request."""
    retry: PendingRetry | None = None
    requested: ActionRef | None = None
    """An open request for a better original."""
    confirmed: bool = False
    """A person has looked at it, so it is in the sample no longer."""

    @property
    def arrival_id(self) -> str:
        return self.job.arrival.arrival_id

    @property
    def version(self) -> str:
        return self.job.document_version_id

    @property
    def access(self) -> list[str]:
        return self.job.arrival.metadata.access

    @property
    def open_parts(self) -> list[WithheldPart]:
        return [part for part in self.parts if not part.reviewed]

    @property
    def open_reasons(self) -> list[Reason]:
        """Why it is in quarantine or, if it is accepted, why parts of it wait for a person."""
        return self.reasons if self.status == "quarantined" else [part.reason for part in self.open_parts]

    @property
    def awaits_person(self) -> bool:
        return any(reason.code in AWAITING_PERSON for reason in self.reasons)


class AccessChange(Model):
    order: list[int]
    access: list[str]
    replaces: list[str] | None = None
    """The rights that the producer had declared. Sending those again does not undo the change."""
    also_replaces: list[list[str]] = Field(default_factory=list)
    """Those of the other versions that had arrived by then."""


class Anchor(Model):
    """The position and old text of a correction's target, used to find it in another reading of the same bytes."""

    page: int | None
    box: list[float] | None
    text: str
    is_part: bool = False
    grid: str | None = None
    """For a change of a table's grid: a digest of that grid."""


class Overruled(Model):
    """A reason that a person approved, with a digest of the text that they approved it on."""

    code: ReasonCode
    page: int | None
    text: str


class Decision(Model):
    """An approval, or the settling of withheld parts."""

    action: ActionRef
    note: str | None = None
    corrections: list[Correction] = Field(default_factory=list)
    anchors: dict[str, Anchor] = Field(default_factory=dict)
    """By target. A cell that one of the corrections made has none."""
    overruled: list[Overruled] = Field(default_factory=list)


class Review(Model):
    """What people have decided about one version. It is applied to every later reading of those bytes."""

    decisions: list[Decision] = Field(default_factory=list)
    readings: list[Reading] | None = None
    """The readings of the last retry."""
    sent_readings: list[Reading] | None = None
    """The producer's readings, which those stand in for."""


class Removed(Model):
    """An entry that was excluded or withdrawn, kept so that it can be restored."""

    entry: Entry
    action: ActionRef
    with_parent: bool = False
    """It went because its parent did, and only comes back with it."""


class UndoableState(Model):
    """The part of a record that actions change, and that an undo puts back."""

    published: Entry | None = None
    """What subscribers hold."""
    held: Entry | None = None
    """What waits in quarantine. It is never older than `published`."""
    excluded: dict[str, str] = Field(default_factory=dict)
    """By version, the action that excluded it."""
    withdrawn: list[int] = Field(default_factory=list)
    """The order of the last withdrawal. Nothing that arrived before it is published."""
    withdrawn_at: datetime | None = None
    """That withdrawal's time by its sender's clock."""
    removed: list[Removed] = Field(default_factory=list)
    access_change: AccessChange | None = None
    reviews: dict[str, Review] = Field(default_factory=dict)
    """By version."""
    last_action: ActionRef | None = None

    @property
    def entries(self) -> list[Entry]:
        """The newest first."""
        return [entry for entry in (self.held, self.published) if entry]


class Undoable(Model):
    action: ActionRef
    before: UndoableState | None = None
    """None for the settling of parts, which is undone by leaving its decision out."""


class Receipt(Model):
    """A request that has been applied. When it is delivered again, it changes nothing and gets the same answer."""

    key: str
    skipped: DocumentSkipped | None = None
    original_requested: OriginalRequested | None = None


class Directive(Model):
    """An instruction from a parent document to its children."""

    key: str
    order: list[int]


class Family(Model):
    """The state of a parent's children, as of the last directives sent to them."""

    clock: list[int] = Field(default_factory=lambda: [0, 0])
    """The order of the last directive."""
    source: str | None = None
    """A digest of the published entry whose children were announced."""
    announced: Directive | None = None
    children: list[str] = Field(default_factory=list)
    """Every child that was ever announced."""
    withdrawn: dict[str, Directive] = Field(default_factory=dict)
    access: list[str] | None = None
    access_changed: Directive | None = None
    versions: list[str] = Field(default_factory=list)
    """The children's versions. Their sources are stored as the parent is read, so its purge deletes them."""


class ResultFile(Model):
    """In a `parse` output: the file that shows the document."""

    stem: str
    furniture: bool = False
    policy_file: bool = False
    """Whether it was parsed under one, which a retry must then be given too."""
    adopted: str | None = None
    """The SHA-256 of a file that was there before the record."""


class Record(UndoableState):
    schema_version: int = SCHEMA_VERSION
    document_id: str
    versions: list[str] = Field(default_factory=list)
    """Every version that may have objects in the store."""
    uploads: list[str] = Field(default_factory=list)
    """The keys under `incoming/` that producers announced."""
    purged: list[int] = Field(default_factory=list)
    returned: dict[str, list[int]] = Field(default_factory=dict)
    """The order of each version that has arrived since a purge. An earlier run that ends late must not delete it."""
    removed_by: str | None = None
    """The action that last took the document from subscribers."""
    receipts: list[Receipt] = Field(default_factory=list)
    undo_stack: list[Undoable] = Field(default_factory=list)
    family: Family | None = None
    file: ResultFile | None = None
