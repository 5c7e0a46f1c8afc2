"""A member of one stage's consumer group. This thread polls and commits; the work runs beside it, in sandboxes."""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.kafka.meter import Meter
from pagegate.streams.kafka.stages.join import Join
from pagegate.streams.kafka.worker.commit import Ownership
from pagegate.streams.kafka.worker.handlers import Handler, answer, open_handler
from pagegate.streams.kafka.worker.inbox import Inbox
from pagegate.streams.kafka.worker.runner import AbandonedError, Runner
from pagegate.streams.topology import BULK, STAGES

log = logging.getLogger(__name__)

STATEFUL = ("reconcile", "gate")
IDLE_POLL_SECONDS = 0.5
BUSY_POLL_SECONDS = 0.05
SLOW_SECONDS = {"page": 10, "document": 3}
"""Once every child has been on its event this long, a spare one starts, so that the events behind can pass.

An ordinary scan takes seconds on a small machine. An ordinary document takes milliseconds at intake, join and gate.
"""
SPARE_IDLE_SECONDS = 60
HANDOVER_SECONDS = 5
"""How long running work may take to finish when partitions move or the worker stops. After that it is done again."""


@dataclass
class Task:
    event: Incoming
    runner: Runner
    alone: bool
    """A worker has died on it, so it runs alone, and another death points at nothing else."""
    started: float = field(default_factory=time.monotonic)


@dataclass
class Assignment:
    ownership: Ownership
    inbox: Inbox
    handler: Handler
    read: dict[tuple[str, int], int] = field(default_factory=dict)


