"""The ledger of a `parse` output. Its results stand for verdicts, and a journal beside them holds the other events."""

import json
import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from sqlalchemy import URL, select

from pagegate.connectors.files import STATUSES, ResultFolder
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import BATCH, project, settle
from pagegate.connectors.ledger.rows import Event, Verdict, key, to_row
from pagegate.connectors.ledger.tables import actions, answers, verdicts
from pagegate.connectors.results import Result
from pagegate.connectors.store.folder import FolderStore
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.events import EVENTS, Cause, DocumentAccepted, DocumentArrived, DocumentQuarantined
from pagegate.schemas.policy import Policy

log = logging.getLogger(__name__)

MODELS = {model.__name__: model for model in EVENTS}


class _OutputStore(FolderStore):
    """Reaches the artifacts and the results, wherever the output has been moved to, and no other file."""

    def result(self, path: Path) -> BlobRef:
        return BlobRef(bucket=path.parent.name, key=path.name)

    def _path(self, ref: BlobRef) -> Path:
        if ref.bucket in STATUSES:
            return self.root.parent / str(ref.bucket) / Path(ref.key).name
        return super()._path(BlobRef(key=ref.key))


class FolderLedger(Ledger):
    def __init__(self, root: Path, policy: Policy | None = None) -> None:
        if not any((root / name).is_dir() for name in STATUSES):
            raise PagegateError(f"{root} holds no results. Give the folder that `pagegate parse --out` wrote.")
        (root / "review").mkdir(exist_ok=True)
        super().__init__(URL.create("sqlite", database=str(root / "review" / "ledger.sqlite")))
        self.root, self.store, self.policy = root, _OutputStore(ResultFolder(root).store.root), policy or Policy()
        self._journal = root / "review" / "events.jsonl"
        self.refresh()

    def results(self) -> dict[str, Path]:
        """Each result by its stamp, which stands for its arrival ID and changes when the file does."""
        paths = (path for status in STATUSES for path in (self.root / status).glob("[!.]*.json"))
        return {stamp(path): path for path in paths}

    def standing(self) -> dict[str, Path]:
        """Each result by the arrival ID of its verdict."""
        renamed = {name: event.arrival for name, event in self._journalled() if isinstance(event, Verdict)}
        return {
            (arrival.arrival_id if (arrival := renamed.get(name)) else name): path
            for name, path in self.results().items()
        }

    def append(self, event: Event, result: Path | None = None) -> None:
        """Journals an event. A verdict names the result that it speaks for, which is then not counted again."""
        line = {"type": type(event).__name__, "stamp": result and stamp(result), "event": event.model_dump(mode="json")}
        with self.writing() as connection, self._journal.open("a", encoding="utf-8") as journal:
            journal.write(f"{json.dumps(line)}\n")
            project(connection, [to_row(event, self.store, self.policy.review_sample)])

    def refresh(self, *, anew: bool = False) -> None:
        """Reads the results that are new, and forgets those that have been replaced or deleted."""
        journal, results = list(self._journalled()), self.results()
        for spoken_for, _ in journal:
            results.pop(spoken_for, None)
        kept = {
            *results,
            *(event.arrival.arrival_id for _, event in journal if isinstance(event, Verdict) and event.arrival),
        }
        with self.writing() as connection:
            for table in (verdicts, actions, answers) if anew else ():
                connection.execute(table.delete())
            known = dict(connection.execute(select(verdicts.c.arrival_id, verdicts.c.document_key)).all())
            for gone in known.keys() - kept:
                theirs = verdicts.c.document_key == known[gone]
                connection.execute(verdicts.delete().where(theirs, verdicts.c.arrival_id == gone))
                settle(connection, [known[gone]])
            fresh = self._verdicts({name: path for name, path in results.items() if name not in known})
            events = (event for each in (fresh, () if known else (event for _, event in journal)) for event in each)
            rows = (to_row(event, self.store, self.policy.review_sample) for event in events)
            while batch := list(islice(rows, BATCH)):
                project(connection, batch)

    def _journalled(self) -> Iterator[tuple[str, Event]]:
        lines = self._journal.read_text(encoding="utf-8").splitlines() if self._journal.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line)
                event = MODELS[entry["type"]].model_validate(entry["event"])
            except (ValueError, KeyError, TypeError) as error:
                raise PagegateError(f"{self._journal}, line {number}, is not an event. Mend or remove it.") from error
            assert isinstance(event, Event)
            yield entry.get("stamp") or "", event

    def _verdicts(self, results: dict[str, Path]) -> Iterator[Verdict]:
        for name, path in results.items():
            try:
                yield verdict_of(Result(path).document, name, written(path), self.store.result(path))
            except PagegateError as error:
                log.warning("%s", error)


def stamp(result: Path) -> str:
    status = result.stat()
    return key(result.parent.name, result.name, status.st_mtime_ns, status.st_size)


def written(result: Path) -> datetime:
    return datetime.fromtimestamp(result.stat().st_mtime, UTC)


def arrival_of(document: Document, arrival_id: str, at: datetime) -> DocumentArrived:
    return DocumentArrived(
        arrival_id=arrival_id,
        document_id=document.document_id,
        name=document.source.name,
        blob=document.source.blob or BlobRef(key=""),
        arrived_at=at,
        metadata=document.metadata,
    )


def verdict_of(
    document: Document, arrival_id: str, at: datetime, canonical: BlobRef, cause: Cause = "arrival"
) -> Verdict:
    """The event that the Kafka runtime would have sent."""
    shared = document.model_dump(include={"document_id", "document_version_id"})
    shared |= {
        "arrival": arrival_of(document, arrival_id, at),
        "decided_at": at,
        "canonical": canonical,
        "cause": cause,
    }
    if document.status == "accepted":
        return DocumentAccepted(**shared, approved_by=document.approval and document.approval.actor)
    stage = "gate" if document.source.page_count else "classify"
    return DocumentQuarantined(**shared, stage=stage, reasons=document.reasons)
