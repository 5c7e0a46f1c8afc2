"""A replay in this process, with its own code, models and policy. It only reads the store, and never touches Kafka.

So a new release can be tried on real documents before any worker runs it.
"""

import difflib
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path

from pagegate.connectors.files import ResultFolder, ResultWriter
from pagegate.connectors.store.folder import FolderStore
from pagegate.connectors.store.s3 import S3Store
from pagegate.exports.markdown import to_markdown
from pagegate.lifecycle import Documents
from pagegate.lifecycle.decisions import carry_over, decisions_on
from pagegate.lifecycle.results import is_worse
from pagegate.lifecycle.runs import rerun_of
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Decision, Entry
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.checkpoints import checkpoints
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.catalog.retention import cited
from pagegate.streams.local import LocalRuntime

KINDS = {
    "worse": "would be worse, and stay as published",
    "mended": "would leave quarantine",
    "reasons": "would stay in quarantine for other reasons",
    "text": "would change in text or structure",
    "details": "would change only in boxes, roles or confidences",
    "same": "would not change",
}


@dataclass
class Change:
    document_id: str
    name: str
    kind: str
    """One of `KINDS`."""
    lines: list[str]
    """The verdicts, where they differ, and a diff of the Markdown."""


@dataclass
class ShadowStore:
    """Writes to a folder, and reads from S3 what is not there."""

    folder: FolderStore
    settings: Settings

    @cached_property
    def _s3(self) -> S3Store:
        return S3Store(self.settings)

    def get(self, ref: BlobRef, limit: float = math.inf) -> bytes:
        try:
            return (self.folder if ref.bucket is None else self._s3).get(ref, limit)
        except BlobMissingError:
            return self._s3.get(ref, limit)

    def put(self, key: str, data: bytes) -> BlobRef:
        return self.folder.put(key, data)


def shadow(
    entries: Iterable[Entry], stage: str, settings: Settings, policy: Policy, out: Path, workers: int
) -> Iterator[Change]:
    """Writes `out`/baseline and `out`/candidate as `parse` would, and tells how each document differs between them."""
    s3, baseline, candidate = S3Store(settings), ResultFolder(out / "baseline"), ResultFolder(out / "candidate")
    store = ShadowStore(candidate.store, settings)
    resume: dict[str, dict[int, tuple[str, BlobRef]]] = {}
    standing: dict[str, tuple[Path, list[Decision]]] = {}

    def arrivals() -> Iterator[DocumentArrived]:
        for entry in entries:
            arrival = rerun_of(entry, "shadow", "replay", datetime.now(UTC)).job.arrival
            if arrival.document_id not in standing:  # Of a document with two entries, the newer comes first.
                document = Document.decode(s3.get(entry.canonical))
                for blob in cited(document):
                    baseline.store.put(blob.key, s3.get(blob))
                decisions = decisions_on(Catalog(s3).read(arrival.document_id), entry.version, Documents(s3))
                standing[arrival.document_id] = baseline.reserve(arrival)(document).path, decisions
                resume[arrival.document_id] = checkpoints(document, stage)
                yield arrival

    def deliverer(arrival: DocumentArrived) -> Callable[[Document], Change]:
        return partial(_deliver, *standing[arrival.document_id], candidate.reserve(arrival), store)

    runtime = LocalRuntime(settings, policy, store, deliverer, workers)
    runtime.resume = lambda job: resume.pop(job.arrival.document_id)
    return runtime.run(arrivals())


def _deliver(
    standing: Path, decisions: list[Decision], write: ResultWriter, store: ShadowStore, new: Document
) -> Change:
    if outdated := carry_over(new, decisions).outdated:
        new.status, new.reasons = "quarantined", outdated + new.reasons
    write(new)
    for blob in cited(new):
        store.put(blob.key, store.get(blob))
    return compare(Document.decode(standing.read_bytes()), new)


def compare(old: Document, new: Document) -> Change:
    before, after = (to_markdown(document, furniture=True).splitlines() for document in (old, new))
    diff = [line for line in list(difflib.unified_diff(before, after, n=0))[2:] if line[1:] and line[0] != "@"]
    verdicts = [f"{_verdict(old)} -> {_verdict(new)}"] if _verdict(old) != _verdict(new) else []
    if old.status == "accepted" and is_worse(new, old):
        kind = "worse"
    elif old.status != new.status:
        kind = "mended"
    elif verdicts and new.status == "quarantined":
        kind = "reasons"
    else:
        kind = "text" if diff else "details" if old.elements != new.elements else "same"
    return Change(new.document_id, new.source.name, kind, verdicts + diff)


def _verdict(document: Document) -> str:
    codes = ", ".join(sorted({reason.code for reason in document.reasons}))
    return f"{document.status} ({codes})" if codes else document.status