class Worker:
    def __init__(self, stage: str, settings: Settings, policy: Policy, children: int, stop: threading.Event) -> None:
        self.stage, self._settings, self._stop = stage, settings, stop
        self._group = settings.topic(stage)
        self._transactional_id = f"{self._group}.{uuid.uuid4().hex}"
        *self._regulars, self._spare = self._runners = [Runner(stage, settings, policy) for _ in range(children + 1)]
        self._spare_used = 0.0
        self._threads = ThreadPoolExecutor(children + 1, stage)
        self._tasks: dict[Future[list[Outgoing]], Task] = {}
        self._assignment: Assignment | None = None
        self._raised: Exception | None = None
        self.meter = Meter(stage, lambda: self.ready, lambda: self.paused is not None)

    @property
    def ready(self) -> bool:
        """Whether it is a member of its group."""
        return self._assignment is not None

    @property
    def paused(self) -> str | None:
        """Why the stage cannot work, while it cannot."""
        return next(filter(None, (runner.paused for runner in self._runners)), None)

    def run(self) -> None:
        """Until `stop` is set. A worker that cannot pass its self-test never joins, so sound ones keep the work."""
        try:
            proofs = [self._threads.submit(runner.prove) for runner in self._regulars]
            while not self._stop.is_set():
                try:
                    self._session(proofs)
                except KafkaException as error:
                    log.warning("%s joins its group anew after: %s", self.stage, error.args[0].str())
                    self.meter.rejoined()
                    self._stop.wait(0.5)
        finally:
            for runner in self._runners:
                runner.abandon.set()
            self._threads.shutdown()
            for runner in self._runners:
                runner.close()

    def _session(self, proofs: list[Future[None]]) -> None:
        milliseconds = int(self._settings.session_seconds * 1000)
        producer = clients.producer(
            self._settings, transactional_id=self._transactional_id, transaction_timeout_ms=milliseconds
        )
        producer.init_transactions(self._settings.session_seconds)
        while wait(proofs, IDLE_POLL_SECONDS).not_done:
            self.meter.beat()
            if self._stop.is_set():
                return
        for proof in proofs:
            proof.result()
        consumer = clients.consumer(
            self._settings,
            self._group,
            session_timeout_ms=milliseconds,
            heartbeat_interval_ms=min(milliseconds // 4, 1000),
            # Every topic is split evenly, and a rebalance takes back all partitions, so no state outlives a generation.
            group_protocol="classic",
            partition_assignment_strategy="range",
        )
        try:
            consumer.subscribe(
                [self._settings.topic(name) for name in STAGES[self.stage].inputs],
                on_assign=self._callback(lambda partitions: self._take(consumer, producer, partitions)),
                on_revoke=self._callback(lambda _: self._hand_over()),
                on_lost=self._callback(lambda _: self._drop()),
            )
            while not self._stop.is_set():
                self._turn(consumer)
            self._hand_over()
        finally:
            self._drop()
            consumer.close()
            self._raised = None

    def _callback(self, step: Callable[[list[TopicPartition]], None]) -> Callable[..., None]:
        """The client mangles an exception that rises through a callback, so `_turn` raises it instead."""

        def callback(_: Consumer, partitions: list[TopicPartition]) -> None:
            try:
                step(partitions)
            except Exception as error:
                self._drop()
                self._raised = error

        return callback

    def _turn(self, consumer: Consumer) -> None:
        self.meter.beat()
        if self._tasks:
            wait(self._tasks, BUSY_POLL_SECONDS, FIRST_COMPLETED)
            self._collect()
            self._advance()
        message = consumer.poll(0 if self._tasks else IDLE_POLL_SECONDS)
        while message is not None:
            if error := message.error():
                if error.fatal() or error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART:  # It would not look again soon.
                    raise KafkaException(error)
                log.warning("%s: %s", self.stage, error.str())
            elif self._assignment:
                self._receive(self._assignment, Incoming.of(message))
            message = consumer.poll(0)
        if raised := self._raised:
            raise raised
        self._advance()

    def _advance(self) -> None:
        """Work starts before the commit, so that no child idles through it."""
        if assignment := self._assignment:
            self._start(assignment)
            if isinstance(join := assignment.handler, Join):
                if self.paused:
                    join.excuse()
                elif not self._tasks and (outputs := join.overdue()):
                    assignment.ownership.add(outputs)
            assignment.ownership.commit_if_due(idle=not self._tasks)

    def _receive(self, assignment: Assignment, event: Incoming) -> None:
        where = event.topic, event.partition
        if event.offset <= assignment.read.get(where, -1):
            raise KafkaException(KafkaError(KafkaError.OFFSET_OUT_OF_RANGE, f"{event.topic} has started over"))
        assignment.read[where] = event.offset
        if assignment.ownership.of(event).is_due(event.offset):
            assignment.inbox.add(event)

    def _start(self, assignment: Assignment) -> None:
        while (runner := self._free_runner()) and (event := assignment.inbox.take(self._may_start)):
            deaths = assignment.ownership.of(event).deaths(event.offset)
            assignment.ownership.start(event)
            runner.abandon.clear()
            work = partial(answer, self.stage, assignment.handler, event, runner, deaths)
            future = self._threads.submit(self.meter.measured, event, work)
            self._tasks[future] = Task(event, runner, alone=deaths > 0)

    def _may_start(self, event: Incoming) -> bool:
        """Where events change a document's state, those with one key run one after the other."""
        assert self._assignment is not None
        running = self._tasks.values()
        if self._assignment.ownership.of(event).deaths(event.offset) or any(task.alone for task in running):
            return not running
        return self.stage not in STATEFUL or all(task.event.key != event.key for task in running)

    def _free_runner(self) -> Runner | None:
        now, busy = time.monotonic(), {task.runner: task.started for task in self._tasks.values()}
        if self._spare in busy:
            self._spare_used = now
        elif self._spare.proven and now - self._spare_used > SPARE_IDLE_SECONDS:
            self._spare.close()
        if free := [runner for runner in self._regulars if runner not in busy]:
            return free[0]
        stuck = now - max(busy.values()) > SLOW_SECONDS[STAGES[self.stage].unit]
        return self._spare if stuck and self._spare not in busy and not self.paused else None

    def _collect(self) -> None:
        for future in [future for future in self._tasks if future.done()]:
            task = self._tasks.pop(future)
            assert self._assignment is not None
            try:
                self._assignment.ownership.finish(task.event, future.result())
            except AbandonedError:
                self._assignment.ownership.of(task.event).give_back(task.event.offset)

    def _take(self, consumer: Consumer, producer: Producer, partitions: list[TopicPartition]) -> None:
        if self._raised:
            return
        ownership = Ownership(consumer, producer, partitions, self._settings.session_seconds, self.meter)
        handler = open_handler(self.stage, self._settings, partitions)
        consumer.assign(ownership.positions())
        inbox = Inbox(consumer, partitions, lambda topic: topic.endswith(BULK))
        self._assignment = Assignment(ownership, inbox, handler)
        log.info("%s holds %d partitions", self.stage, len(partitions))

    def _hand_over(self) -> None:
        if assignment := self._assignment:
            wait(self._tasks, 0 if self.paused else min(HANDOVER_SECONDS, self._settings.session_seconds / 2))
            self._abandon()
            self._collect()
            self._drop()
            assignment.ownership.release()

    def _drop(self) -> None:
        self._abandon()
        self._tasks.clear()
        if self._assignment:
            with contextlib.suppress(KafkaException):
                self._assignment.inbox.close()
        self._assignment = None

    def _abandon(self) -> None:
        for task in self._tasks.values():
            task.runner.abandon.set()
        wait(self._tasks)
