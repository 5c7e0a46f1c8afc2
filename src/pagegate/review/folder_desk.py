"""The desk on a `parse` output. An action replaces the result, and the earlier one stays among the artifacts."""

import hashlib
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pagegate.connectors.files import ResultWriter
from pagegate.connectors.ledger import queue
from pagegate.connectors.ledger.folder import FolderLedger, arrival_of, verdict_of, written
from pagegate.connectors.ledger.projection import Record
from pagegate.connectors.results import Result
from pagegate.exports.markdown import to_markdown
from pagegate.processors.gate.approval import approve
from pagegate.review.desk import Desk
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.events import Cause, DocumentSkipped, DocumentWithdrawn, OperatorAction
from pagegate.schemas.keys import artifact_key
from pagegate.schemas.options import Reading
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.local import LocalRuntime, cores

log = logging.getLogger(__name__)

STALE = "That result is no longer in the folder: it has been parsed again, moved or deleted."


class FolderDesk(Desk):
    ledger: FolderLedger

    def __init__(self, settings: Settings, policy: Policy, root: Path) -> None:
        ledger = FolderLedger(root, policy)
        super().__init__(settings, policy, ledger, ledger.store)
        self._work = ThreadPoolExecutor(1)

    def refresh(self) -> None:
        self.ledger.refresh()

    def close(self) -> None:
        self._work.shutdown()
        super().close()

    def _send(self, actions: list[tuple[Record, OperatorAction]]) -> None:
        results = self.ledger.standing()
        for verdict, action in actions:
            if (path := results.get(verdict.arrival_id)) is None:
                raise PagegateError(STALE)
            if verdict.cause == "arrival":
                self._keep(Result(path).document, path, verdict.arrival_id, "arrival")
            self.ledger.append(action)
            if action.action in ("retry", "approve", "exclude"):
                self._work.submit(self._carry_out, verdict, action, path, written(path))

    def _carry_out(self, verdict: Record, action: OperatorAction, path: Path, seen: datetime) -> None:
        try:
            if not path.exists() or written(path) != seen:
                raise PagegateError(STALE)
            document = Result(path).document
            if action.action == "exclude":
                self._exclude(document, action, path)
                return
            markdown = path.with_suffix(".md")
            furniture = markdown.exists() and markdown.read_bytes() != to_markdown(document).encode()
            if action.action == "retry":
                document = self._read_again(document, verdict, action)
            elif refusal := approve(document, action):
                raise PagegateError(refusal)
            result = ResultWriter(self.ledger.root, path.stem, furniture)(document).path
            self._keep(document, result, action.action_id, "retry" if action.action == "retry" else "approve")
        except Exception as error:  # Every action gets an answer.
            if not isinstance(error, PagegateError | OSError):
                log.exception("The action %s failed", action.action_id)
            self.ledger.append(DocumentSkipped(**_answering(action), outcome="refused", message=str(error)))

    def _keep(self, document: Document, result: Path, arrival_id: str, cause: Cause) -> None:
        """Journals a result's verdict, pointing at a copy that no later action changes."""
        data = result.read_bytes()
        name = f"document-{hashlib.sha256(data).hexdigest()[:16]}.json"
        copy = self.store.put(artifact_key(document.document_version_id, name), data)
        at = written(result) if cause == "arrival" else datetime.now(UTC)
        self.ledger.append(verdict_of(document, arrival_id, at, copy, cause), result)

    def _exclude(self, document: Document, action: OperatorAction, path: Path) -> None:
        (folder := self.ledger.root / "excluded").mkdir(exist_ok=True)
        for file in filter(Path.exists, (path.with_suffix(".md"), path)):
            file.replace(folder / file.name)
        if document.status == "accepted":
            self.ledger.append(DocumentWithdrawn(**_answering(action), actor=action.actor))
        else:
            self.ledger.append(DocumentSkipped(**_answering(action), outcome="excluded"))

    def _read_again(self, document: Document, verdict: Record, action: OperatorAction) -> Document:
        if document.source.blob is None:
            raise PagegateError("The file was not taken in, so there is no copy to read. Run `pagegate parse` on it.")
        if document.revisions.policy != self.policy.revision == Policy().revision:
            raise PagegateError(
                "It was parsed under a policy file, whose limits must hold again. Name it with --policy."
            )
        with self.ledger.reading() as connection:
            history = queue.history_of(connection, verdict)
        done = {each.arrival_id for each in history.verdicts if each.document_version_id == verdict.document_version_id}
        earlier = [Reading(**each) for past in history.actions if past.action_id in done for each in past.readings]
        arrival = arrival_of(document, action.action_id, datetime.now(UTC))
        arrival.readings = earlier + action.readings
        workers = max(1, min(cores(), document.source.page_count))
        [result] = LocalRuntime(self.settings, self.policy, self.store, lambda _: _itself, workers).run([arrival])
        return result


def _itself(document: Document) -> Document:
    return document


def _answering(action: OperatorAction) -> dict[str, Any]:
    return {"request_id": action.action_id, "document_id": action.document_id, "decided_at": datetime.now(UTC)}
