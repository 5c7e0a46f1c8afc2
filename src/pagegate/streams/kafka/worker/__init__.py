"""A member of one stage's consumer group. This thread polls and commits; the work runs beside it, in sandboxes."""

import contextlib
import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason
from pagegate.settings import Settings
from pagegate.streams.kafka.meter import Meter
from pagegate.streams.kafka.stages.join import Join
from pagegate.streams.kafka.stages.resources import address_of
from pagegate.streams.kafka.stalls import Stall
from pagegate.streams.kafka.worker.commit import Ownership
from pagegate.streams.kafka.worker.handlers import Handler, open_handler, process
from pagegate.streams.kafka.worker.inbox import Inbox
from pagegate.streams.kafka.worker.retries import Retries
from pagegate.streams.kafka.worker.runner import AbandonedError, Runner, ServiceRefusedError
from pagegate.streams.kafka.worker.sources import source_of
from pagegate.streams.topology import ARRIVED, STAGES

log = logging.getLogger(__name__)

STATEFUL = ("reconcile", "gate")
IDLE_POLL_SECONDS = 0.5
BUSY_POLL_SECONDS = 0.05
SLOW_SECONDS = {"page": 10, "document": 3}
"""Once every child has been on its event this long, a spare one starts, so that the events behind can pass.

An ordinary scan takes seconds on a small machine. An ordinary document takes milliseconds at intake, join and gate.
"""
SPARE_IDLE_SECONDS = 60
READ_SECONDS = 0.02
"""How long a worker reads through a backlog before it looks after its children again."""
FAILING_SECONDS = 60
"""A worker that has had to join its group anew three times in this long counts as paused."""
HANDOVER_SECONDS = 5
"""How long running work may take to finish when partitions move or the worker stops. After that it is done again."""


@dataclass
class Task:
    event: Incoming
    source: str
    runner: Runner
    alone: bool
    """A worker has died on it, so it runs alone, and another death points at nothing else."""
    started: float = field(default_factory=time.monotonic)


