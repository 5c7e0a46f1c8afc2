"""What is remembered of each document. It is kept in the object store, so it outlasts the topics."""

from pydantic import Field

from pagegate.schemas.base import SCHEMA_VERSION, BlobRef, Model
from pagegate.schemas.document import Fingerprint, Revisions, Status
from pagegate.schemas.events import Job, Run
from pagegate.schemas.reasons import Reason


class Entry(Model):
    """The result of a run."""

    run: Run
    job: Job
    status: Status
    stage: str
    """The stage that had the last word."""
    reasons: list[Reason]
    canonical: BlobRef
    revisions: Revisions
    fingerprint: Fingerprint
    seconds: dict[str, float] = Field(default_factory=dict)
    """CPU seconds by stage, summed over the pages."""
    approved_by: str | None = None
    earlier: list[str] = Field(default_factory=list)
    """Arrival IDs under which this version had a verdict before."""


class AccessChange(Model):
    order: list[int]
    access: list[str]
    replaces: list[str] | None = None
    """The rights that the producer had declared. Sending those again does not undo the change."""


class Record(Model):
    schema_version: int = SCHEMA_VERSION
    document_id: str
    published: Entry | None = None
    """What subscribers hold."""
    held: Entry | None = None
    """What waits in quarantine. It is never older than `published`."""
    versions: list[str] = Field(default_factory=list)
    """Every version that may have objects in the store."""
    uploads: list[str] = Field(default_factory=list)
    """The keys under `incoming/` that producers announced."""
    excluded: dict[str, str] = Field(default_factory=dict)
    """By version, the action that excluded it."""
    withdrawn: list[int] = Field(default_factory=list)
    """The order of the last withdrawal. Nothing that arrived before it is published."""
    purged: list[int] = Field(default_factory=list)
    returned: dict[str, list[int]] = Field(default_factory=dict)
    """The order of each version that has arrived since a purge. An earlier run that ends late must not delete it."""
    removed_by: str | None = None
    """The action that last took the document from subscribers."""
    access_change: AccessChange | None = None

    @property
    def entries(self) -> list[Entry]:
        """The newest first."""
        return [entry for entry in (self.held, self.published) if entry]
