"""The commit protocol.

1. A worker that is given partitions reads their progress, which waits for any transaction still open on them, and
   keeps the group's generation as its right to commit.
2. Events are worked outside any transaction. Whatever that writes to the object store is safe to write twice.
3. One short transaction sends the outputs of the finished events and the progress of their partitions.
4. The broker refuses the progress of an older generation, and the outputs fall with it. So a worker that wakes up
   after its partitions have moved changes nothing.
5. After any error the worker drops all that it holds and joins the group anew, at step 1.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.streams.kafka.meter import Meter
from pagegate.streams.kafka.worker.progress import BATCH_EVENTS, Progress
from pagegate.streams.topology import JOIN_STATE

BATCH_SECONDS = 1
"""How long a busy worker lets finished events wait, to share a transaction. An idle one commits at once."""


class Ownership:
    """A worker's hold on its partitions, for one generation of the group."""

    def __init__(
        self, consumer: Consumer, producer: Producer, partitions: list[TopicPartition], seconds: float, meter: Meter
    ) -> None:
        self._producer, self._meter = producer, meter
        self._seconds = seconds
        self._generation = consumer.consumer_group_metadata()
        self.progress = {
            (found.topic, found.partition): Progress.restore(found.offset, found.metadata)
            for found in (consumer.committed(partitions, timeout=4 * seconds) if partitions else [])
        }
        self._outputs: list[Outgoing] = []
        self._moved = set(self.progress)
        self._finished = 0
        self._awaited = False
        self._due = float("inf")
        self.commit()  # From here on, a death shows: the partitions are not marked as released.

    def positions(self) -> list[TopicPartition]:
        return [TopicPartition(*where, progress.offset) for where, progress in self.progress.items()]

    def of(self, event: Incoming) -> Progress:
        return self.progress[event.topic, event.partition]

    def start(self, event: Incoming, source: str, frontier: int) -> None:
        """Records that an event starts. `frontier` is the offset of its partition's oldest event that still waits."""
        self._moved.add((event.topic, event.partition))
        suspect = self.of(event).start(event.offset, source)
        self.of(event).advance(frontier)
        if suspect:
            self.commit()

    def skip_finished(self, event: Incoming, frontier: int) -> None:
        """Moves the offset past an event that an earlier owner of the partition has finished."""
        if self.of(event).advance(frontier):
            self._moved.add((event.topic, event.partition))
            self._due = min(self._due, time.monotonic() + BATCH_SECONDS)

    def release_unfinished(self, event: Incoming) -> None:
        self.of(event).release_unfinished(event.offset)
        self._moved.add((event.topic, event.partition))
        self._due = min(self._due, time.monotonic() + BATCH_SECONDS)

    def finish(self, event: Incoming, outputs: list[Outgoing], urgent: bool = False) -> None:
        """Queues an event's outputs for the next commit. With `urgent`, that commit is due at once."""
        if self.of(event).survived(event.offset):
            self._moved.add((event.topic, event.partition))
            self.commit()  # Apart from its outputs, so that a topic that takes no writes is not held against the event.
        self.of(event).finish(event.offset)
        self._moved.add((event.topic, event.partition))
        self._outputs += outputs
        self._finished += 1
        if not outputs or not all(output.topic.endswith(JOIN_STATE) for output in outputs):
            self._awaited = True  # Nobody waits for the join's own state, so that alone hastens no commit.
        self._due = 0.0 if urgent and self._awaited else min(self._due, time.monotonic() + BATCH_SECONDS)

    def add(self, outputs: list[Outgoing]) -> None:
        """Queues outputs that no event caused. They commit with the offsets too, so that step 4 fences them as well."""
        self._moved.update(self.progress)
        self._outputs += outputs
        self._due = 0.0

    def commit_if_due(self, idle: bool) -> bool:
        """Commits if the worker is idle or the batch is full or old. Returns whether finished events were committed."""
        finished = self._finished
        if not ((idle and self._awaited) or finished >= BATCH_EVENTS or time.monotonic() >= self._due):
            return False
        self.commit()
        return finished > 0

    def release(self) -> None:
        self._moved.update(self.progress)
        self.commit(released=True)

    def commit(self, released: bool = False) -> None:
        offsets = [
            TopicPartition(*where, self.progress[where].offset, self.progress[where].metadata(released))
            for where in self._moved
        ]
        if offsets:
            began = time.monotonic()
            _within(self._seconds, partial(self._transact, self._outputs, offsets))
            self._meter.committed(self._outputs, time.monotonic() - began)
        self._outputs, self._moved, self._finished, self._due = [], set(), 0, float("inf")
        self._awaited = False

    def _transact(self, outputs: list[Outgoing], offsets: list[TopicPartition]) -> None:
        self._producer.begin_transaction()
        for output in outputs:
            output.send(self._producer)
        self._producer.send_offsets_to_transaction(offsets, self._generation, self._seconds)
        self._producer.commit_transaction(self._seconds)


def _within(seconds: float, call: Callable[[], None]) -> None:
    """Runs a call in a thread, and raises `KafkaException` if it takes longer than `seconds`.

    After a broker's restart librdkafka can hang in send_offsets_to_transaction, whatever its timeout. Such a call is
    abandoned in its thread. The next session's producer has the same ID, which fences this one.
    """
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            call()
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        outcome.result(seconds)
    except TimeoutError:
        raise KafkaException(KafkaError(KafkaError._TIMED_OUT, "The transaction did not end in time")) from None
