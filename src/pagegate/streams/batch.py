"""One run of `parse` into a folder. It reads only what the folder has no result for."""

import hashlib
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path

from pagegate import __version__, lifecycle, processors
from pagegate.connectors.folder_catalog import FolderCatalog, job_of, next_order, stage_of
from pagegate.connectors.result_folder import ResultFolder, Written
from pagegate.connectors.store.folder import LOCAL_FILE
from pagegate.lifecycle import children, runs
from pagegate.processors.contract import BlobMissingError, BlobTooLargeError
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Entry, Record, ResultFile
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, DocumentSkipped, OperatorAction, RerunRequested, Run
from pagegate.schemas.keys import version_id
from pagegate.streams.local import LocalRuntime
from pagegate.streams.sandbox import Sandbox


@dataclass
class Parsed:
    """The outcome of one arrival."""

    document_id: str
    name: str
    outcome: str
    """accepted, quarantined, or the outcome of a `DocumentSkipped`."""
    written: Written | None = None
    """The result that stands for it, unless it is excluded, withdrawn or superseded."""
    follow_ups: list[Model] = field(default_factory=list)
    """The arrivals and actions for its children."""


Deliverer = Callable[[DocumentArrived], Callable[[Document], Parsed]]


@dataclass
class _Delivery:
    """Records an arrival's document in the output folder. It is called in the sandbox."""

    catalog: FolderCatalog
    sent: DocumentArrived
    read: DocumentArrived
    """The same arrival, with the readings of an operator's earlier retry."""
    order: list[int]
    reader_id: str
    file: ResultFile
    replace: bool

    def __call__(self, document: Document) -> Parsed:
        input_id = _input_id(document.document_version_id, self.sent, self.reader_id)
        run, job = Run(run_id=uuid.uuid4().hex, order=self.order, input_id=input_id), job_of(document, self.read)
        replaced: list[Entry] = []

        def finished(record: Record) -> lifecycle.RunFinished:
            replaced.extend(record.entries if record.last_action is None else ())
            record.file = self.file.model_copy(update={"stem": (record.file or self.file).stem})
            return lifecycle.RunFinished(run, job, document, datetime.now(UTC), stage_of(document), self.replace)

        transition = self.catalog.apply(self.sent.document_id, finished)
        record, answer = transition.record, transition.events[0]
        if isinstance(answer, DocumentSkipped):
            return Parsed(record.document_id, self.sent.name, answer.outcome)
        for key in _keys(replaced) - _keys(record.entries):  # Or each run would leave another copy.
            (self.catalog.store.root / key).unlink(missing_ok=True)
        entry = next(each for each in record.entries if each.arrival_id == self.read.arrival_id)
        follow_ups: list[Model] = [each for each in transition.events if isinstance(each, OperatorAction)]
        follow_ups += children.requests(record, lifecycle.Documents(self.catalog.store))  # --force is for them too.
        written = _written(self.catalog, record, entry)
        written.skipped_members = document.skipped_members
        return Parsed(record.document_id, self.sent.name, entry.status, written, follow_ups)


