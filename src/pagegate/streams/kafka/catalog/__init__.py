"""The records of documents, in the object store."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice
from typing import TypeVar

from pagegate.connectors.store.s3 import ChangedMeanwhileError, S3Store
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record
from pagegate.schemas.keys import CATALOG, record_key

Result = TypeVar("Result")

READERS = 8
"""Records that a scan fetches at once, since a remote store takes tens of milliseconds over each."""


class Catalog:
    def __init__(self, store: S3Store) -> None:
        self._store = store

    def read(self, document_id: str) -> Record:
        return self._read(document_id)[0]

    def read_all(self, document_ids: Collection[str]) -> list[Record]:
        with ThreadPoolExecutor(READERS) as readers:
            return list(readers.map(self.read, document_ids))

    def update(self, document_id: str, change: Callable[[Record], tuple[Record, Result]]) -> Result:
        """Compare-and-swap: if another worker wrote the record meanwhile, `change` is applied to that one instead.

        The write comes before the Kafka transaction, which may yet fail, so `change` must be idempotent.
        """
        while True:
            record, tag = self._read(document_id)
            before = record.model_dump_json()
            record, result = change(record)
            try:
                if (after := record.model_dump_json()) != before:
                    self._store.swap(record_key(document_id), after.encode(), tag)
            except ChangedMeanwhileError:
                continue
            return result

    def scan(self) -> Iterator[tuple[Record, datetime]]:
        """Every record, with the time of its last change."""
        listing = self._store.keys(CATALOG)
        with ThreadPoolExecutor(READERS) as readers:
            while batch := dict(islice(listing, 32 * READERS)):
                found = readers.map(lambda key: Record.decode(self._store.get(BlobRef(key=key))), batch)
                yield from zip(found, batch.values(), strict=True)

    def _read(self, document_id: str) -> tuple[Record, str | None]:
        try:
            data, tag = self._store.get_tagged(BlobRef(key=record_key(document_id)))
        except BlobMissingError:
            return Record(document_id=document_id), None
        return Record.decode(data), tag
