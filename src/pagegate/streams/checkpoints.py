"""Pages that are stored part of the way, from which a replay or a retry goes on."""

import hashlib
import tempfile
from collections.abc import Collection
from typing import Self

from pagegate.processors.contract import Store
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import Document
from pagegate.schemas.keys import artifact_key
from pagegate.streams.topology import CHECKPOINTS, STAGES


def checkpoints(document: Document, stage: str, pages: Collection[int] | None = None) -> dict[int, tuple[str, BlobRef]]:
    """By page, the last stored state from which `stage` runs again, and the stage that it is the input of.

    With `pages`, the stage runs again only for those, and the others go straight to reconcile.
    """
    names = list(STAGES)
    return {
        page.page: (stored, page.trace.artifacts[name])
        for page in (*document.pages, *document.pictures)
        for stored, name in CHECKPOINTS.items()
        if name in page.trace.artifacts
        and (names.index(stored) <= names.index(stage) or (pages is not None and page.page not in pages))
    }


class PageSpool:
    """A document's pages as reconcile gets them, in a temporary file until it is known whether they are wanted."""

    def __init__(self, pages: list[bytes]) -> None:
        self._sizes = list(map(len, pages))
        self._file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        for page in pages:
            self._file.write(page)

    def store(self, document: Document, store: Store, failed: Collection[int]) -> None:
        """Stores them, and refers to each from its page's trace."""
        traces = {page.page: page.trace for page in (*document.pages, *document.pictures)}
        self._file.seek(0)
        for number, data in enumerate(map(self._file.read, self._sizes), 1):
            if number in traces and number not in failed:
                name = f"pages/{number}-{hashlib.sha256(data).hexdigest()[:16]}.json"
                blob = store.put(artifact_key(document.document_version_id, name), data)
                traces[number].artifacts[CHECKPOINTS["reconcile"]] = blob

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
