"""Canonical documents in a store, under keys that hold their hash."""

import hashlib

from pagegate.processors.contract import Store
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import Document
from pagegate.schemas.keys import canonical_key


class Documents:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._last: tuple[BlobRef, Document] | None = None

    def save(self, version: str, document: Document) -> BlobRef:
        self._last = self._put(version, document), document
        return self._last[0]

    def load(self, ref: BlobRef) -> Document:
        """Returns a copy that the caller may change. Raises `BlobMissingError`."""
        return Document.decode(self._store.get(ref))

    def view(self, ref: BlobRef) -> Document:
        """For reading only. The document that was saved last is not fetched again."""
        return self._last[1] if self._last and self._last[0] == ref else self.load(ref)

    def _put(self, version: str, document: Document) -> BlobRef:
        data = document.encode()
        return self._store.put(canonical_key(version, hashlib.sha256(data).hexdigest()), data)
