"""Creates catalog records for result files that have none: those of format 1, and those that `submit --wait` wrote."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path

from pagegate import lifecycle
from pagegate.connectors.folder_catalog import FolderCatalog, job_of, next_order, shown, stage_of
from pagegate.connectors.journal import Journal
from pagegate.connectors.result_folder import RESULT_FOLDERS
from pagegate.connectors.results import Result
from pagegate.connectors.store.folder import write_whole
from pagegate.exports.markdown import to_markdown
from pagegate.lifecycle.results import keep_readings
from pagegate.schemas.base import BlobRef, Model, PagegateError
from pagegate.schemas.catalog import Record, ResultFile
from pagegate.schemas.document import FURNITURE, Document
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, DocumentQuarantined, OperatorAction, Run
from pagegate.schemas.keys import CATALOG, canonical_key
from pagegate.schemas.policy import Policy

log = logging.getLogger(__name__)

FORMAT_1_DEFAULT_POLICY = "7113a2e7a7514fa4"
"""The revision that a result has if format 1 made it without a policy file."""


def result_files(root: Path) -> Iterator[Path]:
    """Lists a folder's result files, the excluded last: format 1 left those behind when it parsed a document again."""
    return (path for folder in RESULT_FOLDERS for path in sorted((root / folder).glob("[!.]*.json")))


def upgrade(catalog: FolderCatalog) -> None:
    """Adopts every result, the first time that a folder is opened."""
    if not (done := catalog.store.root / CATALOG / ".complete").exists():
        Adoption(catalog).adopt(result_files(catalog.root))
        write_whole(done, b"")


def _has_furniture(markdown: Path, document: Document) -> bool:
    """Whether the Markdown was written with running headers and footers.

    It is searched for one, since an earlier release's Markdown may differ in other ways too.
    """
    text, plain = markdown.read_text("utf-8", errors="replace") if markdown.exists() else "", to_markdown(document)
    return any(each.type in FURNITURE and each.text in text and each.text not in plain for each in document.elements)


class Adoption:
    def __init__(self, catalog: FolderCatalog) -> None:
        self._catalog = catalog

    def adopt(self, paths: Iterable[Path]) -> None:
        """Adds each result file to its document's record, unless the record has it already."""
        for path in paths:
            try:
                result = Result(path)
                self._catalog.update(result.identity.document_id, partial(self._take, result))
            except FileNotFoundError:  # An action has moved it.
                continue
            except PagegateError as error:
                log.warning("%s", error)

    @cached_property
    def _journalled(self) -> dict[str | None, list[Model]]:
        found = defaultdict(list)
        for event, _ in Journal(self._catalog.root).read():
            found[getattr(event, "document_id", None)].append(event)
        return found

    def _take(self, result: Result, record: Record) -> Record:
        path, store = result.path, self._catalog.store
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        if record.file:
            ours = any((store.root / canonical_key(version, sha256)).exists() for version in record.versions)
            if ours or sha256 == record.file.adopted or path.parent.name == "excluded":
                if not any(self._catalog.writer(record).path(folder).exists() for folder in shown(record)):
                    record.file.stem = path.stem  # A person has renamed it.
                return record
        return self._record_of(record, result, sha256)

    def _record_of(self, record: Record, result: Result, sha256: str) -> Record:
        path, document, documents = result.path, result.document, lifecycle.Documents(self._catalog.store)
        history = self._journalled.get(document.document_id, [])
        verdicts = [each for each in history if isinstance(each, DocumentAccepted | DocumentQuarantined)]
        actions = [each for each in history if isinstance(each, OperatorAction)]
        verdict = next((each for each in verdicts[::-1] if each.canonical and each.canonical.sha256 == sha256), None)
        at = verdict.decided_at if verdict else datetime.fromtimestamp(path.stat().st_mtime, UTC)
        same_version = (each for each in verdicts if each.document_version_id == document.document_version_id)
        done = {each.arrival.arrival_id for each in same_version if each.arrival}
        arrival = DocumentArrived(
            arrival_id=verdict.arrival.arrival_id if verdict and verdict.arrival else sha256[:32],
            document_id=document.document_id,
            name=document.source.name,
            blob=BlobRef(key=document.source.blob.key if document.source.blob else ""),
            arrived_at=at,
            metadata=document.metadata,
            readings=[each for action in actions if verdict and action.action_id in done for each in action.readings],
            parent=document.parent,
        )
        record.file = ResultFile(
            stem=path.stem,
            furniture=_has_furniture(path.with_suffix(".md"), document),
            policy_file=document.revisions.policy not in (FORMAT_1_DEFAULT_POLICY, Policy().revision),
            adopted=sha256,
        )
        run = Run(run_id=sha256, order=next_order(record), input_id=sha256[:32])
        finished = lifecycle.RunFinished(run, job_of(document, arrival), document, at, stage_of(document), replace=True)
        record = lifecycle.apply(record, finished, documents).record
        for entry in record.entries[:1] if record.entries and record.entries[0].run.run_id == sha256 else ():
            entry.run.cause, entry.sent_readings = verdict.cause if verdict else "arrival", []
            entry.approved_by = document.approval.actor if document.approval and document.reasons else None
            keep_readings(record, entry)
        if path.parent.name != "excluded":
            return record
        unknown = {"action_id": sha256[:32], "actor": "unknown", "at": at, "document_id": document.document_id}
        exclusion = next((each for each in actions[::-1] if each.action == "exclude"), None)
        exclusion = exclusion or OperatorAction.model_validate({**unknown, "action": "exclude"})
        acted = lifecycle.ActionReceived(exclusion.model_copy(update={"arrival_id": None}), next_order(record), "", at)
        return lifecycle.apply(record, acted, documents).record