@dataclass
class Batch:
    catalog: FolderCatalog
    make_runtime: Callable[[Deliverer], LocalRuntime[Parsed]]
    file: ResultFile
    """How to write results. Each gets a stem of its own."""
    act: Callable[[OperatorAction], Model]
    force: bool
    replace: bool

    def __post_init__(self) -> None:
        self._deliveries: dict[str, _Delivery] = {}
        self._runtime = self.make_runtime(lambda arrival: self._deliveries.pop(arrival.arrival_id))
        self._stems = ResultFolder(self.catalog.root)
        self._skipped: deque[Parsed] = deque()

    def run(
        self, arrivals: Iterable[DocumentArrived], follow_ups: list[Model], pool: list[Sandbox] | None
    ) -> Iterator[Parsed]:
        self._follow(follow_ups)
        for parsed in self._runtime.run(filter(None, map(self._admit, arrivals)), pool):
            self._follow(parsed.follow_ups)
            yield parsed
            yield from (self._skipped.popleft() for _ in range(len(self._skipped)))
        yield from self._skipped

    @cached_property
    def _reader_id(self) -> str:
        """A cache key for all that decides a result besides the input: version, code, policy and OCR settings.

        The code's modification time tells apart two builds of one version.
        """
        settings, code = self._runtime.settings, Path(processors.__file__).parent
        built = max(path.stat().st_mtime_ns for path in code.rglob("*.py"))
        return f"{__version__} {built} {self._runtime.policy.revision} {settings.ocr_engine} {settings.models}"

    def _follow(self, follow_ups: Iterable[Model]) -> None:
        for event in follow_ups:
            if isinstance(event, OperatorAction):
                self.act(event)
            elif isinstance(event, RerunRequested) and (arrival := self._admit(event.job.arrival, event.run.order)):
                self._runtime.follow_ups.append(arrival)

    def _admit(self, sent: DocumentArrived, order: list[int] | None = None) -> DocumentArrived | None:
        """Returns the arrival to read, or None if it was answered without being read."""
        record, read = self.catalog.read(sent.document_id), sent.model_copy()
        if version := record.versions and self._version(sent):
            if version in record.excluded:
                self._skipped.append(Parsed(sent.document_id, sent.name, "excluded"))
                return None
            # Walking a folder again is no more a new sending than touching a watched file is.
            withdrawn = record.withdrawn and not record.entries and version in record.versions
            if withdrawn and sent.blob.bucket == LOCAL_FILE and not self.force:
                self._skipped.append(Parsed(sent.document_id, sent.name, "withdrawn"))
                return None
            if not self.force and self._reuse(record, sent, _input_id(version, sent, self._reader_id)):
                return None
            runs.restore_readings(record, version, read)
        file = self.file.model_copy(update={"stem": self._stems.reserve(sent).stem})
        order = order or next_order(record)
        self._deliveries[sent.arrival_id] = _Delivery(
            self.catalog, sent, read, order, self._reader_id, file, self.replace
        )
        return read

    def _version(self, arrival: DocumentArrived) -> str | None:
        limit = self._runtime.policy.limits(arrival.metadata).max_megabytes * (1 << 20)
        try:
            sha256 = arrival.blob.sha256 or hashlib.sha256(self.catalog.store.get(arrival.blob, limit)).hexdigest()
        except (BlobMissingError, BlobTooLargeError):
            return None
        return version_id(arrival.document_id, sha256)

    def _reuse(self, record: Record, sent: DocumentArrived, input_id: str) -> bool:
        """Whether the folder has this input's result. Its files are written again if they are missing."""
        known = next((entry for entry in reversed(record.entries) if entry.run.input_id == input_id), None)
        if known is None or runs.may_pass_now(known) or not (self.catalog.store.root / known.canonical.key).exists():
            return False
        documents = lifecycle.Documents(self.catalog.store)
        record = self.catalog.update(record.document_id, partial(self._show, documents))
        self._skipped.append(Parsed(sent.document_id, sent.name, "unchanged", _written(self.catalog, record, known)))
        self._follow(children.requests(record, documents))  # An interrupted run may have left some unread.
        return True

    def _show(self, documents: lifecycle.Documents, before: Record) -> Record:
        file = before.file and before.file.model_copy(update={"furniture": self.file.furniture})
        self.catalog.show(record := before.model_copy(update={"file": file}), before, documents)
        return record


def _input_id(version: str, arrival: DocumentArrived, reader_id: str) -> str:
    return runs.input_id(f"{version} {reader_id}", arrival)


def _keys(entries: list[Entry]) -> set[str]:
    return {blob.key for entry in entries for blob in (entry.canonical, entry.as_read) if blob}


def _written(catalog: FolderCatalog, record: Record, entry: Entry) -> Written:
    path, pages = catalog.writer(record).path(entry.status), entry.fingerprint.pages
    return Written(
        entry.job.arrival.name, path, entry.status, pages, entry.reasons, len(entry.open_parts), len(entry.children)
    )
