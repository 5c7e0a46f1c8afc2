"""The lifecycle on a `parse` output: reading files into it, and acting on what it holds."""

import logging
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from pagegate import lifecycle
from pagegate.connectors.adoption import upgrade
from pagegate.connectors.folder_catalog import FolderCatalog, job_of, next_order, stage_of
from pagegate.connectors.journal import Journal
from pagegate.lifecycle import answers
from pagegate.schemas.base import Model, PagegateError
from pagegate.schemas.catalog import Record, ResultFile
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, DocumentSkipped, OperatorAction, RerunRequested
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings, cores
from pagegate.streams.batch import Batch, Parsed
from pagegate.streams.checkpoints import checkpoints
from pagegate.streams.local import LocalRuntime
from pagegate.streams.sandbox import Sandbox

log = logging.getLogger(__name__)


Result = TypeVar("Result")


@dataclass
class FolderRuntime:
    """Any number of threads and processes may work on one folder at once."""

    root: Path
    settings: Settings
    policy: Policy
    furniture: bool = False
    workers: int | None = None
    fork: bool = False
    on_pages: Callable[[int, int], None] = lambda found, finished: None
    replace: bool = True
    """With False, as on Kafka, a quarantined version leaves the published one, and an ID stays its producer's."""

    def __post_init__(self) -> None:
        self.catalog, self._journal = FolderCatalog(self.root), Journal(self.root)
        self.store = self.catalog.store
        upgrade(self.catalog)

    def new_pool(self) -> list[Sandbox]:
        """Makes sandboxes that can be reused across calls of `parse`. Each thread needs its own pool."""
        return self._runtime(lambda _: id).new_pool()

    def parse(
        self, arrivals: Iterable[DocumentArrived], *, force: bool = False, pool: list[Sandbox] | None = None
    ) -> Iterator[Parsed]:
        """One result for each arrival and each child. What the folder has a result for is not read, unless forced."""
        return self._batch(force).run(arrivals, [], pool)

    def act(self, action: OperatorAction) -> Model:
        """Carries an action out, and returns the event that answers it."""
        answer = self.start(action)
        return self.finish(answer) if isinstance(answer, RerunRequested) else answer

    def start(self, action: OperatorAction) -> Model:
        """The quick part of `act`. For a retry that is accepted it returns the request, which `finish` takes."""
        record = self.catalog.read(action.document_id)
        self._journal.append([*map(answers.verdict, record.entries), action])
        if action.action == "retry" and (refusal := self._cannot_read(record)):
            return self._refuse(action.action_id, action.document_id, refusal)
        try:
            transition = self.catalog.apply(action.document_id, partial(_acted, action))
        except Exception as error:  # Left without an answer, it would be tried again at every start.
            return self._fail(action.action_id, action.document_id, error)
        if transition.erasure:
            self._journal.forget(action)
        answer = self._deliver(transition.events)
        if transition.erasure and (self.root / "review" / "ledger.sqlite").exists():
            from pagegate.connectors.ledger.folder import FolderLedger

            (ledger := FolderLedger(self.root, self.policy)).truncate_log()  # Opening it has wiped the rows.
            ledger.engine.dispose()
        return answer

    def finish(self, retry: RerunRequested) -> Model:
        """Carries out a retry that `start` accepted. Blocks while the document is read again."""
        arrival = retry.job.arrival
        try:
            assert retry.earlier is not None
            resume = checkpoints(Document.decode(self.store.get(retry.earlier)), "classify", retry.pages)
            runtime = self._runtime(lambda _: partial(_retried, self.catalog, retry))
            runtime.workers, runtime.resume = max(1, min(runtime.workers, retry.job.page_count)), lambda _: resume
            [events] = runtime.run([arrival])
        except Exception as error:  # Every action gets an answer.
            undo = OperatorAction(
                action_id=uuid.uuid4().hex,
                action="undo",
                actor="pagegate",
                at=datetime.now(UTC),
                document_id=arrival.document_id,
                undoes=arrival.arrival_id,
            )
            self.catalog.apply(arrival.document_id, partial(_acted, undo))
            return self._fail(arrival.arrival_id, arrival.document_id, error)
        return self._deliver(events)

    def unanswered(self) -> list[OperatorAction]:
        """The journal's actions that have no answer: their process was stopped, or is still at work."""
        waiting: dict[str, OperatorAction] = {}
        for event, _ in self._journal.read():
            if isinstance(event, OperatorAction):
                waiting[event.action_id] = event
            elif arrival := getattr(event, "arrival", None):
                waiting.pop(arrival.arrival_id, None)
            else:
                waiting.pop(getattr(event, "request_id", ""), None)
        return list(waiting.values())

    def _batch(self, force: bool) -> Batch:
        file = ResultFile(stem="", furniture=self.furniture, policy_file=self.policy.revision != Policy().revision)
        return Batch(self.catalog, self._runtime, file, self.act, force, self.replace)

    def _deliver(self, events: list[Model]) -> Model:
        """Processes the events for child documents, then journals and returns the answer.

        In that order, an interrupted action has no answer in the journal and is done again.
        """
        own = [each for each in events if not _is_for_child(each)]
        if len(own) < len(events):
            deque(self._batch(force=False).run([], list(filter(_is_for_child, events)), None), 0)
        self._journal.append(each for each in own if not isinstance(each, RerunRequested))
        return own[0]

    def _fail(self, request_id: str, document_id: str, error: Exception) -> Model:
        if not isinstance(error, PagegateError | OSError):
            log.error("The action %s failed", request_id, exc_info=error)
        return self._refuse(request_id, document_id, str(error))

    def _refuse(self, request_id: str, document_id: str, message: str) -> Model:
        ids = {"request_id": request_id, "document_id": document_id, "decided_at": datetime.now(UTC)}
        return self._deliver([DocumentSkipped.model_validate({**ids, "outcome": "refused", "message": message})])

    def _cannot_read(self, record: Record) -> str | None:
        if record.entries and record.entries[0].job.snapshot is None:
            return "The file was not taken in, so there is no copy to read. Run `pagegate parse` on it."
        if record.file and record.file.policy_file and self.policy.revision == Policy().revision:
            return "It was parsed under a policy file, whose limits must hold again. Name it with --policy."
        return None

    def _runtime(self, deliverer: Callable[[DocumentArrived], Callable[[Document], Result]]) -> LocalRuntime[Result]:
        workers = self.workers or cores()
        return LocalRuntime(
            self.settings, self.policy, self.store, deliverer, workers, self.fork, self.on_pages, keep_pages=True
        )


def _is_for_child(event: Model) -> bool:
    return isinstance(event, OperatorAction) or (isinstance(event, RerunRequested) and event.run.cause == "arrival")


def _acted(action: OperatorAction, record: Record) -> lifecycle.ActionReceived:
    return lifecycle.ActionReceived(action, next_order(record), uuid.uuid4().hex, datetime.now(UTC))


def _retried(catalog: FolderCatalog, retry: RerunRequested, document: Document) -> list[Model]:
    job = job_of(document, retry.job.arrival)
    finished = lifecycle.RunFinished(retry.run, job, document, datetime.now(UTC), stage_of(document))
    return catalog.apply(document.document_id, lambda _: finished).events