@dataclass
class Assignment:
    ownership: Ownership
    inbox: Inbox
    handler: Handler
    retries: Retries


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
        self.unprepared: str | None = None
        """What it waits for before it can run at all."""
        self._more_to_read = self._retry_first = False
        self._errors: deque[tuple[float, str]] = deque(maxlen=3)
        """The times and messages of the last errors of Kafka."""
        self.meter = Meter(stage, lambda: self.ready, lambda: self.paused is not None)
        self.meter.set_aside.set_function(lambda: len(held.retries) if (held := self._assignment) else 0)

    @property
    def ready(self) -> bool:
        """Whether it is a member of its group."""
        return self._assignment is not None

    @property
    def paused(self) -> str | None:
        """Why the stage cannot work, while it cannot."""
        errors = self._errors.copy()
        if len(errors) == errors.maxlen and time.monotonic() - errors[0][0] < FAILING_SECONDS:
            return f"Kafka keeps failing it: {errors[-1][1]}"
        return self.unprepared or next(filter(None, (runner.paused for runner in self._runners)), None)

    def stall(self) -> Stall | None:
        """What holds the stage up, if anything. Safe to ask from any thread."""
        if why := self.paused:
            message = f"{self.stage} is paused: {why.splitlines()[0].rstrip('.')}."
            return Stall(kind="stage_paused", stage=self.stage, message=message)
        if (held := self._assignment) and (oldest := held.retries.oldest):
            message = (
                f"{self.stage} has events set aside ({len(held.retries)}), which it tries again. "
                f"The first is {address_of(oldest.event)}: {oldest.why.rstrip('.')}."
            )
            return Stall(kind="events_set_aside", stage=self.stage, message=message)
        return None

    def run(self) -> None:
        """Works until `stop` is set.

        A worker that fails its self-test never joins the group, so healthy workers keep the partitions.
        """
        try:
            self_tests = [self._threads.submit(runner.wait_until_healthy) for runner in self._regulars]
            while not self._stop.is_set():
                try:
                    self._session(self_tests)
                except KafkaException as error:
                    log.warning("%s joins its group anew after: %s", self.stage, error.args[0].str())
                    self._errors.append((time.monotonic(), error.args[0].str()))
                    self.meter.rejoined()
                    self._stop.wait(0.5)
        finally:
            for runner in self._runners:
                runner.abandon.set()
            self._threads.shutdown()
            for runner in self._runners:
                runner.close()

    def _session(self, self_tests: list[Future[None]]) -> None:
        milliseconds = int(self._settings.session_seconds * 1000)
        producer = clients.producer(
            self._settings, transactional_id=self._transactional_id, transaction_timeout_ms=milliseconds
        )
        producer.init_transactions(self._settings.session_seconds)
        while wait(self_tests, IDLE_POLL_SECONDS).not_done:
            self.meter.beat()
            if self._stop.is_set():
                return
        for self_test in self_tests:
            self_test.result()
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
                self._poll_once(consumer)
            self._hand_over()
        finally:
            self._drop()
            consumer.close()
            self._raised = None

    def _callback(self, step: Callable[[list[TopicPartition]], None]) -> Callable[..., None]:
        """Wraps a rebalance callback. The client mangles exceptions from those, so `_poll_once` raises them instead."""

        def callback(_: Consumer, partitions: list[TopicPartition]) -> None:
            try:
                step(partitions)
            except Exception as error:
                self._drop()
                self._raised = error

        return callback

    def _poll_once(self, consumer: Consumer) -> None:
        self.meter.beat()
        if self._tasks:
            wait(self._tasks, 0 if self._more_to_read else BUSY_POLL_SECONDS, FIRST_COMPLETED)
            self._collect()
            self._advance()
        self._read(consumer)
        if raised := self._raised:
            raise raised
        self._advance()

    def _read(self, consumer: Consumer) -> None:
        message = consumer.poll(0 if self._tasks else IDLE_POLL_SECONDS)
        deadline, self._more_to_read = time.monotonic() + READ_SECONDS, False
        while message is not None:
            if error := message.error():
                if error.fatal() or error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART:  # It would not look again soon.
                    raise KafkaException(error)
                log.warning("%s: %s", self.stage, error.str())
            elif self._assignment:
                self._receive(self._assignment, Incoming.of(message))
            self._more_to_read = time.monotonic() > deadline
            message = None if self._more_to_read else consumer.poll(0)

    def _advance(self) -> None:
        """Starts waiting work, then commits if a commit is due. In that order, no sandbox idles during the commit."""
        if assignment := self._assignment:
            self._start(assignment)
            if isinstance(join := assignment.handler, Join) and not self._tasks and (outputs := join.overdue()):
                assignment.ownership.add(outputs)
            if assignment.ownership.commit_if_due(idle=not self._tasks):
                self._errors.clear()

    def _receive(self, assignment: Assignment, event: Incoming) -> None:
        partition = assignment.inbox.of(event)
        if event.offset <= partition.read:
            raise KafkaException(KafkaError(KafkaError.OFFSET_OUT_OF_RANGE, f"{event.topic} has started over"))
        partition.read = event.offset
        source = source_of(event, is_arrival=event.topic == self._settings.topic(ARRIVED))
        if assignment.ownership.of(event).is_due(event.offset, source):
            assignment.inbox.add(event, source)
        else:
            assignment.ownership.skip_finished(event, partition.frontier)

    def _start(self, assignment: Assignment) -> None:
        while (runner := self._free_runner()) and (chosen := self._choose(assignment)):
            event, source, failure = chosen
            deaths = assignment.ownership.of(event).deaths(event.offset)
            assignment.ownership.start(event, source, assignment.inbox.of(event).frontier)
            runner.abandon.clear()
            work = partial(process, self.stage, assignment.handler, event, runner, deaths, failure)
            future = self._threads.submit(self.meter.measured, event, work)
            self._tasks[future] = Task(event, source, runner, alone=deaths > 0)

    def _choose(self, assignment: Assignment) -> tuple[Incoming, str, Reason | None] | None:
        """The next event, its source, and the reason to give it up if there is one."""
        retries = assignment.retries

        def may_start(event: Incoming, source: str, overtakes: bool) -> bool:
            recordable = assignment.ownership.of(event).has_room_for(event.offset, source, overtakes)
            return recordable and not retries.is_full(source) and self._may_run_now(event)

        # Retries take at most every other turn, so that even slow refusals leave room for new events.
        self._retry_first = not self._retry_first
        if not self._retry_first and (taken := assignment.inbox.take(may_start)):
            return *taken, None
        if retry := retries.take(self._may_run_now):
            return retry.event, retry.source, retries.failure(retry)
        return (*taken, None) if self._retry_first and (taken := assignment.inbox.take(may_start)) else None

    def _may_run_now(self, event: Incoming) -> bool:
        """Whether the event may start beside the running ones.

        An event that may have killed a worker runs alone. In a stateful stage, events with one key run one at a time.
        """
        assert self._assignment is not None
        running = self._tasks.values()
        if self._assignment.ownership.of(event).deaths(event.offset) or any(task.alone for task in running):
            return not running
        return self.stage not in STATEFUL or all(task.event.key != event.key for task in running)

    def _free_runner(self) -> Runner | None:
        now, busy = time.monotonic(), {task.runner: task.started for task in self._tasks.values()}
        if self._spare in busy:
            self._spare_used = now
        elif self._spare.healthy and now - self._spare_used > SPARE_IDLE_SECONDS:
            self._spare.close()
        if free := [runner for runner in self._regulars if runner not in busy]:
            return free[0]
        stuck = now - max(busy.values()) > SLOW_SECONDS[STAGES[self.stage].unit]
        return self._spare if stuck and self._spare not in busy and not self.paused else None

    def _collect(self) -> None:
        for future in [future for future in self._tasks if future.done()]:
            task, held = self._tasks.pop(future), self._assignment
            assert held is not None
            try:
                outputs = future.result()
            except AbandonedError:
                held.ownership.release_unfinished(task.event)
            except ServiceRefusedError as error:
                held.ownership.release_unfinished(task.event)
                if held.retries.refused(task.event, task.source, str(error)):
                    log.error("%s sets %s aside: %s", self.stage, address_of(task.event), error)
            else:
                held.retries.finished(task.event)
                running = any(each.source == task.source for each in self._tasks.values())
                last = not (running or held.inbox.has_more_like(task.event, task.source))
                held.ownership.finish(task.event, outputs, urgent=last)

    def _take(self, consumer: Consumer, producer: Producer, partitions: list[TopicPartition]) -> None:
        if self._raised:
            return
        ownership = Ownership(consumer, producer, partitions, self._settings.session_seconds, self.meter)
        handler = open_handler(self.stage, self._settings, partitions)
        consumer.assign(ownership.positions())
        retries = Retries(self._settings.join_seconds)
        self._assignment = Assignment(ownership, Inbox(consumer, partitions), handler, retries)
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
