"""Checkpoints: pages stored between stages, from which a replay or a retry resumes."""

import hashlib
from collections.abc import Collection, Iterable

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


def store_checkpoints(document: Document, pages: Iterable[tuple[int, bytes]], store: Store) -> None:
    """Stores reconcile's input, and links each page from its trace. A page that failed has no trace."""
    traces = {page.page: page.trace for page in (*document.pages, *document.pictures)}
    for number, data in pages:
        if number in traces:
            key = hashed_key(document.document_version_id, f"pages/{number}", data)
            traces[number].artifacts[CHECKPOINTS["reconcile"]] = store.put(key, data)


def hashed_key(document_version_id: str, name: str, data: bytes) -> str:
    """A key with the data's hash, so that a second try, whose timings differ, overwrites nothing."""
    return artifact_key(document_version_id, f"{name}-{hashlib.sha256(data).hexdigest()[:16]}.json")
