"""Removing objects from the store."""

from collections.abc import Iterator
from datetime import datetime

from pagegate.connectors.store.s3 import S3Store
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Document
from pagegate.schemas.keys import artifact_key
from pagegate.streams.kafka.catalog import Catalog


def cited(document: Document) -> Iterator[BlobRef]:
    """The objects that a reader of the document may ask for: its source and its crops."""
    crops = (element.figure.crop for element in document.elements if element.figure)
    return filter(None, (document.source.blob, *crops))


def purge(store: S3Store, record: Record) -> None:
    """Deletes all that is stored of the document, but for a version that arrived after its withdrawal."""
    spared = {entry.job.document_version_id for entry in record.entries}
    spared |= {version for version, order in record.returned.items() if order > record.purged}
    in_use = {entry.job.arrival.blob.key for entry in record.entries}
    for key in set(record.uploads) - in_use:
        store.delete(key)
    for version in set(record.versions) - spared:
        for key, _ in list(store.keys(artifact_key(version, ""))):
            store.delete(key)


def unused(store: S3Store, before: datetime) -> Iterator[str]:
    """The keys that no published or quarantined document needs, of documents that have not changed since `before`."""
    for record, changed in Catalog(store).scan():
        if changed >= before:
            continue
        needed = set()
        for entry in record.entries:
            document = Document.decode(store.get(entry.canonical))
            traced = (blob for page in document.pages for blob in page.trace.artifacts.values())
            needed |= {blob.key for blob in (entry.canonical, entry.job.arrival.blob, *cited(document), *traced)}
        for version in record.versions:
            for key, written in list(store.keys(artifact_key(version, ""))):
                if written < before and key not in needed:
                    yield key
