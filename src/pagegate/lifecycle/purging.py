"""Tracks a document's stored objects, and works out what a purge deletes from the store and from the record."""

from dataclasses import dataclass

from pagegate.schemas.catalog import Family, Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.keys import UPLOADS, version_id


@dataclass(frozen=True)
class Erasure:
    versions: list[str]
    """Every object of these versions."""
    uploads: list[str]
    """Keys that producers announced. The runtime deletes those that belong to this document."""


def note_objects(record: Record, job: Job, document: Document | None, *, with_upload: bool) -> None:
    """Records the versions and the upload that a run has stored, so that a purge can find them."""
    blob = job.arrival.blob
    if job.document_version_id not in record.versions:
        record.versions.append(job.document_version_id)
    if with_upload and blob.bucket is None and blob.key.startswith(UPLOADS) and blob.key not in record.uploads:
        record.uploads.append(blob.key)
    if document and document.children:
        family = record.family = record.family or Family()
        found = (version_id(child.document_id, child.blob.sha256 or "") for child in document.children)
        family.versions = list(dict.fromkeys([*family.versions, *found]))


def note_return(record: Record, version: str, order: list[int]) -> Record:
    """Records that a version arrived again after a purge, so that the purge does not delete its source."""
    return record.model_copy(update={"returned": record.returned | {version: order}})


def purge(record: Record) -> Erasure:
    """Removes all names and text from the record, except what arrived after the purge.

    Returns the objects to delete.
    """
    record.removed = [each for each in record.removed if each.entry.run.order > record.purged]
    kept = {entry.version for entry in (*record.entries, *(each.entry for each in record.removed))}
    spared = kept | {version for version, order in record.returned.items() if order > record.purged}
    in_use = {entry.job.arrival.blob.key for entry in record.entries}
    of_children = record.family.versions if record.family and not spared else []
    erasure = Erasure(
        versions=[version for version in (*record.versions, *of_children) if version not in spared],
        uploads=[key for key in record.uploads if key not in in_use],
    )
    record.uploads = [key for key in record.uploads if key in in_use]
    record.reviews = {version: review for version, review in record.reviews.items() if version in kept}
    record.undo_stack = []
    for receipt in record.receipts:
        receipt.original_requested = None
        if receipt.skipped:
            receipt.skipped.message = receipt.skipped.canonical = None
    return erasure
