"""The local runtime: the same stages over a pool of sandboxes, with no services."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from pagegate.connectors.models import ModelNeededError, provide
from pagegate.processors.classify import classify, refused
from pagegate.processors.contract import Context, Store
from pagegate.processors.gate import gate
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason
from pagegate.settings import Settings
from pagegate.streams.checkpoints import store_checkpoints
from pagegate.streams.sandbox import Blocked, Done, Sandbox, wait_for_any
from pagegate.streams.spool import PageSpool
from pagegate.streams.steps import failed_document, failed_page, make_context, run_page_stage
from pagegate.streams.topology import STAGES, next_stage

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass
class _Task:
    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    failed: Callable[[Reason], None]
    pages: int = 0
    retried: bool = False


@dataclass
class LocalRuntime(Generic[Result]):
    settings: Settings
    policy: Policy
    store: Store
    deliverer: Callable[[DocumentArrived], Callable[[Document], Result]]
    """Returns the function that takes an arrival's document. That runs in the sandbox, and so must pickle."""
    workers: int
    fork: bool = False
    on_pages: Callable[[int, int], None] = lambda found, finished: None
    """Called with the numbers of pages that were just found and finished."""
    resume: Callable[[Job], dict[int, tuple[str, BlobRef]]] = lambda job: {}
    """For the pages that need not start anew, the stage to start at and the stored page that it is to read."""
    keep_pages: bool = False
    """Whether to store the pages of a document that may be retried, so that a retry reads only those that it names."""
    follow_ups: deque[DocumentArrived] = field(default_factory=deque, init=False)
    """The caller may add arrivals here while it takes results. They go ahead of those that have not begun."""
    _tasks: deque[_Task] = field(default_factory=deque, init=False)
    _results: deque[Result] = field(default_factory=deque, init=False)

    def new_pool(self) -> list[Sandbox]:
        context = partial(make_context, self.settings, self.policy, self.store, ask_for_models=True)
        return [Sandbox(context, self.settings.page_memory_mb, fork=self.fork) for _ in range(self.workers)]

    def run(self, arrivals: Iterable[DocumentArrived], kept: list[Sandbox] | None = None) -> Iterator[Result]:
        """Yields a result for each arrival as it finishes. A pool passed as `kept` is left running afterwards."""
        pool = kept or self.new_pool()
        waiting = iter(arrivals)
        running: dict[Sandbox, _Task] = {}
        try:
            while True:
                for sandbox in pool:
                    if sandbox not in running and (task := self._next_task(waiting)):
                        seconds = self.settings.page_seconds + self.policy.vision_seconds
                        sandbox.start(seconds, task.work, *task.arguments, pages=task.pages)
                        running[sandbox] = task
                while self._results:
                    yield self._results.popleft()
                if running:
                    wait_for_any(running)
                    self._collect(running)
                elif not self.follow_ups:
                    return
        finally:
            for sandbox in running if kept else pool:
                sandbox.close()

    def _next_task(self, waiting: Iterator[DocumentArrived]) -> _Task | None:
        """Picks the next task. Started documents come before new ones, which bounds memory however many wait."""
        if self._tasks:
            return self._tasks.popleft()
        arrival = self.follow_ups.popleft() if self.follow_ups else next(waiting, None)
        return self._intake(arrival) if arrival else None

    def _collect(self, running: dict[Sandbox, _Task]) -> None:
        for sandbox in list(running):
            if (outcome := sandbox.poll()) is None:
                continue
            task = running.pop(sandbox)
            if isinstance(outcome, Done):
                task.done(outcome.value)
            elif isinstance(outcome, Blocked) and isinstance(outcome.error, ModelNeededError):
                language, engine = outcome.error.args  # fetched here, where no page's time limit runs
                provide(self.settings, [language], engine)
                self._tasks.appendleft(task)
            elif isinstance(outcome, Blocked):
                raise outcome.error
            elif task.retried:
                log.warning("%s", outcome.detail or outcome.reason.message)
                task.failed(outcome.reason)
            else:
                task.retried = True
                self._tasks.appendleft(task)

    def _intake(self, arrival: DocumentArrived) -> _Task:
        split = partial(self._split, self.deliverer(arrival))
        return _Task(_classify, (arrival,), split, lambda reason: split(refused(arrival, reason)))

    def _split(self, deliver: Callable[[Document], Result], job: Job) -> None:
        pages = PageSpool()

        def arrived(number: int, content: bytes) -> None:
            pages.add(number, content)
            self.on_pages(0, 1)
            if len(pages) == len(job.page_numbers):
                self._join(deliver, job, pages)

        def lost(number: int, reason: Reason) -> None:
            arrived(number, failed_page(number, reason).encode())

        self.on_pages(len(job.page_numbers), 0)
        resume = self.resume(job)
        for number in job.page_numbers:
            arguments = job, number, *resume.get(number, ("extract", None))
            self._tasks.append(_Task(_read_page, arguments, partial(arrived, number), partial(lost, number)))
        if not job.page_count:
            self._join(deliver, job, pages)

    def _join(self, deliver: Callable[[Document], Result], job: Job, pages: PageSpool) -> None:
        def done(result: Result) -> None:
            pages.close()
            self._results.append(result)

        def lost(reason: Reason) -> None:
            done(deliver(failed_document(job, self.policy, reason)))

        arguments = job, pages, deliver, self.keep_pages
        self._tasks.appendleft(_Task(_decide, arguments, done, lost, job.workload))


def _classify(context: Context, arrival: DocumentArrived) -> Job:
    return classify(arrival, context)


def _read_page(context: Context, job: Job, number: int, first: str, stored: BlobRef | None) -> bytes:
    page = PageContent.decode(context.store.get(stored)) if stored else PageContent(number)
    stage = STAGES[first]
    while stage.unit == "page":
        run_page_stage(stage.name, page, job, context)
        stage = next_stage(stage.name, page)
    return page.encode()


def _decide(
    context: Context, job: Job, pages: PageSpool, deliver: Callable[[Document], Result], keep_pages: bool
) -> Result:
    document = reconcile((PageContent.decode(content) for _, content in pages), job, context)
    gate(document, job, context)
    if keep_pages and len(pages) > 1 and (document.status == "quarantined" or document.withheld):
        store_checkpoints(document, pages, context.store)
    return deliver(document)
