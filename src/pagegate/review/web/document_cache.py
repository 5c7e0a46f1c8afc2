"""The documents that reviewers opened last, since a long one takes seconds to load."""

import threading

from pagegate.connectors.ledger.projection import Row
from pagegate.review.backend import ReviewBackend
from pagegate.schemas.document import Document

MOST_BYTES = 32 << 20
"""Of JSON, or about 700 dense pages. A longer document is kept alone."""


class DocumentCache:
    def __init__(self, backend: ReviewBackend) -> None:
        self._backend = backend
        self._kept: dict[str, tuple[Document, int]] = {}
        """Each document and its size, by its key in the store. The one that was used last comes last."""
        self._lock = threading.Lock()

    def get(self, verdict: Row) -> Document | None:
        """Callers share the document, and must not change it."""
        if verdict.canonical is None:
            return None
        key, size = verdict.canonical["key"], verdict.canonical.get("size") or MOST_BYTES
        with self._lock:
            kept = self._kept.pop(key, None)
            self._shrink_to(MOST_BYTES - size)
            if document := kept[0] if kept else self._backend.document(verdict):
                self._kept[key] = document, size
        return document

    def make_room(self) -> None:
        """Drops a long document before an action, which may load its own copy in this process."""
        with self._lock:
            self._shrink_to(MOST_BYTES)

    def _shrink_to(self, size: int) -> None:
        while self._kept and sum(each for _, each in self._kept.values()) > size:
            del self._kept[next(iter(self._kept))]
