"""Events that have been read and not yet started."""

from collections import deque
from collections.abc import Callable

from confluent_kafka import Consumer, TopicPartition

from pagegate.connectors.kafka.records import Incoming

LANE_EVENTS = 128
LANE_BYTES = 4 << 20
"""A partition with this much waiting is paused until half is gone, so memory does not follow the backlog."""
BULK_TURN = 4
"""While both have work, one turn in this many goes to bulk work."""


class Lane:
    def __init__(self, partition: TopicPartition, bulk: bool) -> None:
        self.partition = partition
        self.bulk = bulk
        self.events: deque[Incoming] = deque()
        self.size = 0
        self.paused = False

    @property
    def fill(self) -> float:
        return max(len(self.events) / LANE_EVENTS, self.size / LANE_BYTES)


class Inbox:
    """A queue for each partition, so that a backlog on one does not hide the others."""

    def __init__(self, consumer: Consumer, partitions: list[TopicPartition], is_bulk: Callable[[str], bool]) -> None:
        self._consumer = consumer
        self._lanes = {(p.topic, p.partition): Lane(p, is_bulk(p.topic)) for p in partitions}
        self._turn = 0

    def add(self, event: Incoming) -> None:
        lane = self._lanes[event.topic, event.partition]
        lane.events.append(event)
        lane.size += len(event.value)
        if lane.fill >= 1 and not lane.paused:
            self._pause(lane, True)

    def take(self, may_start: Callable[[Incoming], bool]) -> Incoming | None:
        """The next event: the oldest at the head of a lane, from the kind of lane whose turn it is."""
        bulk_turn = self._turn % BULK_TURN == BULK_TURN - 1
        waiting = [lane for lane in self._lanes.values() if lane.events and may_start(lane.events[0])]
        if not waiting:
            return None
        lane = min(waiting, key=lambda lane: (lane.bulk != bulk_turn, lane.events[0].timestamp))
        event = lane.events.popleft()
        lane.size -= len(event.value)
        self._turn += 1
        if lane.paused and lane.fill <= 0.5:
            self._pause(lane, False)
        return event

    def close(self) -> None:
        """A pause outlasts an assignment, so it must be lifted."""
        for lane in self._lanes.values():
            if lane.paused:
                self._pause(lane, False)

    def _pause(self, lane: Lane, paused: bool) -> None:
        (self._consumer.pause if paused else self._consumer.resume)([lane.partition])
        lane.paused = paused
