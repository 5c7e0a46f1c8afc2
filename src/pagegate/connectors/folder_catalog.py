"""The catalog of a `parse` output. Its records are stored among the artifacts, and the result files mirror them."""

import shutil
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pagegate import lifecycle
from pagegate.connectors.result_folder import ResultFolder, ResultWriter
from pagegate.connectors.store.folder import FolderStore, locked, write_whole
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.keys import CATALOG, artifact_key, canonical_key, record_key


class _StreamedDocuments(lifecycle.Documents):
    """Writes a document's JSON straight to its file. That of a large sheet has hundreds of megabytes."""

    _store: FolderStore

    def _put(self, version: str, document: Document) -> BlobRef:
        return self._store.put_pieces(document.json_pieces(), partial(canonical_key, version))


@dataclass
class FolderCatalog:
    """Reads and updates a folder's records. Safe for any number of threads and processes."""

    root: Path

    @property
    def store(self) -> FolderStore:
        return ResultFolder(self.root).store

    def path(self, document_id: str) -> Path:
        return self.store.root / record_key(document_id)

    def paths(self) -> Iterator[Path]:
        return (self.store.root / CATALOG).glob("*/*.json")

    def read(self, document_id: str) -> Record:
        path = self.path(document_id)
        return Record.decode(path.read_bytes()) if path.exists() else Record(document_id=document_id)

    def read_all(self, document_ids: Collection[str]) -> list[Record]:
        return list(map(self.read, document_ids))

    def scan(self) -> Iterator[tuple[Record, datetime]]:
        """Yields every record, with the time of its last change."""
        for path in self.paths():
            yield Record.decode(path.read_bytes()), datetime.fromtimestamp(path.stat().st_mtime, UTC)

    def update(self, document_id: str, change: Callable[[Record], Record]) -> Record:
        """Replaces the record under its lock."""
        with locked(self.path(document_id).with_name(".lock")):
            before = (record := self.read(document_id)).model_dump_json()
            if (after := (record := change(record)).model_dump_json()) != before:
                write_whole(self.path(document_id), after.encode())
            return record

    def apply(
        self, document_id: str, event_for: Callable[[Record], lifecycle.RunFinished | lifecycle.ActionReceived]
    ) -> lifecycle.Transition:
        """Runs the state machine, and makes the result files show the new record. `event_for` may set its `file`."""
        documents, transitions = _StreamedDocuments(self.store), []

        def change(record: Record) -> Record:
            before = record.model_copy()  # `event_for` may replace its `file`.
            transitions.append(transition := lifecycle.apply(record, event_for(record), documents))
            self.show(transition.record, before, documents)
            for version in transition.erasure.versions if transition.erasure else ():
                shutil.rmtree(self.store.root / artifact_key(version, ""), ignore_errors=True)
            if transition.erasure and not shown(transition.record):
                transition.record.file = None
            return transition.record

        self.update(document_id, change)
        return transitions[0]

    def show(self, record: Record, before: Record, documents: lifecycle.Documents) -> None:
        """Writes the result files that differ from those of `before`, or are missing."""
        if record.file is None:
            return
        writer, earlier = self.writer(record), shown(before) if before.file == record.file else {}

        def content(folder: str, entry: Entry) -> tuple[Iterator[bytes], Document] | None:
            same = folder in earlier and earlier[folder].canonical == entry.canonical
            if same and writer.path(folder).exists() and writer.path(folder, "md").exists():
                return None
            return self.store.get_pieces(entry.canonical), documents.view(entry.canonical)

        writer.write(record.document_id, {folder: content(folder, entry) for folder, entry in shown(record).items()})
        record.file.stem = writer.stem

    def writer(self, record: Record) -> ResultWriter:
        assert record.file is not None
        return ResultWriter(self.root, record.file.stem, record.file.furniture)

    def is_deleted(self, record: Record) -> bool:
        """Whether a person has removed the document's files. It waits for a change that is under way."""

        def missing(now: Record) -> bool:
            return bool(shown(now)) and not any(self.writer(now).path(folder).exists() for folder in shown(now))

        if not missing(record):
            return False
        with locked(self.path(record.document_id).with_name(".lock")):
            return missing(self.read(record.document_id))


def shown(record: Record) -> dict[str, Entry]:
    """Maps each result folder to the entry whose files it holds."""
    excluded = [("excluded", each.entry) for each in record.removed if each.action.action == "exclude"]
    return dict(excluded) | {entry.status: entry for entry in record.entries}


def next_order(record: Record) -> list[int]:
    """Returns an ordering key from the clock. It is later than all in the record, even if the clock was set back."""
    change = [record.access_change.order] if record.access_change else []
    orders = [*(entry.run.order for entry in record.entries), record.withdrawn, *change]
    milliseconds, rest = divmod(time.time_ns(), 10**6)
    return [max([milliseconds, *(order[0] + 1 for order in orders if order)]), rest]


def job_of(document: Document, arrival: DocumentArrived) -> Job:
    """Rebuilds the parts of a job that the record needs from its document."""
    source = document.source
    return Job(
        arrival=arrival,
        document_version_id=document.document_version_id,
        sha256=source.sha256,
        snapshot=source.blob and BlobRef(key=source.blob.key, sha256=source.blob.sha256, size=source.blob.size),
        media_type=source.media_type,
        page_count=source.page_count,
        problems=document.reasons if stage_of(document) == "classify" else [],
    )


def stage_of(document: Document) -> str:
    was_read = document.source.page_count or document.elements or document.census
    return "gate" if was_read or not document.reasons else "classify"
