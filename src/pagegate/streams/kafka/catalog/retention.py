"""Removing objects from the store."""

from collections.abc import Iterator
from datetime import datetime

from pagegate.connectors.store.s3 import S3Store
from pagegate.lifecycle import Erasure
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import Document
from pagegate.schemas.keys import artifact_key
from pagegate.streams.kafka.catalog import Catalog, uploads


def cited(document: Document) -> Iterator[BlobRef]:
    """The objects that a reader of the document may ask for: its source and its crops."""
    crops = (element.figure.crop for element in document.elements if element.figure)
    return filter(None, (document.source.blob, *crops))


def erase(store: S3Store, document_id: str, erasure: Erasure) -> None:
    for key in erasure.uploads:
        uploads.delete(store, document_id, key)
    for version in erasure.versions:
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
            pages = (*document.pages, *document.pictures)
            traced = (blob for page in pages for blob in page.trace.artifacts.values())
            needed |= {blob.key for blob in (entry.canonical, entry.job.arrival.blob, *cited(document), *traced)}
            needed |= {blob.key for blob in (entry.as_read, entry.job.converted) if blob}
        for version in record.versions:
            for key, written in list(store.keys(artifact_key(version, ""))):
                if written < before and key not in needed:
                    yield key
