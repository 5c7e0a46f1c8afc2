"""The records of documents, in the object store."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice
from typing import TypeVar

from pagegate.connectors.store.s3 import ChangedMeanwhileError, S3Store
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record

Result = TypeVar("Result")

FOLDER = "catalog/"
READERS = 8
"""Records that a scan fetches at once, since a remote store takes tens of milliseconds over each."""


class Catalog:
    def __init__(self, store: S3Store) -> None:
        self._store = store

    def read(self, document_id: str) -> Record:
        return self._read(document_id)[0]

    def update(self, document_id: str, change: Callable[[Record], Result]) -> Result:
        """Applies `change` to the record. If another worker wrote it meanwhile, `change` is applied to that instead.

        The write comes before the Kafka transaction, which may yet fail. So a change must recognise its own work when
        it is applied again, and give the same result.
        """
        while True:
            record, tag = self._read(document_id)
            before = record.model_dump_json()
            result = change(record)
            try:
                if (after := record.model_dump_json()) != before:
                    self._store.swap(_key(document_id), after.encode(), tag)
            except ChangedMeanwhileError:
                continue
            return result

    def scan(self) -> Iterator[tuple[Record, datetime]]:
        """Every record, with the time of its last change."""
        listing = self._store.keys(FOLDER)
        with ThreadPoolExecutor(READERS) as readers:
            while batch := dict(islice(listing, 32 * READERS)):
                found = readers.map(lambda key: Record.model_validate_json(self._store.get(BlobRef(key=key))), batch)
                yield from zip(found, batch.values(), strict=True)

    def _read(self, document_id: str) -> tuple[Record, str | None]:
        try:
            data, tag = self._store.get_tagged(BlobRef(key=_key(document_id)))
        except BlobMissingError:
            return Record(document_id=document_id), None
        return Record.model_validate_json(data), tag


def _key(document_id: str) -> str:
    digest = hashlib.sha256(document_id.encode()).hexdigest()
    return f"{FOLDER}{digest[:2]}/{digest[2:32]}.json"
