"""Checkpoints: pages stored between stages, from which a replay or a retry resumes."""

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
    """Maps each page to the stage at which it resumes, and to that stage's stored input.

    That is the last checkpoint at or before `stage`. With `pages`, only those run again, and the others go straight to
    reconcile.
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
    """Holds reconcile's input pages in a temporary file, until it is known whether they are needed as checkpoints."""

    def __init__(self, pages: list[bytes]) -> None:
        self._sizes = list(map(len, pages))
        self._file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        for page in pages:
            self._file.write(page)

    def store(self, document: Document, store: Store, failed: Collection[int]) -> None:
        """Stores the pages that did not fail, and links each from its page's trace."""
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
