"""Events that have been read and not yet started, and the order in which they start.

Sources take turns (round-robin fair queuing), so that one file does not wait behind another source's backlog. To find
that file, a worker has to read through the backlog, which it keeps in a temporary SQLite file.
"""

import itertools
import pickle
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from confluent_kafka import Consumer, TopicPartition

from pagegate.connectors.kafka.records import Incoming
from pagegate.streams.kafka.worker.progress import MOST_SOURCES
from pagegate.streams.kafka.worker.sources import UNKNOWN
from pagegate.streams.topology import BULK

READ_AHEAD_BYTES = 512 << 20
"""Shared between a worker's partitions. One that has used its part is paused until a tenth of that is free."""
EVENT_OVERHEAD_BYTES = 300
BULK_TURN = 4
"""While both have work, one turn in this many goes to bulk work. Sources take turns within each kind."""

TABLE = "CREATE TABLE event (id INTEGER PRIMARY KEY, lane INT, pickled BLOB); CREATE INDEX by_lane ON event (lane)"


@dataclass
class Lane:
    """The waiting events of one source on one partition. Only the first is in memory."""

    number: int
    head: Incoming
    behind: int = 0


@dataclass
class Flow:
    """One source's waiting events of one kind, live or bulk, on all partitions."""

    last_turn: float
    waiting: int = 0


class Partition:
    def __init__(self, name: TopicPartition) -> None:
        self.name = name
        self.lanes: dict[str, Lane] = {}
        self.read = -1
        """The offset of the last event that was read."""
        self.size = 0
        self.paused = False

    @property
    def frontier(self) -> int:
        """The offset of the oldest waiting event, or else of the next to be read."""
        return min((lane.head.offset for lane in self.lanes.values()), default=self.read + 1)

    def heads(self) -> list[tuple[str, Incoming, bool]]:
        """The events that may be next, each with its source and whether it would overtake another.

        An event of unknown source may belong to any, so it neither overtakes nor is overtaken.
        """
        ordered = sorted(self.lanes.items(), key=lambda item: item[1].head.offset)
        known = list(itertools.takewhile(lambda item: item[0] != UNKNOWN, ordered))
        return [(source, lane.head, place > 0) for place, (source, lane) in enumerate(known or ordered[:1])]


class Inbox:
    def __init__(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self._consumer = consumer
        self._partitions = {(each.topic, each.partition): Partition(each) for each in partitions}
        self._part_bytes = READ_AHEAD_BYTES / max(len(partitions), 1)
        self._lane_numbers = itertools.count()
        self._flows: dict[tuple[bool, str], Flow] = {}
        self._turn, self._last_turn = 0, {False: 0, True: 0}
        self._spool = sqlite3.connect("", isolation_level=None)
        self._spool.executescript(f"PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF; {TABLE}")

    def of(self, event: Incoming) -> Partition:
        return self._partitions[event.topic, event.partition]

    def has_more_like(self, event: Incoming, source: str) -> bool:
        return (_is_bulk(event), source) in self._flows

    def add(self, event: Incoming, source: str) -> None:
        partition = self.of(event)
        if lane := partition.lanes.get(source):
            self._spool.execute("INSERT INTO event VALUES (NULL, ?, ?)", (lane.number, pickle.dumps(event)))
            lane.behind += 1
        else:
            partition.lanes[source] = Lane(next(self._lane_numbers), event)
        # A source that had nothing waiting goes behind all others, but ahead of the one that has just had a turn.
        bulk = _is_bulk(event)
        self._flows.setdefault((bulk, source), Flow(self._last_turn[bulk] - 0.5)).waiting += 1
        partition.size += len(event.value) + EVENT_OVERHEAD_BYTES
        if self._fill(partition) >= 1 and not partition.paused:
            self._pause(partition, True)

    def take(self, may_start: Callable[[Incoming, str, bool], bool]) -> tuple[Incoming, str] | None:
        """The next event and its source. `may_start` is told those two, and whether the event overtakes another."""
        bulk_turn = self._turn % BULK_TURN == BULK_TURN - 1

        def rank(head: tuple[str, Incoming, bool]) -> tuple[bool, float, int]:
            source, event, _ = head
            return _is_bulk(event) != bulk_turn, self._flows[_is_bulk(event), source].last_turn, event.timestamp

        heads = (head for partition in self._partitions.values() if partition.lanes for head in partition.heads())
        for source, event, overtakes in sorted(heads, key=rank):
            if may_start(event, source, overtakes):
                self._remove(event, source)
                return event, source
        return None

    def close(self) -> None:
        """Closes the spool and resumes paused partitions, since a consumer's pause outlasts its assignment."""
        self._spool.close()
        for partition in self._partitions.values():
            if partition.paused:
                self._pause(partition, False)

    def _remove(self, event: Incoming, source: str) -> None:
        partition = self.of(event)
        lane = partition.lanes[source]
        if lane.behind:
            oldest = "SELECT id, pickled FROM event WHERE lane = ? ORDER BY id LIMIT 1"
            row, pickled = self._spool.execute(oldest, (lane.number,)).fetchone()
            self._spool.execute("DELETE FROM event WHERE id = ?", (row,))
            lane.head, lane.behind = pickle.loads(pickled), lane.behind - 1
        else:
            del partition.lanes[source]
        flow = self._flows[bulk := _is_bulk(event), source]
        self._turn = self._last_turn[bulk] = flow.last_turn = self._turn + 1
        flow.waiting -= 1
        if not flow.waiting:
            del self._flows[bulk, source]
        partition.size -= len(event.value) + EVENT_OVERHEAD_BYTES
        if partition.paused and self._fill(partition) <= 0.9:
            self._pause(partition, False)

    def _fill(self, partition: Partition) -> float:
        return max(partition.size / self._part_bytes, len(partition.lanes) / MOST_SOURCES)

    def _pause(self, partition: Partition, paused: bool) -> None:
        (self._consumer.pause if paused else self._consumer.resume)([partition.name])
        partition.paused = paused


def _is_bulk(event: Incoming) -> bool:
    return event.topic.endswith(BULK)
